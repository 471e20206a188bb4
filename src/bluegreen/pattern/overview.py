"""The metrics in words, for the help and the manual."""

from bluegreen.pattern.catalogue import METRICS
from bluegreen.pattern.evaluate import formula_at
from bluegreen.pattern.windows import window_metrics


def overview() -> list[dict[str, str]]:
    in_windows = {*window_metrics("class"), *window_metrics("landscape")}
    rows = []
    for metric in METRICS.values():
        offered = {
            "patch": metric.patch,
            "class": formula_at(metric, "class"),
            "landscape": formula_at(metric, "landscape"),
            "summaries": metric.summarised,
            "window": metric.name in in_windows,
        }
        levels = ", ".join(level for level, there in offered.items() if there)
        rows.append({"name": metric.name, "unit": metric.unit, "levels": levels, "meaning": metric.meaning})
    return rows
