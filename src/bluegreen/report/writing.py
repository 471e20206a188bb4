"""Results as files: tables, a workbook, figures and the page."""

import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from bluegreen import progress
from bluegreen.notes import notify
from bluegreen.outputs.writer import staged, write_text
from bluegreen.pattern.catalogue import METRICS
from bluegreen.report import style
from bluegreen.report.figures import available_figures, draw
from bluegreen.report.findings import findings
from bluegreen.report.glossary import COLUMNS, TABLES
from bluegreen.report.results import Results
from bluegreen.report.sections import sections
from bluegreen.report.viewer import data_uri
from bluegreen.tables.writing import write_table, write_workbook

_DPI = 300
_SHEET_CELLS = 1_000_000  # more than anyone reads, and slow to write


def write_report(results: Results, folder: Path) -> None:
    _write_tables(results, folder)
    pictures = _write_figures(results, folder / "figures")
    assets = files("bluegreen.report") / "assets"
    page = jinja2.Template(
        (assets / "page.html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    parts = {name: (assets / f"page.{name}").read_text("utf-8") for name in ("css", "js")}
    with progress.step("Writing the report"):
        write_text(
            folder / "report.html",
            page.render(
                results=results,
                say=results.say,
                findings=findings(results),
                sections=sections(results),
                pictures=pictures,
                **parts,
            ),
        )


def write_figure(drawn: Callable[[], Figure], path: Path) -> None:
    with style.styled(), staged(path) as draft:
        drawn().savefig(draft, dpi=200)


def _write_tables(results: Results, folder: Path) -> None:
    say = results.say
    tables = {name: results.tables[name] for name in TABLES if name in results.tables}
    if results.notes:
        tables["notes"] = pd.DataFrame(
            [(note.topic, say.note(note)) for note in results.notes], columns=["topic", "note"]
        )
    for name, table in tables.items():
        write_table(table, folder / "tables" / f"{name}.csv")
    sheets = {name: table for name, table in tables.items() if table.size <= _SHEET_CELLS or name == "quality"}
    contents = [(name if name in sheets else f"tables/{name}.csv", say(TABLES[name])) for name in tables]
    title = say.sentences(results.title, f"({say('Synthetic data')})" * results.synthetic)
    hints = {name: say(text) for name, text in COLUMNS.items() if say(text).lower() != name}
    hints |= {name: f"{say(metric.meaning)} ({say(metric.unit or 'ratio')})" for name, metric in METRICS.items()}
    write_workbook(
        {"contents": pd.DataFrame(contents, columns=[say("Sheet"), f"{title} "]), **sheets},
        folder / "results.xlsx",
        hints,
    )


def _write_figures(results: Results, folder: Path) -> dict[str, str]:
    """Each figure as SVG and PNG. The SVGs are returned for the page."""
    folder.mkdir(parents=True, exist_ok=True)
    names = available_figures(results)
    pictures = {}
    packed = []
    with progress.step("Drawing the figures", len(names)) as advance, style.styled(), ThreadPoolExecutor(1) as packer:
        for name in names:
            figure = draw(name, results)
            svg = io.BytesIO()
            figure.savefig(svg, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
            figure.set_dpi(_DPI)
            (canvas := FigureCanvasAgg(figure)).draw()
            # Matplotlib draws on one thread, but a finished picture can be compressed beside it.
            packed.append(packer.submit(_write_png, np.asarray(canvas.buffer_rgba()), folder / f"{name}.png"))
            (folder / f"{name}.svg").write_bytes(svg.getvalue())
            pictures[name] = data_uri("image/svg+xml", svg.getvalue())
            if not style.chinese_fonts() and any(
                max(text.get_text(), default="") >= "\u2e80" for text in figure.findobj(Text)
            ):
                notify(
                    "inputs",
                    "This computer has no Chinese font, so Chinese labels are missing from the PNG figures. "
                    "The SVG figures have them. Install Noto Sans CJK, and clear Matplotlib's font cache.",
                )
            advance()
    for future in packed:
        future.result()
    return pictures


def _write_png(pixels: np.ndarray, path: Path) -> None:
    Image.fromarray(pixels).convert("RGB").save(path, dpi=(_DPI, _DPI), compress_level=2)
