"""The command that shows how a table is understood."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import bluegreen
from bluegreen.cli.display import show_table
from bluegreen.cli.options import AsWritten, Decimal, Encoding, Json, Sheet, TableOut

commands = Typer()


@commands.command()
def table(
    file: Annotated[Path, Argument(help="A CSV, TSV, xlsx, xls or ods file.")],
    out: TableOut = None,
    sheet: Sheet = None,
    place: Annotated[str | None, Option(help="Keep this place, or name the table's only one.")] = None,
    column: Annotated[list[str] | None, Option(help="Keep this indicator. Repeatable.")] = None,
    place_column: Annotated[str | None, Option(help="The column that names the places.")] = None,
    year: Annotated[int | None, Option(help="The year of a table that states none.")] = None,
    rows: Annotated[str | None, Option(help="With years across: are the rows places or indicators?")] = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_written: AsWritten = False,
    as_json: Json = False,
) -> None:
    """Show a spreadsheet as it is understood: place, year, indicator, value."""
    result = bluegreen.read_table(
        file,
        sheet=sheet,
        place=place,
        columns=column or (),
        place_column=place_column,
        year=year,
        rows=rows,
        decimal=decimal,
        encoding=encoding,
        as_written=as_written,
        out=out,
    )
    show_table(result, as_json, out)
