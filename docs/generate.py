"""Write the pages that are made from the code's own declarations."""

import json
from pathlib import Path

from typer.main import get_command

from bluegreen.cli import app
from bluegreen.pattern.catalogue import SUMMARIES
from bluegreen.pattern.overview import overview
from bluegreen.study.settings import sections

NOTICE = "<!-- Made by docs/generate.py. Edit the declarations in the code, and run `make docs`. -->\n"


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
    yield "# Metrics\n"
    yield "Names, units and definitions are FRAGSTATS'. [Methods](methods.md#metrics-and-fragstats) has the rules.\n"
    yield f"A metric with summaries takes these endings at class and landscape level: {summaries}.\n"
    yield table(("Metric", "Unit", "Offered as", "Meaning"), [list(row.values()) for row in overview()])


def pages():
    makers = {"study-file.md": study_file, "commands.md": commands, "metrics.md": metrics}
    return {Path(__file__).with_name(name): "\n".join([NOTICE, *make()]) for name, make in makers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
