"""From COLMAP's own frame to the map, by control points or by GPS."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from bluegreen.drone.photos import Photo
from bluegreen.drone.poses import Block, Pose
from bluegreen.drone.surface import Surface

_STRAY = 5.0  # times the median miss
_MOST_TILT = np.radians(15)


@dataclass(frozen=True)
class Placed:
    block: Block
    misses: pd.Series  # metres, by photo or by mark
    strays: pd.Index  # those that were left out of the fit


def levelled(block: Block) -> Block:
    """Up is where the cameras look from. Altitudes play no part, so wrong ones cannot flip the model."""
    up = -np.mean([pose.rotation[2] for pose in block.poses.values()], axis=0)
    centres = np.array([pose.centre for pose in block.poses.values()])
    _, spreads, axes = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)
    # A level flight of several lines is a better guide than a camera that hangs askew.
    if (
        len(centres) > 5
        and spreads[2] < 0.05 * spreads[1]
        and abs(axes[2] @ up) > np.cos(_MOST_TILT) * np.linalg.norm(up)
    ):
        up = axes[2] * np.sign(axes[2] @ up)
    return block.moved(1, Rotation.align_vectors([(0, 0, 1)], [up])[0].as_matrix(), np.zeros(3))


def by_gps(block: Block, places: pd.DataFrame) -> Placed | None:
    """`places` has the `x` and `y` of photos by their number."""
    known = places[places.index.isin(block.poses)]
    return _placed(
        block, np.array([block.poses[index].centre for index in known.index]), known[["x", "y"]], least_stray_m=3
    )


def by_control(block: Block, marks: pd.DataFrame) -> Placed | None:
    known = marks[marks["photo"].isin(block.poses)]
    surface = Surface.through([block])
    if len(known.drop_duplicates(["x", "y"])) < 3:
        return None
    found = np.array(
        [surface.seen(block.poses[mark.photo], np.array([[mark.u, mark.v]]))[0] for mark in known.itertuples()]
    )
    return _placed(block, found, known[["x", "y", "z"]], least_stray_m=0.3)


def _placed(block: Block, found: np.ndarray, wanted: pd.DataFrame, least_stray_m: float) -> Placed | None:
    if len(wanted.drop_duplicates(["x", "y"])) < 2:
        return None
    source = found[:, :2] @ [1, 1j]
    target = wanted[["x", "y"]].to_numpy() @ [1, 1j]
    misses = _least_median_misses(source, target)
    kept = misses <= max(_STRAY * np.median(misses), least_stray_m)
    source = source - source[kept].mean()
    target = target - target[kept].mean()
    turn = (target * source.conj())[kept].sum() / np.square(np.abs(source[kept])).sum()
    scale = abs(turn)
    rotation = Rotation.from_rotvec((0, 0, np.angle(turn))).as_matrix()
    goal = wanted.reindex(columns=["x", "y", "z"]).to_numpy()
    rotation = _tilt(scale * found[kept] @ rotation.T, goal[kept]) @ rotation
    moved = scale * found @ rotation.T
    shift = np.nan_to_num(goal[kept].mean(axis=0) - moved[kept].mean(axis=0))
    misses = pd.Series(np.linalg.norm((moved + shift - goal)[:, :2], axis=1), wanted.index)
    return Placed(block.moved(scale, rotation, shift), misses, wanted.index[~kept])


def _least_median_misses(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Points are complex numbers, in which a turn and a scale are one product. Each trial fits two of them."""
    one, other = np.random.default_rng(0).integers(len(source), size=(2, 500))
    apart = (target[one] != target[other]) & (source[one] != source[other])
    one = one[apart, None]
    other = other[apart, None]
    misses = np.abs(
        (target[one] - target[other]) / (source[one] - source[other]) * (source - source[one]) + target[one] - target
    )
    return misses[np.quantile(misses, 0.6, axis=1, method="higher").argmin()]


def _tilt(found: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """Control points with heights, if they do not lie on one line, say better which way is up."""
    found = found - found.mean(axis=0)
    goal = goal - goal.mean(axis=0)
    spreads = np.linalg.svd(found[:, :2], compute_uv=False)
    if np.isnan(goal).any() or spreads[1] < 0.15 * spreads[0]:
        return np.eye(3)
    tilt = Rotation.align_vectors(goal, found)[0]
    return tilt.as_matrix() if tilt.magnitude() < 2 * _MOST_TILT else np.eye(3)


def with_ground_at(block: Block, height: float) -> Block:
    return block.moved(1, np.eye(3), np.array([0, 0, height - np.median(block.points[:, 2])]))


def guessed_poses(solved: dict[int, Pose], photos: list[Photo], places: pd.DataFrame) -> dict[int, Pose]:
    """Open water has no tie points. Its photos go where GPS says, at the height of the nearest solved one in order."""
    guesses = {}
    centres = np.array([pose.centre[:2] for pose in solved.values()])
    reach = np.ptp(centres, axis=0).max() + 1000  # beyond this, a position is a glitch
    for index, place in places[~places.index.isin(solved)].iterrows():
        nearest = min(solved, key=lambda other: abs(other - index))
        if np.linalg.norm(centres - place.to_numpy(), axis=1).min() < reach:
            pose = solved[nearest]
            own = photos[index].yaw
            other = photos[nearest].yaw
            turn = Rotation.from_rotvec(
                (0, 0, 0 if own is None or other is None else own - other), degrees=True
            ).as_matrix()
            guesses[index] = replace(pose, rotation=pose.rotation @ turn, centre=np.array([*place, pose.centre[2]]))
    return guesses
