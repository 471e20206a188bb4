"""The rules by which a gap in an indicator may be filled."""

import numpy as np
import pandas as pd

FILLS = {
    "reweight": "its weight goes to the other indicators of its group",
    "previous": "it takes the place's last known value",
    "interpolate": "it lies on the line between the place's known values, or takes the nearest",
    "mean": "it takes the mean of the other places in that year",
    "worst": "it scores 0",
    "refuse": "it is an error",
}


def fill_gaps(values: pd.DataFrame, rule: str) -> pd.DataFrame:
    """Rows are (place, year), with each place's years in order. Gaps that a rule cannot reach stay."""
    if rule == "mean":
        return values.fillna(values.groupby(level="year", dropna=False).transform("mean"))
    if rule == "previous":
        return values.groupby(level="place").ffill()
    if rule != "interpolate":
        return values
    years = values.index.get_level_values("year").to_numpy(float, na_value=np.nan)[:, None]
    known_years = pd.DataFrame(np.where(values.notna(), years, np.nan), values.index, values.columns).groupby(
        level="place"
    )
    by_place = values.groupby(level="place")
    start = known_years.ffill()
    end = known_years.bfill()
    before = by_place.ffill()
    after = by_place.bfill()
    return (before + (after - before) * (years - start) / (end - start)).fillna(before).fillna(after)
