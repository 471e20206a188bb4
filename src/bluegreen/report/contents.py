"""The report's sections in order, and the sheets and charts that they hold."""

from dataclasses import dataclass

from bluegreen.report.blocks import Block, Cards, Chart, Deferred, Sheet, Table, Text
from bluegreen.report.findings.finding import Finding
from bluegreen.report.findings.summary import details
from bluegreen.report.page_tables import page_table
from bluegreen.report.results import Results
from bluegreen.report.sections import (
    access,
    design,
    index,
    land_cover,
    methods,
    model,
    outlook,
    pattern,
    places,
    services,
)
from bluegreen.report.viewer import Viewer

_MOST_NOTES = 40  # in a section, or they would bury its results
Shown = Text | Chart | Table | Cards | Viewer


@dataclass(frozen=True)
class Section:
    key: str  # also the topic of its notes
    title: str
    findings: list[Finding]
    notes: list[str]  # data problems, beside the results that they affect
    blocks: list[Shown]


def sheets(results: Results) -> list[Sheet]:
    return [block for block in _all_blocks(results) if isinstance(block, Sheet) and len(block.rows)]


def charts(results: Results) -> dict[str, Chart]:
    return {block.name: block for block in _all_blocks(results) if isinstance(block, Chart)}


def page_sections(results: Results) -> list[Section]:
    """Those that have something to show. What the study could add is said once, among the methods."""
    say = results.say
    found = details(results)
    sections = []
    missing: list[tuple[str, ...]] = []
    for key, title, blocks in _outline(results):
        shown = [each for block in blocks if (each := _shown(results, block))]
        missing += [(each.text,) for each in shown if isinstance(each, Text) and each.kind == "missing"]
        shown = [each for each in shown if each.kind != "missing"]
        own = [finding for finding in found if finding.section == key]
        notes = _notes(results, key)
        if shown or own or notes:
            sections.append(Section(key, title, own, notes, shown))
    if missing:
        sections[-1].blocks.append(Table(say("What this study could add"), [], missing, [False], is_open=False))
    return sections


def _outline(results: Results) -> list[tuple[str, str, list[Block]]]:
    """The planner's sections, and then the reviewer's."""
    say = results.say
    return [
        ("index", say("Quality index"), list(index.blocks(results))),
        ("maps", say("Land cover"), list(land_cover.blocks(results))),
        ("access", say("Access"), list(access.blocks(results))),
        ("services", say("Heat, stormwater and carbon"), list(services.blocks(results))),
        ("design", say("Design"), list(design.blocks(results))),
        ("outlook", say("Outlook"), list(outlook.blocks(results))),
        ("places", say("Each place's score"), list(places.blocks(results))),
        ("metrics", say("Landscape pattern"), list(pattern.blocks(results))),
        ("model", say("Neural model"), list(model.blocks(results))),
        ("inputs", say("Methods and data"), list(methods.blocks(results))),
    ]


def _all_blocks(results: Results) -> list[Block]:
    return [block for _, _, blocks in _outline(results) for block in blocks]


def _shown(results: Results, block: Block) -> Shown | None:
    if isinstance(block, Sheet):
        return page_table(results, block)
    if isinstance(block, Deferred):
        return block.make()
    return block


def _notes(results: Results, topic: str) -> list[str]:
    notes = [results.said(note) for note in results.notes if note.topic == topic]
    if len(notes) <= _MOST_NOTES:
        return notes
    more = results.say("There are {count} more notes in tables/notes.csv.", count=len(notes) - _MOST_NOTES)
    return [*notes[:_MOST_NOTES], more]
