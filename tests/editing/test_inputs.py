import pytest
from builders import cells_box, geotiff, layer, map_study, town
from desks import Bench

from bluegreen import InputError, Study

BANDS = ["blue", "green", "red"]


def of_band_files(folder, years):
    lines = [f"imagery.bands = {BANDS}"]
    for year in years:
        names = [geotiff(folder / f"{year}_{number}.tif", town()).name for number in (1, 2, 3)]
        lines.append(f"imagery.years.{year} = {names}")
    (folder / "study.toml").write_text("\n".join(lines))
    return Bench(folder / "study.toml")


def named(bench, year):
    imagery = bench.keys["imagery"]
    return dict(zip(imagery["years"][str(year)], imagery["bands"], strict=True))


def test_a_bands_name_stays_with_its_file(tmp_path):
    bench = of_band_files(tmp_path, [2020])
    first = {"slot": "image", "name": "2020_1.tif", "year": 2020}
    bench.edit("drop_file", **first)
    assert named(bench, 2020) == {"2020_2.tif": "green", "2020_3.tif": "red"}
    bench.edit("use_files", files=[first])
    bench.edit("move_to_year", **first, new_year=2021)
    assert named(bench, 2021) == {"2020_1.tif": "band 1", "2020_2.tif": "green", "2020_3.tif": "red"}


def test_among_several_years_a_band_file_comes_back_to_its_place(tmp_path):
    bench = of_band_files(tmp_path, [2020, 2021])
    before = bench.keys
    first = {"slot": "image", "name": "2020_1.tif", "year": 2020}
    bench.edit("drop_file", **first)
    assert list(named(bench, 2021).values()) == BANDS
    bench.edit("use_files", files=[first])
    assert bench.keys == before


def test_another_file_of_residents_does_not_inherit_the_field_of_the_last(tmp_path):
    layer([cells_box(0, 0, 50, 50)], population=[50]).to_file(tmp_path / "new.gpkg")
    bench = Bench(map_study(tmp_path, {2024: town()}, extra='[access]\npopulation = "old.tif"\nper = "km2"'))
    bench.edit("use_files", files=[{"slot": "population", "name": "new.gpkg", "year": None}])
    assert bench.keys["access"] == {"population": "new.gpkg"}


def test_a_numbered_class_is_named_and_keeps_its_role(tmp_path):
    bench = Bench(map_study(tmp_path, {2024: town()}))
    bench.edit("name_class", value=4, name="yards")
    bench.edit("set_role", key="yards", role="bare")
    bench.edit("name_class", value=4, name="空地")
    with pytest.raises(InputError, match="Another class"):
        bench.edit("name_class", value=3, name="空地")
    classes = Study(bench.study).maps().classes.set_index("code")
    assert classes.loc[4, ["name", "role"]].tolist() == ["空地", "bare"]
