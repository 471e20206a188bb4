"""Heat against Münster's scenes, and the cost and error of a site's gain: python benchmarks/services.py"""

import logging
import time

import numpy as np
from inputs import DATA

import bluegreen
from bluegreen.design.objectives import Aims
from bluegreen.design.outcomes import with_sites
from bluegreen.design.search import NOTHING
from bluegreen.measures.catalogue import measure_named

MUENSTER = DATA / "services" / "muenster"
GROUPS = {"built": [1], "blue": [2], "canopy": [3], "green": [3, 4]}
TRIED = 8  # of the sites that gain most, which are measured afresh


def heat():
    print("| Scene | Default, R | Default, RMSE | Calibrated, R | Calibrated, RMSE | The scene's mean, RMSE |")
    print("| --- " * 6 + "|")
    estimate = bluegreen.heat(MUENSTER / "landcover_10m.tif", groups=GROUPS).raster
    for path in sorted(MUENSTER.glob("*celsius.tif")):
        scene = bluegreen.open_raster(path)
        ours, theirs = estimate.on(scene.grid).read(), scene.read()
        both = ours.valid & theirs.valid
        r = np.corrcoef(ours.values[0][both], theirs.values[0][both])[0, 1]
        fit = bluegreen.heat(MUENSTER / "landcover_10m.tif", groups=GROUPS, thermal=path).calibration
        numbers = r, fit["rmse_of_defaults_c"], fit["r"], fit["rmse_c"], fit["rmse_of_mean_c"]
        print(f"| {path.name.split('_')[3]} | " + " | ".join(f"{number:.2f}" for number in numbers) + " |")


def gains(graph):
    city = graph.city
    sites = graph.designer.estimated(graph.candidates)
    print(f"\n| Objective, on {len(sites):,} sites | Milliseconds a site | Worst error, % |\n| --- | --- | --- |")
    for name in ("heat_at_homes", "runoff_m3", "carbon_t", "supply_percent"):
        measure = measure_named(name)
        start = time.perf_counter()
        today, fast = Aims(city, sites).single(name).scores(NOTHING, np.arange(len(sites)))
        milliseconds = 1000 * (time.perf_counter() - start) / len(sites)
        best = np.argsort(-fast)[:TRIED]
        plans = [graph.designer.plan(sites.only([site])) for site in best]
        fresh = [measure.value(with_sites(city, plan.sites, plan.layouts), city.place) for plan in plans]
        errors = (fast[best] - today) / abs(np.array(fresh) - measure.value(city, city.place)) - 1
        print(f"| {name} | {milliseconds:.2f} | {100 * abs(errors).max():.1f} |")


if __name__ == "__main__":
    logging.disable()
    heat()
    bluegreen.Study(DATA.parent / "studies" / "philadelphia.toml").changed(design={"kinds": "woodland"})._answer(gains)
