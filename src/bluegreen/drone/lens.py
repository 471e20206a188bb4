"""Paper A's Eq. 1 and 2: a lens's distortion, measured on chessboards and taken out of photos."""

from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from bluegreen.drone.photos import Photo, PhotosLike, copy_paths, read_photos
from bluegreen.errors import InputError, listing, require_choice
from bluegreen.files import PathLike
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_output
from bluegreen.stored import restored, store
from bluegreen.workers import Jobs, start_workers

MODELS = {
    "radial": cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K2 | cv2.CALIB_FIX_K3,  # Eq. 2
    "standard": 0,  # three radial and two decentring terms
    "full": cv2.CALIB_THIN_PRISM_MODEL,  # Eq. 1
}
_WINDOW = 11  # pixels each way in which a corner is refined, as in OpenCV's own calibration
_KIND = "lens model"
_LEAST_BOARDS = 3  # Zhang's method needs three views
_SEARCH_SIDE = 1280  # pixels. Boards are sought on a copy this small, which is quicker


@dataclass(frozen=True)
class Lens:
    size: tuple[int, ...]
    focal_px: float
    centre_px: tuple[float, ...]
    distortion: tuple[float, ...]  # in OpenCV's order: k1, k2, p1, p2, k3, then k4 to k6 and s1 to s4
    error_px: float
    boards: int

    @classmethod
    def load(cls, path: PathLike) -> "Lens":
        with restored(path, _KIND) as parts:
            width, height = parts["size"]
            x, y = parts["centre_px"]
            terms = tuple(map(float, parts["distortion"]))
            if len(terms) not in (5, 12) or min(width, height, parts["focal_px"]) <= 0:
                raise ValueError("its terms are impossible")
            return cls(
                (int(width), int(height)),
                float(parts["focal_px"]),
                (float(x), float(y)),
                terms,
                float(parts["error_px"]),
                int(parts["boards"]),
            )


def calibrate(
    photos: PhotosLike,
    *,
    board: tuple[int, ...] = (9, 6),
    model: str = "standard",
    window: int | None = None,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Lens:
    """Measure a lens's distortion from photos of a chessboard.

    Args:
        photos: Photos of one size, or a folder of them.
        board: The chessboard's inner corners, across and down.
        model: "radial" (one term), "standard" (three radial and two decentring terms) or "full" (also thin-prism
            terms).
        window: How many pixels each way a corner is refined in, from 2 to 100. None suits it to the photo.
        out: The JSON file for the lens model. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Lens` with its `focal_px`, `centre_px`, `distortion` terms and `error_px`.
    """
    require_choice("lens model", model, MODELS)
    if len(board) != 2 or not 3 <= min(board) <= max(board) <= 100:
        raise InputError("Give the board's inner corners across and down, as in 9x6.")
    if window is not None and not 2 <= window <= 100:
        raise InputError(f"The window is {window}. Give 2 to 100 pixels.")
    found = read_photos(photos)
    if out is not None:
        check_output(out, [photo.path for photo in found])
    if len(sizes := {photo.size for photo in found}) > 1:
        raise InputError(f"The photos differ in size: {listing(sizes)}. Use one camera at one setting.")
    with start_workers(jobs) as workers:
        corners = dict(
            zip(found, workers.map(partial(_corners, board, window), found, "Finding the boards"), strict=True)
        )
    if len(seen := [points for points in corners.values() if points is not None]) < _LEAST_BOARDS:
        raise InputError(
            f"A board of {board[0]}x{board[1]} inner corners is in {len(seen)} photos, and {_LEAST_BOARDS} "
            "are needed. Check --board."
        )
    if missed := [photo.path.name for photo, points in corners.items() if points is None]:
        notify("inputs", "No whole board was found in {names}.", names=listing(missed))
    flat = np.array([(x, y, 0) for y in range(board[1]) for x in range(board[0])], np.float32)
    flags = MODELS[model] | cv2.CALIB_FIX_ASPECT_RATIO
    error, matrix, terms, *_ = cv2.calibrateCamera(
        [flat] * len(seen), seen, found[0].size, np.eye(3), np.zeros(12 if model == "full" else 5), flags=flags
    )
    lens = Lens(
        found[0].size,
        float(matrix[0, 0]),
        tuple(matrix[:2, 2].tolist()),
        tuple(terms.ravel().tolist()),
        error,
        len(seen),
    )
    if out is not None:
        store(out, _KIND, vars(lens))
    return lens


def _corners(board: tuple[int, ...], window: int | None, photo: Photo) -> np.ndarray | None:
    grey = cv2.cvtColor(photo.pixels(), cv2.COLOR_RGB2GRAY)
    scale = min(_SEARCH_SIDE / max(photo.size), 1)
    is_found, corners = cv2.findChessboardCorners(
        cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), board
    )
    if not is_found:
        return None
    corners = ((corners.reshape(board[1], board[0], 2) + 0.5) / scale - 0.5).astype(np.float32)
    square = min(np.linalg.norm(np.diff(corners, axis=axis), axis=2).min() for axis in (0, 1))
    reach = window or max(int(min(_WINDOW / scale, 0.55 * square)), 2)
    return cv2.cornerSubPix(grey, corners.reshape(-1, 1, 2), (reach, reach), (-1, -1), (3, 50, 1e-3))


def undistort(photos: PhotosLike, lens: Lens | PathLike, out: PathLike, *, jobs: Jobs = None) -> list[Path]:
    """Take a lens's distortion out of photos.

    Args:
        photos: Photos, or a folder of them.
        lens: What `calibrate` returned, or the file that it wrote.
        out: The folder for the straightened copies, which keep their tags and focal length.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        The paths of the copies.
    """
    lens = lens if isinstance(lens, Lens) else Lens.load(lens)
    found = read_photos(photos)
    paths = copy_paths(found, out)
    for photo in found:
        if abs(photo.size[0] / photo.size[1] * lens.size[1] / lens.size[0] - 1) > 0.01:
            raise InputError(
                f"{photo.path} is {photo.size}, but the lens was measured on {lens.size}. Calibrate at this setting."
            )
    with start_workers(jobs) as workers:
        list(workers.map(partial(_straighten, lens), zip(found, paths, strict=True), "Straightening"))
    return paths


def _straighten(lens: Lens, task: tuple[Photo, Path]) -> None:
    photo, path = task
    photo.save_as(path, cv2.remap(photo.pixels(), *_maps(lens, photo.size), cv2.INTER_CUBIC))


@lru_cache(maxsize=1)
def _maps(lens: Lens, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    scale = size[0] / lens.size[0]
    focal = lens.focal_px * scale
    x, y = (np.array(lens.centre_px) + 0.5) * scale - 0.5
    matrix = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])
    return cv2.initUndistortRectifyMap(matrix, np.array(lens.distortion), np.eye(3), matrix, size, cv2.CV_16SC2)
