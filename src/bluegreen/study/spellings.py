"""The ways in which a key of the study file may be written."""

import re
from collections.abc import Mapping

from pydantic import BaseModel


def as_list(value: object) -> object:
    return list(value) if isinstance(value, list | tuple | range) else [value]


def as_list_or_table(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else as_list(value)


def as_years(value: object) -> object:
    ends = re.fullmatch(r"(\d{4}) *[-–] *(\d{4})", value) if isinstance(value, str) else None
    return list(range(int(ends[1]), int(ends[2]) + 1)) if ends else as_list(value)


def as_weights(value: object) -> object:
    return {value: 1} if isinstance(value, str) else value


def as_file(value: object) -> object:
    return value if isinstance(value, Mapping | BaseModel) else {"file": value}


def as_capital(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else None


def as_slug(value: object) -> object:
    return re.sub("[ _]", "-", value.strip().lower()) if isinstance(value, str) else value


def as_name(value: object) -> object:
    return re.sub("[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


def unless_empty(value: object) -> object:
    """A heading with no key under it says nothing."""
    return None if value == {} else value
