"""Which classes a study's maps have, or will have, and what teaches them."""

from dataclasses import dataclass

from bluegreen.errors import InputError, require_choice, require_used
from bluegreen.geo.class_values import class_values
from bluegreen.geo.grid import Grid
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Raster
from bluegreen.landcover.choices import Options, settled
from bluegreen.landcover.classify import cell_size_of, with_standard_names
from bluegreen.landcover.index_rules import CROPS, INDEX_CLASSES, require_index_bands
from bluegreen.landcover.labels import Labels, read_labels
from bluegreen.landcover.model import LandcoverModel
from bluegreen.landcover.ready.describer import CLASSES as READY_CLASSES
from bluegreen.landcover.spectral import standard_names
from bluegreen.study.classes import declared_keys, names_index_classes, with_index_classes, with_ready_classes
from bluegreen.study.settings import CitySettings, Classes, Imagery
from bluegreen.study.stages.images import has_seasons


@dataclass(frozen=True)
class FoundClasses:
    legend: Legend  # names every class, if only by its number
    source: str
    declared: Classes  # with what goes without saying for a map that has no samples
    teacher: Labels | LandcoverModel | None = None
    has_ready_model: bool = False


def find_classes(city: CitySettings, classes: Classes, rasters: dict[int, Raster]) -> FoundClasses:
    first = next(iter(rasters.values()))
    if city.landcover.years:
        values = sorted({int(value) for raster in rasters.values() for value in class_values(raster)})
        names = {value: first.legend.name(value) for value in values}
        # A class of the legend may be missing from these maps, as water is from a dry town.
        listed = {str(key).casefold() for key in declared_keys(classes)}
        names |= {value: name for value, name in first.legend.names.items() if {str(value), name.casefold()} & listed}
        return FoundClasses(Legend(names, first.legend.colours), first.name, classes)
    teacher, names, source = _teacher(city, classes, rasters, first.grid)
    is_numbered = all(name == str(value) for value, name in names.items())
    require_used("a legend", classes.legend, "finished maps, or samples with numbered classes", is_numbered)
    if teacher is not None:
        return FoundClasses(Legend(names), source, classes, teacher)
    if names == READY_CLASSES:
        return FoundClasses(Legend(names), source, with_ready_classes(classes), has_ready_model=True)
    return FoundClasses(Legend(names), source, with_index_classes(classes))


def _teacher(
    city: CitySettings, classes: Classes, images: dict[int, Raster], grid: Grid
) -> tuple[Labels | LandcoverModel | None, dict[int, str], str]:
    """What the maps learn from, their classes, and what to call their source."""
    imagery = city.imagery
    if imagery.base_year is not None:
        require_choice("base_year", str(imagery.base_year), list(map(str, images)))
    if imagery.model is not None:
        if imagery.training is not None:
            raise InputError("[imagery] names both samples and a stored model. Choose one.")
        model = LandcoverModel.load(imagery.model)
        return model, model.names, str(imagery.model)
    if imagery.training is not None:
        labels = read_labels(imagery.training, grid, imagery.field, imagery.rename).for_images(list(images))
        return labels, labels.names, labels.source
    if _is_for_ready_model(city.imagery, classes, images):
        return None, READY_CLASSES, "The ready model's map"
    for image in images.values():
        require_index_bands(standard_names(image.bands), image.name)
    return None, INDEX_CLASSES | ({CROPS: "crops"} if has_seasons(city) else {}), "A map made without samples"


def _is_for_ready_model(imagery: Imagery, classes: Classes, images: dict[int, Raster]) -> bool:
    """A study that names the classes of spectral indices gets those."""
    options = Options(imagery.method, features=imagery.features)
    named = [with_standard_names(image) for image in images.values()]
    if any(settled(options, image, cell_size_of(image), has_samples=False).features == "classic" for image in named):
        return False
    has_infrared = all("nir" in image.bands for image in named)
    return imagery.features == "ready" or not (has_infrared and names_index_classes(classes))
