"""Heat, stormwater, carbon and fairness in plain sentences."""

from bluegreen.accessibility.subgroups import FIFTHS
from bluegreen.report.results import Results
from bluegreen.report.sections.access import subgroups


def heat(results: Results) -> str:
    services = results.services
    if services is None or results.own(services.heat).empty:
        return ""
    say = results.say
    table = services.heat
    column = "residents_c" if "residents_c" in table else "built_c"
    degrees = table[column].dropna()
    if table.index[0] not in degrees.index:
        return ""
    whole = table.iloc[0]
    opening = (
        say(
            "On a summer morning, the ground at residents' homes is at {degrees:+.1f} °C against open green land.",
            degrees=whole[column],
        )
        if column == "residents_c"
        else say(
            "On a summer morning, built land is at {degrees:+.1f} °C against open green land.", degrees=whole[column]
        )
    )
    parts = [opening]
    if len(degrees) > 2:
        hottest = degrees[1:].idxmax()
        parts.append(
            say("{place} is hottest, at {degrees:+.1f} °C.", place=table["place"][hottest], degrees=degrees[hottest])
        )
    if services.calibration is None:
        return say.sentences(
            *parts, say("That is an uncalibrated estimate for the surface, and the air differs far less.")
        )
    parts.append(
        say("That is for the surface, and is off by about {rmse_c:.1f} °C at any one spot.", **services.calibration)
    )
    if len(islands := services.cool_islands) and islands["cooling_c"].iloc[0] > 0:
        first = islands.iloc[0]
        parts.append(
            say(
                "The {name} that cools most land has {area_ha:,.0f} ha, is {cooling_c:.1f} °C cooler than its "
                "surroundings, and is felt for {reach_m:.0f} m.",
                name=say.word(first["kind"]),
                **first,
            )
        )
    return say.sentences(*parts)


def runoff(results: Results) -> str:
    services = results.services
    if services is None or results.own(services.runoff).empty:
        return ""
    say = results.say
    whole = services.runoff.iloc[0]
    rainfall = services.rainfall
    parts = [
        say("Of a storm of {storm_mm:g} mm, {runoff_percent:.0f}% runs off.", storm_mm=rainfall.storm_mm, **whole)
        if services.soil is None
        else say(
            "Of a storm of {storm_mm:g} mm, {runoff_percent:.0f}% runs off if the soil is of group {soil}.",
            storm_mm=rainfall.storm_mm,
            soil=services.soil,
            **whole,
        )
    ]
    if "flooded_ha" in whole:
        parts.append(say("With no drains, it would stand over 15 cm deep on {flooded_ha:,.1f} ha.", **whole))
    if rainfall.capture_percent is not None:
        parts.append(
            say(
                "To capture {percent:.0f}% of a year's rain takes {storage_m3:,.0f} m³ of storage.",
                percent=rainfall.capture_percent,
                **whole,
            )
        )
    elif rainfall.design_mm is not None:
        parts.append(
            say("A design rain of {mm:g} mm takes {storage_m3:,.0f} m³ of storage.", mm=rainfall.design_mm, **whole)
        )
    return say.sentences(*parts)


def carbon(results: Results) -> str:
    if results.services is None or (own := results.own(results.services.carbon)).empty:
        return ""
    stored, taken = (float(f"{own[name].iloc[0]:.2g}") for name in ("carbon_t", "uptake_t"))
    return results.say(
        "Mapped canopy stores about {stored:,.10g} t of carbon, and takes up {taken:,.10g} t a year. Trees that "
        "are too small for the map are left out.",
        stored=stored,
        taken=taken,
    )


def fairness(results: Results) -> str:
    """For the first field that sorts people into fifths."""
    table = subgroups(results)
    if table.empty or "green_percent" not in table or not table["part"].isin(FIFTHS).any():
        return ""
    say = results.say
    low, high = (table[table["part"] == part].iloc[0] for part in (FIFTHS[0], FIFTHS[-1]))
    parts = [
        say(
            "By {field}, {low:.0f}% of the lowest fifth live near green, against {high:.0f}% of the highest.",
            field=low["field"],
            low=low["green_percent"],
            high=high["green_percent"],
        )
    ]
    if "residents_c" in table:
        parts.append(
            say(
                "Their ground is at {low:+.1f} °C, against {high:+.1f} °C.",
                low=low["residents_c"],
                high=high["residents_c"],
            )
        )
    return say.sentences(*parts)
