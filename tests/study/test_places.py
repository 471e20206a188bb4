"""A study's districts and its tables' places."""

import pytest
from builders import cells_box, layer, map_study, town

from bluegreen import InputError, run_study

pytestmark = pytest.mark.usefixtures("without_figures")


def incomes(folder, fields, rows, heading="place"):
    """Each district's income from west to east, when the table gives 100 to its first row, 200 to the next..."""
    layer([cells_box(0, left, 120, left + 40) for left in (0, 40, 80)], **fields).to_file(folder / "d.gpkg")
    lines = "".join(f"{row},2024,{100 * number}\n" for number, row in enumerate(rows, 1))
    (folder / "t.csv").write_text(f"{heading},year,income\n{lines}", "utf-8")
    study = map_study(folder, {2024: town()}, 'districts = "d.gpkg"\ntables = "t.csv"', '[index]\nmore = "income"\n')
    return run_study(study, folder / "out").tables["data"]["income"][1:].tolist()


@pytest.mark.parametrize(
    ("fields", "rows", "heading"),
    [
        ({"name": ["Ward 1-11", "Ward 11-1", "Ward 2-1"]}, ["ward 2-1", "Ward 11-1", "Ward 1-11"], "place"),
        ({"id": [3, 2, 1]}, [1, 2, 3], "district"),
        ({"distrito": [3, 2, 1]}, [1, 2, 3], "district"),
        ({"name": list("abc"), "code": ["03", "02", "01"]}, [1, 2, 3], "code"),
        (
            {"name": ["城关镇", "东镇", "城关镇"], "county": ["甲县", "甲县", "乙县"]},
            ["乙县,城关镇", "甲县,东镇", "甲县,城关镇"],
            "县,乡镇",
        ),
    ],
)
def test_each_district_gets_its_own_row(tmp_path, fields, rows, heading):
    assert incomes(tmp_path, fields, rows, heading) == [300, 200, 100]


@pytest.mark.parametrize(
    ("fields", "rows", "cause"),
    [
        ({"name": list("aba"), "county": list("xxy")}, ["a", "b"], r"could be a \(x\), a \(y\)"),
        ({"name": list("abc"), "ward": [1, 2, 3], "id": [3, 2, 1]}, [1, 2, 3], "could be the districts' ward, id"),
    ],
)
def test_a_place_that_could_be_two_is_refused(tmp_path, fields, rows, cause):
    with pytest.raises(InputError, match=cause):
        incomes(tmp_path, fields, rows)


def test_a_boundary_above_many_cities_is_refused(tmp_path):
    map_study(tmp_path, {2024: town()})
    text = 'boundary = "b.gpkg"\n[classes]\ngreen = 2\n[[cities]]\nplace = "A"\nlandcover.years.2024 = "2024.tif"\n'
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match="boundary at the top level has no effect"):
        run_study(tmp_path / "study.toml", tmp_path / "out")
