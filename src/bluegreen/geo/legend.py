"""The names and colours of a map's classes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bluegreen.errors import InputError, suggestion

Colour = tuple[int, int, int]
ClassKey = int | str


@dataclass(frozen=True)
class Legend:
    names: dict[int, str] = field(default_factory=dict)
    colours: dict[int, Colour] = field(default_factory=dict)

    def name(self, value: int) -> str:
        return self.names.get(value, str(value))

    def value(self, key: ClassKey, source: str, known: Iterable[int] | None = None) -> int:
        """The cell value that a user means by a class name or number. With `known`, it must be one of those."""
        text = str(key).strip().casefold()
        options = None if known is None else list(known)
        for value, name in self.names.items():
            if name.casefold() == text:
                return value
        if text.removeprefix("-").isdecimal() and (options is None or int(text) in options):
            return int(text)
        names = [self.name(value) for value in options or self.names]
        hint = suggestion(key, names) if names else "Its classes have no names, so give their numbers."
        raise InputError(f"{source} has no class '{key}'. {hint}")
