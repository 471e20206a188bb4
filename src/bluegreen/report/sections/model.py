"""The neural networks, and how far each can be trusted."""

from bluegreen.report import model_charts
from bluegreen.report.blocks import Blocks, Chart, Sheet, Text
from bluegreen.report.results import Results
from bluegreen.results.models import HeldOut, MapModel, Surrogate, TargetModel

SCORES = ("model", "scheme", "rows", "rmse", "rmse_sd", "mae", "mape", "r", "r2")


def blocks(results: Results) -> Blocks:
    say = results.say
    models = results.models
    if models.surrogate:
        yield from _surrogate(results, models.surrogate)
    if models.target:
        yield from _target(results, models.target)
    elif models.target_name is None:
        yield Text(
            say("To model an independent measure such as survey scores, name its column as 'target' under [model]."),
            "missing",
        )
    if models.from_maps:
        yield from _from_maps(results, models.from_maps)


def target_verdict(results: Results, model: TargetModel) -> str:
    name = results.models.target_name
    opening = results.say("GA-BP was asked to predict {name} for rows that it had not seen.", name=name)
    return verdict(results, opening, model.held_out)


def verdict(results: Results, opening: str, held_out: HeldOut) -> str:
    return results.say.sentences(opening, *map(results.say.note, held_out.verdict))


def _surrogate(results: Results, model: Surrogate) -> Blocks:
    say = results.say
    opening = say(
        "Grades come from the formula, not from the network. The index is a weighted mean of its "
        "indicators, so a linear model is expected to reproduce it best."
    )
    yield Text(verdict(results, opening, model.held_out))
    yield Sheet(
        "validation",
        say("Held-out error in predicting the index from its indicators"),
        model.held_out.scores,
        SCORES,
        is_open=True,
    )
    yield Sheet("validation_rows", say("Held-out predictions of the index"), model.held_out.rows)
    yield Sheet("ga_search", say("The genetic algorithm's progress"), model.ga_search)
    yield Chart(model_charts.validation, say("The index against predictions made for rows that were held out."))
    yield Chart(model_charts.fit, say("The fit of GA-BP. Only the right-hand panel shows how well it predicts."))
    yield Chart(model_charts.ga_search, say("The genetic algorithm's search for starting weights."))


def _target(results: Results, model: TargetModel) -> Blocks:
    say = results.say
    factors = model.factors
    yield Text(target_verdict(results, model))
    yield Sheet(
        "validation_target",
        say("Held-out error in predicting the independent target"),
        model.held_out.scores,
        SCORES,
        is_open=True,
    )
    yield Sheet("validation_target_rows", say("Held-out predictions of the independent target"), model.held_out.rows)
    yield Chart(model_charts.target_fit, say("Held-out predictions of the independent target."))
    yield Sheet("importance", say("How much held-out error rises when an input is scrambled"), factors.importance)
    yield Chart(
        model_charts.importance, say("Key factors, with their spread over folds. Grey bars cannot be told from zero.")
    )
    yield Sheet("response_curves", say("The model's prediction as each input is swept"), factors.curves)
    yield Chart(
        model_charts.response_curves,
        say("The prediction as each key factor is swept. This shows association, not cause."),
    )
    yield Sheet(
        "regression",
        say("Linear regression with F tests"),
        factors.regression,
        ("input", "mean", "sd", "slope", "f", "p", "p_holm", "test"),
    )


def _from_maps(results: Results, model: MapModel) -> Blocks:
    say = results.say
    opening = say("Where the tables have no data, the index was estimated from the maps alone.")
    yield Text(verdict(results, opening, model.held_out))
    yield Sheet(
        "validation_imagery",
        say("Held-out error in estimating the index from maps alone"),
        model.held_out.scores,
        SCORES,
        is_open=True,
    )
    yield Sheet("validation_imagery_rows", say("Held-out estimates of the index from maps alone"), model.held_out.rows)
    yield Sheet(
        "estimates",
        say("The index estimated from maps, where the tables have no data"),
        model.estimates,
        ("place", "year", "lqci", "low", "high", "level"),
        is_open=True,
    )
