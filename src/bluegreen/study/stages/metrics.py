"""The stage that measures the maps: metrics, change and accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.geo.classmap import ClassMap, as_class_map
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.vector import describe, find_field
from bluegreen.landcover import change
from bluegreen.landcover.accuracy import assess
from bluegreen.measures.pattern_table import class_metrics
from bluegreen.notes import notify
from bluegreen.quality.explain import series_breaks
from bluegreen.results.land import Maps, Metrics
from bluegreen.study.stage import Workspace, stage
from bluegreen.study.stages.areas import StudyArea
from bluegreen.tables.values import year_of

_DIP_POINTS = 4.0  # of cover, which is more than a map's own noise from one date to the next
_TURN_POINTS = 1.0  # by which a year must pass both of its neighbours to have turned back


@dataclass(frozen=True)
class MeasuredMaps:
    metrics: Metrics
    changes: dict[str, Path]  # the maps of gain and loss, by group


@stage
def measure_maps(work: Workspace, area: StudyArea, maps: Maps, names: Sequence[str]) -> MeasuredMaps:
    workers = work.workers
    series = {year: as_class_map(raster, workers) for year, raster in maps.rasters.items()}
    metrics = Metrics(class_metrics(series, area.sizes, area.zones, area.groups, names, workers))
    _flag_jumps(metrics.table, area)
    if area.boundary is not None:
        series = {year: classes.cut_to(area.boundary, area.grid.whole) for year, classes in series.items()}
    changes = {}
    if len(series) > 1:
        groups = {name: area.groups[name] for name in ("blue", "green") if area.groups[name]}
        areas = change.transitions(series, area.sizes, workers)
        transitions = _of_place(change.named(areas, area.legend), area.place)
        metrics = replace(metrics, transitions=transitions, gains=_of_place(change.gains(areas, groups), area.place))
        first, *_, last = series.values()
        for name, values in groups.items():
            changes[name] = work.folder / f"gain_loss_{name}.tif"
            change.gain_loss_map(first, last, values, changes[name], workers)
    if area.reference is not None:
        accuracy, error_matrix = (_of_place(table, area.place) for table in _accuracy(area, area.reference, series))
        metrics = replace(metrics, accuracy=accuracy, error_matrix=error_matrix)
    return MeasuredMaps(metrics, changes)


def _of_place(table: pd.DataFrame, place: str) -> pd.DataFrame:
    return table.assign(place=place)[["place", *table]].reset_index(drop=True)


def _flag_jumps(metrics: pd.DataFrame, area: StudyArea) -> None:
    whole = metrics[metrics["place"] == area.place]
    by_group = whole[whole["class"].isin(["blue", "green"])].pivot(index=["place", "year"], columns="class")
    for group in ("blue", "green"):
        share = by_group["PLAND", group].droplevel("place")
        before = share.shift()
        after = share.shift(-1)
        off_course = (share - (before + after) / 2).abs()
        turns_back = (np.minimum(before, after) - share > _TURN_POINTS) | (
            share - np.maximum(before, after) > _TURN_POINTS
        )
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


def _accuracy(
    area: StudyArea, points: gpd.GeoDataFrame, series: dict[int, ClassMap]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    field = find_field(points, "year")
    source = describe(area.settings.reference)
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
    return pd.concat(classes), pd.concat(matrices)
