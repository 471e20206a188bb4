"""What is scored, which way is better, and how the indicators nest."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from bluegreen.errors import InputError, listing, suggestion
from bluegreen.measures.catalogue import measures
from bluegreen.measures.measure import Measure
from bluegreen.names.text import key_of, name_of, text_of
from bluegreen.notes import notify
from bluegreen.tables.reading import TableLike
from bluegreen.tables.records import Record, number_in, read_records

AGGREGATIONS = ("arithmetic", "geometric")
GroupPath = tuple[str, ...]
MAX_INDICATORS = 2_000
MAX_DEPTH = 8
_ROUNDING = 0.02  # by which published weights may miss their total
_HIGHEST_RELATIVE = 9  # beside whole weights up to this, a blank is 1. Beside shares or percentages it is a slip


@dataclass(frozen=True)
class Indicator:
    """One thing that is scored, and which way is better.

    Attributes:
        name: The column that holds its values.
        group: The names of the groups that it lies in, from the top down. Empty puts it directly under the index.
        direction: What is better: "more", "less", or a "range".
        low: The lower goalpost. If either is None, both are fitted to the data.
        high: The upper goalpost. If either is None, both are fitted to the data.
        best_from: With the direction "range", the least value that scores in full. Otherwise None.
        best_to: With the direction "range", the greatest value that scores in full. Otherwise None.
        log: Score by the logarithm. The goalposts must then be above 0.
        denominator: A column to divide by, such as the population. None divides by nothing.
        weight: Its weight, relative to those of its siblings.
        unit: The unit of its values.
        label: A longer name to show.
    """

    name: str
    group: GroupPath = ()
    direction: str = "more"
    low: float | None = None
    high: float | None = None
    best_from: float | None = None
    best_to: float | None = None
    log: bool = False
    denominator: str | None = None
    weight: float = 1.0
    unit: str = ""
    label: str = ""

    @property
    def path(self) -> GroupPath:
        return (*self.group, self.name)


@dataclass(frozen=True)
class System:
    """The indicators of an index, and how they nest.

    Attributes:
        indicators: Each `Indicator`.
        group_weights: Weights by a group's path. A weight is relative to those of its siblings. A group that is not
            listed weighs 1.
        group_aggregations: "arithmetic" or "geometric" by a group's path. A group that is not listed follows the index.
    """

    indicators: tuple[Indicator, ...]
    group_weights: dict[GroupPath, float] = field(default_factory=dict)
    group_aggregations: dict[GroupPath, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [indicator.name for indicator in self.indicators]

    @property
    def columns(self) -> list[str]:
        """Those that the indicators are made of: their own, and their denominators."""
        return [name for each in self.indicators for name in (each.name, each.denominator) if name]

    def children(self) -> dict[GroupPath, list[GroupPath]]:
        """Each group's members, parents before their children. The index itself is the empty path."""
        found: dict[GroupPath, dict[GroupPath, None]] = {}
        for indicator in self.indicators:
            for depth in range(len(indicator.path)):
                found.setdefault(indicator.path[:depth], {})[indicator.path[: depth + 1]] = None
        return {group: list(members) for group, members in found.items()}


_EVERYDAY_WEIGHTS = {
    "green": {"green_near_homes": 26, "green_space_near": 7, "green_cover": 7},
    "blue": {"water_near": 1, "water_cover": 1},
}
_OF_LAYER = {"green_space_near": "green_percent", "water_near": "blue_percent"}
_PAPER = ("NP", "PD", "AREA_MN", "LPI", "LSI", "AI")
# Cover weighs as much as the five metrics of its arrangement together.
_PATTERN_WEIGHTS = {"PLAND": 5, "LPI": 1.0, "AREA_MN": 1.0, "AI": 1.0, "PD": 1.0, "LSI": 1.0}


def indicator_of(measure: Measure, group: GroupPath = (), weight: float = 1.0) -> Indicator:
    indicator = Indicator(measure.name, group, measure.direction, weight=weight, unit=measure.unit)
    if (goalposts := measure.goalposts) is None:
        return indicator
    return replace(indicator, low=goalposts.low, high=goalposts.high, log=goalposts.log)


def pattern_indicators(groups: Sequence[str] = ("blue", "green")) -> tuple[Indicator, ...]:
    return tuple(
        indicator_of(measures()[f"{group} {metric}"], (group,), weight)
        for group in groups
        for metric, weight in _PATTERN_WEIGHTS.items()
    )


