"""Names as people type them."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

_CJK_GAP = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")


def text_of(cell: object) -> str:
    """A cell as tidy text: no bullets, odd spaces or spreadsheet escapes."""
    if not isinstance(cell, str) and pd.isna(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = re.sub(r'^="(.*)"$|^\'(?=[-=+@\d])', lambda match: match[1] or "", str(cell).strip())
    return " ".join(re.sub("[\u200b\u200e\u200f\ufeff]", "", text).split()).lstrip("·•◦ ")


def name_of(cell: object) -> str:
    """Yearbooks space out two-character names, as in 北 京."""
    text = unicodedata.normalize("NFC", text_of(cell))
    return _CJK_GAP.sub("", text) if all(len(part) == 1 for part in text.split()) else text


def key_of(name: object) -> str:
    """What is left of a name without case, spacing and punctuation. Numbers stay apart, so 1-11 is not 11-1."""
    text = unicodedata.normalize("NFKC", text_of(name)).casefold()
    spaced = "".join(letter if unicodedata.category(letter)[0] in "LMN" or letter == "+" else " " for letter in text)
    return re.sub(r"(?<=\d) +(?=\d)", ".", spaced).replace(" ", "") or text


def without_unit(name: str) -> str:
    return re.sub(r"\s*[(（\[][^()（）]*[)）\]]\s*$", "", name) or name


def _bare(name: str) -> str:
    """So that PM25 finds PM2.5. It is too loose for places."""
    return re.sub(r"(?<=[a-z]\d)\.(?=\d(?![\d.]))", "", key_of(name))


def match_name(name: str, known: Iterable[str]) -> str | None:
    """The one known heading that is meant, allowing for case, punctuation and a unit in brackets."""
    options = list(known)
    for form in (str, str.casefold, key_of, _bare, lambda text: _bare(without_unit(text))):
        matches = [option for option in options if form(option) == form(name)]
        if matches:
            return matches[0] if len(matches) == 1 else None
    return None
