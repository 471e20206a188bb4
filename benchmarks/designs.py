"""A whole design of Philadelphia, and single layouts: python benchmarks/designs.py"""

import logging
import time

import numpy as np
import shapely
from inputs import DATA
from speed import COMMAND, measure

import bluegreen as bg

STUDY = DATA.parent / "studies" / "philadelphia.toml"


def layouts(graph):
    sites = graph.designer.estimated(graph.candidates)
    areas_ha = shapely.area(sites.shapes) / 1e4
    for wanted_ha in (0.1, 0.5, 5, 50, 300):
        site = int(np.abs(np.log(areas_ha / wanted_ha)).argmin())
        start = time.perf_counter()
        graph.designer.plan(sites.only([site]))
        print(f"| The layout of a lot of {areas_ha[site]:.1f} ha | {time.perf_counter() - start:.2f} |")


if __name__ == "__main__":
    logging.disable()
    print("| Philadelphia | Seconds |\n| --- | --- |")
    for objective in ("access", "heat"):
        seconds = measure(COMMAND, f"design {STUDY} --objective {objective} --out OUT").seconds
        print(f"| `design` for {objective}, from nothing to every file | {seconds:.1f} |")
    bg.Study(STUDY)._answer(layouts)
