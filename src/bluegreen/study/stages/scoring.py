"""The stages that settle what is scored and how, before anything is measured."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from bluegreen.errors import InputError, listing, require_choice, require_used, suggestion
from bluegreen.measures.catalogue import measure_named, measures
from bluegreen.names.text import key_of, match_name
from bluegreen.notes import Doubts, notify
from bluegreen.pattern.catalogue import PAPER_METRICS
from bluegreen.pattern.evaluate import choose, names_at
from bluegreen.pattern.survey import Rules
from bluegreen.quality.grading import Method, judge
from bluegreen.quality.index import flat_indicators, require_goalposts_unit
from bluegreen.quality.indicators import (
    GroupPath,
    Indicator,
    System,
    everyday_indicators,
    indicator_of,
    paper_indicators,
    pattern_indicators,
    read_system,
)
from bluegreen.quality.judgements import Judgements, read_judgements
from bluegreen.study.settings import IndexSettings, ModelSettings, TableSettings
from bluegreen.study.stage import Workspace, live_stage
from bluegreen.study.stages.areas import StudyArea
from bluegreen.study.tables import read_tables
from bluegreen.tables.reading import find_column
from bluegreen.tables.tidy import Panel

SOURCE = "The study's data"
# Green outweighs water so far that a town can be good with no lake, and never with no green.
_EVERYDAY_GROUPS: dict[GroupPath, float] = {("green",): 4, ("blue",): 1, ("measures",): 4, ("tables",): 2.5}
_OF_SHAPES = {"green": ("green_percent", "supply_percent"), "blue": ("blue_percent",)}


@dataclass(frozen=True)
class Context:
    """What the rest of a study says about its default indicators."""

    layers: list[str]  # the groups whose spaces are drawn
    named: list[str]  # the indicators that its scenarios speak of
    reached: list[str]  # the groups that residents walk to, in a study of shapes alone
    has_first_baseline: bool


@dataclass(frozen=True)
class Yearbook:
    """The study's tables, joined."""

    panel: Panel | None
    is_as_written: bool

    @property
    def columns(self) -> list[str]:
        return [] if self.panel is None else list(self.panel.table.columns)


@dataclass(frozen=True)
class Scoring:
    """All that grading needs besides the measures' values."""

    system: System
    method: Method
    table: pd.DataFrame | None  # by place and year
    metrics: list[str]  # to be measured
    measure_names: dict[str, str]  # the columns that are measures, with the measure's name

    @property
    def varies_means(self) -> bool:
        """The default is built to forgive a town its lack of a lake, which a geometric mean would not."""
        return "green_near_homes" not in self.measure_names.values()

    @property
    def lacks_green(self) -> bool:
        """Water alone cannot make a town good."""
        groups = {measure_named(name).mapped_group for name in self.measure_names.values()}
        names = set(self.measure_names.values())
        return names == {"blue_percent"} or ("water_cover" in names and "green" not in groups)


@live_stage
def read_yearbook(
    work: Workspace, tables: Sequence[TableSettings], main_place: str, areas: Sequence[StudyArea]
) -> Yearbook:
    return Yearbook(read_tables(tables, main_place, areas), any(table.as_written for table in tables))


@live_stage
def prepare_scoring(
    work: Workspace, settings: IndexSettings, yearbook: Yearbook, areas: Sequence[StudyArea], context: Context
) -> Scoring:
    matrices = judgements_of(settings)
    system, preset = choose_system(settings, yearbook, areas, context, matrices)
    is_of_shapes = bool(context.reached)
    if yearbook.panel is not None and not yearbook.is_as_written:
        require_goalposts_unit(system, yearbook.panel, SOURCE)
    measured = {
        column: name for column in system.columns if (name := _measure_meant(column, yearbook, areas, is_of_shapes))
    }
    method = Method(
        settings.weights,
        settings.normalise or ("minmax" if preset == "paper" else "goalposts"),
        settings.aggregate,
        settings.fill,
        settings.levels,
        matrices,
        settings.accept_inconsistent,
    )
    judge(system, method)
    last_words = (name.rpartition(" ")[2] for name in measured.values())
    metrics = choose([*PAPER_METRICS, *(word for word in last_words if word in names_at("class"))], "class", Rules())
    return Scoring(system, method, yearbook.panel and yearbook.panel.table, metrics, measured)


def choose_system(
    settings: IndexSettings,
    yearbook: Yearbook,
    areas: Sequence[StudyArea],
    context: Context,
    matrices: Sequence[Judgements],
) -> tuple[System, str]:
    """The indicators, and the preset that applies."""
    preset = settings.preset or _implied_preset(context, matrices, is_used=bool(areas) and settings.indicators is None)
    if context.reached and settings.indicators is None:
        return _system_of_shapes(settings, context.reached), preset
    return _system(settings, preset, context.layers, yearbook, areas), preset


def judgements_of(settings: IndexSettings) -> list[Judgements]:
    return [matrix for source in settings.judgements for matrix in read_judgements(source)]


def check_model_columns(settings: ModelSettings, yearbook: Yearbook, system: System) -> None:
    if settings.target is not None:
        find_column(settings.target, yearbook.columns, SOURCE)
    for name in chain(*settings.what_if.values(), settings.limits or ()):
        find_column(name, system.names, "The index")


