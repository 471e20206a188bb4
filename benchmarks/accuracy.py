"""How right the results are on the reference data, beside peers: python benchmarks/accuracy.py [NAME...]"""

import logging
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import geopandas as gpd
import numpy as np
import pandas as pd
from inputs import DATA, DUBAI, WORK, builders
from rasterio.features import rasterize
from sklearn.ensemble import RandomForestClassifier
from speed import OUT, PEERS, TIF, clear

import bluegreen as bg
from bluegreen.demo.inputs import write_demo
from bluegreen.design.objectives import Aims
from bluegreen.design.planning import solve
from bluegreen.design.search import NOTHING, Constraints, fill
from bluegreen.design.sites import entering
from bluegreen.quality.baseline import StoredBaseline
from bluegreen.study.folder import cache_in
from bluegreen.study.graph import Graph
from bluegreen.study.stage import Workspace
from bluegreen.study.study_file import read_study, with_changes

IMAGERY, TILES = DATA / "imagery", ("tile1", "tile2", "tile4", "tile6")
DUBAI_COLOURS = [(0xE2, 0xA9, 0x29), (0xFE, 0xDD, 0x3A), (0x3C, 0x10, 0x98), (0x6E, 0xC1, 0xE4), (0x84, 0x29, 0xF6)]


def peer(*arguments):
    subprocess.run([*PEERS, *map(str, arguments)], check=True, capture_output=True)
    return builders.read(TIF)


def dubai_reference(tile):
    mask = builders.read(DUBAI / tile / "mask_colour.png")[:3].transpose(1, 2, 0)
    return sum(value * (mask == colour).all(axis=2) for value, colour in enumerate(DUBAI_COLOURS, 1))


def patches(classes):
    """Each patch's number, from 1. Unlabelled ground is 0."""
    numbers = np.zeros(classes.shape, int)
    for value in range(1, 6):
        own = cv2.connectedComponents((classes == value).view(np.uint8))[1]
        numbers += (own + numbers.max()) * (own > 0)
    return numbers


def dubai():
    for tile in TILES:
        mapped, test = (
            bg.classify(DUBAI / tile / "image.jpg", DUBAI / tile / "train.png", features="classic")
            .map.read()
            .values[0],
            builders.read(DUBAI / tile / "test.png"),
        )
        own, true = mapped[test > 0], test[test > 0]
        iou = np.mean(
            [
                ((own == value) & (true == value)).sum() / ((own == value) | (true == value)).sum()
                for value in np.unique(true)
            ]
        )
        yield {
            "Tile": tile,
            "Accuracy": (own == true).mean(),
            "Mean IoU": iou,
            "Water, vegetation, other": (own.clip(0, 3) == true.clip(0, 3)).mean(),
            "Patches / reference": patches(mapped).max() / patches(dubai_reference(tile)).max(),
        }


def satellites():
    scenes = {
        "Raleigh": (sorted(IMAGERY.glob("raleigh*/lsat7_2000_[1-5]0.tif")), "landsat96_polygons.shp", "test.tif", "id"),
        "Pará": (sorted(IMAGERY.glob("para*/*_B?.TIF")), "train.geojson", "test.geojson", "class"),
        "Trombetas": (sorted(IMAGERY.glob("tromb*/image.tif")), "train.geojson", "test.geojson", "class"),
        "Havelland": (sorted(IMAGERY.glob("havel*/*/*.jp2")), "../train.gpkg", "../test.gpkg", "class"),
    }
    for name, (images, train, test, field) in scenes.items():
        folder, (values, valid) = images[0].parent, bg.open_raster(images).read()
        result = bg.classify(images, folder / train, field=field).map

        def burnt(path, result=result, field=field):
            shapes = gpd.read_file(path).to_crs(result.grid.crs)
            return rasterize(
                zip(
                    shapes.geometry,
                    (result.legend.value(str(key).removesuffix(".0"), "") for key in shapes[field]),
                    strict=True,
                ),
                result.grid.shape,
                transform=result.grid.transform,
            )

        known, true = (
            burnt(folder / train) * valid,
            (builders.read(folder / test) if test.endswith("tif") else burnt(folder / test)) * valid,
        )
        forest = RandomForestClassifier(100, random_state=0, n_jobs=-1).fit(values[:, known > 0].T, known[known > 0])
        yield {
            "Scene": name,
            "bluegreen": (result.read().values[0] == true)[true > 0].mean(),
            "Random forest": forest.score(values[:, true > 0].T, true[true > 0]),
        }


