"""Inputs of any size: real rasters mirrored outwards, and synthetic tables. Each is made once, and kept."""

import functools
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
import shapely
from rasterio.windows import Window

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
import builders
import panels as panels
import surveys

DATA = Path(os.environ.get("BLUEGREEN_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
WORK = Path(os.environ.get("BLUEGREEN_BENCHMARK_WORK", ROOT / "benchmarks" / "work"))
DUBAI = DATA / "imagery" / "dubai"
BRIGHTON = DATA / "drone" / "surveys" / "brighton_beach" / "images"


def kept(suffix):
    def decorate(make):
        @functools.wraps(make)
        def made(*arguments):
            path = WORK / f"{make.__name__}_{'_'.join(map(str, arguments))}{suffix}"
            if not path.exists():
                WORK.mkdir(parents=True, exist_ok=True)
                make(draft := path.with_stem("draft"), *arguments)
                draft.rename(path)
            return path

        return made

    return decorate


def mirrored(path, values, side, cell, change=None, once=False, **profile):
    values = values.reshape(-1, *values.shape[-2:])
    rows, columns = (np.pad(np.arange(length), (0, side), "symmetric")[:side] for length in values.shape[1:])
    profile = {"tiled": True, "compress": "deflate", "zlevel": 1, "bigtiff": "if_safer"} | profile
    with rasterio.open(
        path, "w", "GTiff", side, side, len(values), builders.UTM, builders.transform(cell), values.dtype, **profile
    ) as file:
        for top in range(0, side, 1024):
            strip = values[:, rows[top : top + 1024]][:, :, columns]
            if once:
                strip[:, max(values.shape[1] - top, 0) :] = strip[:, :, values.shape[2] :] = 0
            file.write(change(strip) if change else strip, window=Window(0, top, side, strip.shape[1]))


@kept(".tif")
def land_cover(path, side, shift=0):
    mirrored(
        path,
        np.roll(builders.read(DATA / "pattern" / "rasters" / "augusta_nlcd.tif"), shift, 1).astype(np.uint8),
        side,
        30,
    )


@kept("")
def muenster(path, side):
    """Its map at 10 m, with all else that InVEST needs."""
    path.mkdir()
    codes = np.array([0, 24, 11, 41, 81], np.uint8)[builders.read(DATA / "services" / "muenster" / "landcover_10m.tif")]
    mirrored(path / "map.tif", codes, side, 10, nodata=255)
    mirrored(path / "soil.tif", np.full((1, 1), 2, np.uint8), side, 10, nodata=255)
    mirrored(path / "et0.tif", np.full((1, 1), 5, np.float32), side, 10, nodata=-1)
    mirrored(path / "terrain.tif", builders.read(DATA / "services" / "terrain" / "denmark_dtm.tif"), side, 10)
    builders.layer([builders.cells_box(0, 0, side, side)]).to_file(path / "zones.gpkg")
    shutil.copyfile(DATA / "services" / "invest_reference" / "inputs" / "table.csv", path / "table.csv")


@kept(".gpkg")
def patches(path, count):
    """Round woods of many sizes, 30 to a square kilometre."""
    rng = np.random.default_rng(0)
    centres = builders.at(*rng.uniform(0, 1000 * np.sqrt(count / 30), (count, 2)))
    builders.layer(shapely.buffer(centres, rng.lognormal(2.6, 0.5, count), quad_segs=3)).to_file(path)


@kept(".tif")
def photo(path, side, noise=0, shift=0):
    def noisy(strip):
        return (strip + np.random.default_rng(0).normal(0, noise, strip.shape)).clip(0, 255).astype(np.uint8)

    options = {"compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 90} if side > 20_000 else {}
    mirrored(
        path,
        np.roll(builders.read(DUBAI / "tile4" / "image.jpg"), shift, 2),
        side,
        0.5,
        noisy if noise else None,
        **options,
    )


@kept(".tif")
def photo_map(path, side):
    """The ready model's map of `photo`."""
    import bluegreen

    mirrored(path, bluegreen.classify(DUBAI / "tile4" / "image.jpg").map.read().values, side, 0.5)


@kept(".tif")
def labels(path, side):
    """Dubai's own training squares, or for a part too small to hold them, a sprinkling of its reference."""
    values = builders.read(DUBAI / "tile4" / ("train.png" if side > 3000 else "mask_colour.png"))
    if side <= 3000:
        values = (
            np.unique(values[:, :side, :side].astype(int).T @ [1, 256, 65536], return_inverse=True)[1].T.astype(
                np.uint8
            )
            + 1
        )
        values *= np.logical_and(*(np.indices(values.shape) % (side // 12) < 7))
    mirrored(path, values, side, 0.5, once=True)


@kept(".SAFE")
def sentinel(path, side):
    source = DATA / "imagery" / "product_metadata" / "sentinel2"
    path.mkdir()
    shutil.copyfile(next(source.glob("*N0509*/*.xml")), path / "MTD_MSIL2A.xml")
    for band, like, cell in (
        ("B02", "B02", 10),
        ("B03", "B03", 10),
        ("B04", "B04", 10),
        ("B08", "B08", 10),
        ("B11", "B08", 20),
        ("B12", "B04", 20),
        ("SCL", "SCL", 20),
    ):
        values = builders.read(next(source.glob(f"*/{like}.tif")))
        mirrored(
            path / f"T_{band}_{cell}m.tif",
            values + (0 if band == "SCL" else 1000),
            side * 10 // cell,
            cell,
            blockxsize=1024,
            blockysize=1024,
        )


@kept("")
def survey(path, lines, each, width):
    size, steps = (width, width * 3 // 4), (width * 3 // 10, width * 9 // 20)
    scene = surveys.ground(
        (size[1] + steps[1] * (lines - 1) + 100) * 1000 // width, (width + steps[0] * (each - 1) + 100) * 1000 // width
    )
    surveys.fly(path, surveys.cv2.resize(scene, None, fx=width / 1000, fy=width / 1000), size, steps)


@kept(".tif")
def level(path):
    grid = rasterio.Affine(10, 0, 576_000, 0, -10, 5_189_000)
    builders.geotiff(path, np.full((200, 200), 158, np.float32), crs="EPSG:32615", where=grid)


@kept(".csv")
def panel(path, places):
    values = np.random.default_rng(0).lognormal(3, 0.5, (20 * places, 50)).round(2)
    index = pd.MultiIndex.from_product(
        [[f"place {n}" for n in range(places)], range(2005, 2025)], names=["place", "year"]
    )
    pd.DataFrame(values, index, [f"x{n}" for n in range(50)]).to_csv(path)


@kept(".csv")
def examples(path, rows, inputs):
    x = np.random.default_rng(0).random((rows, inputs))
    y = (
        np.sin(3 * x[:, 0] * x[:, 1])
        + (x[:, 2] - 0.5) ** 2
        + x[:, 3:].mean(axis=1)
        + np.random.default_rng(1).normal(0, 0.05, rows)
    )
    pd.DataFrame(x.round(5)).add_prefix("x").assign(y=y.round(5)).to_csv(path, index=False)


@kept(".csv")
def matrix(path, items):
    sizes = np.random.default_rng(0).uniform(1, 9, items)
    pd.DataFrame(np.triu(sizes[:, None] / sizes).round(3)).replace(0, np.nan).add_prefix("c").add_prefix(
        "c", axis=0
    ).to_csv(path)


@kept(".npz")
def siting(path, sites, count):
    """Twenty cells of 50 m for each site, with people in clusters."""
    rng, side = np.random.default_rng(0), round((20 * sites) ** 0.5)
    homes = np.indices((side, side)).reshape(2, -1).T * 50.0
    people = np.exp(surveys.cv2.resize(rng.normal(size=(side // 15 + 1,) * 2), (side, side))).ravel() * rng.lognormal(
        2, 0.5, side**2
    )
    np.savez(
        path,
        homes=homes,
        people=people.round(),
        sites=rng.random((sites, 2)) * side * 50,
        count=count,
        costs=rng.uniform(0.5, 1.5, sites),
    )


@kept("")
def town(path, sites, count, even=True):
    """The same as a study. Parcels are tiny, so that they reach as far as the peer's points do."""
    given, corner = np.load(siting(sites, count)), (builders.WEST, builders.NORTH)
    path.mkdir()
    builders.layer(shapely.points(given["homes"] + corner), population=given["people"]).to_file(path / "people.gpkg")
    parcels = shapely.buffer(shapely.points(given["sites"] + corner), 0.5, cap_style="square")
    builders.layer(parcels, cost=np.ones(sites) if even else given["costs"]).to_file(path / "parcels.gpkg")
    builders.layer([builders.cells_box(100, -110, 110, -100)]).to_file(path / "parks.gpkg")
    (path / "study.toml").write_text(
        '[access]\npopulation = "people.gpkg"\nparks = "parks.gpkg"\nmin_area_ha = 0\n'
        '[design]\nsites = "parcels.gpkg"\n'
    )


@kept(".gpkg")
def area(path, side_m):
    builders.layer(
        [
            builders.cells_box(0, 0, side_m, side_m, 1).difference(
                builders.cells_box(side_m / 3, 0, side_m / 2, side_m / 2, 1)
            )
        ]
    ).to_file(path)
