"""Results as files: tables, a workbook, figures, the page and a Word document."""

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
from bluegreen.measures.catalogue import measures
from bluegreen.notes import notify
from bluegreen.outputs.writer import staged, write_text
from bluegreen.pattern.catalogue import METRICS
from bluegreen.report import style
from bluegreen.report.blocks import Sheet
from bluegreen.report.contents import charts, page_sections, sheets
from bluegreen.report.document import write_document
from bluegreen.report.findings.summary import answers
from bluegreen.report.glossary import COLUMNS
from bluegreen.report.results import Results
from bluegreen.report.viewer import data_uri
from bluegreen.tables.writing import write_table, write_workbook

_DPI = 300  # as journals ask
_FIRST_CHINESE = "\u2e80"
_SHEET_CELLS = 1_000_000  # more than anyone reads, and slow to write


def write_report(results: Results, folder: Path) -> bool:
    """Returns whether a figure lacked its font."""
    _write_tables(results, folder)
    pictures, lacks_font = _write_figures(results, folder / "figures")
    if lacks_font:
        notify(
            "inputs",
            "This computer has no Chinese font, so Chinese labels are missing from the PNG figures. "
            "The SVG figures have them. Install Noto Sans CJK, and clear Matplotlib's font cache.",
        )
    assets = files("bluegreen.report") / "assets"
    page = jinja2.Template(
        (assets / "page.html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    parts = {name: (assets / f"page.{name}").read_text("utf-8") for name in ("css", "js")}
    with progress.step("Writing the report"):
        first_screen = answers(results)
        sections = page_sections(results)
        write_text(
            folder / "report.html",
            page.render(
                results=results,
                say=results.say,
                answers=first_screen,
                sections=sections,
                keys=[section.key for section in sections],
                pictures=pictures,
                **parts,
            ),
        )
        write_document(results, first_screen, sections, folder / "figures", folder / "report.docx")
    return lacks_font


def write_figure(drawn: Callable[[], Figure], path: Path) -> None:
    with style.styled(), staged(path) as draft:
        style.laid_out(drawn()).savefig(draft, dpi=200, pil_kwargs={"compress_level": 2})


def _write_tables(results: Results, folder: Path) -> None:
    say = results.say
    tables = sheets(results)
    if results.notes:
        notes = pd.DataFrame([(note.topic, results.said(note)) for note in results.notes], columns=["topic", "note"])
        tables.append(Sheet("notes", say("What to know about the data and the results"), notes))
    for table in tables:
        write_table(table.rows, folder / "tables" / f"{table.name}.csv")
    book = {table.name: table.rows for table in tables if table.rows.size <= _SHEET_CELLS or table.name == "quality"}
    contents = [(table.name if table.name in book else f"tables/{table.name}.csv", table.caption) for table in tables]
    title = say.sentences(results.title, f"({say('Synthetic data')})" * results.synthetic)
    hints = {name: say(text) for name, text in COLUMNS.items() if say(text).lower() != name}
    columns = filter(None, (name for each in measures().values() for name in (each.name, each.gain_column)))
    hints |= {name: say.heading(name) for name in columns}
    hints |= {name: f"{say(metric.meaning)} ({say(metric.unit or 'ratio')})" for name, metric in METRICS.items()}
    write_workbook(
        {"contents": pd.DataFrame(contents, columns=[say("Sheet"), f"{title} "]), **book},
        folder / "results.xlsx",
        hints,
    )


def _write_figures(results: Results, folder: Path) -> tuple[dict[str, str], bool]:
    """Each figure as SVG and PNG. Returns the SVGs for the page, and whether any has Chinese that no font shows."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = charts(results)
    has_chinese = False
    pictures = {}
    packed = []
    with progress.step("Drawing the figures", len(wanted)) as advance, style.styled(), ThreadPoolExecutor(1) as packer:
        for name, chart in wanted.items():
            figure = chart.drawn(results)
            svg = io.BytesIO()
            figure.savefig(svg, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
            figure.set_dpi(_DPI)
            (canvas := FigureCanvasAgg(figure)).draw()
            # Matplotlib draws on one thread, but a finished picture can be compressed beside it.
            packed.append(packer.submit(_write_png, np.asarray(canvas.buffer_rgba()), folder / f"{name}.png"))
            (folder / f"{name}.svg").write_bytes(svg.getvalue())
            pictures[name] = data_uri("image/svg+xml", svg.getvalue())
            has_chinese |= any(max(text.get_text(), default="") >= _FIRST_CHINESE for text in figure.findobj(Text))
            advance()
    for future in packed:
        future.result()
    return pictures, has_chinese and not style.chinese_fonts()


def _write_png(pixels: np.ndarray, path: Path) -> None:
    Image.fromarray(pixels).convert("RGB").save(path, dpi=(_DPI, _DPI), compress_level=2)
