"""A new study's file, and the spreadsheets to fill in."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit

from bluegreen.errors import InputError, require_choice
from bluegreen.files import PathLike
from bluegreen.outputs.writer import write_text
from bluegreen.quality.indicators import FIELDS, pattern_indicators
from bluegreen.report.language import LANGUAGES
from bluegreen.tables.writing import write_workbook

# Modelled on the indicators that paper B's text names. Its own table could not be had.
# Each is: its group, its name and its unit in English and Chinese, and its direction.
_SOCIAL = ("socio-economic", "社会经济")
_ECOLOGICAL = ("ecological", "生态环境")
_YEARBOOK = [
    (_SOCIAL, ("population", "常住人口"), ("10,000 people", "万人"), "more"),
    (_SOCIAL, ("urbanisation rate", "城镇化率"), ("%", "%"), "more"),
    (_SOCIAL, ("GDP per head", "人均GDP"), ("currency", "元"), "more"),
    (_SOCIAL, ("employment rate", "就业率"), ("%", "%"), "more"),
    (_SOCIAL, ("income per head", "人均可支配收入"), ("currency", "元"), "more"),
    (_ECOLOGICAL, ("green space rate", "绿地率"), ("%", "%"), "more"),
    (_ECOLOGICAL, ("forest cover", "森林覆盖率"), ("%", "%"), "more"),
    (_ECOLOGICAL, ("park area per head", "人均公园绿地面积"), ("m²", "平方米"), "more"),
    (_ECOLOGICAL, ("water resources", "水资源总量"), ("100 million m³", "亿立方米"), "more"),
    (_ECOLOGICAL, ("precipitation", "年降水量"), ("mm", "毫米"), "more"),
]
_DIRECTIONS = {"more": ("more", "正向"), "less": ("less", "负向")}
_KEYS = (("place", "地区"), ("year", "年份"))


def init_study(folder: PathLike, *, language: str = "en") -> Path:
    """Write a commented study file and the spreadsheets to fill in.

    Args:
        folder: The folder for study.toml, indicators.xlsx, data.xlsx and judgements.xlsx. It must not hold them yet.
        language: The files' language: "en" or "zh".

    Returns:
        The path of study.toml.
    """
    require_choice("language", language, LANGUAGES)
    folder = Path(folder)
    side = LANGUAGES.index(language)
    rows: list[tuple] = [
        (name[side], group[side], unit[side], _DIRECTIONS[direction][side], None, None, 1.0)
        for group, name, unit, direction in _YEARBOOK
    ]
    rows += [
        (each.name, each.group[0], each.unit, _DIRECTIONS[each.direction][side], each.low, each.high, each.weight)
        for each in pattern_indicators()
    ]
    system = pd.DataFrame(rows, columns=["indicator", "group", "unit", "direction", "low", "high", "weight"])
    members = {("index", "总目标")[side]: list(system["group"].unique())} | system.groupby("group", sort=False)[
        "indicator"
    ].agg(list).to_dict()
    books = {
        "indicators.xlsx": {"indicators": system.rename(columns=lambda name: FIELDS[name][0] if side else name)},
        "data.xlsx": {
            "data": pd.DataFrame(columns=[names[side] for names in (*_KEYS, *(row[1] for row in _YEARBOOK))])
        },
        "judgements.xlsx": {group: _blank_matrix(group, names) for group, names in members.items()},
    }
    for name in ("study.toml", *books):
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists, and would be overwritten. Choose a new folder.")
    for name, sheets in books.items():
        write_workbook(sheets, folder / name, as_text=name == "judgements.xlsx")
    write_text(folder / "study.toml", files("bluegreen.starter").joinpath(f"study.{language}.toml").read_text("utf-8"))
    return folder / "study.toml"


def init_empty(folder: Path, title: str, language: str) -> None:
    """A study with no files yet, for the workbench to fill."""
    require_choice("language", language, LANGUAGES)
    if (study := folder / "study.toml").exists():
        raise InputError(f"{study} exists, and would be overwritten. Choose a new folder.")
    write_text(study, tomlkit.dumps({"title": title.strip() or folder.name, "language": language}))


def _blank_matrix(group: str, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame(np.where(np.eye(len(names)), "1", ""), names, names).rename_axis(group).reset_index()
