"""What the page says, section by section."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bluegreen.pattern.catalogue import METRICS, PAPER_METRICS
from bluegreen.report.blocks import Table, Text, picture, table
from bluegreen.report.methods import methods, references
from bluegreen.report.results import Results
from bluegreen.report.viewer import viewer

Blocks = Iterator[Any]
_VIEWER_BYTES = 4_800_000
_MOST_VIEWERS = 12
_MOST_NOTES = 40
_SCORES = ("model", "scheme", "rows", "rmse", "rmse_sd", "mae", "mape", "r", "r2")


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    notes: list[str]  # data problems, beside the results that they affect
    blocks: list[Any]


def sections(results: Results) -> list[Section]:
    say = results.say
    plan = [
        ("index", say("Quality index"), _index),
        ("maps", say("Land cover"), _maps),
        ("metrics", say("Landscape pattern"), _metrics),
        ("access", say("Access"), _access),
        ("design", say("Design"), _design),
        ("model", say("Neural model"), _model),
        ("outlook", say("Outlook"), _outlook),
        ("inputs", say("Methods and data"), _methods),
    ]
    return [
        Section(key, title, _notes(results, key), list(filter(None, blocks(results)))) for key, title, blocks in plan
    ]


def _notes(results: Results, topic: str) -> list[str]:
    notes = [results.say.note(note) for note in results.notes if note.topic == topic]
    more = [results.say("There are {count} more notes in tables/notes.csv.", count=len(notes) - _MOST_NOTES)]
    return notes[:_MOST_NOTES] + more * (len(notes) > _MOST_NOTES)


def _index(results: Results) -> Blocks:
    yield from (picture(results, name) for name in ("index", "places", "districts", "drivers", "contributions"))
    columns = ("place", "year", "lqci", "level", "low", "high", "method_low", "method_high", "level_chance")
    yield table(results, "uncertainty", columns, is_open=len(results.tables["quality"]) <= 10)
    yield table(results, "weights", ("indicator", "group", "unit", "direction", "weight", "low", "high", "bounds"))
    yield table(results, "consistency", ("compares", "consistency_ratio", "experts"))
    yield table(
        results,
        "breaks",
        ("place", "year", "indicator", "before", "after"),
        is_open=len(results.tables.get("breaks", ())) < 6,
    )
    yield table(results, "duplicates", ("indicator", "other", "correlation"))


def _maps(results: Results) -> Blocks:
    say = results.say
    atlases = results.atlases[:_MOST_VIEWERS]
    if not atlases:
        yield Text(say("For maps, add [imagery.years] or [landcover.years] to the study file."), "missing")
        return
    for atlas in atlases:
        pairs = {str(year): (atlas.images.get(year), raster) for year, raster in atlas.maps.items()}
        yield viewer(
            atlas, pairs, len(pairs) - 1, say("Year"), (say("Image"), say("Land cover")), _VIEWER_BYTES // len(atlases)
        )
    yield table(results, "classes", ("place", "code", "name", "group", "role", "basis"), is_open=len(atlases) == 1)
    yield from (picture(results, name) for name in ("gain_loss", "transitions", "accuracy"))
    yield table(results, "gains", ("place", "start", "end", "class", "gained_ha", "lost_ha", "net_ha"))
    yield table(
        results,
        "accuracy",
        (
            "place",
            "year",
            "class",
            "mapped_area",
            "adjusted_area",
            "area_margin",
            "users_accuracy",
            "producers_accuracy",
        ),
    )
    if "map_quality" in results.tables:
        columns = ("place", "year", "method", "separability", "unlike_percent", "clear_percent", "steadied_percent")
        yield table(results, "map_quality", columns, is_open="accuracy" not in results.tables)
        yield Text(
            say(
                "Separability is how well held-out samples are told apart. It is not the accuracy of the "
                "map, which is usually lower."
            )
        )
    if "accuracy" not in results.tables:
        yield Text(
            say(
                "For map accuracy, check the points that 'bluegreen accuracy' draws, and name them as "
                "'reference' in the study file."
            ),
            "missing",
        )


def _metrics(results: Results) -> Blocks:
    say = results.say
    if "metrics" not in results.tables:
        yield Text(say("Landscape metrics need maps."), "missing")
        return
    yield picture(results, "metrics")
    meanings = [(name, say(METRICS[name].meaning), say(METRICS[name].unit or "ratio")) for name in PAPER_METRICS]
    yield Table(say("What the metrics mean"), [say("Metric"), say("Meaning"), say("Unit")], list(meanings), [False] * 3)
    rows = results.tables["metrics"]
    yield table(
        results, "metrics", ("place", "year", "class", *PAPER_METRICS), rows[rows["class"].isin(["blue", "green"])]
    )


def _access(results: Results) -> Blocks:
    if "access" not in results.tables:
        yield Text(results.say("To see who lives near green and water, name a population under [access]."), "missing")
        return
    yield picture(results, "left_out")
    columns = ("place", "class", "residents", "left_out", "served_percent", "mean_distance_m", "gini", "basis")
    yield table(results, "access", columns, is_open=len(results.tables["access"]) <= 30)
    yield table(
        results,
        "standards",
        ("criterion", "value", "threshold", "verdict", "missing"),
        results.tables["standards"].drop_duplicates("criterion"),
        is_open=True,
    )


def _design(results: Results) -> Blocks:
    say = results.say
    if "design" not in results.tables:
        yield Text(say("For a costed plan, give a budget under [design]."), "missing")
        return
    columns = (
        "plan",
        "sites",
        "cost",
        "green_newly_served",
        "green_percent",
        "worst_percent",
        "blue_percent",
        "connected_ha",
        "lqci",
        "level",
    )
    yield table(results, "design", columns, is_open=True)
    for atlas in results.atlases:
        today, *others = atlas.drawings.maps
        pairs = {say.plan(name): (atlas.drawings.maps[today], atlas.drawings.maps[name]) for name in others}
        yield viewer(
            atlas,
            pairs,
            0,
            say("Plan"),
            (say("Before"), say("After")),
            _VIEWER_BYTES // 4,
            [atlas.drawings.plans[name] for name in others],
        )
    yield from (picture(results, name) for name in ("plans", "budget_curve"))
    yield table(results, "quantities", ("plan", "kind", "area_ha", "cost"))
    yield table(results, "design_places", ("plan", "place", "lqci", "level", "green_percent", "blue_percent"))


def _model(results: Results) -> Blocks:
    say = results.say

    def verdict(name: str, opening: str) -> Blocks:
        yield Text(say.sentences(opening, *map(say.note, results.verdicts[name])))
        yield table(results, name, _SCORES, is_open=True)

    if "validation" in results.verdicts:
        yield from verdict(
            "validation",
            say(
                "Grades come from the formula, not from the network. The index is a weighted mean of its "
                "indicators, so a linear model is expected to reproduce it best."
            ),
        )
        yield from (picture(results, name) for name in ("validation", "fit", "ga_search"))
    if "validation_target" in results.verdicts:
        yield from verdict(
            "validation_target",
            say("GA-BP was asked to predict {name} for rows that it had not seen.", name=results.facts["target"]),
        )
        yield from (picture(results, name) for name in ("target_fit", "importance", "response_curves"))
        yield table(results, "regression", ("input", "mean", "sd", "slope", "f", "p", "test"))
    elif results.facts["target"] is None:
        yield Text(
            say("To model an independent measure such as survey scores, name its column as 'target' under [model]."),
            "missing",
        )
    if "validation_imagery" in results.verdicts:
        yield from verdict(
            "validation_imagery", say("Where the tables have no data, the index was estimated from the maps alone.")
        )
        yield table(results, "estimates", ("place", "year", "lqci", "low", "high", "level"), is_open=True)


def _outlook(results: Results) -> Blocks:
    say = results.say
    if "forecast" not in results.tables:
        yield Text(say("A forecast needs at least five years."), "missing")
    yield picture(results, "forecast")
    yield table(results, "forecast", ("place", "year", "lqci", "low", "high", "level", "level_best", "level_worst"))
    yield table(results, "backtest", ("place", "rmse_trend", "rmse_same_as_last", "chosen"))
    yield table(
        results,
        "what_if",
        ("scenario", "place", "lqci", "lqci_after", "level_after", "change"),
        is_open=len(results.tables.get("what_if", ())) <= 10,
    )
    if "goal" in results.tables:
        goal = results.tables["goal"].iloc[0].to_dict()
        reached = say(
            "These changes would bring {place} to level {level}, if the other indicators stayed as they are.", **goal
        )
        yield Text(
            reached
            if goal["reached"]
            else say(
                "Within the given limits, {place} cannot reach level {level}. At best it scores {lqci:.1f}.", **goal
            )
        )
        yield table(results, "goal", ("indicator", "now", "needed", "change"), is_open=len(results.tables["goal"]) <= 8)


def _methods(results: Results) -> Blocks:
    paragraphs = methods(results)
    yield from map(Text, paragraphs)
    yield from (Text(entry, "reference") for entry in references(paragraphs))
