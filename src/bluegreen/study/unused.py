"""Keys of a study that would have no effect."""

import numpy as np

from bluegreen.errors import InputError, listing, require_used
from bluegreen.notes import notify
from bluegreen.study.settings import CitySettings, Section, ServicesSettings, StudySettings


def require_used_keys(study: StudySettings) -> None:
    """One that the reader would take to have shaped the results is refused. The others get a note."""
    own = [name for name in CitySettings.model_fields if name != "place" and is_changed(study, name)]
    if study.cities and own:
        raise InputError(f"With [[cities]], {listing(own)} at the top level has no effect. Put it in each city.")
    require_used("a boundary", study.boundary, "maps or [access]", study.years or study.access)
    require_used("districts", study.districts, "maps or [access]", study.years or study.access)
    require_used("a reference", study.reference, "maps", study.years)
    has_services = any(is_changed(study.services, name) for name in ServicesSettings.model_fields)
    require_used("[services]", has_services, "maps", study.mapped_cities)
    for city in study.mapped_cities.values():
        imagery = city.imagery
        is_described = not city.landcover.years and imagery.model is None
        require_used("training", imagery.training, "[imagery.years]", not city.landcover.years)
        require_used("min_area_m2", imagery.min_area_m2, "[imagery.years]", not city.landcover.years)
        require_used("reference_field", city.reference_field, "a reference", city.reference)
        require_used("rename", imagery.rename, "training", imagery.training)
        require_used("model", imagery.model, "[imagery.years]", not city.landcover.years)
        require_used("features", imagery.features != "auto", "images and no stored model", is_described)
        require_used("base_year", imagery.base_year, "[imagery.years]", not city.landcover.years)
    design = study.design
    if design is None or design.sites is None:
        return
    if design.eligible and "greenway" not in design.kinds:
        notify("design", "{names} is for generated sites, and has no effect on those that you gave.", names="eligible")


def is_changed(section: Section, name: str) -> bool:
    value = getattr(section, name)
    default = type(section).model_fields[name].default
    return value is not None if default is None else bool(np.any(value != default))
