"""Who is left out, and of what."""

import pandas as pd

from bluegreen.report.findings.finding import Answer
from bluegreen.report.language import Voice
from bluegreen.report.results import Results
from bluegreen.results.access import Access


def answer(results: Results) -> Answer:
    say = results.say
    question = say("Who is left out?")
    if (access := results.access) is None or access.table.empty:
        return Answer("access", say("That is not known, since the study has no residents."), question=question)
    rows = access.table[access.table["class"] == access.table["class"].iloc[0]]
    whole = rows.iloc[0]
    return Answer(
        "access",
        say.sentences(_left_out(say, access, whole), _districts(say, rows[1:])),
        _counted(say, access, whole),
        question=question,
        figure=f"{whole['left_out']:,.0f}",
        unit=say("of {residents:,.0f} residents", **whole),
    )


def _left_out(say: Voice, access: Access, whole: pd.Series) -> str:
    if whole["class"] == "blue":
        space = say("body of water")
    else:
        space = say("park") if whole["basis"] == "layer" else say("green area")
    values = {"space": space, "area": access.min_area_ha, "distance": access.distance_m}
    if round(whole["left_out"]) == 0:
        return say("No resident lacks a {space} of {area:g} ha or more within {distance:g} m.", **values)
    return say(
        "{share} of residents have no {space} of {area:g} ha or more within {distance:g} m.",
        share=_share(say, 100 - whole["served_percent"]),
        **values,
    )


def _share(say: Voice, percent: float) -> str:
    """Rounding must not turn a few into none, nor most into all."""
    if percent < 1:
        return say("Under 1%")
    return say("Over 99%") if 99 < percent < 100 - 1e-9 else f"{percent:.0f}%"


def _districts(say: Voice, districts: pd.DataFrame) -> str:
    if len(districts) < 2 or districts["left_out"].max() < 1:
        return ""
    most = districts.loc[districts["left_out"].idxmax()]
    worst = districts.loc[districts["served_percent"].idxmin()]
    parts = [say("{place} has the most of them ({left_out:,.0f}).", **most)]
    if (unserved := (districts["served"] == 0).sum()) > 1:
        parts.append(say("In {count} districts, nobody is within reach.", count=unserved))
    elif worst["place"] != most["place"] and worst["served_percent"] <= 99:
        parts.append(say("{place} is served worst, with {served_percent:.0f}% within reach.", **worst))
    return say.sentences(*parts)


def _counted(say: Voice, access: Access, whole: pd.Series) -> str:
    counted = {
        "layer": say("Only the listed parks count, and no gardens, street trees or other green."),
        "proxy": say("All mapped green counts, though some is not open to the public, so more may be left out."),
    }
    return say.sentences(
        counted[whole["basis"]] if whole["class"] == "green" else "",
        say("Distances are walked along streets.")
        if access.is_along_streets
        else say("Distances are in a straight line, and real walks are longer."),
    )


def supply(results: Results) -> str:
    if results.access is None or results.access.table.empty:
        return ""
    if (whole := results.access.table.iloc[0])["class"] != "green":
        return ""
    return results.say(
        "With green shared among all who live near it, {short_percent:.0f}% have under 9 m² each.", **whole
    )
