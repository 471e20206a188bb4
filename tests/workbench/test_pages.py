"""Each part of the workbench, in Chromium and on real data."""

import re
import tomllib
import zipfile

import geopandas as gpd
import pandas as pd
import pytest
from builders import at, cells_box, layer, map_study, town
from pages import button, fill, go_to, hand_over, saved, serving, use, visiting
from playwright.sync_api import expect

from bluegreen import Study


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def picture(page):
    return page.locator(".map").screenshot()


def test_images_go_from_nothing_to_a_checked_map_and_a_report(browser, data, tmp_path):
    real = data / "imagery" / "pucallpa_1985_2020"
    with serving(tmp_path / "city") as server, visiting(browser, server.address) as page:
        fill(page, "The city’s name", "<b>Pucallpa</b>")
        expect(page.locator("h1")).to_have_text("<b>Pucallpa</b>")
        hand_over(
            page, real / "1990.tif", real / "2020.tif", real / "study_area.geojson", real / "stable_samples.geojson"
        )
        for name in ("1990.tif", "2020.tif", "study_area.geojson", "stable_samples.geojson"):
            use(page, name)
        page.get_by_role("button", name="Image 2020").click()
        page.get_by_label("Band 2").select_option("nir")
        saved(page)

        go_to(page, "map")
        page.get_by_label("Role of Field").select_option("green crops")
        saved(page)
        expect(page.get_by_text("Where it is least sure")).to_be_visible()
        counts = page.locator(".classes .count")
        first = int(counts.first.inner_text())
        page.get_by_role("button", name="Show me").click()
        page.wait_for_timeout(500)
        before = picture(page)
        page.mouse.click(859, 386)
        expect(counts.first).to_have_text(str(first + 1))
        press(page, "b")
        page.mouse.move(800, 300)
        page.mouse.down()
        page.mouse.move(830, 330, steps=4)
        page.mouse.up()
        expect(counts.first).to_have_text(str(first + 2))
        assert picture(page) != before
        press(page, "Control+z", "Control+z")
        expect(counts.first).to_have_text(str(first))
        button(page, "Swipe years").click()
        expect(page.locator(".before canvas").first).to_be_attached()

        go_to(page, "check")
        page.get_by_label("Number of points").fill("12")
        button(page, "Draw the points").click()
        expect(page.get_by_text("Point 1 of 12")).to_be_visible()
        press(page, *"1" * 12)
        expect(page.get_by_text("All 12 points are checked")).to_be_visible()
        expect(page.locator(".side .figure strong")).to_have_text(re.compile(r"\d+\.\d%"))
        saved(page)
        assert gpd.read_file(tmp_path / "city" / "checked.gpkg")["reference"].tolist() == ["built"] * 12

        go_to(page, "grade")
        shown = page.locator(".side .figure strong").inner_text()
        go_to(page, "report")
        button(page, "Make the report").click()
        expect(page.frame_locator("iframe").locator("h1")).to_have_text("<b>Pucallpa</b>")
        with page.expect_download() as download:
            page.get_by_role("link", name="Everything").click()
        with zipfile.ZipFile(download.value.path()) as results:
            assert f"{pd.read_csv(results.open('tables/quality.csv'))['lqci'].iloc[-1]:.1f}" == shown


def test_philadelphia_is_graded_and_designed_from_the_keyboard(browser, data, tmp_path):
    text = (data.parent / "studies" / "philadelphia.toml").read_text().replace("../data", data.as_posix())
    (study := tmp_path / "study.toml").write_text(text)
    with serving(tmp_path) as server, visiting(browser, f"{server.address}#grade") as page:
        grade = page.locator(".side .figure strong")
        first = grade.inner_text()
        button(page, "Experts’ weights").press("Enter")
        page.get_by_label("They matter equally").focus()
        press(page, "Space", "ArrowLeft")
        expect(page.locator(".pair small")).to_have_text("Blue matters 2 times as much")
        expect(grade).not_to_have_text(first)
        page.get_by_label("Within").select_option(index=2)
        for pair in range(3):
            page.locator(".scale").nth(pair).locator("input").nth(14 if pair == 2 else 4).press("Space")
        expect(page.get_by_text("Inconsistent: the ratio")).to_be_visible()
        expect(page.locator(".side .problem")).to_contain_text("contradict")
        button(page.locator(".pair.amiss"), "Clear the answer").press("Enter")
        expect(page.locator(".side .problem")).to_have_count(0)

        go_to(page, "design")
        expect(page.get_by_text("Residents near green")).to_be_visible()
        page.locator(".map").focus()
        for key in (*"+++++", "Enter", "ArrowRight", "Enter", "ArrowUp", "Enter", "Enter"):
            press(page, key)
            page.wait_for_timeout(300)
        expect(page.locator(".effects li", has_text="runoff").locator(".gain")).to_contain_text("m³")
        cost = page.locator(".side .figure strong").inner_text()
        page.get_by_role("button", name="Compare").click()
        expect(page.locator(".comparison")).to_contain_text(cost)
        go_to(page, "grade")
        expect(page.locator(".side .stack")).to_have_attribute("aria-busy", "false")
        same = Study(study)
        assert grade.inner_text() == f"{same.index().table['lqci'][0]:.1f}"
        assert cost == f"{same.compare(tmp_path / 'plans' / 'Plan 1.gpkg').summary['cost'][1]:,.0f}"
    assert study.read_text().startswith(text.splitlines()[0])


