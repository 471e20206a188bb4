"""The report's sections in order, and the sheets and charts that they hold."""

from dataclasses import dataclass

from bluegreen.report.blocks import Block, Chart, Map, Sheet, Table, Text
from bluegreen.report.page_tables import page_table
from bluegreen.report.results import Results
from bluegreen.report.sections import access, design, index, land_cover, methods, model, outlook, pattern, services
from bluegreen.report.viewer import Viewer

_MOST_NOTES = 40  # in a section, or they would bury its results
Shown = Text | Chart | Table | Viewer


@dataclass(frozen=True)
class Section:
    key: str  # also the topic of its notes
    title: str
    notes: list[str]  # data problems, beside the results that they affect
    blocks: list[Shown]


def sheets(results: Results) -> list[Sheet]:
    return [block for block in _all_blocks(results) if isinstance(block, Sheet) and len(block.rows)]


def charts(results: Results) -> dict[str, Chart]:
    return {block.name: block for block in _all_blocks(results) if isinstance(block, Chart)}


def page_sections(results: Results) -> list[Section]:
    return [
        Section(key, title, _notes(results, key), [shown for block in blocks if (shown := _shown(results, block))])
        for key, title, blocks in _outline(results)
    ]


def _outline(results: Results) -> list[tuple[str, str, list[Block]]]:
    say = results.say
    return [
        ("index", say("Quality index"), list(index.blocks(results))),
        ("maps", say("Land cover"), list(land_cover.blocks(results))),
        ("metrics", say("Landscape pattern"), list(pattern.blocks(results))),
        ("access", say("Access"), list(access.blocks(results))),
        ("services", say("Heat, stormwater and carbon"), list(services.blocks(results))),
        ("design", say("Design"), list(design.blocks(results))),
        ("model", say("Neural model"), list(model.blocks(results))),
        ("outlook", say("Outlook"), list(outlook.blocks(results))),
        ("inputs", say("Methods and data"), list(methods.blocks(results))),
    ]


def _all_blocks(results: Results) -> list[Block]:
    return [block for _, _, blocks in _outline(results) for block in blocks]


def _shown(results: Results, block: Block) -> Shown | None:
    if isinstance(block, Sheet):
        return page_table(results, block)
    if isinstance(block, Map):
        return block.make()
    return None if isinstance(block, Chart) and not block.caption else block


def _notes(results: Results, topic: str) -> list[str]:
    notes = [results.say.note(note) for note in results.notes if note.topic == topic]
    if len(notes) <= _MOST_NOTES:
        return notes
    more = results.say("There are {count} more notes in tables/notes.csv.", count=len(notes) - _MOST_NOTES)
    return [*notes[:_MOST_NOTES], more]
