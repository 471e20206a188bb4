"""Where each photo was taken from, solved by COLMAP in a frame of its own."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import cv2
import numpy as np

from bluegreen import progress
from bluegreen.drone.doming import flatten
from bluegreen.drone.photos import Photo
from bluegreen.drone.ties import LEAST_TIES, WORKING_SIDE, Ties

if TYPE_CHECKING:
    from pycolmap import Camera, Database, Reconstruction

_BEYOND_CORNER = 0.75  # from a photo's centre, in widths of its longer side
_USUAL_FOCAL = 0.75  # in widths of the longer side, where a photo does not say


@dataclass(frozen=True)
class Pose:
    """Points of a photo are measured from its centre, in widths of its longer side."""

    rotation: np.ndarray  # from the world's axes to the camera's
    centre: np.ndarray
    focal: float
    radial: tuple[float, float]  # k1 and k2

    def project(self, points: np.ndarray) -> np.ndarray:
        seen = (points - self.centre) @ self.rotation.T
        flat = seen[..., :2] / np.maximum(seen[..., 2:], 1e-6)
        # Far outside the frame the polynomial would fold back into it.
        squares = np.minimum(np.square(flat).sum(axis=-1, keepdims=True), (_BEYOND_CORNER / self.focal) ** 2)
        first, second = self.radial
        return self.focal * flat * (1 + squares * (first + second * squares))

    def rays(self, points: np.ndarray) -> np.ndarray:
        flat = cv2.undistortPoints(
            points.reshape(-1, 1, 2) / self.focal, np.eye(3), np.array([*self.radial, 0, 0])
        ).reshape(-1, 2)
        return np.column_stack([flat, np.ones(len(flat))]) @ self.rotation


@dataclass(frozen=True)
class Block:
    """Photos that hang together, by their number, and the ground points that they share."""

    poses: dict[int, Pose]
    points: np.ndarray
    error_px: float  # mean reprojection error, at the working size

    def moved(self, scale: float, rotation: np.ndarray, shift: np.ndarray) -> "Block":
        poses = {
            index: replace(pose, rotation=pose.rotation @ rotation.T, centre=scale * rotation @ pose.centre + shift)
            for index, pose in self.poses.items()
        }
        return Block(poses, scale * self.points @ rotation.T + shift, self.error_px)


def solve_poses(photos: list[Photo], ties: Ties, seed: int) -> list[Block]:
    # Loaded before OpenCV, its copy of zlib aborts the next PNG write. Hence the import down here.
    import pycolmap

    pycolmap.logging.minloglevel = 3
    pycolmap.set_random_seed(seed)
    with (
        progress.step("Solving the camera positions"),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        with pycolmap.Database.open(Path(folder) / "ties.db") as database, pycolmap.DatabaseTransaction(database):
            _fill(pycolmap, database, photos, ties, seed)
        # One thread, because several add up in a different order each time.
        options = pycolmap.GlobalPipelineOptions(num_threads=1, random_seed=seed, min_model_size=2)
        options.mapper.track_min_num_views_per_track = options.mapper.bundle_adjustment.min_track_length = 2
        options.mapper.track_required_tracks_per_view = 400
        options.mapper.skip_retriangulation = True
        options.mapper.ba_num_iterations = 2
        # Straight down, focal length trades off against height, so a stated one is trusted.
        options.mapper.bundle_adjustment.refine_focal_length = not all(photo.focal for photo in photos)
        options.mapper.bundle_adjustment.ceres.solver_options.max_num_iterations = 40
        models = pycolmap.global_mapping(Path(folder) / "ties.db", folder, folder, options)
        for model in models.values():
            flatten(pycolmap, model, [photo.altitude for photo in photos], options.mapper.bundle_adjustment)
        return [block for model in models.values() if len((block := _block(model)).poses) > 1]


def _fill(pycolmap: ModuleType, database: "Database", photos: list[Photo], ties: Ties, seed: int) -> None:
    cameras: dict[tuple, Camera] = {}
    points = []
    for index, (photo, features) in enumerate(zip(photos, ties.features, strict=True)):
        width, height = np.rint(np.array(photo.size) * WORKING_SIDE / max(photo.size)).astype(int)
        if (key := (photo.model, photo.size)) not in cameras:
            params = [(photo.focal or _USUAL_FOCAL) * WORKING_SIDE, width / 2, height / 2, 0, 0]
            cameras[key] = pycolmap.Camera(
                model="RADIAL", width=width, height=height, params=params, has_prior_focal_length=True
            )
            cameras[key].camera_id = database.write_camera(cameras[key])
        image = pycolmap.Image(name=str(index), camera_id=cameras[key].camera_id, image_id=index + 1)
        database.write_image(image, use_image_id=True)
        points.append((cameras[key], features.points * WORKING_SIDE + (width / 2, height / 2)))
        database.write_keypoints(index + 1, points[-1][1].astype(np.float32))
    options = pycolmap.TwoViewGeometryOptions(detect_watermark=False, min_num_inliers=LEAST_TIES)
    options.ransac.random_seed = seed
    options.ransac.min_num_trials = 20
    options.ransac.max_num_trials = 500
    for (one, other), matches in ties.matches.items():
        geometry = pycolmap.estimate_two_view_geometry(*points[one], *points[other], matches, options)
        database.write_two_view_geometry(one + 1, other + 1, geometry)


def _block(model: "Reconstruction") -> Block:
    model.update_point_3d_errors()
    poses = {}
    for image in model.images.values():
        if image.has_pose and image.num_points3D >= LEAST_TIES:
            focal, _, _, first, second = image.camera.params
            rotation = image.cam_from_world().rotation.matrix()
            poses[int(image.name)] = Pose(rotation, image.projection_center(), focal / WORKING_SIDE, (first, second))
    points = np.array([point.xyz for _, point in sorted(model.points3D.items())]).reshape(-1, 3)
    return Block(dict(sorted(poses.items())), points, model.compute_mean_reprojection_error())
