"""Write the pages that are made from the code's own declarations."""

import inspect
import json
import re
from collections import Counter
from dataclasses import MISSING
from operator import attrgetter
from pathlib import Path

from typer.main import get_command

import bluegreen
from bluegreen.cli import app
from bluegreen.measures.catalogue import measures
from bluegreen.pattern.catalogue import SUMMARIES
from bluegreen.pattern.overview import overview
from bluegreen.study.settings import sections

NOTICE = "<!-- Made by docs/generate.py. Edit the declarations in the code, and run `make docs`. -->\n"
TOPICS = {
    "Studies and access": ("study", "workbench", "demo", "starter", "opendata", "progress"),
    "Satellite images": ("satellite",),
    "Drone photos": ("drone",),
    "Images and land cover": ("imaging", "landcover"),
    "Pattern and form": ("pattern", "form"),
    "The quality index": ("quality",),
    "Models": ("networks",),
    "Heat, stormwater and carbon": ("services",),
    "Design": ("design",),
    "Rasters, tables and errors": ("geo", "tables", "errors"),
}
WITH_METHODS = {
    "Study": [name for name in vars(bluegreen.Study) if not name.startswith("_")],
    "StudyResult": ["plot"],
}
COMMON = ("jobs", "seed", "nodata", "cell_size_m", "sheet", "decimal")


def table(headings, rows):
    return "".join("| " + " | ".join(cells) + " |\n" for cells in (headings, ["---"] * len(headings), *rows))


def shown(default):
    is_blank = default is None or default is False or (isinstance(default, str | list | dict) and not default)
    return "" if is_blank else f"`{json.dumps(default)}`"


def study_file():
    yield "# The study file\n"
    yield "It is TOML, with paths relative to it. It needs maps, images or tables. The rest is optional.\n"
    for names, model in sections():
        if "cities" not in names:
            heading = "[[tables]]" if names == ("tables",) else f"[{'.'.join(names)}]"
            fields = {name: field for name, field in model.model_fields.items() if field.description}
            rows = [
                (f"`{name}`", "needed" if field.is_required() else shown(field.default), field.description)
                for name, field in fields.items()
            ]
            yield f"## {f'`{heading}`' if names else 'At the top'}\n\n{table(('Key', 'Default', 'Meaning'), rows)}"


def commands(group=None, prefix=""):
    if group is None:
        yield "# Commands\n"
        yield "`bluegreen COMMAND --help` gives the same. Results go to standard output, and notes to standard error.\n"
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
            continue
        names = [
            each.opts[0].upper() if each.param_type_name == "argument" else ", ".join(each.opts + each.secondary_opts)
            for each in command.params
        ]
        rows = [
            (f"`{label}`", "needed" if each.required else shown(each.default), each.help or "")
            for label, each in zip(names, command.params, strict=True)
        ]
        yield f"## {prefix}{name}\n\n{command.help}\n\n{table(('Option', 'Default', 'Meaning'), rows)}"


def metrics():
    summaries = ", ".join(f"`_{ending}` ({meaning})" for ending, meaning in SUMMARIES.items())
    yield "# Metrics and measures\n"
    yield "## Landscape metrics\n"
    yield "Names, units and definitions are FRAGSTATS'. [Methods](methods.md#metrics-and-fragstats) has the rules.\n"
    yield f"A metric with summaries takes these endings at class and landscape level: {summaries}.\n"
    yield table(("Metric", "Unit", "Offered as", "Meaning"), [list(row.values()) for row in overview()])
    yield "## Measures\n"
    yield (
        "Each can be an `objective`, and a row of the sheet of indicators. The sheet also takes any other metric of\n"
        "any class, as in `trees SHAPE_MN`. Those with goalposts can also be added by `measures` under `[index]`.\n"
        "Each year is measured on its own map, with today's residents, streets and layers of parks and water.\n"
    )
    rows = [
        (f"`{name}`", each.label.en, each.unit, each.direction, goalposts(each), each.objective or "")
        for name, each in measures().items()
    ]
    yield table(("Measure", "Meaning", "Unit", "Better", "Goalposts", "Also the objective"), rows)
    reasons = dict.fromkeys(each.goalposts.source.en for each in measures().values() if each.goalposts)
    yield "Reasons for the goalposts, in the order of the table:\n"
    yield "".join(f"- {reason}\n" for reason in reasons)


