"""Rows that sum others up, which would rank first if they were taken for places."""

import numpy as np
import pandas as pd

from bluegreen.names.headings import Role, means
from bluegreen.tables.layout import Column

_ROUNDING = 3e-4  # by which a printed total may differ from the sum of its rounded parts
_LEAST_PARTS = 3  # with fewer, one place may equal the sum of the others by chance
_LEAST_DIGITS = 4  # that must agree in all, since 1, 2 and 3 make 6 by chance


def says_total(column: Column, role: Role = "total") -> pd.Series:
    return column.texts.isin([text for text in column.texts[column.is_text].unique() if means(text, role)])


def is_province_among_cities(places: pd.Series) -> pd.Series:
    """A yearbook heads each province's cities with the province's own figures."""
    names = pd.Series(places.unique())
    is_of_cities = names.str.contains("(?:市|州|盟|地区)$").mean() > 0.75
    return places.isin(names[names.str.contains("(?:省|自治区)$") & is_of_cities])


def sum_of_the_rest(panel: pd.DataFrame) -> str | None:
    """The first or last place, if it is the sum of the others in every year of some indicator."""
    places = panel.index.unique("place")
    if len(places) <= _LEAST_PARTS:
        return None
    sums, above_zero = (table.groupby(level="year", dropna=False).sum() for table in (panel, panel > 0))
    for place in (places[0], places[-1]):
        own = panel.loc[place]
        rest = sums.reindex(own.index).to_numpy() - own.to_numpy()
        is_known = own.notna().to_numpy()
        has_parts = above_zero.reindex(own.index).to_numpy() > _LEAST_PARTS
        agrees = has_parts & np.isclose(own.to_numpy(), rest, rtol=_ROUNDING, atol=0)
        # Rates do not add up, so one indicator is enough.
        agrees &= (agrees | ~is_known).all(axis=0)
        if sum(map(_digits, set(own.to_numpy()[agrees]))) >= _LEAST_DIGITS:
            return str(place)
    return None


def _digits(value: float) -> int:
    return len(f"{value:.4g}".partition("e")[0].replace(".", "").strip("0"))
