"""From straight above, a lens's distortion and a dome in the ground look alike. The flight tells them apart."""

from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from pycolmap import BundleAdjustmentOptions, Reconstruction

_FEWEST = 8  # photos, to which a dome and a slope can be fitted
_STEADY = 0.02  # of the flying height: how far a drone strays from its altitude. A kite strays further
_PLAIN = 3.0  # standard errors, below which a dome may be only that straying
_FIRM = 0.002  # of the same: how near a camera is held to its corrected height
_LOOSE = 0.2  # and to its place, which is free to move as the lens is solved again
_ROUNDS = 2


def flatten(
    pycolmap: ModuleType,
    model: "Reconstruction",
    altitudes: Sequence[float | None],
    options: "BundleAdjustmentOptions",
) -> None:
    """Take the dome out of the cameras' heights, and solve the lens and the ground again. `altitudes` are by photo."""
    images = [image for _, image in sorted(model.images.items()) if image.has_pose and image.num_points3D]
    if len(images) < _FEWEST:
        return
    recorded = np.array([altitudes[int(image.name)] for image in images], float)
    for _ in range(_ROUNDS):
        centres = np.array([image.projection_center() for image in images])
        down = np.mean([image.viewing_direction() for image in images], axis=0)
        down /= np.linalg.norm(down)
        points = np.array([point.xyz for point in model.points3D.values()])
        height = np.median(points @ down) - np.median(centres @ down)
        dome = _dome(centres / height, down, recorded)
        if dome is None:
            return
        along = np.outer(down, down)
        covariance = (_FIRM * height) ** 2 * along + (_LOOSE * height) ** 2 * (np.eye(3) - along)
        chosen = pycolmap.BundleAdjustmentConfig()
        priors = []
        for image, centre in zip(images, centres - height * np.outer(dome, down), strict=True):
            chosen.add_image(image.image_id)
            priors.append(
                pycolmap.PosePrior(
                    corr_data_id=image.data_id,
                    position=centre,
                    position_covariance=covariance,
                    coordinate_system=pycolmap.PosePriorCoordinateSystem.CARTESIAN,
                )
            )
        aligning = pycolmap.PosePriorBundleAdjustmentOptions()
        aligning.alignment_ransac.random_seed = 0
        aligning.alignment_ransac.max_error = height
        pycolmap.create_pose_prior_bundle_adjuster(options, aligning, chosen, priors, model).solve()


def _dome(centres: np.ndarray, down: np.ndarray, recorded: np.ndarray) -> np.ndarray | None:
    """Its depth at each camera, in flying heights. None if the flight does not plainly show one.

    Recorded altitudes are fitted too, so that a flight that follows a hill keeps it, and wrong ones change nothing.
    """
    centres = centres - centres.mean(axis=0)
    depths = centres @ down
    across = centres - np.outer(depths, down)
    squares = np.square(across).sum(axis=1)
    known = recorded - recorded.mean() if np.isfinite(recorded).all() else np.zeros(len(recorded))
    terms = np.column_stack([squares, across, known, np.ones(len(depths))])
    inverse = np.linalg.pinv(terms, rcond=1e-6)
    fitted = inverse @ depths
    straying = np.linalg.norm(depths - terms @ fitted) / np.sqrt(len(depths) - np.linalg.matrix_rank(inverse))
    if straying > _STEADY or abs(fitted[0]) < _PLAIN * straying * np.linalg.norm(inverse[0]):
        return None
    return fitted[0] * (squares - squares.mean())
