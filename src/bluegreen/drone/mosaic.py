"""Photos taken straight down, to one georeferenced image."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from rasterio.crs import CRS
from rasterio.warp import transform

from bluegreen.drone import placing
from bluegreen.drone.balance import find_corrections, require_overlap
from bluegreen.drone.control import control_file, read_control
from bluegreen.drone.photos import Photo, PhotosLike, read_photos
from bluegreen.drone.poses import Block, solve_poses
from bluegreen.drone.relief import Relief, measure_relief, relief_paths
from bluegreen.drone.rendering import render
from bluegreen.drone.surface import Surface
from bluegreen.drone.ties import Ties, find_ties
from bluegreen.drone.views import View
from bluegreen.errors import InputError, listing, require_extra
from bluegreen.files import PathLike
from bluegreen.geo.grid import Grid, north_up, utm_zone
from bluegreen.geo.raster import Raster
from bluegreen.geo.writing import GEOTIFF
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_output
from bluegreen.workers import Jobs, Workers, start_workers

_MARGIN_M = 500  # around the cameras, for the ground that their photos may show
_BLANK = 300  # a photo with fewer features is of water, and is not expected to match


@dataclass(frozen=True)
class Survey:
    """Photos, and what can put them on the map."""

    source: PhotosLike
    photos: list[Photo]
    crs: CRS
    places: pd.DataFrame  # x and y by GPS, by the photo's number
    marks: pd.DataFrame | None

    @property
    def rough_grid(self) -> Grid:
        """More than the mosaic is likely to cover."""
        known = self.places if self.marks is None else self.marks[["x", "y"]]
        return north_up((*known.min() - _MARGIN_M, *known.max() + _MARGIN_M), 1.0, self.crs)


@dataclass(frozen=True)
class Mosaic:
    image: Raster
    placed_by: str
    residual_m: float  # the median miss of control marks, or else of GPS positions
    reprojection_px: float  # in a photo shrunk to 1,000 pixels
    photos: pd.DataFrame  # photo, status, gps_residual_m
    marks: pd.DataFrame  # target, photo, residual_m, used
    relief: Relief | None


def mosaic(
    photos: PhotosLike,
    *,
    control: PathLike | None = None,
    resolution_m: float | None = None,
    lossless: bool = False,
    heights: bool = True,
    out: PathLike | None = None,
    seed: int = 0,
    jobs: Jobs = None,
) -> Mosaic:
    """Join photos taken straight down into one RGB orthomosaic.

    Args:
        photos: Photos, or a folder of them.
        control: A file of ground control points. None takes a gcp_list.txt beside the photos, or else their GPS tags.
        resolution_m: Metres of ground a pixel. None keeps that of the photos.
        lossless: Write a larger file without JPEG compression.
        heights: Measure the surface and the ground too. They are written as NAME_surface.tif and NAME_ground.tif, with
            their difference as NAME_heights.tif.
        out: The cloud-optimised GeoTIFF to write, with a mask. None writes nothing.
        seed: The seed of the random choices.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Mosaic` with the `image`, what it was `placed_by`, its `residual_m`, tables of the `photos` and `marks`,
        and a `relief` of `surface`, `ground` and `heights`.
    """
    survey = open_survey(photos, control)
    if out is not None:
        for path in [out, *relief_paths(out)] if heights else [out]:
            check_output(path, [control, [photo.path for photo in survey.photos]], GEOTIFF)
    with start_workers(jobs) as workers:
        return stitch(survey, resolution_m, lossless, heights, out, seed, workers)


def open_survey(source: PhotosLike, control: PathLike | None = None) -> Survey:
    require_extra("drone", "pycolmap", proviso="It installs on Windows, x86 Linux and Macs with Apple silicon.")
    photos = read_photos(source)
    control = control or control_file(photos)
    located = {index: photo.position for index, photo in enumerate(photos) if photo.position}
    if control is None and len(set(located.values())) < 2:
        raise InputError(
            f"The photos of {source} have neither GPS tags nor control points. Use the originals, or add a "
            "gcp_list.txt."
        )
    positions = np.array(list(located.values())).reshape(-1, 2)
    marks, crs = read_control(control, photos) if control else (None, utm_zone(*np.median(positions, axis=0)))
    crs = CRS.from_user_input(crs)
    places = pd.DataFrame(dict(zip("xy", transform("EPSG:4326", crs, *positions.T), strict=True)), list(located))
    return Survey(source, photos, crs, places, marks)


def stitch(
    survey: Survey,
    resolution_m: float | None,
    lossless: bool,
    heights: bool,
    out: PathLike | None,
    seed: int,
    workers: Workers,
) -> Mosaic:
    ties = find_ties(survey.photos, workers)
    require_overlap(ties, survey.source)
    blocks, marks = _place(survey, list(map(placing.levelled, solve_poses(survey.photos, ties, seed))))
    solved = {index: pose for block in blocks for index, pose in block.poses.items()}
    _require_most(survey, ties, set(solved))
    poses = solved | placing.guessed_poses(solved, survey.photos, survey.places)
    corrections = find_corrections(ties)
    views = [View(survey.photos[index], poses[index], corrections[index], index in solved) for index in sorted(poses)]
    table = pd.DataFrame({"photo": [photo.path.name for photo in survey.photos]})
    table["status"] = np.select(
        [table.index.isin(solved), table.index.isin(poses)], ["used", "placed by GPS alone"], "unused"
    )
    centres = pd.DataFrame({index: pose.centre[:2] for index, pose in solved.items()}, ["x", "y"]).T
    table["gps_residual_m"] = ((centres - survey.places) ** 2).sum(axis=1, min_count=2) ** 0.5
    if len(names := table["photo"][table["status"] == "placed by GPS alone"]):
        notify(
            "inputs",
            "These photos have no tie points, and only fill gaps, placed by GPS: {names}.",
            names=listing(names, 200),
        )
    if len(names := table["photo"][table["status"] == "unused"]):
        notify("inputs", "These photos match no others, and are unused: {names}.", names=listing(names, 200))
    surface = Surface.through(blocks)
    image = render(views, surface, survey.crs, resolution_m, lossless, out, workers)
    misses = marks["residual_m"][marks["used"]] if len(marks) else table["gps_residual_m"]
    return Mosaic(
        image,
        "control points" if len(marks) else "GPS",
        float(misses.median()),
        max(block.error_px for block in blocks),
        table,
        marks,
        measure_relief(views, surface, image, out, workers) if heights else None,
    )


def _place(survey: Survey, blocks: list[Block]) -> tuple[list[Block], pd.DataFrame]:
    """Control points set the heights too. By GPS, heights are above the ground's median, which a flat image allows."""
    placed: list[Block] = []
    rows = []
    for block in blocks:
        if survey.marks is not None and (found := placing.by_control(block, survey.marks)):
            for number, miss in found.misses.items():
                target = survey.marks["target"][number]
                photo = survey.photos[survey.marks["photo"][number]].path.name
                rows.append((target, photo, miss, number not in found.strays))
                if number in found.strays:
                    notify(
                        "inputs",
                        "The mark of {target} in {photo} is {miss:.1f} m off, and is left out. It may be on "
                        "the wrong target.",
                        target=target,
                        photo=photo,
                        miss=miss,
                    )
            placed.insert(0, found.block)
        elif found := placing.by_gps(block, survey.places):
            placed.append(found.block)
    ground = float(np.median(placed[0].points[:, 2])) if rows else 0.0
    marks = pd.DataFrame(rows, columns=["target", "photo", "residual_m", "used"])
    return [
        placing.with_ground_at(block, ground) if index or not rows else block for index, block in enumerate(placed)
    ], marks


def _require_most(survey: Survey, ties: Ties, solved: set[int]) -> None:
    failed = [
        photo.path.name
        for index, photo in enumerate(survey.photos)
        if index not in solved and len(ties.features[index].points) >= _BLANK
    ]
    if not solved or len(failed) > len(solved):
        raise InputError(
            f"Only {len(solved)} of {len(survey.photos)} photos of {survey.source} could be joined and "
            "placed. Left over: "
            f"{listing(failed)}. They need more overlap, and GPS tags or three control points."
        )
