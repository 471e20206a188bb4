"""What a run returns. It imports little, so that a run with nothing to do ends at once."""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bluegreen.errors import require_choice
from bluegreen.quality.baseline import Baseline

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bluegreen.report.results import Results


@dataclass(frozen=True)
class Report:
    """The last stage's result."""

    files: dict[str, Path]  # by their names among the results
    findings: list[str]
    quality: pd.DataFrame
    baseline: Baseline
    pickled_results: bytes  # loading them imports most of the package
    has_every_city: bool
    lacks_font: bool

    @property
    def is_outdated(self) -> bool:
        """A city may have failed only for want of a connection, and a font may have been installed since."""
        if not (self.has_every_city and all(path.exists() for path in self.files.values())):
            return True
        if not self.lacks_font:
            return False
        from bluegreen.report.style import chinese_fonts

        return bool(chinese_fonts())


class StudyResult:
    """What a study found, and where it was written. In a notebook it shows its findings and grades.

    Attributes:
        folder: The folder of the results.
        report: The path of report.html.
        findings: The findings, in words.
        quality: The grades by place and year.
        tables: Every table, by the name of its file.
        figures: The names of the figures that `plot` can draw.
    """

    def __init__(self, folder: Path, report: Report) -> None:
        self.folder = folder
        self.report = folder / "report.html"
        self.findings = report.findings
        self.quality = report.quality
        self._pickled_results = report.pickled_results

    @cached_property
    def results(self) -> Results:
        return pickle.loads(self._pickled_results)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        from bluegreen.report.contents import sheets

        return {sheet.name: sheet.rows for sheet in sheets(self.results)}

    @property
    def figures(self) -> list[str]:
        from bluegreen.report.contents import charts

        return list(charts(self.results))

    def plot(self, name: str = "index") -> Figure:
        """Draw a figure of the report.

        Args:
            name: One of `figures`.

        Returns:
            A Matplotlib figure.
        """
        from bluegreen.report.contents import charts

        require_choice("figure", name, self.figures)
        return charts(self.results)[name].drawn(self.results)

    def __repr__(self) -> str:
        return "\n".join([self.results.title, *self.findings, str(self.report)])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(finding)}</li>" for finding in self.findings)
        grades = self.quality[["place", "year", "lqci", "level"]].to_html(index=False, max_rows=30, float_format="%.1f")
        return f"<h3>{escape(self.results.title)}</h3><ul>{items}</ul>{grades}"
