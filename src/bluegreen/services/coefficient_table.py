"""A user's table of coefficients."""

from typing import cast, get_args

from bluegreen.errors import InputError, listing, require_choice
from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Legend
from bluegreen.geo.roles import ROLE_OF_GROUP
from bluegreen.names.text import text_of
from bluegreen.services.coefficients import CURVE_NUMBERS, RANGES
from bluegreen.tables.reading import TableLike
from bluegreen.tables.records import Record, number_in, read_records

_FIELDS = {"class": ["lucode", "类别", "地类"], "role": [], "cn": ["curve number"], **{name: [] for name in RANGES}}
_ROLES = {role: role for role in get_args(Role)} | ROLE_OF_GROUP | {"green": "plants"}
# Columns of InVEST's tables, of the table that bluegreen writes, and of people's own remarks.
_UNUSED = ("emc_", "urban_nature", "is_connected", "code", "place", "source", "reference", "name", "desc", "来源")


def read_coefficients(table: TableLike, legend: Legend) -> tuple[dict[int, dict[str, float]], dict[int, Role]]:
    """The numbers and the roles that it gives, by class. It may list classes that the map lacks, by their numbers."""
    source, records = read_records(table, _FIELDS, unused=lambda heading: heading.casefold().startswith(_UNUSED))
    given: dict[int, dict[str, float]] = {}
    roles: dict[int, Role] = {}
    for row, record in records:
        place = f"{source}, row {row}"
        if "class" not in record:
            raise InputError(f"{place} names no class. Give its name or number.")
        value = legend.value(text_of(record.pop("class")).removesuffix(".0"), f"{place}: the map")
        if value in given:
            raise InputError(f"{place} repeats the class {legend.name(value)}. Keep one row for each.")
        if (role := text_of(record.pop("role", "unknown")).casefold()) != "unknown":
            require_choice(f"role in {place}:", role, _ROLES)
            roles[value] = cast(Role, _ROLES[role])
        given[value] = _numbers(record, place)
    if not any(given.get(value) or value in roles for value in legend.names):
        classes = listing(legend.names.values())
        raise InputError(f"{source} gives no coefficient for any class of the map ({classes}). Check its rows.")
    return given, roles


def _numbers(record: Record, place: str) -> dict[str, float]:
    """A plain `cn` serves every soil."""
    numbers = {name: number_in(record, name, place) for name in record}
    if "cn" in numbers:
        numbers = dict.fromkeys(CURVE_NUMBERS, numbers.pop("cn")) | numbers
    for name, number in numbers.items():
        low, high = RANGES[name]
        if not low <= number <= high or (name in CURVE_NUMBERS and 0 < number <= 1):
            raise InputError(f"{place}: {name} is {number:g}. Give a number on the scale from {low} to {high}.")
    return numbers
