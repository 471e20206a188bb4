"""One look for every figure. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from unicodedata import east_asian_width

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

BLUE = "#0072B2"
GREEN = "#009E73"
ORANGE = "#D55E00"
INK = "#22302B"
GREY = "#9AA5A0"
SERIES = ("#E69F00", "#56B4E9", "#CC79A7", GREEN, ORANGE, BLUE, "#8C7B1E", "#777777")
LEVEL_COLOURS = {"I": "#C4DDEE", "II": "#E4EFF5", "III": "#FCF0DE", "IV": "#F6D9BF"}
GROUP_COLOURS = {"blue": BLUE, "green": GREEN}
DOUBTFUL: dict[str, Any] = {"marker": "X", "ms": 9, "ls": "", "color": ORANGE, "mec": "white", "zorder": 4}
WIDTH = 7.2  # inches: two columns of a journal
_ROWS_ALLOWED_FOR = 2  # of a legend, in the height that each figure asks for
_LEGEND_ROW_INCHES = 0.18  # a line of the legend's font, with its spacing
_CHINESE_FONTS = (
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC"),
    *("Source Han Sans SC", "SimHei", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Arial Unicode MS"),
)


@cache
def chinese_fonts() -> list[str]:
    return [name for name in _CHINESE_FONTS if name in font_manager.get_font_names()][:1]


@contextmanager
def styled() -> Iterator[None]:
    settings: Any = {
        "font.family": ["DejaVu Sans", *chinese_fonts(), "sans-serif"],
        "font.size": 9,
        "text.parse_math": False,  # a name with dollar signs is text
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.titlesize": 9,
        "axes.formatter.useoffset": False,
        "legend.frameon": False,
        "legend.fontsize": 8.5,
        "svg.fonttype": "none",
        "svg.hashsalt": "bluegreen",
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `write_report` says so, once
        yield


def panels(height: float, rows: int = 1, columns: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def laid_out(figure: Figure) -> Figure:
    """Once, and not again each time that it is saved."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    return figure


def bars_panel(labels: list[str]) -> tuple[Figure, Axes]:
    """A row for each label, from the top down."""
    figure, (axes,) = panels(1.0 + 0.23 * len(labels))
    axes.set_yticks(range(len(labels)), [short(label) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    return figure, axes


def width_of(text: str) -> int:
    """In letters. A Chinese character is as wide as two."""
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def short(label: str, most: int = 36) -> str:
    """Names differ as often at their end as at their start, so the middle goes."""
    width = width_of(label)
    if width <= most:
        return label
    kept = (most - 1) * len(label) // width
    return f"{label[: kept - kept // 3]}…{label[len(label) - kept // 3 :]}"


def year_axis(axes: Axes, ticks: int = 9) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def legend_below(figure: Figure, handles: list[Any], labels: list[str]) -> None:
    """The figure grows by the rows beyond the first few, so that a long legend does not squeeze its panels."""
    columns = max(min(len(labels), 70 // max(len(short(label).encode()) + 4 for label in labels)), 1)
    if len(labels) > _ROWS_ALLOWED_FOR:
        columns = max(columns, 2)
    extra_rows = max(math.ceil(len(labels) / columns) - _ROWS_ALLOWED_FOR, 0)
    figure.set_figheight(figure.get_figheight() + extra_rows * _LEGEND_ROW_INCHES)
    figure.legend(handles, [short(label) for label in labels], loc="outside lower center", ncols=columns)
