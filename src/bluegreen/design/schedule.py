"""A plan's sites in their order of building, with what each costs and gains."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from bluegreen.design.designer import Plan
from bluegreen.design.objectives import Aims
from bluegreen.design.search import NOTHING
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.measures.city import City
from bluegreen.measures.measure import Measure, Reach


def schedule(city: City, plan: Plan, measures: Sequence[Measure]) -> pd.DataFrame:
    """A site's gain is the search's estimate of what it adds to those before it."""
    sites = plan.sites
    if not len(sites):
        return pd.DataFrame()
    totals = plan.bill.groupby("site")[["cost", "upkeep"]].sum().reindex(range(1, len(sites) + 1), fill_value=0)
    table = pd.DataFrame(
        {
            "site": totals.index,
            "kind": sites.kinds,
            "lots": list(map(len, sites.members)),
            "area_ha": shapely.area(sites.shapes) / M2_PER_HA,
            "cost": sites.costs,
            "cost_so_far": sites.costs.cumsum(),
            "basis": np.where(sites.is_priced, "given", "quantities"),
            "itemised": totals["cost"].to_numpy(),
            "upkeep": totals["upkeep"].to_numpy(),
            "footprints": plan.buildings,
        }
    )
    aims = Aims(city, sites, layouts=plan.layouts)
    for measure in measures:
        gain = measure.gain
        if gain is None or (isinstance(gain, Reach) and gain.counted == "worst district"):
            continue
        if isinstance(gain, Reach) and gain.group == "blue" and "pond" not in sites.kinds:
            continue
        objective = aims.single(measure.name)
        values = [objective.scores(np.arange(count), NOTHING)[0] for count in range(len(sites) + 1)]
        table[measure.gain_column or measure.name] = np.diff(values) * (1 if measure.direction == "more" else -1) + 0.0
    return table
