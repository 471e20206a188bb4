"""The pieces that a section of the report is made of."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from bluegreen.report.results import Results
from bluegreen.report.style import laid_out, styled
from bluegreen.report.viewer import Viewer


@dataclass(frozen=True)
class Text:
    text: str
    kind: str = "text"  # or "missing", for what the study could add, or "reference"


@dataclass(frozen=True)
class Chart:
    """A figure, which is written under the name of the function that draws it."""

    draw: Callable[[Results], Figure]
    caption: str
    is_on_page: bool = True  # or else an interactive map stands for it there
    kind = "picture"

    @property
    def name(self) -> str:
        return self.draw.__name__

    def drawn(self, results: Results) -> Figure:
        with styled():
            figure = self.draw(results)
            if results.synthetic:
                label = results.say("Synthetic data")
                figure.text(0.995, 0.005, label, ha="right", va="bottom", size=6, color="#777777")
            return laid_out(figure)


@dataclass(frozen=True)
class Sheet:
    """A table, which is written whole as tables/NAME.csv and in the workbook, unless it is empty."""

    name: str
    caption: str
    rows: pd.DataFrame
    columns: Sequence[str] = ()  # on the page. Without any, it is not there
    is_open: bool = False
    page_rows: pd.DataFrame | None = None  # where the page has only some


@dataclass(frozen=True)
class Table:
    """Text in rows, on the page alone."""

    caption: str
    headings: list[str]
    rows: list[tuple[str, ...]]
    is_number: list[bool]
    is_open: bool = True
    footnote: str = ""
    file: str = ""  # among the results, which holds it whole
    kind = "table"


@dataclass(frozen=True)
class Cards:
    """A small table for each place."""

    tables: list[Table]
    kind = "cards"


@dataclass(frozen=True)
class Deferred:
    """What is slow to make, and so is made only when it is shown."""

    make: Callable[[], Viewer | Cards]


Block = Text | Chart | Sheet | Table | Deferred
Blocks = Iterator[Block]
