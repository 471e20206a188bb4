"""Numbers, years and names as people type them."""

import datetime
import math
import re
import unicodedata

from bluegreen.names.text import text_of

_MISSING = re.compile(
    r"[-–—―_.…/\\*?×x ]*|n[./ ]?[ad]\.?|nan|null|none|nil|missing|no data|\\n|#[a-z/0]+[!?]?|无|缺|缺失|暂无|无数据"
)
_FOOTNOTE = re.compile(r"(?<=\S)\s*(?:[*†‡①-⑳¹²³⁰-⁹]+|\[\w{1,2}\]|(?<=\d)\s*\([a-z]\))$")
_MONEY = r"(?:US\$|[$€£¥]|USD|EUR|CNY|RMB)"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?{_MONEY}? ?(?P<inner>-)?"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*)(?P<power>[eE][-+]?\d{1,3})?"
    rf"(?P<trailing>-)? ?(?:%|{_MONEY}|元)?(?(open)\))"
)
_WITH_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?")
_WITH_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d+)?")
YEAR_IN_TEXT = re.compile(r"(?<![\d.])(?:1[89]|2[01])\d\d(?!\d)")
_YEAR = re.compile(
    r"(?:(?:FY|YR) ?|[YX])?(\d{4})(?:\.0+)?(?: ?年[度末底]?|[-/]\d\d| ?\[YR\d{4}\]| ?\(?[perf]\)?)?", re.IGNORECASE
)
_DATE = re.compile(
    r"(\d{4})[-/.年]\d\d?[-/.月]\d\d?日?(?:[ T].*)?"
    r"|(?:\d\d?|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})[-/. ]+(?:\w{1,9}[-/., ]+)?(\d{4})",
    re.I,
)


def is_missing(cell: object) -> bool:
    return _MISSING.fullmatch(text_of(cell).casefold()) is not None


def readings(cell: object) -> dict[str, float]:
    """A cell's value under each decimal mark that it can be read with. Text has none."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return dict.fromkeys(".,", float(cell)) if math.isfinite(cell) else {}
    text = unicodedata.normalize("NFKC", _FOOTNOTE.sub("", text_of(cell)))
    match = _NUMBER.fullmatch(re.sub("[−–]", "-", text))
    if match is None:
        return {}
    sign = -1 if match["open"] or "-" in (match["sign"], match["inner"], match["trailing"]) else 1
    digits = re.sub("[ '’]", "", match["digits"])
    power = match["power"] or ""
    forms = {".": (_WITH_POINT, digits.replace(",", "")), ",": (_WITH_COMMA, digits.replace(".", "").replace(",", "."))}
    return {mark: sign * float(plain + power) for mark, (form, plain) in forms.items() if form.fullmatch(digits)}


def year_of(cell: object) -> int | None:
    if isinstance(cell, datetime.date):
        return cell.year
    text = unicodedata.normalize("NFKC", _FOOTNOTE.sub("", text_of(cell)))
    match = _YEAR.fullmatch(text) or _DATE.fullmatch(text)
    year = int(match[match.lastindex or 1]) if match else 0
    return year if 1800 <= year < 2200 else None
