"""Training samples proposed by cluster, so that a user has only to name the clusters."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import geopandas as gpd
import numpy as np
from rasterio.windows import Window
from sklearn.cluster import KMeans

from bluegreen.addresses import Address
from bluegreen.errors import InputError
from bluegreen.files import PathLike, file_safe
from bluegreen.geo.display import Stretch
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_image
from bluegreen.geo.sampling import sample_values, scattered
from bluegreen.geo.tiles import grown, tiles
from bluegreen.geo.zones import outline_of
from bluegreen.landcover.choices import Options, settled
from bluegreen.landcover.classify import cell_size_of
from bluegreen.landcover.ready_squares import ready_squares
from bluegreen.landcover.spectral import spectral_indices, standard_names
from bluegreen.outputs.checks import check_output
from bluegreen.outputs.writer import write_bytes
from bluegreen.workers import Jobs, start_workers

_TILES = 64  # spread over the image, from which samples are proposed
_CHIP = 128  # pixels a side of a sample's picture on the sheet
_LABEL = 70  # pixels of margin for a cluster's number


def propose_samples(
    images: RasterLike | Sequence[RasterLike],
    *,
    clusters: int = 12,
    per_cluster: int = 8,
    size: int | None = None,
    bands: Sequence[str] = (),
    features: str = "auto",
    backbone: PathLike | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    seed: int = 0,
    jobs: Jobs = None,
) -> gpd.GeoDataFrame:
    """Propose training samples, so that you only name their clusters.

    Args:
        images: One image, or a file for each band.
        clusters: How many kinds of ground to tell apart, from 2 to 100.
        per_cluster: How many samples of each, from 1 to 50.
        size: A sample's side in cells, from 1 to 64. None means 3, or 7 where both of the image's sides reach 1,000
            cells.
        bands: The bands' names in order, such as blue, green, red and nir. Empty keeps the names in the file.
        features: What is clustered: the "ready" model's features, the "classic" values of the bands, or "auto" for the
            first where it suits.
        backbone: A folder with the ready model's backbone, as for `classify`. None finds it as that does.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The .gpkg or .geojson to write. Beside it goes a contact sheet, NAME.png, with a row for each cluster. None
            writes nothing.
        seed: The seed of the random choices.
        jobs: How many threads describe the image for the ready features. None uses all cores.

    Returns:
        Small, even squares, spread over the image, with a `cluster` number and an empty `class`.
    """
    if not (2 <= clusters <= 100 and 1 <= per_cluster <= 50 and 1 <= (size or 1) <= 64):
        raise InputError("Give 2 to 100 clusters, 1 to 50 samples of each, and a size of 1 to 64 cells.")
    if out is not None:
        check_output(out, images, (".gpkg", ".geojson"))
        check_output(contact_sheet_path(out), images)
    raster = open_image(images, bands=bands, nodata=nodata)
    raster.bands = standard_names(raster.bands)
    size = size or (3 if min(raster.grid.shape) < 1000 else 7)
    options = Options(features=features, backbone=None if backbone is None else Path(backbone))
    if settled(options, raster, cell_size_of(raster), has_samples=True).features == "ready":
        corners, points, unevenness = ready_squares(raster, size, options, jobs)
    else:
        corners, points, unevenness = _candidates(raster, size)
    if len(np.unique(points, axis=0)) < clusters:
        raise InputError(f"{raster.name} has too few different squares for {clusters} clusters. Ask for fewer.")
    with start_workers(1):
        found = KMeans(clusters, n_init=3, random_state=seed).fit(points)
    oddness = unevenness + np.linalg.norm(points - found.cluster_centers_[found.labels_], axis=1)
    rows = []
    for number, cluster in enumerate(np.argsort(found.cluster_centers_[:, 0]), 1):
        own = np.flatnonzero(found.labels_ == cluster)
        typical = own[np.argsort(oddness[own], kind="stable")][: max(len(own) // 3, per_cluster)]
        typical = np.random.default_rng(seed).permutation(typical)[: 3 * per_cluster]  # or the edges would win
        rows += [
            (number, Window(*corners[index, ::-1], size, size))
            for index in typical[_far_apart(corners[typical], per_cluster)]
        ]
    shapes = [outline_of(raster.grid.crop(window)) for _, window in rows]
    samples = gpd.GeoDataFrame(
        {"cluster": [number for number, _ in rows], "class": ""}, geometry=shapes, crs=raster.grid.crs
    )
    if out is not None:
        sheet = cv2.imencode(".png", _contact_sheet(raster, rows, per_cluster)[..., ::-1])[1]
        write_bytes(contact_sheet_path(out), sheet.tobytes())
        write_vector(samples, out)
    return samples


def contact_sheet_path(out: PathLike) -> Path:
    address = Address.of(out)
    return address.file.with_name(f"{file_safe(address.layer) if address.layer else address.name}.png")


def _candidates(raster: Raster, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whole squares of data: their corners, standardised means, and how much they vary within."""
    scale = np.maximum(sample_values(raster).std(axis=0), 1e-9)
    parts = []
    for tile in scattered(tiles(raster.grid, 64 * size))[: 4 * _TILES]:
        values, valid = raster.read(tile.window)
        down = valid.shape[0] // size
        across = valid.shape[1] // size
        whole = valid[: down * size, : across * size].reshape(down, size, across, size).all(axis=(1, 3))
        squares = values[:, : down * size, : across * size].reshape(len(values), down, size, across, size)
        squares = squares.transpose(0, 1, 3, 2, 4)[:, whole].astype(np.float32)
        means = squares.mean(axis=(2, 3))
        indices = [4 * index for index in spectral_indices(means, raster.bands).values()]
        corners = np.argwhere(whole) * size + (tile.window.row_off, tile.window.col_off)
        spread = np.linalg.norm(squares.std(axis=(2, 3)).T / scale, axis=1)
        parts.append((corners, np.column_stack([means.T / scale, *indices]), spread))
    corners, features, spread = (np.concatenate(part) for part in zip(*parts, strict=True))
    step = len(corners) // 60_000 + 1
    if len(corners) < 2:
        raise InputError(f"{raster.name} has no room for squares of {size} cells. Give a smaller size.")
    # Bands rise and fall together with the light, and would cluster by brightness alone. Whitening gives hue a say.
    axes, sizes, _ = np.linalg.svd(features[::step] - features.mean(axis=0), full_matrices=False)
    axes[:, 0] *= np.sign(axes[:, 0] @ features[::step, 0])
    return corners[::step], axes * (sizes / sizes[0]) ** 0.25 * np.sqrt(len(axes)), spread[::step]