def _measure_meant(column: str, yearbook: Yearbook, areas: Sequence[StudyArea], is_of_shapes: bool) -> str | None:
    """None for a column of the tables, which goes before a measure of its name unless that is a class's metric."""
    owner, _, metric = column.rpartition(" ")
    if areas and owner and metric.upper() in names_at("class"):
        classes = {name for area in areas for name in (*area.groups, *map(area.legend.name, area.legend.colours))}
        if found := match_name(owner, classes):
            _require_members(found, areas)
            return f"{found} {metric.upper()}"
        if yearbook.panel is None:
            raise InputError(
                f"The indicator '{column}' measures no class of the maps. {suggestion(owner, sorted(classes))}"
            )
    if (
        (areas or is_of_shapes)
        and match_name(column, yearbook.columns) is None
        and (found := match_name(column, measures()))
    ):
        return found
    find_column(column, yearbook.columns, SOURCE)
    return None


def _require_members(owner: str, areas: Sequence[StudyArea]) -> None:
    if not any(area.groups.get(owner, True) for area in areas):
        raise InputError(
            f"The indicators measure {owner}, but [classes] lists nothing as {owner}. Add it, or drop them."
        )


def _implied_preset(context: Context, matrices: Sequence[Judgements], is_used: bool) -> str:
    named = {key_of(name) for name in chain(context.named, *(matrix.items for matrix in matrices))}
    speaks_of_pattern = any(key_of(each.name) in named for each in pattern_indicators())
    if is_used and speaks_of_pattern:
        notify("index", "The study's scenarios or judgements name landscape metrics, so the preset 'pattern' is used.")
    return "pattern" if speaks_of_pattern or context.has_first_baseline else "residents"


def _system_of_shapes(settings: IndexSettings, groups: Sequence[str]) -> System:
    require_used("a preset", settings.preset, "maps", False)
    require_used("measures", settings.measures, "maps", False)
    require_used("more or less", settings.more or settings.less, "tables", False)
    notify(
        "index",
        "With no map, the index grades only residents' reach of public green and water. It does not compare with "
        "that of a mapped city.",
        Doubts.GRADE,
    )
    scored = (indicator_of(measures()[name], (group,)) for group in groups for name in _OF_SHAPES[group])
    return System(tuple(scored), _EVERYDAY_GROUPS)


def _system(
    settings: IndexSettings, preset: str, layers: Sequence[str], yearbook: Yearbook, areas: Sequence[StudyArea]
) -> System:
    if settings.indicators is not None:
        if settings.more or settings.less or settings.measures or settings.preset:
            raise InputError(
                "[index] has both a sheet of indicators and more, less, measures or a preset. Keep to the sheet."
            )
        return settings.indicators if isinstance(settings.indicators, System) else read_system(settings.indicators)
    groups = [group for group in ("blue", "green") if any(area.groups[group] for area in areas)]
    if preset == "residents" and groups == ["green"]:
        # Leaving water out would make every town without it a quarter better.
        notify("index", "No class is blue, so the place is graded as having no water.")
        groups = ["blue", "green"]
    elif len(groups) == 1:
        notify("index", "Only {group} classes are listed, so the index rests on those alone.", group=groups[0])
    own = flat_indicators(settings.more, settings.less, ("tables",) if groups else ())
    if yearbook.panel is not None and not own:
        if not groups:
            raise InputError(
                "Say which way is better for the indicators, with more, less or indicators under [index]. "
                f"The tables have: {listing(yearbook.columns)}."
            )
        notify(
            "index", "The tables are joined but not scored. Say which way is better with more or less under [index]."
        )
    require_used("a preset", settings.preset, "maps", areas)
    presets = {"pattern": pattern_indicators, "paper": paper_indicators}
    of_maps = presets[preset](groups) if preset in presets else everyday_indicators(groups, layers)
    added = _added_measures(settings.measures, yearbook, areas)
    # A measure that is asked for gets the weight of those that are added, and is not counted twice.
    scored = (*(each for each in of_maps if preset != "residents" or each.name not in settings.measures), *own, *added)
    for name, count in Counter(each.name for each in scored).items():
        if count > 1:
            raise InputError(f"'{name}' is already an indicator. Take it out of more, less or measures under [index].")
    return System(scored, _EVERYDAY_GROUPS if preset == "residents" and groups else {})


def _added_measures(names: Sequence[str], yearbook: Yearbook, areas: Sequence[StudyArea]) -> list[Indicator]:
    require_used("measures", names, "maps", areas)
    for name in names:
        require_choice("measure", name, measures())
        if measures()[name].goalposts is None:
            scaled = [other for other, each in measures().items() if each.goalposts and " " not in other]
            raise InputError(
                f"'{name}' has no goalposts, so a larger place could score more for its size alone. Give it a row in a "
                f"sheet of indicators, with goalposts or a denominator, or choose from: {listing(scaled)}."
            )
        if match_name(name, yearbook.columns):
            raise InputError(f"'{name}' is both a measure and a column of the tables. Rename the column.")
    return [indicator_of(measures()[name], ("measures",)) for name in names]
