"""Over the years, a mean over homes rises only as far as the homes that already stood have gained.

A town that spreads over fields has new homes with green around them. Without this rule, they would hide the loss.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bluegreen.measures.city import City, Values
from bluegreen.measures.measure import Measure


def earned(values: Values, city: City, earlier: Values, earlier_city: City, measures: Sequence[Measure]) -> Values:
    """`values` as they were measured, less what the earlier year's homes do not bear out."""
    table = values.table.copy()
    places = table.index.intersection(earlier.table.index)
    for measure in measures:
        if measure.at_homes is None:
            continue
        now = measure.at_homes(city.surroundings)
        then = measure.at_homes(earlier_city.surroundings)
        # Ground that the later map lacks has neither gained nor lost.
        now = np.where(city.surroundings.grains.shares["mapped"] > 0, now, then)
        homes = map(earlier_city.surroundings.homes, places)
        gains = np.array([max(own.percent(now) - own.percent(then), 0) for own in homes])
        table.loc[places, measure.name] = np.fmin(
            table.loc[places, measure.name], earlier.table.loc[places, measure.name] + gains
        )
    return replace(values, table=table, withheld=values.table - table)
