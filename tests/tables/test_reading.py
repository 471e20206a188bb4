import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bluegreen import InputError, read_table
from bluegreen.tables.writing import write_table

CLEAN = {
    ("A", 2020, "green"): 15.5,
    ("A", 2021, "green"): 16.0,
    ("B", 2020, "green"): 1234.5,
    ("B", 2021, "green"): 8.25,
}


def values(table):
    return {(row.place, row.year, row.indicator): row.value for row in table.itertuples()}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("place,year,green\nA,2020,15.5\nA,2021,16\nB,2020,1234.5\nB,2021,8.25\n", "utf-8"),
        ("Place;Year;green\r\nA;2020;15,5\r\nA;2021;16\r\n\r\nB;2020;1.234,5\r\nB;2021;8,25\r\n", "utf-8-sig"),
        (
            'Data\n\ncity\tyear\tgreen\nA\t2020\t15.5%\nA\t2021\t16%\nB\t2020\t"1,234.5"\nB\t2021\t8.25\nSource: us\n',
            "utf-16",
        ),
        ("地区,年份,green\nA,2020年,15.5\nA,2021年,16\nB,2020年,1234.5\nB,2021年,8.25\n注：示例\n", "gbk"),
        ("place,indicator,2021,2020\nA,green,16,15.5\nB,green,8.25,1234.5\n", "utf-8"),
        ("place,green 2020,green 2021\nA,15.5,16\nB,1234.5,8.25\n", "utf-8"),
        (
            "place,year,indicator,value\nA,2020,green,15.5\nA,2021,green,16\nB,2020,green,$1234.5\nB,2021,green,8.25\n",
            "utf-8",
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert values(read_table(tmp_path / "t.csv")) == CLEAN


@pytest.mark.parametrize(
    ("name", "place", "heading", "year", "value"),
    [
        ("china_yearbook2024_population.xlsx", "绵阳市", "常住人口", None, 491),
        ("china_yearbook2024_water.xlsx", "绵阳市", "水资源总量", None, 78),
        ("china_yearbook2024_air_sewage.xlsx", "绵阳市", "细颗粒物", None, 37),
        ("china_yearbook2024_gdp.xlsx", "绵阳市", "地区生产总值", None, 4039),
        ("china_30_cities.csv", "Beijing", "pop_density", 2008, 792.06),
        ("nbs_province_gdp_gbk.csv", "河南省", "地区生产总值", 2015, 36798.2),
        ("parkscore_2012_2020.csv", "Denver", "park_pct_city_data", 2017, 8),
        ("unhabitat_green_areas.xlsx", "Kabul", "Average share", 2010, 3.8954),
        ("oecd_green_areas.xlsx", "Mexico", "Green areas", 2021, 15350622.979),
    ],
)
def test_real_city_tables(data, name, place, heading, year, value):
    table = read_table(data / "tables" / "cities" / name)
    rows = table[(table["place"] == place) & table["indicator"].str.startswith(heading)]
    rows = rows if year is None else rows[rows["year"] == year]
    assert rows["value"].iloc[0] == pytest.approx(value, rel=1e-4)


@given(st.text("ëéäçîâ留独兰截绵阳", min_size=2, max_size=8))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("t") / "t.csv"
    path.write_text(f"place,year,x\n{name},2020,1\n", "utf-8")
    assert read_table(path)["place"].tolist() == [name]


def test_the_same_statistics_as_csv_and_as_xls_agree(data):
    csv, xls = (read_table(data / "tables" / "cities" / name) for name in ("nbs_shanghai_gbk.csv", "nbs_shanghai.xls"))
    assert len(csv) == 246
    assert values(csv) == values(xls)


def test_one_place_spelt_two_ways_is_joined_or_pointed_out(data, command):
    said = command("table", data / "tables" / "cities" / "parkscore_2012_2020.csv").err
    assert "Washington, DC" in said and "Charlotte/Mecklenburg County" in said


def test_an_encrypted_workbook_says_so(tmp_path):
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)
    (tmp_path / "t.xlsx").write_bytes(header + "EncryptedPackage".encode("utf-16-le") + bytes(2000))
    with pytest.raises(InputError, match=r"encrypted|password"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("place,year,x\nA,2020,1\nA,2020,2\n", "2020"),
        ("place,year,x\nA,2020,1.5\nA,2021,2.5\nA,2022,3.O\nA,2023,4\nA,2024,4\n", "3.O"),
    ],
)
def test_what_cannot_be_read_one_way_is_named(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "t.csv")


@given(
    st.lists(st.floats(-1e9, 1e9).map(lambda value: round(value, 2)), min_size=2, max_size=8),
    st.sampled_from(["csv", "tsv", "xlsx"]),
)
def test_what_is_written_is_read_back(tmp_path_factory, numbers, suffix):
    path = tmp_path_factory.mktemp("t") / f"t.{suffix}"
    write_table(pd.DataFrame({"place": "=绵阳", "year": range(2000, 2000 + len(numbers)), "x": numbers}), path)
    assert values(read_table(path)) == pytest.approx(
        {("=绵阳", 2000 + n, "x"): value for n, value in enumerate(numbers)}
    )


def test_text_never_becomes_a_formula(tmp_path):
    table = pd.DataFrame({"place": ["=A1", "@x"], "value": [-1.0, 2.0]})
    write_table(table, tmp_path / "t.xlsx")
    write_table(table, tmp_path / "t.csv")
    cell = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=A1", "s")
    assert (tmp_path / "t.csv").read_text() == "place,value\n'=A1,-1\n'@x,2\n"
