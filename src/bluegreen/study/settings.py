"""The study file. Each key's description is also its line in the manual."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from bluegreen.addresses import Address
from bluegreen.geo.known_legends import LegendName
from bluegreen.study.inputs import Cells, CellsOrShapes, File, Indicators, Rows, Shapes
from bluegreen.study.spellings import (
    as_capital,
    as_file,
    as_list,
    as_list_or_table,
    as_name,
    as_slug,
    as_weights,
    as_years,
    unless_empty,
)

BandFiles = Annotated[list[Cells], BeforeValidator(as_list)]
Layers = Annotated[list[Shapes], BeforeValidator(as_list)]
Names = Annotated[list[str], BeforeValidator(as_list)]
ClassKeys = Annotated[list[int | str], BeforeValidator(as_list)]
Year = Annotated[int, Field(ge=1800, lt=2200)]


def _as_address(value: str, info: ValidationInfo) -> str:
    is_url = value.startswith(("http://", "https://"))
    return value if is_url else str((info.context or {}).get("folder", Path()) / Path(value).expanduser())


Mirror = Annotated[str, AfterValidator(_as_address)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def key(default: object, description: str, **rules: Any) -> Any:
    return Field(default, description=description, **rules)


class Classes(Section):
    blue: ClassKeys = key([], "The classes that are water, by name or number.")
    green: ClassKeys = key([], "The classes that are green space.")
    canopy: ClassKeys = key([], "The classes that are tree canopy.")
    residential: ClassKeys = key([], "The classes where people live. Residents of a polygon are spread over these.")
    built: ClassKeys = key([], "The classes that are buildings or built-up land.")
    roads: ClassKeys = key([], "The classes that are roads, railways or paving.")
    crops: ClassKeys = key([], "The classes that are farmland.")
    bare: ClassKeys = key([], "The classes that are bare or vacant ground.")
    legend: Annotated[LegendName, BeforeValidator(as_slug)] | None = key(
        None, "worldcover, esri, dynamic-world, clcd, nlcd or corine. It gives names, colours and roles."
    )
    names: dict[int, str] = key({}, 'Names for numbered classes, as in { 1 = "forest" }.')


class Districts(Section):
    file: Shapes = key(..., "Polygons to grade one by one, beside the whole.")
    field: str | None = key(None, "The field that names them.")


class Fetch(Section):
    years: Annotated[list[Year], BeforeValidator(as_years)] = key(
        ..., 'The years to download, as a list or as "2018-2024".'
    )
    satellite: Literal["sentinel-2", "landsat"] = key("sentinel-2", "10 m since 2017, or 30 m since 1984.")
    catalogue: str | None = key(None, "earth-search, planetary-computer or a STAC URL.")
    collection: str | None = key(None, "The catalogue's name for the collection, if unusual.")
    max_cloud: float = key(60, "Pass over scenes with more percent of cloud.")
    max_scenes: int = key(8, "Use this many of the clearest scenes a year.")


class Imagery(Section):
    years: dict[Year, BandFiles] = key(
        {}, "Each year's image, band files, scenes, satellite products or folder of drone photos."
    )
    fetch: Fetch | None = key(None, "Years to download, as in the section below.")
    months: list[Annotated[int, Field(ge=1, le=12)]] = key(
        [], "Use satellite scenes of these months only, in order. Downloads default to the growing season."
    )
    resolution_m: float | None = key(None, "The cell size of a drone mosaic. By default, that of its photos.", gt=0)
    align: bool = key(True, "Move each year's image onto the latest, if it is 0.3 cells or more off.")
    normalise: bool = key(True, "Classify each year as it would look in the base year's light, haze and season.")
    base_year: Year | None = key(
        None, "The year that the samples or the model describe. The others are mapped from it. By default it is found."
    )
    bands: Names = key([], "The bands' names in order, where the files do not state them.")
    training: CellsOrShapes | None = key(
        None,
        "Sample shapes or a raster of labels. One year's are enough. Without them, the ready model or spectral "
        "indices are used.",
    )
    model: File | None = key(None, "A model that 'classify' stored, in place of samples.")
    field: str = key("class", "The samples' field of classes. A field `year` says which year a sample shows.")
    rename: dict[str, ClassKeys] = key({}, "Class names for clusters or label values, as in { water = [1, 2] }.")
    features: Literal["auto", "ready", "classic"] = key(
        "auto", "Ready features are for colour images finer than 2 m. Classic ones need no download."
    )
    method: Literal["auto", "regions", "pixels", "paper"] = key("auto", "What is classified.")
    min_area_m2: float | None = key(None, "The minimum mapping unit of every year.", ge=0)


class Landcover(Section):
    years: dict[Year, CellsOrShapes] = key({}, "Each year's finished land-cover map, or its land-use polygons.")
    field: str | None = key(None, "The polygons' field of classes, if they have several of text.")


class TableSettings(Section):
    file: Rows = key(..., "A spreadsheet of indicators.")
    sheet: str | None = key(None, "The sheet to read.")
    place: str | None = key(None, "The one place to take from it. It stands for the whole study area.")
    columns: list[str] | dict[str, str] = key([], 'The columns to take, or { "new name" = "heading" }.')
    place_column: str | None = key(None, "The column that names the places.")
    rename_places: dict[str, str] = key({}, 'Other spellings, as in { "as in the table" = "as in the study" }.')
    year: Year | None = key(None, "The year of a table that states none.")
    rows: Literal["places", "indicators"] | None = key(None, "With years across, what the rows are.")
    decimal: Literal[".", ","] | None = key(None, "The decimal mark, where the file leaves it open.")
    encoding: str | None = key(None, "The encoding of a text file, such as gbk, if its names come out garbled.")
    as_written: bool = key(False, "Take no number for a gap, for the sum of the other places or for a slip of unit.")


class IndexSettings(Section):
    indicators: Indicators | None = key(None, "A sheet of indicators. Without it, those of the preset are scored.")
    preset: Literal["residents", "pattern", "paper"] | None = key(
        None, "What the maps are graded by. By default, the green and water that residents have."
    )
    measures: Names = key(
        [], "Without that sheet: measures to add, as in green_percent. Together they weigh as much as green."
    )
    more: Names = key([], "Without that sheet: table columns to add, of which more is better.")
    less: Names = key([], "The same, for columns of which less is better.")
    judgements: Annotated[list[Rows], BeforeValidator(as_list)] = key([], "Pairwise matrices for AHP weights.")
    accept_inconsistent: bool = key(False, "Go on although a consistency ratio is above 0.1.")
    weights: Names = key([], "given, equal, ahp, entropy, entropy-minmax or critic. Several are combined.")
    normalise: str | None = key(
        None, "goalposts (in proportion where there are none), minmax or zscore. By default the first, or the preset's."
    )
    aggregate: str = key("arithmetic", "arithmetic or geometric.")
    fill: str = key("reweight", "For gaps: reweight, previous, interpolate, mean, worst or refuse.")
    levels: list[float] = key([], "The scores at which levels I, II and III begin. By default, Eq. 2.")
    baseline: File | None = key(None, "Grade against this stored baseline, not the output folder's own.")


class ModelSettings(Section):
    target: str | None = key(None, "A table column to model from the indicators, such as survey scores.")
    preset: Literal["default", "paper"] = key("default", "The ensemble, or paper B's one network of six units.")
    forecast_steps: int = key(3, "How many dates to forecast.", ge=1, le=50)
    what_if: dict[str, dict[str, str | float]] = key({}, 'Scenarios, as in { parks = { green_near_homes = "+5" } }.')
    goal: Literal["I", "II", "III"] | None = key(None, "The level to seek. By default, the next one up.")
    limits: dict[str, tuple[float, float]] | None = key(
        None, "The only indicators that the goal may move, and how far."
    )


class AccessSettings(Section):
    population: CellsOrShapes | None = key(
        None, "Points or polygons with a field `population`, or a raster. It is needed, unless [open_data] gathers it."
    )
    per: Literal["cell", "ha", "km2"] | None = key(
        None, "For a raster of densities, ha or km2. By default, it holds counts."
    )
    field: str | None = key(None, "That field, if it has another name.")
    counts: Names = key([], "Fields that count some of the residents, such as those over 65, to report apart.")
    by: Names = key([], "Fields to sort the residents by, such as income. Numbers give fifths.")
    parks: Shapes | None = key(None, "Public green space. Without it, mapped green stands in as a proxy.")
    water: Shapes | None = key(None, "Polygons of water. Without them, mapped water is used.")
    streets: Shapes | None = key(None, "Lines to walk along. Without them, distances are straight.")
    osm: File | None = key(None, "An .osm or .osm.pbf file, for whichever of parks, water and streets is not given.")
    distance_m: float = key(300, "How near a space must be.", gt=0)
    min_area_ha: float = key(0.5, "How large a space must be to count.", ge=0)
    standards: dict[str, float] = key({}, "Other thresholds for the scorecard, as in { canopy_percent = 25 }.")


class ServicesSettings(Section):
    coefficients: Rows | None = key(None, "A table that replaces defaults, with a row for each class.")
    thermal: Cells | None = key(None, "A summer thermal scene or Landsat product, near the latest map's date.")
    soil: Annotated[Literal["A", "B", "C", "D"], BeforeValidator(as_capital)] | Cells = key(
        "B", "The soil group, from A (sand) to D (clay), or a raster of 1 to 4.", union_mode="left_to_right"
    )
    rain_mm: float = key(50, "The storm's rain.", gt=0)
    annual_rain_mm: float | None = key(None, "A year's rain, for what is retained.", gt=0)
    daily_rain: Rows | None = key(None, "A table of daily rain, for a sponge city's capture ratio and storage.")
    design_rain_mm: float | None = key(None, "The depth that storage must hold.", gt=0)
    capture_percent: float | None = key(None, "Or the share of a year's rain that it must hold. By default 75.")
    terrain: Cells | None = key(None, "Heights of the bare ground in metres, to route the storm on.")


Kind = Annotated[
    Literal["park", "woodland", "pond", "rain_garden", "street_trees", "greenway"], BeforeValidator(as_name)
]
Rates = dict[Annotated[str, BeforeValidator(as_name)], Annotated[float, Field(ge=0)]]


class DesignSettings(Section):
    budget: float | None = key(None, "What the plan in the report may cost.", ge=0)
    objective: Annotated[dict[str, Annotated[float, Field(gt=0)]], BeforeValidator(as_weights)] = key(
        {"access": 1},
        "access, water, equity, supply, connectivity, heat, runoff, ponding, capture, carbon, lqci or any measure, or "
        'weights as in { access = 2, heat = 1 }. Name a group of people as in "heat for over_65". Without residents, '
        "the default is lqci.",
        min_length=1,
    )
    sites: Shapes | None = key(
        None, "Candidate polygons, with optional fields `cost` and `kind`. Without them, sites are generated."
    )
    parcels: Shapes | None = key(None, "All lots, built or not. Sites are made of those that lie on eligible land.")
    eligible: ClassKeys = key(
        [], "The classes that generated sites may take. By default, bare land and crops, and lawn for rain gardens."
    )
    exclusions: Layers = key([], "Shapes that no site may enter.")
    locked: Shapes | None = key(None, "Sites that each of the solver's plans must hold, drawn as a plan is.")
    kinds: Annotated[list[Kind], BeforeValidator(as_list)] = key(
        [], "park, woodland, pond, rain_garden, street_trees or greenway. By default, what suits the objective."
    )
    unit_costs: dict[Kind, Annotated[float, Field(gt=0)]] = key(
        {}, "The whole cost of a square metre of a kind, in place of that of its quantities."
    )
    rates: Rates = key(
        {}, "Prices of the items of a layout, as in { land = 80, path = 150 }. The rest are placeholders."
    )
    upkeep: Rates = key({}, "The same, for a year's upkeep.")
    currency: str = key("", "That of the budget and all prices. Placeholders alone are in USD.", max_length=20)
    min_area_ha: float | None = key(
        None,
        "The least size of a site. Smaller lots are assembled. Generated ones default to that under [access], or "
        "less on a small map.",
        ge=0,
    )
    form: Shapes | None = key(None, "A polygon, such as an admired park, whose form lawns and ponds take.")
    water_share: float = key(0.06, "The share of a park that is a pond, where one fits.", ge=0, le=0.4)
    link_m: float = key(300, "For connectivity: the gap that is crossed half of the time.", gt=0)
    alternatives: int = key(2, "How many distinct plans to offer beside the best.", ge=0, le=9)
    drawn: Annotated[list[Shapes] | dict[str, Shapes], BeforeValidator(as_list_or_table)] = key(
        [], 'Plans that you drew, to score beside the solver\'s: files, or { name = "file" }.'
    )
    seconds: float = key(45, "When the exact solver stops, and states its gap.", gt=0)
    terrain: Cells | None = key(
        None, "A raster of heights, for ponds and the 3D scene. By default, that under [services]."
    )
    streets: Shapes | None = key(
        None, "Centre lines, for plots, entrances and street trees. By default, those under [access]."
    )
    buildings: Shapes | None = key(
        None, "Footprints, which generated sites keep off. A field `height` or `floors` is for the 3D scene."
    )

    @property
    def supplied(self) -> Shapes | None:
        """The user's polygons that sites are made of."""
        return self.parcels if self.sites is None else self.sites

    @property
    def drawn_by_name(self) -> dict[str, Shapes]:
        """By their layer's or file's name, or by their whole path where those repeat."""
        if isinstance(self.drawn, dict):
            return self.drawn
        names = [Address.of(each).name if isinstance(each, Path) else "" for each in self.drawn]
        plans = {}
        for number, (name, source) in enumerate(zip(names, self.drawn, strict=True), 1):
            if not name:
                plans[f"drawn {number}"] = source
            else:
                plans[name if names.count(name) == 1 else str(source)] = source
        return plans

    def only(self, *names: str) -> "DesignSettings":
        """With the other keys at their defaults, for a stage that does not depend on them."""
        return DesignSettings.model_construct(**{name: getattr(self, name) for name in names})


