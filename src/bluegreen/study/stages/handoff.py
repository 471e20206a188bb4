"""The stage that writes a design's folder."""

from functools import partial
from pathlib import Path

from bluegreen import progress
from bluegreen.design.drawing import drawings_of
from bluegreen.design.dxf import write_plan_dxf
from bluegreen.design.export import write_scene
from bluegreen.design.layers import layout_layers
from bluegreen.design.outcomes import with_sites
from bluegreen.design.setting import Setting
from bluegreen.files import file_safe
from bluegreen.geo.layer_file import write_layers, write_vector
from bluegreen.geo.raster import Raster
from bluegreen.geo.vector import VectorLike
from bluegreen.geo.writing import write_class_map
from bluegreen.outputs.writer import write_text
from bluegreen.report.design_charts import front_of, plans_on_map
from bluegreen.report.language import Voice
from bluegreen.report.site_sheets import site_sheets
from bluegreen.report.writing import write_figure
from bluegreen.results.atlas import Atlas
from bluegreen.results.plans import Plans
from bluegreen.study.stage import Workspace, stage
from bluegreen.study.stages.design import Designs
from bluegreen.study.stages.plan_scores import front_name
from bluegreen.tables.writing import write_table, write_workbook

_MOST_METRICS = 2000  # rows in the workbook. Those of many districts would take longer to write than the plan to find
_TABLE_FILES = {"design": "comparison", "design_sites": "sites", "design_places": "places", "design_metrics": "metrics"}


@stage
def write_plans(
    work: Workspace,
    setting: Setting,
    designs: Designs,
    plans: Plans,
    atlas: Atlas,
    image: Raster | None,
    buildings: VectorLike | None,
    cover_page: tuple[str, str, bool],
    export: bool,
) -> Path:
    """Every plan's parcels and scores, and the drawings of the first. `export` adds its DXF and its 3D scene.

    `cover_page` has the study's title and language, and whether it is synthetic.
    """
    folder = work.folder
    title, language, is_synthetic = cover_page
    say = Voice(language)
    heading = say.sentences(title, f"({say('Synthetic data')})" * is_synthetic)
    name, plan = next(iter(designs.plans.items()))
    changed = with_sites(setting.city, plan.sites, plan.layouts)

    crs = setting.city.frame.crs
    with progress.step("Drawing the plan"):
        _write_scores(designs, plans, say, folder)
        write_figure(partial(plans_on_map, atlas, say), folder / "plans.png")
        write_layers(layout_layers(plan, crs), folder / "layout.gpkg")
        drawings = drawings_of(plan, setting)
        write_text(folder / "sheets.html", site_sheets(heading, name, plans, drawings, setting.city, image, say))
        if export:
            write_plan_dxf(drawings, plan.sites.kinds, crs, folder / f"{file_safe(name)}.dxf")
        if changed.cover:
            write_class_map(changed.cover.source, folder / f"{file_safe(name)}_map.tif")
        if changed.cover and export:
            write_scene(changed.inside.on(atlas.view.grid), setting.terrain, buildings, folder)
    return folder


def _write_scores(designs: Designs, plans: Plans, say: Voice, folder: Path) -> None:
    for name in designs.proposal.plans:
        write_vector(plans.sites[name], folder / f"{name.replace(' ', '_')}.gpkg")
    tables = {_TABLE_FILES.get(name, name): table for name, table in plans.tables.items() if len(table)}
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")
    if len(plans.metrics) > _MOST_METRICS:
        del tables["metrics"]
    write_workbook(tables, folder / "design.xlsx")
    if len(plans.front):
        front = {front_name(share): plan for share, plan in designs.proposal.front.items()}
        layers = {f"front_{name.replace(':', '_')}": front[name].sites.layer for name in plans.front["plan"]}
        write_layers(layers, folder / "front.gpkg")
        write_figure(partial(front_of, plans, say), folder / "front.png")
