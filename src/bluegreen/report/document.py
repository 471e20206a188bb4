"""The report as a Word document, in Word's own styles, so that a consultant can edit it and hand it in."""

import re
from pathlib import Path

import docx
import numpy as np
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from bluegreen.report.blocks import Cards, Chart, Table, Text
from bluegreen.report.contents import Section
from bluegreen.report.findings.finding import Answer, Finding
from bluegreen.report.results import Results
from bluegreen.report.style import width_of
from bluegreen.report.viewer import Viewer

_A4_MM = (210, 297)
_MARGIN_MM = 20
_TEXT_MM = _A4_MM[0] - 2 * _MARGIN_MM
_MOST_COLUMNS = 10  # beyond which a short table is turned on its side
_LETTERS = (6, 32)  # that a column has room for, at least and at most
_PADDING = 3  # letters
_MOST_CARDS = 13  # a city and a dozen districts. More are read better on the page
_ACCENT = RGBColor(0x0B, 0x64, 0x55)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_document(results: Results, answers: list[Answer], sections: list[Section], figures: Path, path: Path) -> None:
    say = results.say
    document = _blank(results)
    _add(document, results.title, "Title")
    _add(document, say("Blue-green space quality report"), "Subtitle")
    if results.synthetic:
        _add(document, say("Synthetic data: this town and all its numbers were generated."))
    _add(document, say("Findings"), "Heading 1")
    for answer in answers:
        _add(document, answer.question, "Heading 2")
        _add_finding(document, answer)
    for section in sections:
        _add(document, section.title, "Heading 1")
        for finding in section.findings:
            _add_finding(document, finding)
        for note in section.notes:
            _add(document, note, "List Bullet")
        for block in section.blocks:
            _add_block(document, block, figures)
    document.save(str(path))


def _blank(results: Results) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title = _NOT_IN_XML.sub("", results.title)[:255]
    properties.author = properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, _A4_MM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN_MM)
    styles = document.styles
    for name in ("Title", "Subtitle", "Heading 1", "Heading 2", "Caption"):
        styles[name].font.color.rgb = _ACCENT
    styles["Normal"].font.name = "Calibri"
    styles["Caption"].paragraph_format.keep_with_next = True
    styles["Caption"].paragraph_format.space_before = Pt(10)
    for name, alignment in (("Table Text", WD_ALIGN_PARAGRAPH.LEFT), ("Table Number", WD_ALIGN_PARAGRAPH.RIGHT)):
        style = styles.add_style(name, styles["Normal"].type)
        style.base_style = styles["No Spacing"]
        style.font.name = styles["Normal"].font.name
        style.font.size = Pt(8)
        style.paragraph_format.alignment = alignment
    # Or Word would set Chinese in a Japanese font.
    styles.element.find(f".//{qn('w:lang')}").set(qn("w:eastAsia"), "zh-CN")
    document.settings.element.find(qn("w:themeFontLang")).set(qn("w:eastAsia"), "zh-CN")
    return document


def _add(document: Document, text: str, style: str | None = None) -> None:
    if text:
        document.add_paragraph(_NOT_IN_XML.sub("", text), style)


def _add_finding(document: Document, finding: Finding) -> None:
    _add(document, finding.claim)
    _add(document, finding.doubt, "Quote")


def _add_block(document: Document, block: Text | Chart | Table | Cards | Viewer, figures: Path) -> None:
    if isinstance(block, Text):
        _add(document, block.text)
    elif isinstance(block, Chart):
        _add(document, block.caption, "Caption")
        document.add_picture(str(figures / f"{block.name}.png"), Mm(_TEXT_MM))
    elif isinstance(block, Cards):
        for table in block.tables if len(block.tables) <= _MOST_CARDS else block.tables[:1]:
            _add_table(document, table)
    elif isinstance(block, Table) and block.is_open:
        _add_table(document, block)


def _add_table(document: Document, table: Table) -> None:
    _add(document, table.caption, "Caption")
    lines = [tuple(table.headings), *table.rows] if table.headings else table.rows
    is_number = table.is_number
    if len(is_number) > max(_MOST_COLUMNS, len(lines)):
        is_number = [False, *[True] * (len(lines) - 1)]
        lines = list(zip(*lines, strict=True))
    grid = document.add_table(0, len(is_number), "Light Shading")
    for column, width in zip(grid.columns, _widths_mm(lines), strict=True):
        column.width = Mm(width)
    # By id, since setting a style by itself searches all of them each time.
    styles = [document.styles["Table Number" if each else "Table Text"].style_id for each in is_number]
    for texts in lines:
        for cell, text, style in zip(grid.add_row().cells, texts, styles, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(_NOT_IN_XML.sub("", text))
            paragraph._p.style = style
    grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeated on each page
    _add(document, table.footnote, "Table Text")
    document.add_paragraph(style="Table Text")


def _widths_mm(lines: list[tuple[str, ...]]) -> np.ndarray:
    """By each column's longest cell, so that headings and sentences wrap before numbers do."""
    letters = np.array([list(map(width_of, line)) for line in lines])
    wanted = np.maximum(letters[1:].max(axis=0, initial=0), letters[0] / 3).clip(*_LETTERS) + _PADDING
    return _TEXT_MM * wanted / wanted.sum()
