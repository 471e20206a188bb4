import re

import ezdxf
import geopandas as gpd
import numpy as np
import pytest
import shapely
from builders import NORTH, WEST, at, cells_box, contents, layer

from bluegreen import InputError, Study, design_study, run_study

TITLE = "<b>Town</b>"


def land_use():
    uses = {
        "Vacant plot": (0, 0, 30, 30),
        "Rooftop": (0, 30, 30, 50),
        "Streets": (0, 50, 30, 52),
        "Grass": (0, 52, 8, 60),
    }
    shapes = [*(cells_box(*box) for box in uses.values()), cells_box(2, 2, 4, 4), cells_box(20, 40, 30, 60)]
    return layer(shapes, use=[*uses, "Pond", "Trees"], floors=range(6))


def homes():
    return layer(at(*np.random.default_rng(0).uniform(0, 300, (80, 2))), population=[10] * 80)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("design")
    study = {
        "title": TITLE,
        "landcover": {"years": {2024: land_use().to_crs(4326)}},
        "cell_size_m": 2,
        "access": {"population": homes(), "distance_m": 60},
        "design": {
            "budget": 1.2e6,
            "objective": {"access": 1, "heat": 1},
            "kinds": "park",
            "alternatives": 1,
            "streets": layer(
                [shapely.LineString(at((0, 150), (300, 150))), shapely.LineString(at((150, 0), (150, 300)))]
            ),
        },
    }
    return folder, run_study(study, folder / "run"), design_study(study, None, folder / "design")


def test_polygons_of_land_use_are_a_map_with_trees_and_small_things_on_top(written):
    areas = written[1].tables["metrics"].set_index("class")["CA"]
    assert areas[["Pond", "Trees", "Rooftop", "Vacant plot"]].tolist() == pytest.approx([0.04, 2, 5, 8.96], rel=0.02)
    with pytest.raises(InputError, match="Which field"):
        Study({"landcover": {"years": {2024: land_use().assign(owner="x")}}}).maps()


def test_design_writes_what_run_writes_into_its_design_folder(written):
    folder, _, _ = written
    alone, within = (
        {path.name: path for path in each.glob("[!.]*")} for each in (folder / "design", folder / "run/design")
    )
    assert alone.keys() == within.keys() >= {"layout.gpkg", "sheets.html", "plan.dxf", "front.png", "bill.csv"}
    assert contents(folder / "design", "*.csv") == contents(folder / "run/design", "*.csv")


def test_the_drawing_opens_on_the_plan_with_its_surroundings_and_its_coordinates(written):
    folder, _, plans = written
    drawing = ezdxf.readfile(folder / "design/plan.dxf")
    layers = {entity.dxf.layer for entity in drawing.modelspace()}
    assert layers >= {"park", "layout-path", "fill-lawn", "layout-trees", "layout-entrances", "site-numbers"}
    assert any(name.startswith("existing-") for name in layers) and not drawing.audit().has_errors
    (view,) = drawing.viewports.get("*Active")
    seen = shapely.Point(view.dxf.center.vec2).buffer(view.dxf.height / 2, cap_style="square")
    assert seen.contains(plans.sites["plan"].union_all()) and view.dxf.height < 1000
    assert "EPSG:32633" in " ".join(text.dxf.text for text in drawing.modelspace().query("TEXT"))
    layout = gpd.read_file(folder / "design/layout.gpkg", layer=0)
    paths = drawing.modelspace().query('LWPOLYLINE[layer=="layout-path"]')
    corner = np.min([np.min(line.get_points("xy"), axis=0) for line in paths], axis=0)
    assert corner == pytest.approx(layout[layout["element"] == "path"].total_bounds[:2], abs=0.1)
    assert shapely.Point(corner).distance(shapely.Point(WEST, NORTH)) < 500


def test_each_site_has_a_sheet_that_prints_on_one_leaf(written, browser):
    folder, _, plans = written
    page = browser.new_page()
    page.goto((folder / "design/sheets.html").as_uri())
    sites = plans.schedule.query("plan == 'plan'")
    assert page.locator("h1").inner_text() == TITLE and page.locator("svg.plan").count() == len(sites)
    assert f"{sites['cost'].iloc[0]:,.0f} USD" in page.locator("#site-1").inner_text()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 1 + len(sites)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_people_parks_and_parcels_alone_get_maps_and_a_report(tmp_path, language):
    study = {
        "language": language,
        "districts": layer([cells_box(0, 0, 30, 15), cells_box(0, 15, 30, 30)], name=["W", "E"]),
        "access": {"population": homes(), "parks": layer([cells_box(0, 0, 8, 8)]), "distance_m": 60},
        "design": {"sites": layer([cells_box(15, 15, 23, 23)]), "budget": 1e6},
    }
    result = run_study(study, tmp_path)
    assert set(result.figures) >= {"left_out", "plans", "districts"} and (tmp_path / "design/plans.png").exists()
    near = homes().distance(cells_box(0, 0, 8, 8)) <= 60
    assert result.tables["data"]["green_percent"][0] == pytest.approx(100 * near.mean())
    assert result.tables["design"]["lqci"][0] == result.quality["lqci"][0] < result.tables["design"]["lqci"][1]
