"""Grading a changed map with the code and the baseline that graded the city."""

import numpy as np
import pandas as pd

from bluegreen.design.city import Examiner
from bluegreen.design.growth import Metrics
from bluegreen.errors import listing
from bluegreen.geo.classmap import as_class_map
from bluegreen.geo.raster import Raster
from bluegreen.notes import notify
from bluegreen.quality.scales import level_names
from bluegreen.study.areas import StudyArea
from bluegreen.study.measuring import class_metrics
from bluegreen.study.scoring import as_indicator, map_values
from bluegreen.study.stages import Graded
from bluegreen.tables.reading import find_column
from bluegreen.workers import Workers


def examiner_of(graded: Graded, area: StudyArea, workers: Workers) -> Examiner | None:
    """Indicators that do not come from the map keep each place's latest graded values."""
    index = graded.index
    from_maps = graded.scoring.from_maps
    latest = index.table.drop_duplicates("place", keep="last")
    if latest["place"].iloc[0] != area.place:
        return None
    indicators = index.grader.system.indicators
    grader = index.grader
    held = index.values.to_numpy().T[:, latest.index]
    worst = index.scores_nothing[:, latest.index]
    known = graded.known.loc[index.values.index[latest.index]]
    if fixed := [each.name for each in indicators if each.name not in from_maps and each.denominator not in from_maps]:
        notify("design", "A design cannot change {names}, so they are held fixed.", names=listing(fixed))

    before = {
        name: known[find_column(name, known.columns, "The data")].to_numpy()
        for each in indicators
        for name in (each.name, each.denominator)
        if name
    }

    def lqci(measured: dict[str, tuple[np.ndarray, np.ndarray]], columns: np.ndarray) -> np.ndarray:
        values = held[:, columns]
        is_worst = worst[:, columns]
        for row, each in enumerate(indicators):
            if each.name in measured or each.denominator in measured:
                values[row], is_worst[row] = measured.get(each.name) or (before[each.name][columns], False)
                if each.denominator:
                    by = (
                        measured[each.denominator][0]
                        if each.denominator in measured
                        else before[each.denominator][columns]
                    )
                    values[row] /= np.where(by == 0, np.nan, by)
        return grader.lqci(values, is_worst)

    def grade(raster: Raster) -> tuple[pd.DataFrame, pd.DataFrame]:
        metrics = class_metrics(area, {max(area.rasters): as_class_map(raster)}, graded.scoring.metrics, workers)
        values, absent = (part.droplevel("year").reindex(latest["place"]) for part in map_values(metrics, from_maps))
        scores = lqci(
            {name: (values[name].to_numpy(), absent[name].to_numpy(bool)) for name in from_maps}, np.arange(len(latest))
        )
        return metrics, pd.DataFrame({"lqci": scores, "level": level_names(scores, grader.thresholds)}, latest["place"])

    def of_groups(groups: dict[str, Metrics]) -> np.ndarray:
        measured = {
            name: as_indicator(metric, groups[owner][metric], groups[owner]["CA"])
            for name, (owner, metric) in from_maps.items()
            if metric in groups.get(owner, ())
        }
        return lqci(measured, np.zeros(len(next(iter(groups.values()))["CA"]), int))

    return Examiner(grade, of_groups)
