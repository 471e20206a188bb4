"""Options that several commands share, so that they are spelt and explained alike."""

import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from bluegreen.errors import InputError

Jobs = Annotated[int | None, Option(help="Threads to use.  [default: all cores]", show_default=False)]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask cluster in place of threads.")]
Seed = Annotated[int, Option(min=0, help="Seed of the random choices.")]
StudyFile = Annotated[Path, Argument(help="A study file (TOML).")]
StudySeed = Annotated[int | None, Option(min=0, help="Seed of the random choices.  [default: the study's]")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
CellSize = Annotated[float | None, Option(help="Metres a cell, for an image that is not georeferenced.")]
NoData = Annotated[
    str | None, Option(metavar="VALUE", help="The value that is outside, or none.  [default: a margin is found]")
]
Encoding = Annotated[str | None, Option(help="A text file's encoding, such as gbk, if its names come out garbled.")]
AsWritten = Annotated[
    bool, Option("--as-written", help="Take no number for a gap, for the sum of the others or for a slip of unit.")
]
Bands = Annotated[str | None, Option(help="The bands' names in order, as in blue,green,red,nir.")]
Group = Annotated[list[str] | None, Option(help="Classes to take as one, as in green=trees,grass. Repeatable.")]
Districts = Annotated[Path | None, Option(help="Polygons to report one by one.")]
DistrictField = Annotated[str | None, Option(help="The field that names them.")]
PeopleField = Annotated[str | None, Option(help="The field of the population.  [default: population]")]
Counts = Annotated[str | None, Option(help="Fields that count some of the residents, as in over_65,children.")]
By = Annotated[str | None, Option(help="Fields to sort the residents by, such as income. Numbers give fifths.")]
Per = Annotated[str | None, Option(help="For a raster of residents: km2 or ha if it holds densities, or cell.")]
TableOut = Annotated[Path | None, Option(help="Write the table here: .csv, .tsv or .xlsx.")]
RasterOut = Annotated[Path, Option(help="The GeoTIFF to write.")]
Sheet = Annotated[str | None, Option(help="The sheet to read.  [default: the one with the numbers]")]
Decimal = Annotated[str | None, Option(help="The decimal mark, . or , where the file leaves it open.")]


def items(text: str | None) -> list[str]:
    """The parts of a comma-separated option."""
    return [part.strip() for part in (text or "").replace("，", ",").split(",") if part.strip()]


def numbers(text: str | None, option: str) -> list[float]:
    try:
        return [float(part) for part in items(text)]
    except ValueError:
        raise InputError(f"{option} is '{text}'. Give numbers with commas between them.") from None


def outside(text: str | None) -> float | Literal["none"] | None:
    if text is None:
        return None
    try:
        return "none" if text.strip().lower() == "none" else float(text)
    except ValueError:
        raise InputError(f"--nodata is '{text}'. Give the value that is outside, or none.") from None


def whole_numbers(text: str | None, option: str, wrap_at: int | None = None) -> list[int]:
    """A list such as 2018,2020-2022. With `wrap_at` 12, 11-2 is 11, 12, 1, 2."""
    found: list[int] = []
    for part in items(text):
        if (ends := re.fullmatch(r"(\d{1,4})(?:\s*[-–]\s*(\d{1,4}))?", part)) is None:
            raise InputError(f"{option} is '{text}'. Give numbers or ranges, as in 6-9 or 2018,2020.")
        first = int(ends[1])
        last = int(ends[2] or ends[1])
        found += (
            [*range(first, wrap_at + 1), *range(1, last + 1)] if wrap_at and last < first else range(first, last + 1)
        )
    return found


def groups(texts: list[str] | None) -> dict[str, list[str]]:
    return {name: items(members) for name, members in pairs(texts, "--group").items()}


def pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    """A repeated NAME=VALUE option."""
    for text in texts or []:
        if not all(text.rpartition("=")):
            raise InputError(f"{option} is '{text}'. Write it as NAME=VALUE.")
    return {name.strip(): value.strip() for name, _, value in (text.rpartition("=") for text in texts or [])}
