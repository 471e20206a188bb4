"""The study file. Each key's description is also its line in the manual."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from bluegreen.errors import InputError, listing, suggestion
from bluegreen.files import PathLike, existing_file, read_text
from bluegreen.geo.known_legends import LegendName

MAX_BYTES = 2_000_000


def _beside_the_study(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / Path(str(path).replace("\\", "/")).expanduser()


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _as_years(value: Any) -> Any:
    ends = re.fullmatch(r"(\d{4}) *[-–] *(\d{4})", value) if isinstance(value, str) else None
    return list(range(int(ends[1]), int(ends[2]) + 1)) if ends else _as_list(value)


def _as_weights(value: Any) -> Any:
    return {value: 1} if isinstance(value, str) else value


def _as_file(value: Any) -> Any:
    return {"file": value} if isinstance(value, str | Path) else value


def _as_slug(value: Any) -> Any:
    return re.sub("[ _]", "-", value.strip().lower()) if isinstance(value, str) else value


File = Annotated[Path, AfterValidator(_beside_the_study)]
Files = Annotated[list[File], BeforeValidator(_as_list)]
Names = Annotated[list[str], BeforeValidator(_as_list)]
ClassKeys = Annotated[list[int | str], BeforeValidator(_as_list)]
Year = Annotated[int, Field(ge=1800, lt=2200)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def key(default: Any, description: str, **rules: Any) -> Any:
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
    legend: Annotated[LegendName, BeforeValidator(_as_slug)] | None = key(
        None, "worldcover, esri, dynamic-world, clcd, nlcd or corine. It gives names, colours and roles."
    )
    names: dict[int, str] = key({}, 'Names for numbered classes, as in { 1 = "forest" }.')


class Districts(Section):
    file: File = key(..., "Polygons to grade one by one, beside the whole.")
    field: str | None = key(None, "The field that names them.")


class Fetch(Section):
    years: Annotated[list[Year], BeforeValidator(_as_years)] = key(
        ..., 'The years to download, as a list or as "2018-2024".'
    )
    satellite: Literal["sentinel-2", "landsat"] = key("sentinel-2", "10 m since 2017, or 30 m since 1984.")
    catalogue: str | None = key(None, "earth-search, planetary-computer or a STAC URL.")
    collection: str | None = key(None, "The catalogue's name for the collection, if unusual.")
    max_cloud: float = key(60, "Pass over scenes with more percent of cloud.")
    max_scenes: int = key(8, "Use this many of the clearest scenes a year.")


class Imagery(Section):
    years: dict[Year, Files] = key({}, "Each year's image, band files, satellite products or folder of drone photos.")
    fetch: Fetch | None = key(None, "Years to download, as in the section below.")
    months: list[Annotated[int, Field(ge=1, le=12)]] = key([], "Use satellite scenes of these months only, in order.")
    resolution_m: float | None = key(None, "The cell size of a drone mosaic. By default, that of its photos.", gt=0)
    align: bool = key(True, "Move each year's image onto the latest, if it is 0.3 cells or more off.")
    normalise: bool | None = key(
        None, "Match brightness to the latest year. By default, only raw numbers without samples."
    )
    bands: Names = key([], "The bands' names in order, where the files do not state them.")
    training: File | None = key(None, "Sample shapes or a raster of labels. Without them, spectral indices are used.")
    field: str = key("class", "The samples' field of classes. A field `year` ties a sample to one year.")
    rename: dict[str, ClassKeys] = key({}, "Class names for clusters or label values, as in { water = [1, 2] }.")
    method: Literal["auto", "regions", "pixels", "paper"] = key("auto", "What is classified.")
    min_area_m2: float | None = key(None, "The minimum mapping unit of every year.", ge=0)


class Landcover(Section):
    years: dict[Year, File] = key({}, "Each year's finished land-cover map.")


class Table(Section):
    file: File = key(..., "A spreadsheet of indicators.")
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


class Index(Section):
    indicators: File | None = key(None, "A sheet of indicators. Without it, the default twelve are scored.")
    more: Names = key([], "Without that sheet: table columns to add, of which more is better.")
    less: Names = key([], "The same, for columns of which less is better.")
    judgements: Files = key([], "Pairwise matrices for AHP weights.")
    accept_inconsistent: bool = key(False, "Go on although a consistency ratio is above 0.1.")
    weights: Names = key([], "given, equal, ahp, entropy, entropy-minmax or critic. Several are combined.")
    normalise: str = key("goalposts", "goalposts (min-max where there are none), minmax or zscore.")
    aggregate: str = key("arithmetic", "arithmetic or geometric.")
    fill: str = key("reweight", "For gaps: reweight, previous, interpolate, mean, worst or refuse.")
    levels: list[float] = key([], "The scores at which levels I, II and III begin. By default, Eq. 2.")
    baseline: File | None = key(None, "Grade against this stored baseline, not the output folder's own.")


class ModelSettings(Section):
    target: str | None = key(None, "A table column to model from the indicators, such as survey scores.")
    forecast_steps: int = key(3, "How many dates to forecast.", ge=1, le=50)
    what_if: dict[str, dict[str, str | float]] = key({}, 'Scenarios, as in { parks = { "green PLAND" = "+5" } }.')
    goal: Literal["I", "II", "III"] | None = key(None, "The level to seek. By default, the next one up.")
    limits: dict[str, tuple[float, float]] | None = key(
        None, "The only indicators that the goal may move, and how far."
    )


class Access(Section):
    population: File = key(..., "Points or polygons with a field `population`, or a raster of counts.")
    field: str | None = key(None, "That field, if it has another name.")
    parks: File | None = key(None, "Public green space. Without it, mapped green stands in as a proxy.")
    water: File | None = key(None, "Polygons of water. Without them, mapped water is used.")
    streets: File | None = key(None, "Lines to walk along. Without them, distances are straight.")
    distance_m: float = key(300, "How near a space must be.", gt=0)
    min_area_ha: float = key(0.5, "How large a space must be to count.", ge=0)
    standards: dict[str, float] = key({}, "Other thresholds for the scorecard, as in { canopy_percent = 25 }.")


Aim = Literal["access", "water", "equity", "connectivity", "lqci"]
Kind = Literal["park", "woodland", "pond"]


class Design(Section):
    budget: float | None = key(None, "What the plan in the report may cost.", ge=0)
    objective: Annotated[dict[Aim, Annotated[float, Field(gt=0)]], BeforeValidator(_as_weights)] = key(
        {"access": 1},
        "access, water, equity, connectivity or lqci, or weights as in { access = 2, lqci = 1 }.",
        min_length=1,
    )
    sites: File | None = key(
        None, "Candidate polygons, with optional fields `cost` and `kind`. Without them, sites are generated."
    )
    eligible: ClassKeys = key(
        [], "The classes that generated sites may take. By default, bare land and crops that are not green."
    )
    exclusions: Files = key([], "Shapes that no site may enter.")
    kinds: Annotated[list[Kind], BeforeValidator(_as_list)] = key(
        [], "park, woodland or pond. By default, what suits the objective."
    )
    unit_costs: dict[Kind, Annotated[float, Field(gt=0)]] = key(
        {}, "Cost of a square metre. The placeholders are park 100, woodland 30 and pond 150."
    )
    min_area_ha: float | None = key(
        None, "The least size of a site. Generated ones default to that under [access].", ge=0
    )
    form: File | None = key(None, "A polygon, such as an admired park, whose form generated sites take.")
    link_m: float = key(300, "For connectivity: the gap that is crossed half of the time.", gt=0)
    alternatives: int = key(2, "How many distinct plans to offer beside the best.", ge=0, le=9)
    drawn: Files = key([], "Plans that you drew, to score beside the solver's.")
    seconds: float = key(45, "When the exact solver stops, and states its gap.", gt=0)
    terrain: File | None = key(None, "A raster of heights, for the 3D scene.")
    buildings: File | None = key(None, "Footprints with a field `height` or `floors`, for the 3D scene.")


class City(Section):
    place: str | None = key(None, "The study area's name in tables. By default, the title up to its first comma.")
    boundary: File | None = key(None, "Polygons to measure inside. By default, the whole raster.")
    districts: Annotated[Districts, BeforeValidator(_as_file)] | None = key(None, "A file, or the section below.")
    reference: File | None = key(
        None, "Checked points or polygons for the latest map, or for the years in their field `year`."
    )
    cell_size_m: float | None = key(None, "Metres a cell, for rasters that are not georeferenced.", gt=0)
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


class Study(City):
    title: str = key("Blue-green study", "The report's title.")
    language: Literal["en", "zh"] = key("en", "The report's language.")
    synthetic: bool = key(False, "Label the report as made from synthetic data.")
    seed: int = key(0, "Seed of every random choice.", ge=0, lt=2**31)
    classes: Classes = Classes()
    cities: list[City] = key([], "Several study areas on one scale. Each takes the keys from `place` to `landcover`.")
    tables: Annotated[list[Annotated[Table, BeforeValidator(_as_file)]], BeforeValidator(_as_list)] = key(
        [], "Files, or sections as below."
    )
    index: Index = Index()
    model: ModelSettings = ModelSettings()
    access: Access | None = None
    design: Design | None = None

    @property
    def main_place(self) -> str:
        return self.place or re.split("[,，]", self.title)[0].strip() or "Study area"

    @property
    def mapped_cities(self) -> dict[str, City]:
        return {city.place or "": city for city in self.cities} or ({self.main_place: self} if self.years else {})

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
        if not (self.years or self.cities or self.tables or self.access):
            raise ValueError("there is nothing to grade, so add [imagery.years], [landcover.years] or tables")
        return self


StudyLike = PathLike | Mapping[str, Any]


def read_study(source: StudyLike) -> Study:
    """From a file, or from a dictionary of the same keys, whose paths start at the working folder."""
    if isinstance(source, Mapping):
        return _validated(source, Path.cwd(), "The study")
    return _validated(_read_toml(source), Path(source).parent.absolute(), str(source))


def _validated(keys: Mapping[str, Any], folder: Path, source: str) -> Study:
    try:
        return Study.model_validate(keys, context={"folder": folder})
    except ValidationError as error:
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InputError(f"{source}: {_explain(problems[0])}") from error


def _read_toml(path: PathLike) -> dict[str, Any]:
    file = existing_file(path)
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, which no study file is. Check the name.")
    try:
        return tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, and write / in paths, not \\."
        ) from error


def replaced(section: Any, **changes: Any) -> Any:
    """A section with some keys changed, checked as if they were in the file. None changes nothing."""
    try:
        return type(section).model_validate(
            dict(section) | {name: value for name, value in changes.items() if value is not None}
        )
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0])) from error


def _explain(problem: Any) -> str:
    keys = [part for part in problem["loc"] if isinstance(part, str) and "[" not in part]
    if problem["type"] == "extra_forbidden":
        section = next(model for names, model in sections() if names == tuple(keys[:-1]))
        homes = [
            ".".join(names) or "the top level, above the first section"
            for names, model in sections()
            if keys[-1] in model.model_fields and "cities" not in names
        ]
        hint = f"It belongs under {listing(homes)}." if homes else suggestion(keys[-1], section.model_fields)
        return f"unknown key '{'.'.join(keys)}'. {hint}"
    if problem["type"] == "value_error":
        return f"{problem['ctx']['error']}."
    found = "" if problem["type"] == "missing" else f", not {problem['input']!r:.60}"
    return f"'{'.'.join(keys)}': {problem['msg'].lower()}{found}."


def sections(
    model: type[Section] = Study, names: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], type[Section]]]:
    """Every section, with the keys that lead to it."""
    yield names, model
    for name, field in model.model_fields.items():
        annotations = [field.annotation]
        for annotation in annotations:
            annotations += get_args(annotation)
            if isinstance(annotation, type) and issubclass(annotation, Section):
                yield from sections(annotation, (*names, name))


def named_files(value: Any) -> Iterator[Path]:
    """Every path that a section holds."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Section | dict | list):
        for part in value if isinstance(value, list) else dict(value).values():
            yield from named_files(part)
