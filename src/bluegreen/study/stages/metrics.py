"""The stage that measures the maps: metrics, accuracy, verdicts and change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from bluegreen.geo.classmap import as_class_map
from bluegreen.history.verdicts import TRUSTED, passing_swings, verdicts, years_with
from bluegreen.landcover import change
from bluegreen.measures.pattern_table import class_metrics
from bluegreen.notes import notify
from bluegreen.quality.explain import series_breaks
from bluegreen.quality.map_error import MapError
from bluegreen.results.land import Maps, Metrics
from bluegreen.study.stage import Workspace, stage
from bluegreen.study.stages.accuracy import assess_maps, within
from bluegreen.study.stages.areas import StudyArea


@dataclass(frozen=True)
class MeasuredMaps:
    metrics: Metrics
    changes: dict[str, Path]  # the maps of gain and loss, by group
    change_years: tuple[int, ...]  # which they compare: the first and the last that can be trusted


@stage
def measure_maps(work: Workspace, area: StudyArea, maps: Maps, names: Sequence[str]) -> MeasuredMaps:
    workers = work.workers
    series = {year: as_class_map(raster, workers) for year, raster in maps.rasters.items()}
    metrics = Metrics(class_metrics(series, area.sizes, area.zones, area.groups, names, workers))
    series = {year: within(area.boundary, classes) for year, classes in series.items()}
    if area.reference is not None:
        metrics = _with_accuracy(metrics, work, area, maps)
    metrics = replace(metrics, verdicts=_of_place(_verdicts(metrics, maps), area.place))
    _flag_jumps(metrics.table, area)
    if len(series) == 1:
        return MeasuredMaps(metrics, {}, ())

    trusted = years_with(TRUSTED, metrics.verdicts)
    first, *_, last = trusted if len(trusted) > 1 else series
    groups = {name: area.groups[name] for name in ("blue", "green") if area.groups[name]}
    areas = change.transitions(series, area.sizes, workers, (first, last))
    transitions = _of_place(change.named(areas, area.legend), area.place)
    metrics = replace(metrics, transitions=transitions, gains=_of_place(change.gains(areas, groups), area.place))
    changes = {name: work.folder / f"gain_loss_{name}.tif" for name in groups}
    for name, values in groups.items():
        change.gain_loss_map(series[first], series[last], values, changes[name], workers)
    return MeasuredMaps(metrics, changes, (first, last))


def _of_place(table: pd.DataFrame, place: str) -> pd.DataFrame:
    return table.assign(place=place)[["place", *table]].reset_index(drop=True)


def _cover_by_year(metrics: Metrics, place: str) -> pd.DataFrame:
    return metrics.table[metrics.table["place"] == place].pivot(index="year", columns="class", values="PLAND")


def _verdicts(metrics: Metrics, maps: Maps) -> pd.DataFrame:
    years = list(maps.rasters)
    evidence = maps.quality.set_index("year") if len(maps.quality) else pd.DataFrame(index=years)
    if len(metrics.accuracy):
        evidence["overall"] = metrics.accuracy.groupby("year")["overall"].first()
    # A year that is wrong for a known cause would make its neighbours look off course.
    sound = _cover_by_year(metrics, maps.place).loc[years_with(TRUSTED, verdicts(evidence))]
    swings = {group: passing_swings(sound[group]) for group in ("blue", "green")}
    for group, own in swings.items():
        for year, points in own.items():
            notify(
                "metrics",
                "In {year}, {group} cover in {place} is {points:.0f} points off the course of the dates around it. "
                "Such a passing dip or peak is more likely weather or season than lasting change.",
                year=int(year),
                group=group,
                place=maps.place,
                points=float(points),
            )
    return verdicts(evidence.assign(off_course=pd.DataFrame(swings).max(axis=1)))


def _flag_jumps(metrics: pd.DataFrame, area: StudyArea) -> None:
    whole = metrics[metrics["place"] == area.place]
    by_group = whole[whole["class"].isin(["blue", "green"])].pivot(index=["place", "year"], columns="class")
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


def _with_accuracy(metrics: Metrics, work: Workspace, area: StudyArea, maps: Maps) -> Metrics:
    classes = []
    matrices = []
    for year, found in assess_maps(work, area, maps).items():
        classes.append(found.classes.assign(year=year, overall=found.overall, overall_margin=found.overall_margin))
        matrices.append(
            found.matrix.rename_axis(columns="reference").stack().rename("points").reset_index().assign(year=year)
        )
    if not classes:
        return metrics
    accuracy, error_matrix = (_of_place(pd.concat(tables), area.place) for tables in (classes, matrices))
    return replace(metrics, accuracy=accuracy, error_matrix=error_matrix)


def map_error(area: StudyArea, maps: Maps, metrics: Metrics) -> MapError:
    cover = _cover_by_year(metrics, area.place)
    groups = [group for group in ("blue", "green", "canopy") if group in cover]
    classes = {group: list(map(area.legend.name, area.groups[group])) for group in groups}
    of_basis = partial(MapError.of, list(area.zones), cover[groups], metrics.accuracy, classes)
    if not area.is_imagery:
        return of_basis("finished maps")
    return of_basis("no samples" if area.teacher is None else "samples")
