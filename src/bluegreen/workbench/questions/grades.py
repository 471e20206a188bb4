"""The indicators, the experts' judgements of them, and the grades."""

from bluegreen.editing.keys import as_list, value_at
from bluegreen.measures.catalogue import measures
from bluegreen.quality import explain
from bluegreen.quality.ahp import ACCEPTABLE, Priorities
from bluegreen.quality.experts import read_experts
from bluegreen.quality.scales import shown_score
from bluegreen.quality.weights import given
from bluegreen.report.glossary import BAND_NAMES, LEVEL_NAMES
from bluegreen.report.language import LANGUAGES, Voice
from bluegreen.study.open_study import Indicators
from bluegreen.study.toml_file import path_in
from bluegreen.workbench.desk import Desk, task
from bluegreen.workbench.messages import Both
from bluegreen.workbench.questions.forms import Answer, said
from bluegreen.workbench.shared import chosen_indicators, graded_study


@task("study", "all")
def indicators(desk: Desk) -> Answer:
    chosen = desk.get(chosen_indicators)
    system = chosen.system
    weights = given(system)
    files = [path_in(desk.folder, name) for name in as_list(value_at(desk.keys(), ("index", "judgements")))]
    experts = read_experts(files, system) if system.indicators else []
    groups = []
    for group, members in system.children().items():
        items = [member[-1] for member in members]
        judged = {
            expert.name: {"ratios": expert.ratios(group, items), **_verdict(expert.priorities(group, items))}
            for expert in experts
            if group in expert.matrices
        }
        label = said(Voice.word, group[-1] if group else "")
        groups.append(
            {"path": group, "label": label, "weight": weights.get(group, 1), "members": members, "judged": judged}
        )
    rows = [
        {**vars(each), "label": _label(each.name, each.label, chosen), "unit": said(Voice.unit, each.unit)}
        for each in system.indicators
    ]
    return {"indicators": rows, "groups": groups, "experts": [each.name for each in experts], "columns": chosen.columns}


@task("study", "all")
def offers(desk: Desk) -> list[Answer]:
    """The measures that could be indicators, or objectives."""
    return [
        {
            "name": each.name,
            "label": {
                language: f"{label} {each.name.partition(' ')[2]}".strip()
                for language, label in each.label._asdict().items()
            },
            "has_goalposts": each.goalposts is not None,
            "objective": each.objective,
        }
        for each in desk.study.measures()
    ]


@task("study", "all")
def grades(desk: Desk) -> Answer:
    graded, doubtful = desk.get(graded_study)
    index = graded.index
    rows = index.table[["place", "year", "lqci", "level"]]
    rows = rows.assign(shown=[shown_score(lqci, index.grader.thresholds) for lqci in rows["lqci"]])
    names = LEVEL_NAMES if graded.has_standard else BAND_NAMES
    return {
        "rows": rows.assign(is_doubtful=[row in doubtful for row in index.values.index]).to_dict("records"),
        "levels": {level: said(Voice.__call__, name) for level, name in names.items()},
        "thresholds": index.grader.thresholds,
        "has_standard": graded.has_standard,
        "weights": dict(zip(index.grader.system.names, index.grader.weights.tolist(), strict=True)),
    }


@task("study", "all")
def scores(desk: Desk, place: str, year: int | None) -> list[Answer]:
    parts = explain.contributions(desk.get(graded_study)[0].index)
    own = parts[(parts["place"] == place) & (parts["year"].isna() if year is None else parts["year"] == year)]
    return own[["indicator", "value", "score", "points"]].to_dict("records")


@task("study", "all")
def intervals(desk: Desk) -> list[Answer]:
    columns = ["place", "year", "method_low", "method_high", "level_chance"]
    return desk.study.grades().uncertainty[columns].to_dict("records")


def _verdict(priorities: Priorities | None) -> Answer:
    if priorities is None:
        return {"weights": {}, "consistency_ratio": None, "is_consistent": False, "reconsider": None}
    return {
        "weights": priorities.weights,
        "consistency_ratio": priorities.consistency_ratio,
        "is_consistent": priorities.consistency_ratio <= ACCEPTABLE,
        "reconsider": next(iter(priorities.reconsider.to_dict("records")), None),
    }


def _label(name: str, label: str, chosen: Indicators) -> Both:
    if label or name in chosen.columns or name not in measures():
        return dict.fromkeys(LANGUAGES, label or name)
    return measures()[name].label._asdict()
