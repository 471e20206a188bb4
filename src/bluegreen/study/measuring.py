"""The stage that measures the maps: metrics, change and accuracy."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.geo.classmap import ClassMap, as_class_map
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.vector import find_field
from bluegreen.landcover import change
from bluegreen.landcover.accuracy import assess
from bluegreen.notes import notify
from bluegreen.pattern.measure import metric_table
from bluegreen.pattern.survey import Rules
from bluegreen.pattern.zone_metrics import Request
from bluegreen.quality.explain import series_breaks
from bluegreen.study.areas import StudyArea
from bluegreen.study.cache import Cache, stage_key
from bluegreen.study.mapping import Maps
from bluegreen.tables.values import year_of
from bluegreen.workers import Workers

Tables = dict[str, pd.DataFrame]
_DIP_POINTS = 4.0


def measure(area: StudyArea, maps: Maps, metrics: Sequence[str], cache: Cache, workers: Workers) -> tuple[Tables, Path]:
    """The tables, and the folder of the maps of gain and loss."""
    city = area.settings
    key = stage_key(
        "measure", maps.key, area.groups, list(area.zones), city.boundary, city.districts, city.reference, metrics
    )
    folder, tables = cache.stage(key, partial(_measure, area, maps, metrics, workers))
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}, folder


def class_metrics(area: StudyArea, maps: dict[Any, ClassMap], metrics: Sequence[str], workers: Workers) -> pd.DataFrame:
    groups = {
        name: values
        for name, values in area.groups.items()
        if name in ("blue", "green") or (values and name == "canopy")
    }
    table = metric_table(maps, area.sizes, area.zones, Request("class", metrics, Rules(), groups), workers)
    table = table.rename(columns={"map": "year", "zone": "place"}).astype({"class": str})
    order = table["place"].map({place: position for position, place in enumerate(area.zones)})
    return table.iloc[np.argsort(order, kind="stable")][["place", "year", "class", *metrics]].reset_index(drop=True)


def inside_boundary(area: StudyArea, classes: ClassMap) -> ClassMap:
    return classes if area.boundary is None else classes.cut_to(area.boundary, area.grid.whole)


def _measure(area: StudyArea, maps: Maps, metrics: Sequence[str], workers: Workers, folder: Path) -> dict[str, Any]:
    series = {year: as_class_map(raster, workers) for year, raster in maps.rasters.items()}
    tables = {"metrics": class_metrics(area, series, metrics, workers)}
    series = {year: inside_boundary(area, classes) for year, classes in series.items()}
    _flag_jumps(tables["metrics"], area)
    if len(series) > 1:
        groups = {name: area.groups[name] for name in ("blue", "green") if area.groups[name]}
        transitions = change.transitions(series, area.sizes, workers)
        tables |= {"transitions": change.named(transitions, area.legend), "gains": change.gains(transitions, groups)}
        first, *_, last = series.values()
        for name, values in groups.items():
            change.gain_loss_map(first, last, values, folder / f"gain_loss_{name}.tif", workers)
    if area.reference is not None:
        tables |= _accuracy(area, series)
    for table in tables.values():
        if "place" not in table:
            table.insert(0, "place", area.place)
    return {name: table.to_dict("list") for name, table in tables.items()}


def _flag_jumps(metrics: pd.DataFrame, area: StudyArea) -> None:
    whole = metrics[metrics["place"] == area.place]
    by_group = whole[whole["class"].isin(["blue", "green"])].pivot(index=["place", "year"], columns="class")
    for group in ("blue", "green"):
        share = by_group["PLAND", group].droplevel("place")
        before = share.shift()
        after = share.shift(-1)
        off_course = (share - (before + after) / 2).abs()
        turns_back = (share < np.minimum(before, after) - 1) | (share > np.maximum(before, after) + 1)
        for year in share.index[turns_back & (off_course > _DIP_POINTS)]:
            notify(
                "metrics",
                "In {year}, {group} cover in {place} is {points:.0f} points off the course of the dates around it. "
                "Such a passing dip or peak is more likely weather or season than lasting change.",
                year=int(year),
                group=group,
                place=area.place,
                points=float(off_course[year]),
            )
    counts = by_group[["NP", "PLAND"]]
    for row in series_breaks(counts.set_axis([f"{group} {name}" for name, group in counts], axis=1)).itertuples():
        notify(
            "metrics",
            "{name} of {place} jumps from {before:.4g} to {after:.4g} in {year}. Check that year's map.",
            name=row.indicator,
            place=area.place,
            before=float(row.before),
            after=float(row.after),
            year=int(row.year),
        )


def _accuracy(area: StudyArea, series: dict[int, ClassMap]) -> Tables:
    points: Any = area.reference
    field = find_field(points, "year")
    source = str(area.settings.reference)
    years = points[field].map(year_of).fillna(max(series)) if field else pd.Series(max(series), points.index)
    classes = []
    matrices = []
    for year, own in points.groupby(years.astype(int)):
        if year not in series:
            raise InputError(f"{source} has points for {year}, which has no map. Correct their field 'year'.")
        found = assess(series[year], own, area.sizes.area_m2 / M2_PER_HA, source)
        classes.append(found.classes.assign(year=year, overall=found.overall, overall_margin=found.overall_margin))
        matrices.append(
            found.matrix.rename_axis(columns="reference").stack().rename("points").reset_index().assign(year=year)
        )
    return {"accuracy": pd.concat(classes), "error_matrix": pd.concat(matrices)}