def test_girona_is_corrected_and_its_budget_spent_in_chinese(browser, data, tmp_path):
    real = (data / "design" / "girona" / "sant_narcis.gpkg").as_posix()
    (tmp_path / "study.toml").write_text(f'language = "zh"\nlandcover.years.2022 = "{real}#land_use"\n')
    (tmp_path / "年鉴.csv").write_bytes("年份,绿地率\n2022,32\n2021,31\n2021,30\n".encode("gbk"))
    with serving(tmp_path) as server, visiting(browser, server.address) as page:
        button(page.get_by_role("listitem", name="年鉴.csv"), "使用").click()
        card = page.locator(".card", has_text="年鉴表格")
        expect(card.locator(".problem")).to_contain_text("第 3 行和第 4 行")
        (tmp_path / "年鉴.csv").write_text("年份,绿地率\n2022,32\n2021,31\n", "utf-8")
        card.get_by_role("button").first.click()
        expect(page.locator(".sheet tbody")).to_contain_text("32")

        go_to(page, "map")
        button(page, "采用上面显示的用途").click()
        expect(page.locator(".problem")).to_have_count(0)
        go_to(page, "design")
        button(page, "自动选址").click()
        fill(page, "预算", "三十万")
        expect(page.locator(".panel .problem")).to_contain_text("请填写数字")
        fill(page, "预算", "300,000")
        button(page, "求最优方案").click()
        button(page, "锁定 1 号场地").click()
        expect(page.locator(".activity")).to_have_text("已保存")
        button(page, "编辑副本").click()
        expect(page.get_by_label("方案", exact=True)).to_have_value("方案 1")
        expect(page.locator(".sites li").first).to_be_visible()
    design = tomllib.loads((tmp_path / "study.toml").read_text("utf-8"))["design"]
    assert design == {"budget": 300_000, "locked": "locked.gpkg", "drawn": {"方案 1": "plans/方案 1.gpkg"}}


def test_a_second_tab_a_text_editor_and_a_killed_server_lose_nothing(browser, tmp_path):
    study = map_study(tmp_path, {2024: town()}, head="# mine")
    with (
        serving(tmp_path) as server,
        visiting(browser, f"{server.address}#map") as one,
        visiting(browser, server.address) as other,
    ):
        one.get_by_label("Role of 3").select_option("homes")
        fill(other, "Title", "Twice")
        expect(one.locator("h1")).to_have_text("Twice")
        whole = study.read_text()
        study.write_text(f"{whole}oops")
        expect(one.get_by_text("The study file cannot be read")).to_be_visible()
        study.write_text(whole)
        expect(one.get_by_label("Role of 3")).to_have_value("homes")
        server.process.kill()
        one.get_by_label("Role of 4").select_option("bare")
        expect(one.get_by_text("This was not saved")).to_be_visible()
        expect(one.get_by_text("bluegreen has stopped")).to_be_visible()
    with serving(tmp_path) as server, visiting(browser, server.address) as page:
        page.get_by_role("button", name="Undo changing").click()
        page.get_by_role("button", name="Undo changing").click()
        expect(button(page, "Nothing to undo")).to_be_disabled()
    assert study.read_text() == map_study(tmp_path, {2024: None}, head="# mine").read_text()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_demo_starts_and_long_work_is_cancelled(browser, tmp_path, language):
    words = {"en": ("Open the demo", "Make the report", "Go on"), "zh": ("打开示例", "生成报告", "继续")}[language]
    with serving(tmp_path) as server, visiting(browser, f"{server.address}&language={language}#report") as page:
        button(page, words[0]).click()
        button(page, words[1]).click()
        page.locator(".top-bar .activity button").click()
        expect(button(page, words[2])).to_be_visible()
        assert not (tmp_path / "results" / "report.html").exists()
        go_to(page, "data")
        expect(page.locator(".card small").first).to_contain_text("600 × 450")


def test_files_are_used_all_at_once_and_parcels_are_picked(browser, tmp_path):
    cells = town()
    cells[50:70, 50:70] = 4
    map_study(tmp_path, {2024: cells})
    middle = cells_box(55, 55, 65, 65)
    layer([middle, cells_box(0, 0, 9, 9)], cost=[7000, 1]).to_file(tmp_path / "parcels.gpkg")
    layer([cells_box(0, 0, 120, 120)]).to_file(tmp_path / "boundary.gpkg")
    layer(at((500, 500)), population=[80]).to_file(tmp_path / "population.gpkg")
    for name in ("parks_east", "parks_west"):
        layer([cells_box(0, 0, 9, 9)]).to_file(tmp_path / f"{name}.gpkg")
    with serving(tmp_path) as server, visiting(browser, server.address) as page:
        button(page, "Use these 3 as shown").press("Enter")
        expect(page.get_by_text("Another file is offered for the same use")).to_have_count(2)
        expect(page.get_by_text("Not used yet (2)")).to_be_visible()
        expect(page.locator(".panel :focus")).to_have_count(1)

        go_to(page, "map")
        button(page, "Name class 4").press("Enter")
        page.keyboard.type("yards\n")
        page.get_by_label("Role of yards").press("Control+z")
        expect(page.get_by_label("Role of 4")).to_be_visible()

        go_to(page, "design")
        page.get_by_role("button", name="Parcels").click()
        page.locator(".map").press("Enter")
        expect(page.locator(".effects li", has_text="Residents near green")).to_contain_text("→ 80")
        assert gpd.read_file(tmp_path / "plans" / "Plan 1.gpkg").geometry[0].equals_exact(middle, 0.01, normalize=True)
        page.locator(".map").press("Enter")
        expect(page.locator(".sites li")).to_have_count(0)
