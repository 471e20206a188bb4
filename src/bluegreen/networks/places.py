"""Which column of a table of examples names their places."""

import pandas as pd

from bluegreen.names.headings import means, names_places, place_level
from bluegreen.names.text import text_of
from bluegreen.tables.cells import filled_down


def row_labels(column: pd.Series) -> pd.Series:
    return filled_down(column.map(text_of))


def place_column(table: pd.DataFrame) -> str | None:
    """A column that has one row for each year, else the finest whose heading says that it holds places."""
    labels = {heading: row_labels(column) for heading, column in table.items() if _may_label(heading, column)}
    if year := next((heading for heading in table if means(heading, "year")), None):
        labels.pop(year, None)
        years = row_labels(table[year])
        keys = [heading for heading, own in labels.items() if not pd.concat([own, years], axis=1).duplicated().any()]
        if keys:
            # A remark that differs in every row would also do, so the column with the fewest values is taken.
            return str(min(keys, key=lambda heading: labels[heading].nunique()))
    headed = [
        heading
        for heading in labels
        if names_places(heading) or means(heading, "name") or (means(heading, "code") and _is_text(table[heading]))
    ]
    finest = max(headed, key=lambda heading: (place_level(heading) or 0, labels[heading].nunique()), default=None)
    return None if finest is None else str(finest)


def _may_label(heading: object, column: pd.Series) -> bool:
    """Places may be numbered, but "distance to city" is a measurement."""
    if _is_text(column):
        return True
    is_whole = bool((column.dropna() % 1 == 0).all())
    return is_whole and (names_places(heading, qualified=False) or means(heading, "code"))


def _is_text(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)