def goalposts(measure):
    ends = measure.goalposts
    return "" if ends is None else f"{ends.low:g} to {ends.high:g}{', log' * ends.log}"


def documented(thing):
    """A Google-style docstring's prose, its meanings by parameter, and what it returns."""
    prose, *rest = re.split(r"\n\n(Args|Attributes|Returns):\n", inspect.cleandoc(thing.__doc__))
    parts = dict(zip(rest[::2], rest[1::2], strict=True))
    entries = re.findall(r"^ {4}\**(\w+): (.*(?:\n {8}.*)*)", parts.get("Args", parts.get("Attributes", "")), re.M)
    meanings = {name: " ".join(text.split()) for name, text in entries}
    return prose, meanings, " ".join(parts.get("Returns", "").split())


def literal(value):
    """A default as it is typed. Other objects are left blank, since their text depends on their library."""
    if type(value) is tuple:
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, str):
        return json.dumps(value)
    return repr(value) if value is None or isinstance(value, int | float | dict) else ""


def default_of(thing, parameter):
    field = getattr(thing, "__dataclass_fields__", {}).get(parameter.name)
    value = field.default_factory() if field and field.default_factory is not MISSING else parameter.default
    if value is parameter.empty:
        return "" if parameter.kind is parameter.VAR_KEYWORD else "needed"
    return literal(value) and f"`{literal(value)}`"


def api_entry(name, common):
    thing = attrgetter(name)(bluegreen)
    prose, meanings, returns = documented(thing)
    parameters = dict(inspect.signature(thing).parameters) if meanings else {}
    parameters.pop("self", None)
    if not parameters.keys() <= meanings.keys():
        parameters = {}  # a result, which only bluegreen makes
    yield f"### {name}\n"
    if parameters or "." in name:
        bare = [each.replace(default=each.empty, annotation=each.empty) for each in parameters.values()]
        yield f"`{name}{inspect.Signature(bare)}`\n"
    yield f"{prose}\n"
    shared = [key for key in parameters if meanings[key] == common.get(key)]
    if rows := [
        (f"`{key}`", default_of(thing, each), meanings[key]) for key, each in parameters.items() if key not in shared
    ]:
        yield table(("Parameter", "Default", "Meaning"), rows)
    elif meanings and not parameters:
        yield table(("Attribute", "Meaning"), [(f"`{key}`", text) for key, text in meanings.items()])
    if shared:
        yield f"Common parameters: {', '.join(f'`{key}={literal(parameters[key].default)}`' for key in shared)}.\n"
    if returns:
        yield f"**Returns:** {returns}\n"
    for method in WITH_METHODS.get(name, ()):
        yield from api_entry(f"{name}.{method}", common)


def api():
    topic_of = {package: topic for topic, packages in TOPICS.items() for package in packages}
    topics = {topic: [] for topic in TOPICS}
    for name in sorted(dir(bluegreen), key=str.casefold):
        package = getattr(bluegreen, name).__module__.split(".")[1]
        topics[topic_of[package]].append(name)
    meanings = [documented(getattr(bluegreen, name))[1] for name in dir(bluegreen)]
    common = {key: Counter(each[key] for each in meanings if key in each).most_common(1)[0][0] for key in COMMON}
    yield "# Python API\n"
    yield "Import every name from `bluegreen`. `help(name)` gives the same. Parameters after `*` are given by name.\n"
    yield (
        "A map or image is a file, an array, a rasterio dataset or a `Raster`. Shapes are a file or a GeoDataFrame.\n"
        "A table is a file or a data frame. A class of a map is given by its name or its number.\n"
    )
    links = [(topic, ", ".join(f"[{name}](#{name.lower()})" for name in names)) for topic, names in topics.items()]
    yield table(("Topic", "Names"), links)
    yield "## Common parameters\n"
    yield "These mean the same everywhere, unless a function's own table lists them.\n"
    yield table(("Parameter", "Meaning"), [(f"`{key}`", text) for key, text in common.items()])
    for topic, names in topics.items():
        yield f"## {topic}\n"
        for name in names:
            yield from api_entry(name, common)


def pages():
    makers = {"study-file.md": study_file, "commands.md": commands, "metrics.md": metrics, "api.md": api}
    return {Path(__file__).with_name(name): "\n".join([NOTICE, *make()]) for name, make in makers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
