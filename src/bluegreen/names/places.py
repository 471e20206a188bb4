"""A place's identity: when two names are one place, and when one name is two."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.names.headings import PROVINCE
from bluegreen.names.text import key_of, without_unit

_KIND_OF_PLACE = re.compile(r"(?<=..)(?:省|市|区|县|镇|乡|街道|地区)$")


def match_places(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known place that each name is, if any.

    The same spelling comes first. A looser match counts only if no other name on either side would match too.
    """
    names = list(dict.fromkeys(names))
    known = list(dict.fromkeys(known))
    same = set(names) & set(known)
    matched = {name: name for name in names if name in same}
    for form in (_folded, key_of, _without_leading_zeros, _without_kind):
        if len(matched) == min(len(names), len(known)):
            break
        taken = set(matched.values())
        options = grouped(known, form)
        for key, (name, *rivals) in grouped(names, form).items():
            candidates = options.get(key, [])
            if rivals or len(candidates) != 1 or name in matched or candidates[0] in taken:
                continue
            # 吉林 may be 吉林市, but 吉林省 is not.
            if form is not _without_kind or key in (key_of(name), key_of(candidates[0])):
                matched[name] = candidates[0]
    return matched


def in_full(name: str, wider: Mapping[int, str], known: Collection[str]) -> str:
    """The known namesake that a name is, if the places around it settle that. Otherwise the name itself."""
    around = set(map(_without_kind, wider.values()))
    fitting = [
        other
        for other in known
        if other.startswith(f"{name} (") and set(map(_without_kind, other[len(name) + 2 : -1].split(", "))) <= around
    ]
    return fitting[0] if len(fitting) == 1 and name not in known else name


def lying_elsewhere(wider: Mapping[int, str], other: Mapping[int, str]) -> str | None:
    """The country or province that shows a place not to be another of its name."""
    levels = (level for level in wider if level <= PROVINCE and level in other)
    return next((wider[level] for level in levels if _without_kind(wider[level]) != _without_kind(other[level])), None)


def require_told_apart(unmatched: Iterable[str], known: Iterable[str], source: str) -> None:
    """Refuse a name that could be either of two known places, such as two towns of that name."""
    namesakes = grouped(known, lambda name: key_of(without_unit(name)))
    for name in unmatched:
        if len(options := namesakes.get(key_of(name), [])) > 1:
            raise InputError(f"{source} has the place '{name}', which could be {listing(options)}. Write out which.")


def grouped(names: Iterable[str], form: Callable[[str], str] = key_of) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[form(name)].append(name)
    return groups


def tell_apart(names: pd.Series, fields: Iterable[pd.Series]) -> pd.Series:
    """Rows of one name that differ in a field get its value after the name, as in "Springfield (Ohio)".

    The fields are text, and are tried in order. An empty value tells nothing.
    """
    told = names
    qualifiers = pd.Series("", names.index, dtype=object)
    for field in fields:
        keys = field.map({text: _without_kind(text) or None for text in field.unique()})
        differs = (keys.groupby(told).transform("nunique") > 1) & keys.notna()
        if differs.any():
            qualifiers = qualifiers.mask(differs, (qualifiers + ", " + field).str.removeprefix(", "))
            told = names.mask(qualifiers != "", names + " (" + qualifiers + ")")
    return told


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _without_leading_zeros(name: str) -> str:
    """A spreadsheet turns the code 007 into 7."""
    return name.lstrip("0") if name.isdecimal() else key_of(name)


def _without_kind(name: str) -> str:
    return _KIND_OF_PLACE.sub("", key_of(name))
