"""A claim, with the doubt that stands beside it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    section: str  # of the report, which holds its evidence
    claim: str
    doubt: str = ""


@dataclass(frozen=True, kw_only=True)
class Answer(Finding):
    """To one of the questions of the first screen."""

    question: str
    figure: str = ""  # without one, the study cannot answer
    unit: str = ""
