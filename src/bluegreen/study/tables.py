"""A study's tables, with their places matched to its own."""

from collections.abc import Sequence

from bluegreen.errors import InputError, listing
from bluegreen.names.places import in_full, match_places, require_told_apart
from bluegreen.notes import notify
from bluegreen.study.settings import TableSettings
from bluegreen.study.stages.areas import StudyArea
from bluegreen.study.stages.canvas import Canvas
from bluegreen.tables.joining import join_panels
from bluegreen.tables.reading import describe, read_panel, require_sheets
from bluegreen.tables.roles import Hints
from bluegreen.tables.tidy import Panel

Area = StudyArea | Canvas


def read_tables(tables: Sequence[TableSettings], main_place: str, areas: Sequence[Area]) -> Panel | None:
    panels: dict[str, Panel] = {}
    for table in tables:
        name = f"{describe(table.file)} ({table.sheet})" if table.sheet else describe(table.file)
        # One file may be listed twice, for other columns or another place.
        panels[f"{name} ({len(panels) + 1})" if name in panels else name] = _read(table, main_place, areas)
    return join_panels(panels) if panels else None


def _read(table: TableSettings, main_place: str, areas: Sequence[Area]) -> Panel:
    require_sheets(table.sheet, [table.file])
    known = [place for area in areas for place in area.zones]
    hints = Hints(
        table.place,
        table.place_column,
        table.year,
        table.rows,
        likely_rows="indicators" if len(known) == 1 else None,
        as_written=table.as_written,
        wanted=[*known, main_place, *table.rename_places],
    )
    panel = read_panel(
        table.file, hints, sheet=table.sheet, columns=table.columns, decimal=table.decimal, encoding=table.encoding
    )
    places = list(panel.table.index.unique("place"))
    namesakes = [name for name in known if name.endswith(")")]
    renames = {place: in_full(place, panel.wider.get(place, {}), namesakes) for place in places if place not in known}
    values = panel.table.rename(index=renames | _renames(table, places), level="place")
    if not values.index.is_unique:
        place = values.index[values.index.duplicated()][0][0]
        raise InputError(
            f"rename_places gives two places of {describe(table.file)} the name {place}, in one year. Change one."
        )
    places = list(values.index.unique("place"))
    if areas:
        matched = _matched(table, places, areas)
    else:
        matched = {"": main_place} if places == [""] else {place: place for place in places}
    # Once they are the study's own places, no wider place can part them again.
    wider = {} if areas else panel.wider
    return Panel(values.loc[list(matched)].rename(index=matched, level="place"), panel.units, wider)


def _renames(table: TableSettings, places: list[str]) -> dict[str, str]:
    found = match_places(table.rename_places, places)
    if unused := [name for name in table.rename_places if name not in found]:
        notify("inputs", "{source} has no {names} to rename.", source=describe(table.file), names=listing(unused))
    return {place: table.rename_places[name] for name, place in found.items()}


def _matched(table: TableSettings, places: list[str], areas: Sequence[Area]) -> dict[str, str]:
    """The study's place for each of the table's that it has."""
    source = describe(table.file)
    known = [place for area in areas for place in area.zones]
    matched = match_places(places, known)
    if len(areas) == 1:
        matched = _by_best_field(places, matched, areas[0], source)
    require_told_apart([place for place in places if place not in matched], known, source)
    if len(places) == 1 and not matched and len(areas) == 1:
        # A table of one place is about the study area, whatever it calls it.
        if places[0] and not table.place:
            notify("inputs", "{source}: {name} is taken to be {place}.", source=source, name=places[0], place=known[0])
        return {places[0]: known[0]}
    if not matched:
        raise InputError(
            f"{source} has the places {listing(places, 5)}, but the study has {listing(known, 5)}. "
            "Pick one with place, use rename_places, or name the field of [districts]."
        )
    if left_out := [place for place in places if place not in matched]:
        notify(
            "inputs",
            "{source}: {names} are not places of this study, and are left out.",
            source=source,
            names=listing(left_out, 5),
        )
    return matched


def _by_best_field(places: list[str], by_name: dict[str, str], area: Area, source: str) -> dict[str, str]:
    """A table may know the districts by a code of their layer. Row numbers count only where no field does."""
    whole = {place: zone for place, zone in by_name.items() if zone == area.place}
    if len(by_name) > len(whole) and not area.districts.is_numbered:
        return by_name
    options = {
        field: whole | {place: zones[alias] for place, alias in match_places(places, zones).items()}
        for field, zones in area.districts.aliases.items()
    }
    most = max(map(len, options.values()), default=0)
    if most <= len(whole) or most < len(by_name):
        return by_name
    best = {field: matched for field, matched in options.items() if len(matched) == most}
    field, matched = next(iter(best.items()))
    if any(other != matched for other in best.values()):
        raise InputError(
            f"The places of {source} could be the districts' {listing(best)}. Name one as the field of [districts]."
        )
    notify("inputs", "{source} is matched to the districts by their field '{field}'.", source=source, field=field)
    return matched