def everyday_indicators(groups: Sequence[str] = ("blue", "green"), layers: Sequence[str] = ()) -> tuple[Indicator, ...]:
    """`layers` are the groups whose spaces the user has drawn. Residents' reach is then to those."""
    return tuple(
        indicator_of(measures()[_OF_LAYER.get(name, name) if group in layers else name], (group,), weight)
        for group in groups
        for name, weight in _EVERYDAY_WEIGHTS[group].items()
    )


def paper_indicators(groups: Sequence[str] = ("blue", "green")) -> tuple[Indicator, ...]:
    """On plain scales, as the paper has them."""
    named = ((group, measures()[f"{group} {metric}"]) for group in groups for metric in _PAPER)
    return tuple(replace(indicator_of(measure, (group,)), log=False) for group, measure in named)


FIELDS = {
    "indicator": ["指标", "指标名称", "name", "IndCode"],
    "label": ["名称", "说明", "IndName"],
    "group": ["分组", "准则层", "一级指标", "criterion", "Agg3"],
    "subgroup": ["子分组", "二级指标", "Agg2"],
    "subsubgroup": ["Agg1"],
    "unit": ["单位", "IndUnit"],
    "direction": ["方向", "指标性质", "属性"],
    "low": ["下限", "min", "minimum"],
    "high": ["上限", "max", "maximum"],
    "best_from": ["最佳下限"],
    "best_to": ["最佳上限"],
    "scale": ["尺度"],
    "denominator": ["分母", "per"],
    "weight": ["权重", "IndWeight"],
    "aggregate": ["合成方法"],
}
_WORDS = {
    "direction": {
        "more": r"more.*|higher.*|positive|benefit|\+1?|1|正.*|越大越好",
        "less": r"less.*|lower.*|negative|cost|[-−–]1?|负.*|逆.*|越小越好",
        "range": r".*range|适度.*|区间.*",
    },
    "scale": {"linear": "lin.*|线性", "log": "log.*|ln|对数"},
    "aggregate": {"arithmetic": "arith.*|算术.*", "geometric": "geom.*|几何.*"},
}


def read_system(source: TableLike, sheet: str | None = None) -> System:
    """A row for each indicator. A row that names a group gives that group's weight or way of aggregating."""
    name, records = read_records(source, FIELDS, sheet)
    for number, record in records:
        if "indicator" not in record and "direction" in record:
            raise InputError(f"{name}, row {number} has a direction but no indicator. Name it, or delete the row.")
    rows = [(f"{name}, row {number}", record) for number, record in records if "indicator" in record]
    if not 0 < len(rows) <= MAX_INDICATORS:
        raise InputError(f"{name} lists {len(rows):,} indicators. Give from 1 to {MAX_INDICATORS:,}.")
    _fill_merged_groups([record for _, record in rows if "direction" in record], name)
    paths = _groups([record for _, record in rows])
    groups = {key_of(part): path[: depth + 1] for path in paths for depth, part in enumerate(path)}
    indicators: dict[str, Indicator] = {}
    weights = {}
    aggregations = {}
    weighed = set()
    for (place, record), path in zip(rows, paths, strict=True):
        key = key_of(record["indicator"])
        if key in groups and "direction" not in record:
            if "weight" in record:
                weights[groups[key]] = _weight(record, place)
            if "aggregate" in record:
                aggregations[groups[key]] = _word(record, "aggregate", place)
        elif key in indicators or key in groups:
            raise InputError(f"{place}: the name '{name_of(record['indicator'])}' is used twice. Change one.")
        else:
            indicators[key] = _indicator(record, path, place)
            if "weight" in record:
                weighed.add(indicators[key].path)
    return _with_settled_weights(System(tuple(indicators.values()), weights, aggregations), weighed, name)


