"""Map, measure, grade and redesign a city's water and green space.

Names are imported on first use, so that the command starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bluegreen.version import __version__ as __version__

if TYPE_CHECKING:
    from bluegreen.design.exact import choose_sites as choose_sites
    from bluegreen.design.export import export_map as export_map
    from bluegreen.drone.balance import balance as balance
    from bluegreen.drone.cameras import Camera as Camera
    from bluegreen.drone.flight import plan_flight as plan_flight
    from bluegreen.drone.lens import calibrate as calibrate
    from bluegreen.drone.lens import undistort as undistort
    from bluegreen.drone.mosaic import mosaic as mosaic
    from bluegreen.errors import InputError as InputError
    from bluegreen.form.survey import form_parameters as form_parameters
    from bluegreen.geo.grid import Grid as Grid
    from bluegreen.geo.raster import ArrayRaster as ArrayRaster
    from bluegreen.geo.raster import Raster as Raster
    from bluegreen.geo.reading import open_raster as open_raster
    from bluegreen.imaging.denoise import denoise as denoise
    from bluegreen.imaging.segment import segment as segment
    from bluegreen.landcover.accuracy import accuracy_sample as accuracy_sample
    from bluegreen.landcover.accuracy import map_accuracy as map_accuracy
    from bluegreen.landcover.change import land_change as land_change
    from bluegreen.landcover.classify import classify as classify
    from bluegreen.landcover.olofsson import estimate_accuracy as estimate_accuracy
    from bluegreen.landcover.samples import propose_samples as propose_samples
    from bluegreen.networks.classifier import RBFClassifier as RBFClassifier
    from bluegreen.networks.factors import key_factors as key_factors
    from bluegreen.networks.models import fit_model as fit_model
    from bluegreen.networks.models import predict as predict
    from bluegreen.networks.models import validate_model as validate_model
    from bluegreen.networks.regressor import GABPRegressor as GABPRegressor
    from bluegreen.pattern.connectivity import connectivity as connectivity
    from bluegreen.pattern.measure import landscape_metrics as landscape_metrics
    from bluegreen.pattern.windows import moving_window as moving_window
    from bluegreen.quality.ahp import ahp as ahp
    from bluegreen.quality.explain import changes as changes
    from bluegreen.quality.explain import contributions as contributions
    from bluegreen.quality.forecast import forecast as forecast
    from bluegreen.quality.index import quality_index as quality_index
    from bluegreen.quality.indicators import Indicator as Indicator
    from bluegreen.quality.indicators import System as System
    from bluegreen.quality.scenarios import seek_level as seek_level
    from bluegreen.quality.scenarios import what_if as what_if
    from bluegreen.quality.uncertainty import uncertainty as uncertainty
    from bluegreen.quality.weights import critic_weights as critic_weights
    from bluegreen.quality.weights import entropy_weights as entropy_weights
    from bluegreen.satellite.calibration import Calibration as Calibration
    from bluegreen.satellite.catalogue import Source as Source
    from bluegreen.satellite.fetch import fetch as fetch
    from bluegreen.satellite.prepare import align as align
    from bluegreen.satellite.prepare import prepare as prepare
    from bluegreen.study.demo import run_demo as run_demo
    from bluegreen.study.plans import compare_plans as compare_plans
    from bluegreen.study.plans import design_study as design_study
    from bluegreen.study.reach import access as access
    from bluegreen.study.result import StudyResult as StudyResult
    from bluegreen.study.run import run_study as run_study
    from bluegreen.study.starter import init_study as init_study
    from bluegreen.tables.reading import read_table as read_table

_MODULES = {
    "design.exact": ["choose_sites"],
    "design.export": ["export_map"],
    "drone.balance": ["balance"],
    "drone.cameras": ["Camera"],
    "drone.flight": ["plan_flight"],
    "drone.lens": ["calibrate", "undistort"],
    "drone.mosaic": ["mosaic"],
    "errors": ["InputError"],
    "form.survey": ["form_parameters"],
    "geo.grid": ["Grid"],
    "geo.raster": ["ArrayRaster", "Raster"],
    "geo.reading": ["open_raster"],
    "imaging.denoise": ["denoise"],
    "imaging.segment": ["segment"],
    "landcover.accuracy": ["accuracy_sample", "map_accuracy"],
    "landcover.change": ["land_change"],
    "landcover.classify": ["classify"],
    "landcover.olofsson": ["estimate_accuracy"],
    "landcover.samples": ["propose_samples"],
    "networks.classifier": ["RBFClassifier"],
    "networks.factors": ["key_factors"],
    "networks.models": ["fit_model", "predict", "validate_model"],
    "networks.regressor": ["GABPRegressor"],
    "pattern.connectivity": ["connectivity"],
    "pattern.measure": ["landscape_metrics"],
    "pattern.windows": ["moving_window"],
    "quality.ahp": ["ahp"],
    "quality.explain": ["changes", "contributions"],
    "quality.forecast": ["forecast"],
    "quality.index": ["quality_index"],
    "quality.indicators": ["Indicator", "System"],
    "quality.scenarios": ["seek_level", "what_if"],
    "quality.uncertainty": ["uncertainty"],
    "quality.weights": ["critic_weights", "entropy_weights"],
    "satellite.catalogue": ["Source"],
    "satellite.fetch": ["fetch"],
    "satellite.prepare": ["align", "prepare"],
    "satellite.calibration": ["Calibration"],
    "study.demo": ["run_demo"],
    "study.plans": ["compare_plans", "design_study"],
    "study.reach": ["access"],
    "study.result": ["StudyResult"],
    "study.run": ["run_study"],
    "study.starter": ["init_study"],
    "tables.reading": ["read_table"],
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name not in _HOME:
        raise AttributeError(f"module 'bluegreen' has no attribute '{name}'")
    return getattr(import_module(f"bluegreen.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOME)
