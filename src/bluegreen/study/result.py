"""What a run returns."""

from dataclasses import dataclass
from html import escape
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from bluegreen.errors import require_choice
from bluegreen.report.figures import available_figures, draw
from bluegreen.report.findings import findings
from bluegreen.report.results import Results


@dataclass(frozen=True, repr=False)
class StudyResult:
    """What a study found, and where it was written.

    In a notebook it shows its findings and grades. It offers `tables` by name, the grades as `quality`, the path of the
    `report`, its `findings` in words, and `plot` for any of its `figures`.

    Attributes:
        folder: The folder of the results.
        results: Everything that the report is made from.
    """

    folder: Path
    results: Results

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self.results.tables

    @property
    def quality(self) -> pd.DataFrame:
        return self.tables["quality"]

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def findings(self) -> list[str]:
        return findings(self.results)

    @property
    def figures(self) -> list[str]:
        return available_figures(self.results)

    def plot(self, name: str = "index") -> Figure:
        """One of `figures`, as a Matplotlib figure."""
        require_choice("figure", name, self.figures)
        return draw(name, self.results)

    def __repr__(self) -> str:
        return "\n".join([self.results.title, *self.findings, str(self.report)])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(finding)}</li>" for finding in self.findings)
        grades = self.quality[["place", "year", "lqci", "level"]].to_html(index=False, max_rows=30, float_format="%.1f")
        return f"<h3>{escape(self.results.title)}</h3><ul>{items}</ul>{grades}"