def _with_settled_weights(system: System, weighed: set[GroupPath], source: str) -> System:
    """`weighed` are the indicators that were given a weight."""
    given = system.group_weights | {each.path: each.weight for each in system.indicators if each.path in weighed}
    children = system.children()
    total = sum(each.weight for each in system.indicators)
    is_whole = any(abs(total / whole - 1) <= _ROUNDING for whole in (1, 100)) and len(weighed) == len(system.indicators)
    if is_whole and len(children) > 1 and not system.group_weights and set(given.values()) != {1}:
        notify(
            "index",
            "The weights of {source} add up to {total:.0f}, so each is a share of the whole index.",
            source=source,
            total=total,
        )
        sums: dict[GroupPath, float] = defaultdict(float)
        for each in system.indicators:
            for depth in range(len(each.group)):
                sums[each.group[: depth + 1]] += each.weight
        return replace(system, group_weights=dict(sums))
    for members in children.values():
        stated = [given[member] for member in members if member in given]
        blank = listing(member[-1] for member in members if member not in given)
        if blank and any(weight % 1 or weight > _HIGHEST_RELATIVE for weight in stated):
            raise InputError(
                f"{source} gives no weight for {blank}, beside weights such as {max(stated):g}. Fill it in."
            )
        if blank and set(stated) - {1}:
            notify("index", "{source} gives no weight for {names}, so that is 1.", source=source, names=blank)
    return system


def _fill_merged_groups(records: list[Record], source: str) -> None:
    """A merged cell holds its name only in its first row. That shows as groups which are all named just once."""
    for level in ("group", "subgroup"):
        named = [key_of(record[level]) for record in records if level in record]
        if records and level in records[0] and len(set(named)) == len(named) < len(records):
            notify("index", "{source}: an empty group is taken to be that of the row above.", source=source)
            for above, record in pairwise(records):
                if level in above and (level == "group" or record.get("group") == above.get("group")):
                    record.setdefault(level, above[level])


def _groups(records: list[Record]) -> list[GroupPath]:
    """Each row's groups. Names that differ only in case or punctuation are one group, spelt as it first was."""
    spelling: dict[str, str] = {}
    paths = []
    for record in records:
        levels = (name_of(record[level]) for level in ("group", "subgroup", "subsubgroup") if level in record)
        parts = (part.strip() for level in levels for part in level.split(">"))
        paths.append(tuple(spelling.setdefault(key_of(part), part) for part in parts))
    return paths


def _indicator(record: Record, group: GroupPath, place: str) -> Indicator:
    name = name_of(record["indicator"])
    # A row that gives its own direction may mean a table's column that happens to share a measure's name.
    with_goalposts = (indicator_of(measure) for measure in measures().values() if measure.goalposts)
    offered = (*pattern_indicators(), *everyday_indicators()) if "direction" in record else with_goalposts
    known = next((each for each in offered if key_of(each.name) == key_of(name)), None)
    if known is None and "direction" not in record:
        raise InputError(f"{place}: '{name}' has no direction. Write more, less or range.")
    given: dict[str, Any] = {
        key: number_in(record, key, place) for key in ("low", "high", "best_from", "best_to") if key in record
    }
    given |= {key: name_of(record[key]) for key in ("unit", "label", "denominator") if key in record}
    given |= {"direction": _word(record, "direction", place)} if "direction" in record else {}
    given |= {"log": _word(record, "scale", place) == "log"} if "scale" in record else {}
    indicator = replace(known or Indicator(name), group=group, weight=_weight(record, place), **given)
    stops = [
        stop for stop in (indicator.low, indicator.best_from, indicator.best_to, indicator.high) if stop is not None
    ]
    problems = {
        "needs both goalposts, low and high, or neither": (indicator.low is None) != (indicator.high is None),
        "needs best_from and best_to": indicator.direction == "range"
        and None in (indicator.best_from, indicator.best_to),
        "has a best range, so it needs the direction range": indicator.direction != "range"
        and (indicator.best_from, indicator.best_to) != (None, None),
        "needs low below high, with any best range between": stops != sorted(stops)
        or (indicator.low is not None and indicator.low == indicator.high),
        "needs goalposts above 0 for a log scale": indicator.log and min(stops, default=1) <= 0,
        f"needs at most {MAX_DEPTH} levels of groups": len(indicator.group) > MAX_DEPTH,
    }
    for problem, found in problems.items():
        if found:
            raise InputError(f"{place}: '{name}' {problem}.")
    return indicator


def _weight(record: Record, place: str) -> float:
    weight = number_in(record, "weight", place) if "weight" in record else 1.0
    if weight < 0:
        raise InputError(
            f"{place}: the weight is {weight:g}. Give 0 or more, and use the direction for 'less is better'."
        )
    return weight


def _word(record: Record, key: str, place: str) -> str:
    text = text_of(record[key]).casefold().removesuffix(".0")
    for word, spellings in _WORDS[key].items():
        if re.fullmatch(spellings, text):
            return word
    raise InputError(f"{place}: the {key} '{text}' is unknown. {suggestion(text, _WORDS[key])}")
