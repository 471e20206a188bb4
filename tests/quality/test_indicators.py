import pytest

from bluegreen import InputError
from bluegreen.quality.indicators import read_system


def sheet(folder, text):
    (folder / "indicators.csv").write_text(text)
    return folder / "indicators.csv"


def test_a_group_spelt_in_two_ways_is_one_group(tmp_path):
    text = "indicator,group,direction\na,Nature,more\nb,NATURE.,less\nc,1.11,more\nd,11.1,more\n"
    groups = [each.group for each in read_system(sheet(tmp_path, text)).indicators]
    assert groups == [("Nature",), ("Nature",), ("1.11",), ("11.1",)]


@pytest.mark.parametrize("row", ["a;more;0;50.000", "a;more;0;50,000", 'a,more,0,"50,000"'])
def test_a_goalpost_that_reads_two_ways_is_refused(tmp_path, row):
    with pytest.raises(InputError, match=r"row 2: high .* two ways"):
        read_system(sheet(tmp_path, row[1].join(["indicator", "direction", "low", "high"]) + f"\n{row}\n"))


@pytest.mark.parametrize("row", ["a,more,0,1.250", "a;more;0;1,25", "a;more;0;1.2500"])
def test_a_goalpost_that_reads_one_way_is_taken(tmp_path, row):
    text = row[1].join(["indicator", "direction", "low", "high"]) + f"\n{row}\n"
    assert read_system(sheet(tmp_path, text)).indicators[0].high == 1.25


def test_a_merged_cell_names_the_group_of_all_its_rows(tmp_path):
    merged = "indicator,group,direction\na,G,more\nb,,more\nc,H,more\nd,,more\n"
    assert [each.group for each in read_system(sheet(tmp_path, merged)).indicators] == [("G",), ("G",), ("H",), ("H",)]
    assert read_system(sheet(tmp_path, merged.replace("H", "G"))).indicators[1].group == ()
