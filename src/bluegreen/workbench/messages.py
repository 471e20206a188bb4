"""What the server says, in both languages at once, so that the page can change its own without asking again."""

import logging
import os
import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from bluegreen.errors import InputError
from bluegreen.notes import Note
from bluegreen.progress import Cancelled

Both = dict[str, str]
_LONGEST = 2000  # letters of a message that are worth matching
_GAP = "{}"


def both(text: str, folder: Path) -> Both:
    """Files are called by their names in the study's folder."""
    text = text.replace(f"{folder}{os.sep}", "")
    return {language: _with_own_lists(reworded(text, language), language) for language in ("en", "zh")}


def of_error(error: BaseException, folder: Path) -> Both:
    if isinstance(error, InputError):
        return both(str(error), folder)
    if isinstance(error, Cancelled):
        return both("This was not saved, since the work that it needed was cancelled.", folder)
    if isinstance(error, OSError):
        cause = f"{error.filename or ''} {error.strerror or error}".strip()
        return both(f"{cause}. Check the path, its permissions and the free space.", folder)
    logging.getLogger("bluegreen.workbench").error("A step failed.", exc_info=error)
    return both(f"This step failed inside bluegreen ({error!r}). Your files are unharmed.", folder)


def of_note(note: Note, folder: Path) -> Both:
    from bluegreen.report.language import LANGUAGES, Voice

    said = {}
    for language in LANGUAGES:
        own = _wordings(language)["notes"].get(note.template)
        text = own.format(**note.values) if own else Voice(language).note(note)
        said[language] = _with_own_lists(text.replace(f"{folder}{os.sep}", ""), language)
    return said | {"topic": note.topic}


def reworded(text: str, language: str) -> str:
    """Errors are made in English for the command line, and known here by their fixed words. A part may be one too."""
    for pattern, words, wording in _patterns(language) if len(text) < _LONGEST else ():
        if all(word in text for word in words) and (found := pattern.fullmatch(text)):
            return wording.format(*(reworded(part, language) for part in found.groups()))
    return text


def catalogue(language: str) -> dict[str, str]:
    return {english: wording for english, wording in _wordings(language).items() if english != "notes"}


@cache
def _wordings(language: str) -> dict[str, Any]:
    return tomllib.loads(files("bluegreen.workbench").joinpath(f"{language}.toml").read_text("utf-8"))


def _with_own_lists(text: str, language: str) -> str:
    return re.sub(r" (?:and|with) (\d+) more", r" 及另外 \1 个", text) if language == "zh" else text


@cache
def _patterns(language: str) -> list[tuple[re.Pattern[str], list[str], str]]:
    """The one with most words of its own comes first."""
    entries = sorted(catalogue(language).items(), key=lambda entry: -len(entry[0].replace(_GAP, "")))
    return [
        (re.compile("(.*)".join(map(re.escape, english.split(_GAP))), re.DOTALL), english.split(_GAP), wording)
        for english, wording in entries
    ]