Gatherable = Literal["residents", "osm", "buildings", "terrain", "thermal"]


class OpenData(Section):
    landcover: Literal["esri", "worldcover"] = key("esri", "Esri's annual maps, or WorldCover for one year.")
    years: Annotated[list[Year], BeforeValidator(as_years)] = key(
        [], "The years of land cover. By default 2018, 2021 and 2024, or 2021 for WorldCover."
    )
    town_green: Literal["worldcover", "sentinel-2", "none"] = key(
        "worldcover", "What shows the green inside Esri's built land. Only Sentinel-2 follows it year by year."
    )
    skip: Annotated[list[Gatherable], BeforeValidator(as_list)] = key(
        [], "What not to gather: residents, osm, buildings, terrain or thermal."
    )
    mirrors: dict[str, Mirror] = key({}, 'Other addresses or folders, as in { esri = "https://..." }.')

    @model_validator(mode="after")
    def _one_version(self) -> Self:
        if self.landcover == "worldcover" and self.years not in ([], [2020], [2021]):
            raise ValueError(
                "WorldCover has 2020 or 2021. Name one year, since the two are different versions of its method"
            )
        if self.landcover == "esri" and min(self.years, default=2017) < 2017:
            raise ValueError("Esri's maps begin in 2017. For earlier years, give maps or images of your own")
        return self


