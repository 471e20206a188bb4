"""Each feature at three sizes: its command, the same through the API, and its peer."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import inputs as make
from inputs import DATA, WORK

import bluegreen as bg

OUT, TIF = WORK / "out", WORK / "out" / "result.tif"
os.environ["BLUEGREEN_CACHE"] = str(OUT / "cache")  # cleared before each run, so that every map is a first one
SIX = "NP,PD,AREA_MN,LPI,LSI,AI"


@dataclass(frozen=True)
class Case:
    unit: str
    sizes: tuple
    given: Callable  # from a size to the inputs
    command: str  # with {0}, {1}... for the inputs
    api: Callable
    peer: str = ""
    peer_sizes: int = 3  # how many of the sizes the peer is given


def one(maker, *more):
    return lambda size: [maker(size, *more)]


MAPS, PHOTOS = (1000, 3163, 10_000), (316, 1000, 3163)
CASES = {
    "metrics, six": Case(
        "cells a side",
        MAPS,
        one(make.land_cover),
        f"metrics {{0}} --metrics {SIX}",
        lambda a: bg.landscape_metrics(a, metrics=SIX),
        "metrics {0} six",
    ),
    "metrics, all": Case(
        "cells a side",
        MAPS,
        one(make.land_cover),
        "metrics {0} --metrics all",
        lambda a: bg.landscape_metrics(a, metrics="all"),
        "metrics {0} all",
    ),
    **{
        f"window, {name}": Case(
            "cells a side",
            (400, 1265, 4000),
            one(make.land_cover),
            f"window {{0}} --metric {name} --out TIF",
            lambda a, name=name: bg.moving_window(a, name, 11, out=TIF),
            f"window {{0}} {name}",
        )
        for name in ("SHDI", "LPI")
    },
    "connectivity": Case(
        "cells a side",
        (632, 2000, 6325),
        one(make.land_cover),
        "connectivity {0} --class 11 --distance 300",
        lambda a: bg.connectivity(a, 300, classes=[11], importance=False),
    ),
    "connectivity, each patch": Case(
        "synthetic patches",
        (10_000, 100_000),
        one(make.patches),
        "connectivity {0} --distance 300 --out OUT/patches.csv",
        lambda a: bg.connectivity(a, 300),
    ),
    "change": Case(
        "cells a side",
        (500, 1581, 5000),
        lambda n: [make.land_cover(n), make.land_cover(n, 3)],
        "change {0} {1} --group g=41 --out OUT",
        lambda *maps: bg.land_change(maps, groups={"g": [41]}, out=OUT),
    ),
    "accuracy": Case(
        "cells a side", MAPS, one(make.land_cover), "accuracy {0} --out OUT/points.gpkg", bg.accuracy_sample
    ),
    "segment": Case(
        "pixels a side",
        PHOTOS,
        one(make.photo),
        "segment {0} --out TIF",
        lambda a: bg.segment(a, out=TIF),
        "segment {0} TIF",
        2,  # the peer takes over ten minutes on the largest
    ),
    "samples, classic": Case(
        "pixels a side",
        PHOTOS,
        one(make.photo),
        "samples {0} --features classic --out OUT/samples.gpkg",
        lambda a: bg.propose_samples(a, features="classic"),
    ),
    "classify": Case(
        "pixels a side",
        PHOTOS,
        lambda n: [make.photo(n), make.labels(n)],
        "classify {0} --train {1} --out TIF",
        lambda a, b: bg.classify(a, b, out=TIF),
        "forest {0} {1} TIF",
    ),
    "classify, classic": Case(
        "pixels a side",
        PHOTOS,
        lambda n: [make.photo(n), make.labels(n)],
        "classify {0} --train {1} --features classic --out TIF",
        lambda a, b: bg.classify(a, b, features="classic", out=TIF),
        "forest {0} {1} TIF",
    ),
    "denoise": Case(
        "pixels a side",
        PHOTOS,
        one(make.photo, 25),
        "denoise {0} --out TIF",
        lambda a: bg.denoise(a, out=TIF),
        "denoise {0} TIF",
    ),
    "align": Case(
        "pixels a side",
        PHOTOS,
        lambda n: [make.photo(n, 3, 2), make.photo(n)],
        "align {0} --reference {1} --out TIF",
        lambda a, b: bg.align(a, b, out=TIF),
    ),
    "form": Case(
        "pixels a side",
        PHOTOS,
        one(make.photo),
        "form {0} --block 32 --out OUT/form.csv",
        lambda a: bg.form_parameters(a, block=32),
    ),
    "export": Case(
        "cells a side",
        (100, 316, 1000),
        one(make.land_cover),
        "export {0} --group green=41,42 --group blue=11 --out OUT",
        lambda a: bg.export_map(a, OUT, groups={"green": [41, 42], "blue": [11]}),
    ),
    "prepare": Case(
        "cells a side",
        (1098, 3472, 10_980),
        one(make.sentinel),
        "prepare {0} --out TIF",
        lambda a: bg.prepare(a, out=TIF),
        "copy {0} TIF",
    ),
    "flight": Case(
        "metres a side",
        (300, 950, 3000),
        one(make.area),
        "flight {0} --camera dji-mavic-3e --height 100 --out OUT",
        lambda a: bg.plan_flight(a, "dji-mavic-3e", height_m=100, out=OUT),
    ),
    "calibrate": Case("boards", (13,), lambda _: [DATA / "drone" / "calibration"], "calibrate {0}", bg.calibrate),
    "balance": Case(
        "photos of Brighton", (18,), lambda _: [make.BRIGHTON], "balance {0} --out OUT", lambda a: bg.balance(a, OUT)
    ),
    "mosaic, Brighton": Case(
        "photos",
        (18,),
        lambda _: [make.BRIGHTON, make.level()],
        "mosaic {0} --no-heights --out TIF",
        lambda a, _: bg.mosaic(a, heights=False, out=TIF),
        "mosaic {0} {1} OUT",
    ),
    "mosaic with heights, Brighton": Case(
        "photos", (18,), lambda _: [make.BRIGHTON], "mosaic {0} --out TIF", lambda a: bg.mosaic(a, out=TIF)
    ),
    "mosaic, synthetic": Case(
        "photos",
        (4, 12, 120),
        lambda n: [make.survey(*{4: (1, 4), 12: (3, 4), 120: (10, 12)}[n], 1000)],
        "mosaic {0} --no-heights --out TIF",
        lambda a: bg.mosaic(a, heights=False, out=TIF),
    ),
    "table": Case("places x 20 x 50", (3, 30, 300), one(make.panel), "table {0} --out OUT/t.csv", bg.read_table),
    "ahp": Case("items", (5, 15, 150), one(make.matrix), "ahp {0}", bg.ahp),
    "index": Case("places x 20 x 50", (30, 300, 3000), one(make.panel), "index {0} --out OUT/q.csv", bg.quality_index),
    "index, 10,000 draws": Case(
        "places x 20 x 50",
        (2, 15, 150),
        one(make.panel),
        "index {0} --draws 10000",
        lambda a: bg.uncertainty(bg.quality_index(a), 10_000),
    ),
    "model fit": Case(
        "rows",
        (150, 1500, 15_000),
        one(make.examples, 8),
        "model fit {0} --target y --out OUT/m.json",
        lambda a: bg.fit_model(a, "y"),
    ),
    "model validate": Case(
        "rows x 17",
        (20, 200),
        one(make.examples, 17),
        "model validate {0} --target y --scheme loo --preset paper --models ga-bp",
        lambda a: bg.validate_model(a, "y", scheme="loo", preset="paper", models=["ga-bp"]),
        "ga_bp {0}",
    ),
    "access": Case(
        "parks, 20 cells each",
        (50, 500, 5000),
        lambda n: [make.town(n, n // 50)],
        "access {0}/people.gpkg --parks {0}/parcels.gpkg --min-area 0",
        lambda a: bg.access(a / "people.gpkg", parks=a / "parcels.gpkg", min_area_ha=0),
    ),
    "heat": Case(
        "cells a side",
        (1265, 4000, 12_650),
        one(make.muenster),
        "heat {0}/map.tif --group blue=11 --out TIF",
        lambda a: bg.heat(a / "map.tif", groups={"blue": [11]}, out=TIF),
        "invest_cooling {0} OUT",
        2,
    ),
    "runoff": Case(
        "cells a side",
        (1265, 4000, 12_650),
        one(make.muenster),
        "runoff {0}/map.tif --group blue=11 --rain 80 --out OUT",
        lambda a: bg.runoff(a / "map.tif", groups={"blue": [11]}, rain_mm=80, out=OUT),
        "invest_flood {0} OUT",
        2,
    ),
    "runoff with terrain": Case(
        "cells a side",
        (400, 1265, 4000),
        one(make.muenster),
        "runoff {0}/map.tif --group blue=11 --terrain {0}/terrain.tif --out OUT",
        lambda a: bg.runoff(a / "map.tif", groups={"blue": [11]}, terrain=a / "terrain.tif", out=OUT),
    ),
    "design": Case(
        "sites, 20 cells each",
        (50, 500, 5000),
        lambda n: [make.town(n, n // 25), n // 25, make.siting(n, n // 25)],
        "design {0}/study.toml --budget {1} --out OUT",
        lambda a, budget, _: bg.design_study(a / "study.toml", budget, OUT),
        "cover {2}",
        2,
    ),
    "run, Pucallpa": Case(
        "years",
        (8,),
        lambda _: [DATA.parent / "studies" / "pucallpa.toml"],
        "run {0} --out OUT",
        lambda a: bg.run_study(a, OUT),
    ),
    "demo": Case("years", (8,), lambda _: [], "demo --out OUT", lambda: bg.run_demo(OUT)),
    "help": Case("", ("",), lambda _: [], "--help", lambda: None),
}
# For memory. These take long, and are run only on request.
LIMITS = {
    "metrics, 20,000 a side": lambda: f"metrics {make.land_cover(20_000)} --metrics {SIX}",
    "classify, classic, 1 gigapixel": lambda: (
        f"classify {make.photo(31_623)} --train {make.labels(31_623)} --features classic --out TIF"
    ),
    "classify, 40 megapixels": lambda: f"classify {make.photo(6325)} --out TIF",
    "model fit, 100,000 rows": lambda: f"model fit {make.examples(100_000, 8)} --target y --out OUT/m.json",
    "mosaic, 240 photos of 10 megapixels": lambda: f"mosaic {make.survey(15, 16, 3648)} --no-heights --out TIF",
}