def _far_apart(points: np.ndarray, count: int) -> list[int]:
    chosen = [0]
    distance = np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        distance = np.minimum(distance, np.hypot(*(points - points[chosen[-1]]).T))
        chosen.append(int(distance.argmax()))
    return chosen


def _contact_sheet(raster: Raster, rows: list[tuple[int, Window]], per_cluster: int) -> np.ndarray:
    stretch = Stretch.fit(sample_values(raster), raster.bands)
    pitch = _CHIP + 4
    sheet = np.full((rows[-1][0] * pitch, _LABEL + per_cluster * pitch, 3), 255, np.uint8)
    for index, (cluster, window) in enumerate(rows):
        top = (cluster - 1) * pitch
        left = _LABEL + pitch * sum(other == cluster for other, _ in rows[:index])
        chip = cv2.resize(
            stretch.rgb(raster.read(grown(window, 5 * window.width))),
            (_CHIP, _CHIP),
            interpolation=cv2.INTER_NEAREST_EXACT,
        )
        cv2.rectangle(chip, (5 * _CHIP // 11 - 1,) * 2, (6 * _CHIP // 11 + 1,) * 2, (255, 230, 0))
        sheet[top : top + _CHIP, left : left + _CHIP] = chip
        cv2.putText(sheet, str(cluster), (10, top + _CHIP // 2 + 10), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 0), 2)
    return sheet