def segments():
    """Covering: the mean over the reference's ground of its region's best overlap with one of ours."""
    for tile in TILES:
        # The peer takes many minutes on a whole tile.
        image = builders.geotiff(OUT / "corner.tif", builders.read(DUBAI / tile / "image.jpg")[:, :1000, :1000])
        reference = patches(dubai_reference(tile)[:1000, :1000])

        def covering(regions, reference=reference):
            shared = pd.Series(1, [reference[reference > 0], regions[reference > 0]]).groupby(level=[0, 1]).sum()
            sizes = [shared.groupby(level=level).transform("sum") for level in (0, 1)]
            return (shared / (sum(sizes) - shared) * sizes[0]).groupby(level=0).max().sum() / shared.sum()

        ours = {
            name: covering(bg.segment(image, ants=ants).regions.read().values[0])
            for name, ants in (("With ants", True), ("Without", False))
        }
        yield {"Tile": tile, **ours, "SLIC and normalised cut": covering(peer("segment", image, TIF))}


def splits(name, count=20):
    table, legacy = pd.read_csv(DATA / "tables" / "regression" / f"{name}.csv").to_numpy(), np.random.RandomState(1)
    for _ in range(count):
        train, test = np.split(table[legacy.permutation(len(table))], [round(0.9 * len(table))])
        yield train[:, :-1], train[:, -1], test[:, :-1], test[:, -1]


def regression():
    for name in ("yacht", "energy", "concrete"):
        errors, held = [], []
        for x, y, new_x, new_y in splits(name):
            model = bg.GABPRegressor().fit(x, y)
            low, high = model.predict_interval(new_x)
            errors.append(np.sqrt(np.mean((model.predict(new_x) - new_y) ** 2)))
            held.append(np.mean((low <= new_y) & (new_y <= high)))
        yield {
            "Table": name,
            "RMSE": np.mean(errors),
            "Standard error": np.std(errors) / 20**0.5,
            "In the 90% interval": np.mean(held),
        }


def starts():
    """One network of the paper's sizes, after 2,000 trial weight vectors."""
    for start in ("ga", "swarm", "ants", "random"):
        row = {"Start": start}
        for name in ("yacht", "energy", "concrete"):
            fits = (
                (bg.GABPRegressor.preset("paper", start=start, random_state=seed).fit(x, y), new_x, new_y)
                for seed, (x, y, new_x, new_y) in enumerate(splits(name))
            )
            errors = [np.sqrt(np.mean((model.predict(new_x) - new_y) ** 2)) for model, new_x, new_y in fits]
            row[name] = f"{np.mean(errors):.2f} ± {np.std(errors) / 20**0.5:.2f}"
        yield row


def denoising():
    """The six photos that were not used for tuning. The peer takes its best settings for each."""
    for sigma in (15, 25, 50):
        ours, theirs = [], []
        for path in sorted((DATA / "drone" / "denoise").glob("*/*.png"))[1::2]:
            clean = builders.read(path).astype(float)
            noisy = builders.geotiff(
                OUT / "noisy.tif",
                (clean + np.random.default_rng(0).normal(0, sigma, clean.shape)).round().clip(0, 255).astype(np.uint8),
            )
            results = [
                bg.denoise(noisy).image.read().values,
                *(peer("denoise", noisy, TIF, sigma, *each) for each in ((3, 6, 0.6), (5, 6, 0.4), (5, 10, 0.45))),
            ]
            own, *others = (10 * np.log10(255**2 / np.mean((result - clean) ** 2)) for result in results)
            ours.append(own)
            theirs.append(max(others))
        yield {
            "Sigma": sigma,
            "bluegreen, dB": np.mean(ours),
            "scikit-image, dB": np.mean(theirs),
            "Least lead": np.subtract(ours, theirs).min(),
        }


