"""What the reader takes for a place, a year, a unit, a total and a gap."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bluegreen import InputError, quality_index, read_table
from bluegreen.names.places import match_places


@pytest.fixture
def saved(tmp_path):
    def save(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text.replace("|", "\n") + "\n", encoding)
        return tmp_path / name

    return save


def cells(table):
    """As text, as in "A 2020 green=1.5"."""
    keys = table[["place", "year", "indicator"]].astype(object).fillna("").astype(str).agg(" ".join, axis=1)
    return [f"{' '.join(key.split())}={value:g}" for key, value in zip(keys, table["value"], strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("year,ozone|2020,61|2021,58", ["2020 ozone=61", "2021 ozone=58"]),
        ("year,capacity,electricity|2020,61,7", ["2020 capacity=61", "2020 electricity=7"]),
        ("place,year,NO|A,2020,12|A,2021,11", ["A 2020 NO=12", "A 2021 NO=11"]),
        ("No.,place,x|1,A,5|2,B,6", ["A x=5", "B x=6"]),
        ("city,rainfall|A,1935|B,2001|C,1990", ["A rainfall=1935", "B rainfall=2001", "C rainfall=1990"]),
        ("city,time,units|A,12.5,40|B,7,50", ["A time=12.5", "A units=40", "B time=7", "B units=50"]),
        (
            "city,towns,year founded|A,3,1950|B,4,1962",
            ["A towns=3", "A year founded=1950", "B towns=4", "B year founded=1962"],
        ),
        ("city,vuosi,x|A,2020,1|A,2021,2|B,2020,3|B,2021,4", ["A 2020 x=1", "A 2021 x=2", "B 2020 x=3", "B 2021 x=4"]),
        ("year,ward,x|2020,7,1|2020,9,2", ["7 2020 x=1", "9 2020 x=2"]),
        ("country,city,year,x|Chile,A,2020,1|Peru,A,2021,2", ["A (Chile) 2020 x=1", "A (Peru) 2021 x=2"]),
        ("province,city,year,x|P,A,2020,1|,,2021,2|,B,2020,3", ["A 2020 x=1", "A 2021 x=2", "B 2020 x=3"]),
        ("place,year,x|Ward 1-11,2020,1|Ward 11-1,2021,2", ["Ward 1-11 2020 x=1", "Ward 11-1 2021 x=2"]),
        ("place,x 2020,x 2021,Total|A,1,2,3", ["A 2020 x=1", "A 2021 x=2"]),
        ("序号,地区,x|1,东城区,1|2,西城区,2|,合 计,3", ["东城区 x=1", "西城区 x=2"]),
        ("序号,地区,x|1,东城区,1|2,西城区,2|总计,,3", ["东城区 x=1", "西城区 x=2"]),
        ("year,place,x|2024,A,1|2024,Total,1", ["A 2024 x=1"]),
        ("地区,年份,x|全市,2020,1|全市,2021,2", ["全市 2020 x=1", "全市 2021 x=2"]),
        ("place,x|Bigtown,70.25|A,10.5|B,20.25|C,39.5", ["A x=10.5", "B x=20.25", "C x=39.5"]),
        ("place,x|A,10|B,20|C,30|D,60", ["A x=10", "B x=20", "C x=30", "D x=60"]),
        (
            "地区,指标,单位,数值|A,绿地,万平方米,60|B,绿地,平方米,500000|C,绿地,km²,2",
            ["A 绿地=60", "B 绿地=50", "C 绿地=200"],
        ),
        ("place,x,unit|A,2,million kWh|B,500,thousand kWh", ["A x=2", "B x=0.5"]),
        ("year,x|2022,35|2023,36|2024,0.37", ["2022 x=35", "2023 x=36", "2024 x=37"]),
        ("year,x|2022,35|2023,36|2024,370000", ["2022 x=35", "2023 x=36", "2024 x=37"]),
        ("year,x|2022,35|2023,6|2024,0.07", ["2022 x=35", "2023 x=6", "2024 x=0.07"]),
        ("place,x|A,50|B,-9999|C,-999|D,99999|E,7", ["A x=50", "E x=7"]),
        ("place,x|A,9999|B,8000|C,-999|D,-1200", ["A x=9999", "B x=8000", "C x=-999", "D x=-1200"]),
    ],
)
def test_what_is_read(saved, text, expected):
    assert cells(read_table(saved(text))) == expected


def test_as_written_takes_every_number_at_its_word(saved):
    path = saved("year,x,y|2022,35,1|2023,36,-9999|2024,0.37,2")
    assert read_table(path, as_written=True)["value"].tolist() == [35, 1, 36, -9999, 0.37, 2]


def test_what_was_taken_and_left_is_said(saved, command):
    said = command("table", saved("id,Town,mayor,Jahr,area (ha)|1,A,Li,2020,5|2,B,Wu,2020,|,Total,,2020,5")).err
    for part in ("Place: 'Town'. Year: 'Jahr'. Unit: ha.", "indicators: id, mayor.", "no numbers: B.", "(row 4)"):
        assert part in said


def test_a_workbook_of_cities_and_regions(saved):
    path = saved(
        "SDG Indicator,Country or Territory Name,SDG Region,City Name,Open space (%),Data Reference Year|"
        "11.7.1,Chile,America,A,20.5,2020|11.7.1,Chile,America,B,31.5,2020|11.7.1,Peru,America,A,19.5,2020|"
        "11.7.1,Latin America,America,,26,2020|11.7.1,Central Asia,Asia,,38.1,2020"
    )
    cities = ["A (Chile)", "B", "A (Peru)"]
    assert read_table(path)["place"].tolist() == [*cities, "Latin America", "Central Asia"]
    assert quality_index(path).table["place"].tolist() == cities


def test_a_province_is_not_ranked_among_its_cities(saved):
    path = saved("城市,x|四川省,90|成都市,50|绵阳市,20|德阳市,10|乐山市,5")
    assert quality_index(path).table["place"].tolist() == ["成都市", "绵阳市", "德阳市", "乐山市"]


def test_units_are_converted_between_tables_or_refused(saved):
    first = saved("place,year,x,unit|A,2020,2,ha", "a.csv")
    second = saved("place,year,x,unit|a,2021,30000,m2", "b.csv")
    assert quality_index([first, second]).values["x"].to_dict() == {("A", 2020): 2, ("A", 2021): 3}
    with pytest.raises(InputError, match="both in ha and in %"):
        read_table(saved("place,x,unit|A,2,ha|B,3,%"))


def test_short_gbk_is_not_taken_for_utf_8_and_any_encoding_can_be_named(saved):
    assert read_table(saved("city,year,x|太原,2020,1.5", encoding="gbk"))["place"][0] == "太原"
    assert read_table(saved("city,year,x|Москва,2020,1.5"))["place"][0] == "Москва"
    assert read_table(saved("city,year,x|臺北,2020,1.5", encoding="big5"), encoding="big5")["place"][0] == "臺北"


@given(
    st.permutations([(place, year, name) for place in "BAC" for year in (2021, 2020) for name in ("trees", "air")]),
    st.integers(1, 12),
)
def test_every_value_stays_with_its_place_in_any_order_and_with_any_gaps(keys, count):
    long = pd.DataFrame(keys[:count], columns=["place", "year", "indicator"]).assign(value=range(11, 11 + count))
    assert sorted(cells(read_table(long))) == sorted(cells(long))


@pytest.mark.parametrize(
    ("names", "known", "expected"),
    [
        (
            ["st. paul", "绵阳", "7"],
            ["St Paul", "绵阳市", "007"],
            {"st. paul": "St Paul", "绵阳": "绵阳市", "7": "007"},
        ),
        (["Ward 1-11", "吉林省", "ปา"], ["Ward 11-1", "Ward 111", "吉林市", "ป่า"], {}),
        (["Xi'an", "Xian"], ["Xian"], {"Xian": "Xian"}),
        (["xian", "朝阳"], ["Xi'an", "Xi-an", "朝阳区", "朝阳市"], {}),
    ],
)
def test_loose_matching_joins_no_two_places(names, known, expected):
    assert match_places(names, known) == expected
