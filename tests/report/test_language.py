import ast
import re
from importlib.resources import files
from string import Formatter

from bluegreen.accessibility import standards
from bluegreen.history.verdicts import DOUBTS
from bluegreen.pattern.catalogue import METRICS, PAPER_METRICS
from bluegreen.quality import gaps
from bluegreen.report import glossary
from bluegreen.report.language import catalogue


def literals(path):
    """What is handed to `say`, `notify` or a `Voice` itself, and the verdicts' texts."""
    text = path.read_text("utf-8")
    for node in ast.walk(ast.parse(text)):
        name = getattr(getattr(node, "func", None), "id", None) or getattr(getattr(node, "func", None), "attr", None)
        if name in ("say", "notify", "self") and node.args:
            yield from (
                part.value
                for part in ast.walk(node.args[name == "notify"])
                if isinstance(part, ast.Constant) and part.value not in (0,)
            )
        elif path.name == "validation.py" and isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "text":
            yield node.value.value


def everything_said():
    package = files("bluegreen")
    said = [
        text
        for path in sorted(package.rglob("*.py"))
        for text in literals(path)
        if isinstance(text, str) and text not in ("fill", "level")
    ]
    said += [
        text
        for page in (package / "report/assets").glob("*.html")
        for _, text in re.findall(r"""say\((["'])(.+?)\1""", page.read_text("utf-8"))
    ]
    tables = (
        glossary.LEVEL_NAMES,
        glossary.BAND_NAMES,
        glossary.ROLES,
        glossary.WORDS,
        glossary.COLUMNS,
    )
    said += [text for table in (*tables, gaps.FILLS, standards.CRITERIA, standards.MISSING) for text in table.values()]
    said += [text for doubt in DOUBTS for text in (doubt.reason, doubt.remedy)]
    said += glossary.SQUARE_INPUTS
    said += [text for name in PAPER_METRICS for text in (METRICS[name].meaning, METRICS[name].unit) if text]
    return [text for text in dict.fromkeys(said) if re.search("[a-z]{2}", text)]  # symbols such as RMSE stay


def test_everything_that_is_said_has_a_chinese_text_with_the_same_values():
    assert set(everything_said()) ^ set(catalogue("zh")) == set()
    for english, chinese in catalogue("zh").items():
        fields = [{(name, spec) for _, name, spec, _ in Formatter().parse(text) if name} for text in (english, chinese)]
        assert fields[0] == fields[1], english