def raleigh_study():
    """Its real map, with synthetic residents on its developed land and four districts."""
    cover = bg.open_raster(source := IMAGERY / "raleigh_landsat7" / "strata.tif")
    rows, columns = np.nonzero(cover.read().values[0, ::2, ::2] == 1)
    homes = gpd.points_from_xy(*cover.grid.coordinates(2 * columns + 0.5, 2 * rows + 0.5))
    builders.layer(homes, cover.grid.crs, population=np.random.default_rng(0).poisson(8, len(rows))).to_file(
        OUT / "people.gpkg"
    )
    bg.landscape_metrics(cover, level="landscape", grid_m=7200, out=OUT / "districts.gpkg")
    classes = "[classes]\nblue = 6\ngreen = [3, 4, 5]\ncanopy = 5\n"
    (OUT / "s.toml").write_text(
        f'districts = "districts.gpkg"\nlandcover.years.1996 = "{source.as_posix()}"\n{classes}'
        '[access]\npopulation = "people.gpkg"\nmin_area_ha = 2\n[design]\neligible = [1, 2, 7]\n'
    )
    return OUT / "s.toml"


def plans():
    """Each objective's gain at one budget and at estimated prices: ours, two greedy plans, and random ones."""
    shutil.rmtree(WORK / "demo", ignore_errors=True)
    usual = ("access", "water", "equity", "connectivity", "lqci")
    cases = (
        ("Demo", write_demo(WORK / "demo"), 3e6, usual),
        ("Raleigh", raleigh_study(), 2e7, usual),
        ("Philadelphia", DATA.parent / "studies" / "philadelphia.toml", 5e7, ("access", "equity")),
        ("Philadelphia, single lots", DATA.parent / "studies" / "philadelphia.toml", 5e7, ("access",)),
    )
    for place, path, budget, names in cases:
        for name in names:
            settings = with_changes(read_study(path), {"design": {"objective": name}}, Path())
            graph = Graph(Workspace(cache_in(OUT / "run")), settings, StoredBaseline())
            sites = graph.designer.estimated(graph.candidates)
            if place.endswith("single lots"):
                sites = sites.only(np.array([len(own) == 1 for own in sites.members]))
            objective = Aims(graph.city, sites, graph.standing, budget).single(name)
            constraints = Constraints.of(sites.costs, budget, entering(sites.shapes, sites.shapes))
            start, alone = objective.scores(NOTHING, np.arange(len(sites)))
            ours = solve(objective, constraints, 45, 0)

            def in_order(order, objective=objective, constraints=constraints, start=start):
                plan = NOTHING
                while (is_open := constraints.open_to(plan)[order]).any():
                    plan = np.append(plan, order[is_open.argmax()])
                return objective.scores(plan, NOTHING)[0] - start

            others = {
                "Best sites first": in_order(np.argsort(-alone)),
                "Greedy by gain for cost": fill(objective, constraints)[1] - start,
            }
            chance = np.mean([in_order(np.random.default_rng(seed).permutation(len(sites))) for seed in range(20)])
            yield {
                "Place": place,
                "Objective": name,
                "bluegreen": ours.value - start,
                "Proven gap, %": "" if ours.gap is None else 100 * ours.gap,
                **others,
                "Random": chance,
            }


if __name__ == "__main__":
    logging.disable()
    for name in sys.argv[1:] or ("dubai", "satellites", "segments", "regression", "starts", "denoising", "plans"):
        clear()
        rows = list(globals()[name]())
        for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
            print(
                "| "
                + " | ".join(
                    f"{cell:,.{0 if cell > 999 else 3}f}" if isinstance(cell, float) else str(cell) for cell in cells
                )
                + " |"
            )
        print(flush=True)
