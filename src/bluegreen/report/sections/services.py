"""Heat, stormwater and carbon."""

import pandas as pd

from bluegreen.errors import listing
from bluegreen.report import model_charts, service_maps
from bluegreen.report.blocks import Blocks, Chart, Sheet, Text
from bluegreen.report.results import Results
from bluegreen.report.sections.model import SCORES, verdict
from bluegreen.results.models import TargetModel
from bluegreen.results.services import Services

_FEW_ROWS = 30  # a short table starts open


def blocks(results: Results) -> Blocks:
    say = results.say
    services = results.services
    if services is None:
        yield Text(say("Heat, stormwater and carbon need a map."), "missing")
        return
    if services.unknown_classes:
        text = say(
            "Heat, stormwater and carbon need to know what every class is. List {names} under [classes] as built, "
            "roads, crops or bare, or give coefficients under [services].",
            names=listing(services.unknown_classes),
        )
        yield Text(text, "missing")
    if len(services.heat):
        yield from _heat(results, services)
    if len(services.runoff):
        yield from _runoff(results, services)
    columns = ("place", "canopy_ha", "carbon_t", "uptake_t", "uptake_co2_t")
    yield _by_place("carbon", say("Carbon in the canopy"), services.carbon, columns)
    if len(services.heat) or len(services.runoff):
        if services.carbon.empty:
            yield Text(say("For carbon, list the classes of trees as canopy under [classes]."), "missing")
        shown = (
            "place",
            "class",
            "role",
            "sealed",
            "surface_c",
            "cn_a",
            "cn_b",
            "cn_c",
            "cn_d",
            "as_paving",
            "storage_mm",
        )
        yield Sheet("coefficients", say("What each class is taken to do"), services.coefficients, shown)


def _by_place(name: str, caption: str, table: pd.DataFrame, columns: tuple[str, ...]) -> Sheet:
    return Sheet(name, caption, table, columns, len(table) <= _FEW_ROWS)


def _heat(results: Results, services: Services) -> Blocks:
    say = results.say
    if "heat_c" in results.atlases[0].planes:
        yield Chart(service_maps.heat, say("The ground on a clear summer morning. The air differs far less."))
    columns = ("place", "mean_c", "built_c", "residents_c", "hot_percent", "scene_c")
    yield _by_place("heat", say("Estimated surface temperature above open green land"), services.heat, columns)
    if services.calibration is None:
        text = say(
            "To calibrate heat, and to measure what parks and lakes cool, name a thermal scene under [services]."
        )
        yield Text(text, "missing")
        return
    yield Text(
        say(
            "On {blocks} blocks of ground held out in turn, the calibrated model is off by {rmse_c:.1f} °C (R "
            "{r:.2f}). The defaults are off by {rmse_of_defaults_c:.1f} °C, and the scene's mean by "
            "{rmse_of_mean_c:.1f} °C. Open green land is at {open_green_c:.1f} °C in the scene.",
            **services.calibration,
        )
    )
    yield Sheet("heat_calibration", say("Held-out error of the heat model"), pd.DataFrame([services.calibration]))
    yield Sheet(
        "cool_islands",
        say("How much and how far parks and lakes cool. The sensor's blur adds about 100 m to each reach"),
        services.cool_islands,
        ("number", "kind", "area_ha", "inside_c", "cooling_c", "reach_m", "cooled_ha"),
        len(services.cool_islands) <= _FEW_ROWS,
    )
    yield Sheet("heat_squares", say("Cover, pattern and temperature of squares of ground"), services.squares)
    if services.model:
        yield from _network(results, services.model)


def _network(results: Results, model: TargetModel) -> Blocks:
    say = results.say
    opening = say("GA-BP was asked for the temperature of squares of ground, in blocks that it had not seen.")
    yield Text(verdict(results, opening, model.held_out))
    yield Sheet(
        "validation_heat", say("Held-out error in predicting surface temperature"), model.held_out.scores, SCORES
    )
    yield Sheet("heat_importance", say("Key factors of surface temperature"), model.factors.importance)
    yield Chart(
        model_charts.heat_factors, say("Key factors of surface temperature. Grey bars cannot be told from zero.")
    )
    yield Chart(
        model_charts.heat_curves, say("The prediction as each key factor is swept. This shows association, not cause.")
    )


def _runoff(results: Results, services: Services) -> Blocks:
    say = results.say
    storm_mm = services.rainfall.storm_mm
    if "runoff_mm" in results.atlases[0].planes:
        yield Chart(service_maps.runoff, say("A storm of {storm_mm:g} mm, with no drains.", storm_mm=storm_mm))
    columns = (
        "place",
        "runoff_mm",
        "runoff_m3",
        "ponded_m3",
        "flooded_ha",
        "retained_percent",
        "retained_m3",
        "storage_m3",
    )
    yield _by_place(
        "runoff", say("A storm of {storm_mm:g} mm, and a year's rain", storm_mm=storm_mm), services.runoff, columns
    )
    caption = say("The storage that {place} needs for each capture ratio", place=results.place)
    yield Sheet("capture", caption, services.capture, list(services.capture), is_open=True)
    yield Sheet("water_balance", say("Where the storm's rain goes, over the whole map"), services.balance)
    yield Sheet(
        "ponds",
        say("What each pond catches of the storm"),
        services.ponds,
        ("area_ha", "room_m3", "caught_m3", "above_m3", "x", "y"),
    )
    if services.balance.empty:
        yield Text(say("To see where the storm flows and stands, name terrain under [services]."), "missing")
    if services.rainfall.design_mm is None:
        yield Text(say("For a sponge city's storage, give daily_rain or design_rain_mm under [services]."), "missing")
