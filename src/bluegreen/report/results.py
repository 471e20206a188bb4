"""All that a report is made from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from bluegreen.history.verdicts import DOUBTFUL
from bluegreen.measures.catalogue import measures
from bluegreen.notes import Doubts, Note
from bluegreen.quality.scales import shown_score
from bluegreen.report.glossary import BAND_NAMES, LEVEL_NAMES, SQUARE_INPUTS
from bluegreen.report.language import Voice
from bluegreen.results.access import Access
from bluegreen.results.atlas import Atlas
from bluegreen.results.grades import Grades
from bluegreen.results.land import Metrics
from bluegreen.results.models import Models, Outlook
from bluegreen.results.plans import Plans
from bluegreen.results.services import Services

_SOME_CROPS = 0.5  # percent of the area. Less is noise, and shows no harvest


@dataclass(frozen=True)
class Results:
    title: str
    language: str
    synthetic: bool
    seed: int
    classes: pd.DataFrame
    built_stand_ins: list[str]
    map_quality: pd.DataFrame
    metrics: Metrics
    grades: Grades
    access: Access | None
    services: Services | None
    plans: Plans | None
    models: Models
    outlook: Outlook
    atlases: list[Atlas]
    credits: pd.DataFrame  # of open data
    notes: list[Note]

    @cached_property
    def say(self) -> Voice:
        return Voice(self.language)

    @property
    def place(self) -> str:
        """The study area, or the first of several."""
        return self.grades.table["place"].iloc[0]

    @property
    def has_maps(self) -> bool:
        return any(atlas.maps for atlas in self.atlases)

    def own(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table's rows about `place`."""
        return table[table["place"] == self.place] if len(table) else table

    @cached_property
    def doubts(self) -> pd.DataFrame:
        """The verdicts on the maps of `place` that support no trend."""
        own = self.own(self.metrics.verdicts)
        return own[own["verdict"] == DOUBTFUL] if len(own) else pd.DataFrame(columns=["year", "reason", "remedy"])

    def trusted(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table's rows about `place`, in the years that may support a trend."""
        own = self.own(table)
        return own[~own["year"].isin(self.doubts["year"])] if len(own) else own

    def overall(self, periods: pd.DataFrame) -> pd.DataFrame:
        """Of a table of periods, the rows about `place` from its first trusted date to its last."""
        own = self.between_trusted(self.own(periods))
        return own[(own["start"] == own["start"].min()) & (own["end"] == own["end"].max())] if len(own) else own

    @property
    def green_includes_crops(self) -> bool:
        """Where crops are counted as green, or where images were mapped and none were told apart."""
        classes = self.own(self.classes)
        crops = classes[classes["role"] == "crops"]
        metrics = self.own(self.metrics.table)
        has_crops = (metrics["PLAND"][metrics["class"].isin(crops["name"])] > _SOME_CROPS).any()
        is_from_images = len(self.own(self.map_quality)) > 0
        return bool((crops["group"] == "green").any() or (is_from_images and not has_crops))

    def between_trusted(self, periods: pd.DataFrame) -> pd.DataFrame:
        """Of a table of cities' periods, the rows that neither start nor end with a doubtful map."""
        verdicts = self.metrics.verdicts
        if verdicts.empty or periods.empty:
            return periods
        doubtful = pd.MultiIndex.from_frame(verdicts[verdicts["verdict"] == DOUBTFUL][["place", "year"]])
        for end in ("start", "end"):
            periods = periods[~pd.MultiIndex.from_frame(periods[["place", end]]).isin(doubtful)]
        return periods

    @property
    def latest_contributions(self) -> pd.DataFrame:
        """A row for each indicator, in the last grade of `place`."""
        return self.own(self.grades.contributions)[-len(self.grades.weights) :]

    def doubts_on(self, claim: Doubts) -> list[str]:
        return [self.said(note) for note in self.notes if note.doubts == claim]

    def said(self, note: Note) -> str:
        """A report is handed on, so it names a file without the folders of its author's computer."""
        paths = {key: Path(value) for key, value in note.values.items() if isinstance(value, str)}
        names = {key: path.name for key, path in paths.items() if path.is_absolute()}
        return self.say.note(replace(note, values=note.values | names))

    def shown(self, lqci: float) -> float:
        return shown_score(lqci, self.grades.thresholds)

    def level_name(self, level: str) -> str:
        """Without a standard, no level is good or poor."""
        return self.say((LEVEL_NAMES if self.grades.has_standard else BAND_NAMES)[level])

    @cached_property
    def _labels(self) -> dict[str, str]:
        return dict(zip(self.grades.weights["indicator"], self.grades.weights["label"], strict=True))

    def indicator(self, name: str) -> str:
        """An indicator's name for a reader."""
        if label := self._labels.get(name):
            return label
        measure = measures().get(self.grades.measure_names.get(name, ""))
        if measure is None and name in SQUARE_INPUTS:
            return self.say(name)
        return name if measure is None else self.say.words(measure.label)
