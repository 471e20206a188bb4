"""The report's words in English or Chinese. The English text is the key to its translation."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from bluegreen.measures.catalogue import FOR, measures
from bluegreen.measures.measure import Words
from bluegreen.notes import Note
from bluegreen.report import glossary

LANGUAGES = ("en", "zh")
_OUR_OWN_WORDS = ("group", "rival", "rule")  # values that are not a user's text


@cache
def catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    return tomllib.loads(files("bluegreen.report").joinpath(f"assets/{language}.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Voice:
    language: str

    def __call__(self, template: str, /, **values: object) -> str:
        for name in values.keys() & _OUR_OWN_WORDS:
            values[name] = self.word(values[name])
        return catalogue(self.language).get(template, template).format(**values)

    def word(self, value: object) -> str:
        """One of the product's own terms, as it stands in tables. Any other text comes back as it is."""
        return self(glossary.WORDS[value]) if isinstance(value, str) and value in glossary.WORDS else str(value)

    def note(self, note: Note) -> str:
        return self(note.template, **note.values)

    def sentences(self, *parts: str) -> str:
        return ("" if self.language == "zh" else " ").join(filter(None, parts))

    def series(self, parts: list[str]) -> str:
        return ("、" if self.language == "zh" else ", ").join(parts)

    def plan(self, name: str) -> str:
        kind, _, number = name.partition(" ")
        if kind == "alternative" and number.isdecimal():
            return self("Alternative {number}", number=number)
        return {"today": self("Today"), "plan": self("Best plan")}.get(name, name)

    def words(self, words: Words) -> str:
        return getattr(words, self.language)

    def heading(self, column: str) -> str:
        if column in glossary.COLUMNS:
            return self(glossary.COLUMNS[column])
        name, _, subgroup = column.partition(FOR)
        if subgroup and self.heading(name) != name:
            return self("{label}: {subgroup}", label=self.heading(name), subgroup=subgroup)
        for measure in measures().values():
            if column == measure.gain_column and measure.gain_label:
                return self.words(measure.gain_label)
            if column == measure.name:
                label = self.words(measure.label)
                return self("{label} ({unit})", label=label, unit=self.unit(measure.unit)) if measure.unit else label
        return self.word(column)

    def unit(self, unit: str) -> str:
        return catalogue(self.language).get(unit, unit)
