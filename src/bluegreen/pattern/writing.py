"""A table of patches or zones, written with its shapes where the format holds them."""

import pandas as pd

from bluegreen.addresses import Address
from bluegreen.files import PathLike
from bluegreen.tables.writing import TABLE_SUFFIXES, write_table

TABLE_OR_LAYER = (*TABLE_SUFFIXES, ".gpkg")


def takes_shapes(out: PathLike | None) -> bool:
    return out is not None and Address.of(out).suffix == ".gpkg"


def write_table_or_layer(table: pd.DataFrame, out: PathLike) -> None:
    if takes_shapes(out):
        from bluegreen.geo.layer_file import write_vector

        write_vector(table, out)
    else:
        write_table(pd.DataFrame(table.loc[:, table.dtypes.astype(str) != "geometry"]), out)
