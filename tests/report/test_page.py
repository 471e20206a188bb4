import re
from dataclasses import replace

import docx
import numpy as np
import openpyxl
import pytest
from builders import cells_box, geotiff, layer, raster
from matplotlib.text import Text
from PIL import Image

from bluegreen import run_study
from bluegreen.geo.ground import cell_sizes
from bluegreen.report.writing import write_report
from bluegreen.results.atlas import View

NAMES = ["<b>x</b>", "=A1", "绵阳", "$a^{b$ & {c}", "</script><script>alert(1)</script>"]


def test_the_map_controls_work(demo, open_page):
    viewer = open_page(demo.report).locator(".viewer").first

    def shown():
        return viewer.locator(".window").screenshot()

    pictures, bar = [shown()], viewer.locator(".scale").inner_text()
    viewer.locator(".frame").fill("0")
    assert viewer.locator("output").inner_text() == "2017" and viewer.locator("img:visible").count() == 2
    pictures.append(shown())
    viewer.locator(".swipe").fill("80")
    pictures.append(shown())
    viewer.locator(".divider i").drag_to(viewer.locator(".scale"))
    assert float(viewer.locator(".swipe").input_value()) < 25
    viewer.get_by_label("Zoom in").click()
    pictures.append(shown())
    assert (bar, viewer.locator(".scale").inner_text()) == ("500 m", "200 m")
    assert viewer.locator(".scale i").bounding_box()["width"] / viewer.locator(".window").bounding_box()[
        "width"
    ] == pytest.approx(200 / 1200, abs=0.005)
    viewer.locator(".window").drag_to(viewer.locator(".north"))
    pictures.append(shown())
    viewer.locator(".borders").uncheck()
    assert len({*pictures, shown()}) == 6


def test_it_fits_a_phone_and_prints(demo, open_page):
    page = open_page(demo.report)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert page.pdf().startswith(b"%PDF")


def test_the_3d_page_draws_and_turns(demo, open_page):
    page = open_page(demo.folder / "design" / "scene.html")
    page.wait_for_selector("body[data-drawn='4']")
    before = page.screenshot()
    page.mouse.move(400, 300)
    page.mouse.down()
    page.mouse.move(500, 320, steps=2)
    assert page.screenshot() != before


def test_names_appear_as_typed(tmp_path, open_page):
    for year in (2020, 2021):
        geotiff(tmp_path / f"{year}.tif", np.random.default_rng(year).integers(1, 4, (20, 50), np.uint8))
    layer([cells_box(0, 10 * n, 20, 10 * n + 10) for n in range(5)], name=NAMES).to_file(tmp_path / "d.gpkg")
    text = 'title = "<i>T</i>"\nlanguage = "zh"\ndistricts = "d.gpkg"\n'
    text += 'landcover.years = { 2020 = "2020.tif", 2021 = "2021.tif" }\n'
    (tmp_path / "s.toml").write_text(text + '[classes]\nblue = 1\ngreen = 2\nnames = { 3 = "<u>$x$" }\n', "utf-8")
    result = run_study(tmp_path / "s.toml", tmp_path / "out")
    page = open_page(result.report)
    assert page.locator(".outlines span").all_inner_texts() == NAMES and page.title() == "<i>T</i>"
    assert page.locator("b, u, h1 i").count() == 0 and "主要结论" in page.content()
    cells = [row[0] for row in openpyxl.load_workbook(result.folder / "results.xlsx")["quality"].iter_rows()]
    assert set(NAMES) <= {cell.value for cell in cells} and {cell.data_type for cell in cells} == {"s"}
    assert set(NAMES) <= {text.get_text() for text in result.plot().findobj(Text)}
    written = "".join(paragraph.text for paragraph in docx.Document(result.folder / "report.docx").paragraphs)
    assert all(name in written for name in [*NAMES, "<i>T</i>"])
    assert "<b>" not in result._repr_html_() and "&lt;b&gt;" in result._repr_html_()


def test_the_first_screen_answers_with_no_script_and_leads_to_the_files(demo, browser):
    page = browser.new_page(viewport={"width": 1366, "height": 768}, java_script_enabled=False)
    page.goto(demo.report.as_uri())
    screen = page.locator(".answers")
    assert (box := screen.bounding_box())["y"] + box["height"] <= 768
    text = screen.inner_text()
    town = demo.quality[demo.quality["place"] == "Demo Town"]["lqci"]
    plan = demo.tables["design"].iloc[1]
    assert f"rose from {town.iloc[0]:.1f} in 2017 to {town.iloc[-1]:.1f}" in text
    assert (
        f"{demo.tables['access']['left_out'][0]:,.0f} of" in text and f"{plan['green_newly_served']:,.0f} more" in text
    )
    assert "placeholder" in text and not re.search(r"RMSE|trials|GA-BP|\[", text)
    assert "parks.gpkg" in page.content() and str(demo.folder) not in page.content()
    links = {link.get_attribute("href") for link in page.locator("a:not([href^='#'])").all()}
    assert {"results.xlsx", "report.docx", "tables/access.csv"} <= links
    assert all((demo.folder / link).is_file() for link in links)
    page.close()


def test_the_word_document_says_what_the_page_does(demo):
    document = docx.Document(demo.folder / "report.docx")
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    assert [finding for finding in demo.findings if finding not in text] == []
    assert len(document.inline_shapes) == demo.report.read_text("utf-8").count("<figure>") + 1  # the land cover
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    assert ["Index (LQCI)", "", "", "", f"{demo.results.grades.latest['lqci'].iloc[0]:.2f}"] in rows


def test_every_figure_is_written_for_a_paper(demo):
    assert len(demo.figures) == 24
    for name in demo.figures:
        with Image.open(demo.folder / "figures" / f"{name}.png") as picture:
            assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01) and picture.width == 2160
        assert "Synthetic data" in (demo.folder / "figures" / f"{name}.svg").read_text("utf-8")


def test_eight_years_of_pure_noise_stay_under_ten_megabytes(demo, tmp_path):
    rng, atlas = np.random.default_rng(0), demo.results.atlases[0]

    view = View(grid := raster(np.zeros((1100, 1100))).grid, cell_sizes(grid))

    def noise(high):
        return view.cells(raster(rng.integers(1, high, grid.shape, np.uint8)))

    noisy = replace(
        atlas,
        view=view,
        maps={year: noise(8) for year in atlas.maps},
        images={year: rng.integers(0, 255, (*grid.shape, 3), np.uint8) for year in atlas.maps},
        changes={name: noise(5) for name in atlas.changes},
        plans={name: replace(plan, cells=noise(8)) for name, plan in atlas.plans.items()},
    )
    write_report(replace(demo.results, atlases=[noisy]), tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 10e6
