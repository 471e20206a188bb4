"""The synthetic town's files, written as a user would have them, and run like any other study."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

import cv2
import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from rasterio.windows import Window

from bluegreen import progress
from bluegreen.demo.town import (
    BANDS,
    GRASS,
    GRID,
    ROOFS,
    TREES,
    WATER,
    YEARS,
    Town,
    ground,
    grow_town,
    photograph,
    thermal_scene,
)
from bluegreen.errors import InputError, require_choice
from bluegreen.files import PathLike
from bluegreen.geo.inside import inside
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.tracing import trace_regions
from bluegreen.geo.writing import RasterOutput
from bluegreen.geo.zones import outline_of
from bluegreen.outputs.ledger import written_by
from bluegreen.outputs.writer import publishing, write_text
from bluegreen.quality.indicators import everyday_indicators
from bluegreen.report.language import LANGUAGES
from bluegreen.study.result import StudyResult
from bluegreen.study.run import run_study
from bluegreen.tables.writing import write_table
from bluegreen.workers import Jobs

_DISTRICT_CENTRES = [(270, 190), (80, 130), (480, 110), (130, 370), (450, 350)]
_WORDS = {
    "en": {
        "place": "Demo Town",
        "classes": ["water", "trees", "grass", "roofs", "paving", "farmland", "vacant"],
        "districts": ["Old Town", "Westgate", "Hillside", "Southbank", "Meadows"],
        "columns": ["PM2.5", "sewage treated", "income", "satisfaction"],
        "group": "society",
        "people": ["over 65", "income"],
    },
    "zh": {
        "place": "示例镇",
        "classes": ["水体", "林木", "草地", "建筑", "道路", "农田", "空地"],
        "districts": ["老城区", "西门区", "东山区", "南岸区", "新田区"],
        "columns": ["PM2.5", "污水处理率", "人均收入", "满意度"],
        "group": "社会经济",
        "people": ["65岁以上", "收入"],
    },
}


def run_demo(out: PathLike, *, language: str = "en", seed: int = 0, jobs: Jobs = None) -> StudyResult:
    """Make a synthetic town with its study file, and run it.

    Args:
        out: The folder for the study file and the results. The town goes into `out`/inputs.
        language: The report's language: "en" or "zh".
        seed: The seed of the random choices.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `StudyResult`.
    """
    return run_study(write_demo(Path(out), language, seed), out, refit=True, jobs=jobs)


def write_demo(folder: Path, language: str = "en", seed: int = 0) -> Path:
    require_choice("language", language, LANGUAGES)
    words = _WORDS[language]
    study = folder / "study.toml"
    names = dict(
        zip(("water", "trees", "grass", "roofs", "paving", "farmland", "vacant"), words["classes"], strict=True)
    )
    years = "\n".join(f'{year} = "inputs/{year}.tif"' for year in YEARS)
    text = Template(files("bluegreen.demo").joinpath("study.toml").read_text("utf-8")).substitute(
        names,
        title=json.dumps(words["place"], ensure_ascii=False),
        language=language,
        years=years,
        target=words["columns"][3],
        old=words["people"][0],
        income=words["people"][1],
    )
    if study not in written_by(folder, "demo") and any(path.exists() for path in (study, folder / "report.html")):
        raise InputError(f"{folder} already holds a study, which the demo would overwrite. Choose a new folder.")
    with progress.step("Making the synthetic town"), publishing(folder, "demo") as drafts:
        write_text(drafts / study.name, text)
        inputs = drafts / "inputs"
        rng = np.random.default_rng(seed)
        town = grow_town(rng)
        for year in YEARS:
            with RasterOutput(inputs / f"{year}.tif", GRID, np.uint16, nodata=0, bands=BANDS) as output:
                output.write(GRID.whole, photograph(town, year, rng))
        layers = _layers(town, words, rng)
        tables = _tables(town, layers["districts"], words, rng) | {"daily_rain": _daily_rain(rng)}
        layers["people"] = _with_subgroups(layers["people"], words["people"], rng)
        for name, layer in layers.items():
            write_vector(layer.set_crs(GRID.crs), inputs / f"{name}.gpkg")
        for name, table in tables.items():
            write_table(table, inputs / f"{name}.csv")
        for name, plane in {"terrain": ground(town, rng), "thermal": thermal_scene(town, rng)}.items():
            with RasterOutput(inputs / f"{name}.tif", GRID, np.float32, nodata=np.nan) as output:
                output.write(GRID.whole, plane.astype(np.float32))
    return study


def _layers(town: Town, words: dict, rng: np.random.Generator) -> dict[str, gpd.GeoDataFrame]:
    last = town.cover[YEARS[-1]]
    stack = np.array(list(town.cover.values()))
    samples = []
    for value, name in enumerate(words["classes"]):
        pure = cv2.erode((stack == value).all(axis=0).view(np.uint8), np.ones((2, 2), np.uint8), anchor=(0, 0))
        for row, column in rng.choice(np.argwhere(pure[:-1, :-1]), 60, replace=False):
            samples.append((name, outline_of(GRID.crop(Window(column, row, 2, 2)))))
    rows, columns = rng.integers(0, GRID.shape, (800, 2)).T
    checked = gpd.points_from_xy(*GRID.coordinates(columns + 0.5, rows + 0.5))
    truth = np.array(words["classes"])[last[rows, columns]]
    centres = shapely.multipoints([GRID.transform @ centre for centre in _DISTRICT_CENTRES])
    districts = shapely.get_parts(shapely.voronoi_polygons(centres, extend_to=outline_of(GRID), ordered=True))
    rows, columns = np.nonzero(last == ROOFS)
    homes = pd.DataFrame({"row": rows + 0.5, "column": columns + 0.5}).groupby(town.blocks[rows, columns])
    x, y = GRID.coordinates(homes["column"].mean().to_numpy(), homes["row"].mean().to_numpy())
    parks = np.unique(town.blocks * town.parks, return_inverse=True)[1].astype(np.int32)
    return {
        "samples": gpd.GeoDataFrame(samples, columns=["class", "geometry"]),
        "checked_points": gpd.GeoDataFrame({"reference": truth}, geometry=checked),
        "districts": gpd.GeoDataFrame(
            {"name": words["districts"]}, geometry=shapely.intersection(districts, outline_of(GRID))
        ),
        "people": gpd.GeoDataFrame(
            {"population": np.rint(homes.size().to_numpy() * rng.uniform(0.4, 0.8, len(x)))},
            geometry=gpd.points_from_xy(x, y),
        ),
        "parks": gpd.GeoDataFrame(geometry=trace_regions(parks, GRID)),
    }


def _with_subgroups(people: gpd.GeoDataFrame, fields: Sequence[str], rng: np.random.Generator) -> gpd.GeoDataFrame:
    """The old town is older and poorer."""
    from_centre_km = people.distance(shapely.Point(GRID.transform @ _DISTRICT_CENTRES[0])) / 1000
    old = np.rint(people["population"] * (0.3 - 0.2 * from_centre_km).clip(0.05))
    income = (26_000 + 16_000 * from_centre_km) * rng.uniform(0.85, 1.15, len(people))
    return people.assign(**dict(zip(fields, (old, income.round(-2)), strict=True)))


def _daily_rain(rng: np.random.Generator) -> pd.DataFrame:
    days = pd.date_range(f"{YEARS[-1] - 29}-01-01", f"{YEARS[-1]}-12-31")
    monsoon = 1 + 0.8 * np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 200) / 365)
    rain = (rng.random(len(days)) < 0.3) * rng.gamma(0.5, 16 * monsoon)
    return pd.DataFrame({"date": days.strftime("%Y-%m-%d"), "rain (mm)": rain.round(1)})


def _tables(town: Town, districts: gpd.GeoDataFrame, words: dict, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    areas = {words["place"]: np.ones(GRID.shape, bool)} | {
        row.name: inside(row.geometry, GRID) for row in districts.itertuples()
    }
    rows = []
    for place, area in areas.items():
        wealth = rng.uniform(0.85, 1.15)
        # The last district joined the yearbook two years late, so its index is estimated from the maps.
        for year in YEARS[2 if place == words["districts"][-1] else 0 :]:
            shares = np.bincount(town.cover[year][area], minlength=7) / area.sum()
            age = year - YEARS[0]
            smoke = 46 - 1.8 * age + 45 * shares[ROOFS] - 20 * shares[TREES] + rng.normal(0, 1.5)
            liking = 62 + 18 * np.tanh(9 * (shares[TREES] + shares[GRASS] - 0.24)) + 120 * shares[WATER] - 0.3 * smoke
            sewage = 98 - 17 * 0.8**age / wealth + rng.normal(0, 0.7)
            income = 31_000 * wealth * 1.05**age
            rows.append(
                (place, year, round(smoke, 1), round(sewage, 1), round(income, -1), round(liking + rng.normal(0, 1), 1))
            )
    group = words["group"]
    own = zip(
        words["columns"],
        ("µg/m³", "%", "yuan"),
        ("less", "more", "more"),
        (5, 70, 20_000),
        (75, 100, 60_000),
        strict=False,
    )
    indicators: list[tuple] = [
        (each.name, each.group[0], each.unit, each.direction, each.low, each.high, each.weight)
        for each in everyday_indicators(layers=["green"])
    ]
    indicators += [(name, group, *rest, 1) for name, *rest in own]
    judgements = [("blue", "1", "1/3", "1"), ("green", "3", "1", "2"), (group, "1", "1/2", "1")]
    return {
        "yearbook": pd.DataFrame(rows, columns=["place", "year", *words["columns"]]),
        "indicators": pd.DataFrame(
            indicators, columns=["indicator", "group", "unit", "direction", "low", "high", "weight"]
        ),
        "judgements": pd.DataFrame(judgements, columns=["index", "blue", "green", group]),
    }
