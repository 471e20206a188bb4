"""The maps, their change and their accuracy."""

from functools import partial

from bluegreen.history.verdicts import DOUBTFUL
from bluegreen.report import land_charts, map_figures
from bluegreen.report.blocks import Blocks, Chart, Deferred, Sheet, Text
from bluegreen.report.results import Results
from bluegreen.report.viewer import MOST_BYTES, years_viewer

_ACCURACY = ("mapped_area", "adjusted_area", "area_margin", "users_accuracy", "producers_accuracy")
_QUALITY = (
    "method",
    "features",
    "base_year",
    "separability",
    "unlike_percent",
    "clear_percent",
    "unchanged_percent",
    "steadied_percent",
)


def blocks(results: Results) -> Blocks:
    say = results.say
    atlases = results.atlases
    if not results.has_maps:
        yield Text(say("For maps, add [imagery.years] or [landcover.years] to the study file."), "missing")
        return
    for atlas in atlases:
        yield Deferred(partial(years_viewer, atlas, say, MOST_BYTES // len(atlases)))
    yield Chart(map_figures.land_cover, say("Land cover"), is_on_page=False)
    yield Sheet(
        "classes",
        say("The classes, and what each is taken to be"),
        results.classes,
        ("place", "code", "name", "group", "role", "basis"),
        len(atlases) == 1,
    )
    if results.built_stand_ins:
        yield Text(
            say(
                "No class is known to be built land, so land that is neither blue nor green stands in for it: "
                "{names}. Name the built classes as 'built' under [classes].",
                names=say.series(list(dict.fromkeys(results.built_stand_ins))),
            )
        )
    yield from _verdicts(results)
    yield from _change(results)
    yield from _accuracy(results)


def _verdicts(results: Results) -> Blocks:
    say = results.say
    verdicts = results.metrics.verdicts
    has_doubts = bool((verdicts["verdict"] == DOUBTFUL).any())
    yield Sheet(
        "map_verdicts",
        say("Whether each year's map can support a trend"),
        verdicts,
        ("place", "year", "verdict", *(("reason", "remedy") if has_doubts else ())),
        has_doubts,
    )
    yield Text(
        say(
            "A doubtful year is measured and graded like the others, but is left out of every trend and forecast. "
            "A trusted map has shown no sign of fault, which is not proof of its accuracy."
        )
    )


def _change(results: Results) -> Blocks:
    say = results.say
    metrics = results.metrics
    if results.atlases[0].changes and len(results.overall(metrics.transitions)):
        yield Chart(map_figures.gain_loss, say("Gains and losses from the first trusted year to the last."))
        yield Chart(land_charts.transitions, say("What turned into what. The grey diagonal stayed the same."))
    yield Sheet(
        "transitions",
        say("What turned into what"),
        metrics.transitions,
        page_rows=results.between_trusted(metrics.transitions),
    )
    yield Sheet(
        "gains",
        say("Gains and losses of blue and green"),
        metrics.gains,
        ("place", "start", "end", "class", "gained_ha", "lost_ha", "net_ha"),
        page_rows=results.between_trusted(metrics.gains),
    )


def _accuracy(results: Results) -> Blocks:
    say = results.say
    accuracy = results.metrics.accuracy
    if len(results.own(accuracy)):
        yield Chart(land_charts.accuracy, say("Map accuracy against checked points, with 95% intervals."))
    yield Sheet(
        "accuracy",
        say("Map accuracy and error-adjusted areas, with 95% margins"),
        accuracy,
        ("place", "year", "class", *_ACCURACY),
    )
    yield Sheet("error_matrix", say("Checked points by mapped and true class"), results.metrics.error_matrix)
    yield Sheet(
        "map_quality",
        say("How each year's map was made, and how well its samples separate"),
        results.map_quality,
        ("place", "year", *_QUALITY),
        accuracy.empty,
    )
    if len(results.map_quality):
        yield Text(
            say(
                "Separability is how well held-out samples are told apart. It is not the accuracy of the "
                "map, which is usually lower."
            )
        )
    if accuracy.empty:
        yield Text(
            say(
                "For map accuracy, check the points that 'bluegreen accuracy' draws, and name them as "
                "'reference' in the study file."
            ),
            "missing",
        )