class CitySettings(Section):
    place: str | None = key(None, "The study area's name in tables. By default, the title up to its first comma.")
    boundary: Shapes | None = key(None, "Polygons to measure inside. By default, the whole raster.")
    districts: Annotated[Districts, BeforeValidator(as_file)] | None = key(None, "A file, or the section below.")
    reference: Shapes | None = key(
        None, "Checked points or polygons for the latest map, or for the years in their field `year`."
    )
    reference_field: str | None = key(None, "Their field of true classes, if it is not `reference` or `class`.")
    cell_size_m: float | None = key(
        None, "Metres a cell, for rasters that are not georeferenced, and for land-use polygons.", gt=0
    )
    nodata: float | Literal["none"] | None = key(
        None, 'The value outside the maps or images, or "none". By default, an undeclared margin is found.'
    )
    imagery: Imagery = Imagery()
    landcover: Landcover = Landcover()

    @property
    def years(self) -> list[int]:
        return sorted(
            {*self.imagery.years, *self.landcover.years, *(self.imagery.fetch.years if self.imagery.fetch else ())}
        )

    @model_validator(mode="after")
    def _one_kind_of_source(self) -> Self:
        if (self.imagery.years or self.imagery.fetch) and self.landcover.years:
            raise ValueError("maps made by different methods do not compare, so give imagery or landcover, not both")
        return self


