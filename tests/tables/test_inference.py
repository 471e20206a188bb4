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
        ("year,x (公顷)|2022,30|2023,32|2024,0.3", ["2022 x (公顷)=30", "2023 x (公顷)=32", "2024 x (公顷)=0.3"]),
        ("year,x|2022,0.4|2023,0.4|2024,38", ["2022 x=0.4", "2023 x=0.4", "2024 x=38"]),
        ("year,rate|2022,6.2|2023,6.1|2024,0.06", ["2022 rate=6.2", "2023 rate=6.1", "2024 rate=0.06"]),
        ("year,cover|2022,0.35|2023,0.36|2024,37", ["2022 cover=35", "2023 cover=36", "2024 cover=37"]),
        ("city,绿地率|A,35|B,36|C,0.37", ["A 绿地率=35", "B 绿地率=36", "C 绿地率=37"]),
        ("city,绿地率|A,35|B,6|C,0.37", ["A 绿地率=35", "B 绿地率=6", "C 绿地率=0.37"]),
        ("city,x 2020,x 2021|A,52,53|B,54,550000", ["A 2020 x=52", "B 2020 x=54", "A 2021 x=53", "B 2021 x=55"]),
        ("地区,x,单位|A,12,平方米/人|B,13,㎡/人|C,14,公顷/万人", ["A x=12", "B x=13", "C x=14"]),
        ("城市,单位,x|A,市园林局,1|B,市一中,2", ["A x=1", "B x=2"]),
        (
            'Country Name,Series Name,2019|A,"Population, total",5|World,"Population, total",9',
            ["A 2019 Population, total=5"],
        ),
        (
            "地区,x,率|北京市,7025,4|A,1050,5|B,2025,6|C,3950,3",
            ["A x=1050", "A 率=5", "B x=2025", "B 率=6", "C x=3950", "C 率=3"],
        ),
        ("地区,x|A,612|B,533|C,0|D,1145", ["A x=612", "B x=533", "C x=0", "D x=1145"]),
        ("市,县,年份,x|资阳,简阳,2015,1|成都,简阳,2016,2", ["简阳 2015 x=1", "简阳 2016 x=2"]),
        ("city,tree number|A,40|B,7", ["A tree number=40", "B tree number=7"]),
        ("REF_AREA,Reference area,x|AT001,Vienna,1|AT002,Graz,2", ["Vienna x=1", "Graz x=2"]),
        ("place,x|A,50|B,-9999|C,-999|D,99999|E,7", ["A x=50", "E x=7"]),
        ("place,x|A,9999|B,8000|C,-999|D,-1200", ["A x=9999", "B x=8000", "C x=-999", "D x=-1200"]),
    ],
)
def test_what_is_read(saved, text, expected):
    assert sorted(cells(read_table(saved(text)))) == sorted(expected)


def test_as_written_takes_every_number_at_its_word(saved):
    path = saved("year,x,y|2022,35,1|2023,36,-9999|2024,0.37,2")
    assert read_table(path, as_written=True)["value"].tolist() == [35, 1, 36, -9999, 0.37, 2]


def test_what_was_taken_and_left_is_said(saved, command):
    said = command("table", saved("id,Town,mayor,Jahr,area (ha)|1,A,Li,2020,5|2,B,Wu,2020,|,Total,,2020,5")).err
    for part in ("Place: 'Town'. Year: 'Jahr'. Unit: ha.", "indicators: id, mayor.", "no numbers: B.", "(row 4)"):
        assert part in said


@pytest.mark.parametrize("text", ["place,year,x|A,2020,about 15|B,2020,3|C,2020,4", "place,x|A,2|B,3|C,约4万"])
def test_a_row_whose_only_number_is_mistyped_is_no_footnote(saved, text):
    with pytest.raises(InputError, match="is not a number"):
        read_table(saved(text))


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


def test_namesakes_in_two_tables_are_told_apart_by_their_provinces(saved):
    first = saved("省份,区县,x|北京,朝阳,1|江苏省,鼓楼,2|福建省,鼓楼,3", "a.csv")
    second = saved("省份,区县,x,y|辽宁,朝阳,4,5|福建,鼓楼,3,6", "b.csv")
    values = quality_index([first, second]).values.droplevel("year")
    assert values["y"].dropna().to_dict() == {"鼓楼 (福建省)": 6, "朝阳 (辽宁)": 5} and values["x"]["朝阳"] == 1


def test_units_are_converted_between_tables_or_refused(saved):
    first = saved("place,year,x,unit|A,2020,2,ha", "a.csv")
    second = saved("place,year,x,unit|a,2021,30000,m2", "b.csv")
    assert quality_index([first, second]).values["x"].to_dict() == {("A", 2020): 2, ("A", 2021): 3}
    titled = [
        saved(f"单位：{unit}|地区,年份,x|A,{year},2", f"{year}.csv") for year, unit in ((2020, "万人"), (2021, "人"))
    ]
    assert quality_index(titled).values["x"].tolist() == [2, 2e-4]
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
