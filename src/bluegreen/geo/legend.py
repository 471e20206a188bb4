"""The names and colours of a map's classes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bluegreen.errors import InputError, suggestion

Colour = tuple[int, int, int]
ClassKey = int | str
_NO_DATA = ("nodata", "null", "outside", "无数据", "无值")
_NO_CLASS = (*_NO_DATA, "background", "unclassified", "背景", "未分类")


def means_no_data(name: str) -> bool:
    return "".join(filter(str.isalnum, name.casefold())) in _NO_DATA


def means_no_class(name: str) -> bool:
    """Programs give such names to whatever is left over, be it a margin or a class."""
    return "".join(filter(str.isalnum, name.casefold())) in _NO_CLASS


def numbers_among(keys: Iterable[ClassKey]) -> set[int]:
    return {int(text) for key in keys if (text := str(key).strip()).removeprefix("-").isdecimal()}


@dataclass(frozen=True)
class Legend:
    names: dict[int, str] = field(default_factory=dict)
    colours: dict[int, Colour] = field(default_factory=dict)

    def name(self, value: int) -> str:
        return self.names.get(value, str(value))

    def find(self, key: ClassKey, known: Iterable[int] | None = None) -> int | None:
        """The cell value that a user means by a class name or number. With `known`, it must be one of those."""
        text = str(key).strip().casefold()
        for value, name in self.names.items():
            if name.casefold() == text:
                return value
        return int(text) if text.removeprefix("-").isdecimal() and (known is None or int(text) in known) else None

    def value(self, key: ClassKey, source: str, known: Iterable[int] | None = None) -> int:
        options = None if known is None else list(known)
        if (value := self.find(key, options)) is not None:
            return value
        names = [self.name(value) for value in options or self.names]
        hint = suggestion(key, names) if names else "Its classes have no names, so give their numbers."
        raise InputError(f"{source} has no class '{key}'. {hint}")
