"""The stages that set the maps against checked points."""

import geopandas as gpd
import pandas as pd
import shapely

from bluegreen.errors import InputError, listing
from bluegreen.geo.classmap import ClassMap, as_class_map
from bluegreen.geo.ground import M2_PER_HA, CellSizes
from bluegreen.geo.raster import Raster
from bluegreen.geo.vector import describe, find_field
from bluegreen.landcover.accuracy import assess, mapped_areas
from bluegreen.landcover.olofsson import Accuracy, TooFewCheckedError
from bluegreen.notes import notify
from bluegreen.results.land import Maps
from bluegreen.study.stage import Workspace, stage
from bluegreen.study.stages.areas import StudyArea
from bluegreen.tables.values import year_of


def within(boundary: shapely.Geometry | None, classes: ClassMap) -> ClassMap:
    return classes if boundary is None else classes.cut_to(boundary, classes.grid.whole)


def years_of(points: gpd.GeoDataFrame, latest: int) -> pd.Series:
    """Whose map each point checks."""
    field = find_field(points, "year")
    return points[field].map(year_of).fillna(latest).astype(int) if field else pd.Series(latest, points.index)


def assess_maps(work: Workspace, area: StudyArea, maps: Maps) -> dict[int, Accuracy]:
    """A check that is under way gives no accuracy yet, and does not stop the study."""
    if (points := area.reference) is None:
        return {}
    source = describe(area.settings.reference)
    if unknown := [text for text in points["truth"].unique() if text and area.legend.find(text) is None]:
        raise InputError(
            f"{source} has points of {listing(unknown)}, and the maps have no class of that name. Give it samples, or "
            f"answer those points again. The classes are: {listing(map(area.legend.name, area.legend.colours))}."
        )
    found = {}
    for year, own in points.groupby(years_of(points, max(maps.rasters))):
        if year not in maps.rasters:
            raise InputError(f"{source} has points for {year}, which has no map. Correct their field 'year'.")
        classes, areas_ha = stratify(work, maps.rasters[year], area.boundary, area.sizes)
        try:
            found[year] = assess(classes, own, areas_ha, source)
        except TooFewCheckedError:
            notify(
                "maps",
                "The map of {year} has no accuracy yet, since each of its classes needs two checked points.",
                year=int(year),
            )
    return found


@stage
def stratify(
    work: Workspace, raster: Raster, boundary: shapely.Geometry | None, sizes: CellSizes
) -> tuple[ClassMap, pd.Series]:
    """The map inside the boundary, and the hectares of its classes."""
    classes = within(boundary, as_class_map(raster, work.workers))
    return classes, mapped_areas(classes, sizes.area_m2 / M2_PER_HA)
