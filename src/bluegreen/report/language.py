"""The report's words in English or Chinese. The English text is the key to its translation."""

import re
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
_OUR_GROUPS = ("blue", "green", "canopy", "tables", "measures")
_MORE = re.compile(r" and (\d+) more$")  # as `listing` ends
_CURRENCIES = dict.fromkeys(("yuan", "cny", "rmb", "元", "人民币"), "元") | {
    "usd": "美元",
    "eur": "欧元",
    "gbp": "英镑",
}
_CHINESE_SIZES = {10**8: "亿", 10**4: "万"}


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
        values = dict(note.values)
        if self.language == "zh" and isinstance(names := values.get("names"), str):
            listed, *more = _MORE.split(names)
            parts = listed.split(", ")
            are_ours = all(part in glossary.WORDS for part in parts)
            values["names"] = self.series(list(map(self.word if are_ours else self._own_name, parts)))
            if more:
                values["names"] = self("{names} and {count} more", names=values["names"], count=more[0])
        return self(note.template, **values)

    def _own_name(self, name: str) -> str:
        """Of a measure or a group of indicators. Any other comes back as it is."""
        if name in measures():
            return self.words(measures()[name].label)
        return self.word(name) if name in _OUR_GROUPS else name

    def sentences(self, *parts: str) -> str:
        return ("" if self.language == "zh" else " ").join(filter(None, parts))

    def series(self, parts: list[str]) -> str:
        return ("、" if self.language == "zh" else ", ").join(parts)

    def currency(self, name: str) -> str:
        return _CURRENCIES.get(name.casefold(), name) if self.language == "zh" else name

    def money(self, amount: float, currency: str) -> str:
        """Chinese counts in tens of thousands. An amount is rounded down, so that no plan seems to pass its budget."""
        name = self.currency(currency)
        if self.language == "zh" and name in _CURRENCIES.values():
            for size, word in _CHINESE_SIZES.items():
                if amount >= size:
                    return f"{round(amount) * 100 // size / 100:,.12g} {word}{name}"
        return f"{amount:,.0f} {name}".strip()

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