class StudySettings(CitySettings):
    title: str = key("Blue-green study", "The report's title.")
    language: Literal["en", "zh"] = key("en", "The report's language.")
    synthetic: bool = key(False, "Label the report as made from synthetic data.")
    seed: int = key(0, "Seed of every random choice.", ge=0, lt=2**31)
    backdrop: Cells | None = key(None, "A sharper image, which the workbench shows for checking and designing.")
    classes: Classes = Classes()
    open_data: OpenData | None = None
    cities: list[CitySettings] = key(
        [], "Several study areas on one scale. Each takes the keys from `place` to `landcover`."
    )
    tables: Annotated[list[Annotated[TableSettings, BeforeValidator(as_file)]], BeforeValidator(as_list)] = key(
        [], "Files, or sections as below."
    )
    index: IndexSettings = IndexSettings()
    model: ModelSettings = ModelSettings()
    access: Annotated[AccessSettings | None, BeforeValidator(unless_empty)] = None
    services: ServicesSettings = ServicesSettings()
    design: DesignSettings | None = None

    @property
    def main_place(self) -> str:
        return self.place or re.split("[,，]", self.title)[0].strip() or "Study area"

    @property
    def mapped_cities(self) -> dict[str, CitySettings]:
        """Each with its own keys alone, so that its maps depend on no others."""
        if self.cities or not self.years:
            return {city.place or "": city for city in self.cities}
        own = {name: getattr(self, name) for name in CitySettings.model_fields}
        return {self.main_place: CitySettings.model_construct(**own)}

    @model_validator(mode="after")
    def _has_something_to_grade(self) -> Self:
        places = [city.place for city in self.cities]
        if self.cities and (
            self.years
            or not all(places)
            or len(set(places)) < len(places)
            or not all(city.years for city in self.cities)
        ):
            raise ValueError(
                "with [[cities]], each needs a place of its own and its own years, and the top level has none"
            )
        if self.cities and (self.access or self.design):
            raise ValueError("[access] and [design] are for one city, so give it a study of its own")
        if self.cities and (self.services.thermal is not None or self.services.terrain is not None):
            raise ValueError("thermal and terrain under [services] are for one city, so give it a study of its own")
        if self.open_data and (self.cities or self.boundary is None):
            raise ValueError("[open_data] is for one city, and needs its boundary")
        if (
            self.access
            and self.access.population is None
            and (not self.open_data or "residents" in self.open_data.skip)
        ):
            raise ValueError("[access] needs a 'population'")
        if not (self.years or self.cities or self.tables or self.access or self.open_data):
            raise ValueError("there is nothing to grade, so add [imagery.years], [landcover.years] or tables")
        return self


def sections(
    model: type[Section] = StudySettings, names: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], type[Section]]]:
    """Every section, with the keys that lead to it."""
    yield names, model
    for name, field in model.model_fields.items():
        annotations = [field.annotation]
        for annotation in annotations:
            annotations += get_args(annotation)
            if isinstance(annotation, type) and issubclass(annotation, Section):
                yield from sections(annotation, (*names, name))


def values_in(value: object) -> Iterator[Any]:
    """Every single value that a section holds, at any depth."""
    if isinstance(value, Section | dict | list):
        for part in value if isinstance(value, list) else dict(value).values():
            yield from values_in(part)
    else:
        yield value


def named_files(section: object) -> Iterator[Path]:
    """Every path that it holds, or that its rasters are read from."""
    for value in values_in(section):
        if isinstance(value, Path):
            yield value
        elif hasattr(type(value), "files"):
            yield from value.files
