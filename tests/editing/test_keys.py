import re
import tomllib
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bluegreen.editing.keys import value_at, with_value

DOTTED = """# kept 1
title = "A"  # kept 2
districts = "d.gpkg"
tables = "a.csv"
landcover.years = { 2021 = "m.tif" }
access.population = "p.gpkg"
imagery.years.2020 = "i.tif"

# kept 3
[design]
drawn = { one = "one.gpkg" }

[classes]
blue = [1]  # kept 4

[design.rates]
land = 3
"""
SECTIONS = """title = "B"\r
[[tables]]  # kept 1\r
file = "a.csv"\r
\r
# kept 2\r
[districts]\r
file = "d.gpkg"\r
"""
LAYOUTS = [DOTTED, SECTIONS, "", files("bluegreen.starter").joinpath("study.en.toml").read_text("utf-8")]
PATHS = [
    ("reference",),
    ("districts", "field"),
    ("tables", 0, "sheet"),
    ("tables", 0, "rename_places", '北京 "市".x'),
    ("landcover", "years", "2024"),
    ("landcover", "field"),
    ("imagery", "years", "2020"),
    ("imagery", "training"),
    ("access", "parks"),
    ("classes", "green"),
    ("classes", "names", "3"),
    ("design", "budget"),
    ("design", "rates", "path"),
    ("design", "drawn", "方案 1"),
    ("index", "weights"),
]
VALUES = st.sampled_from([None, 5, 2.5, 'a "b"\\\n# c', ["x", 2]])


@settings(max_examples=300)
@given(st.sampled_from(LAYOUTS), st.lists(st.tuples(st.sampled_from(PATHS), VALUES), max_size=8))
def test_any_layout_takes_any_changes_and_keeps_its_comments(first, changes):
    text = first
    for path, value in changes:
        text = with_value(text, path, value)
    keys = tomllib.loads(text)
    for path in PATHS:
        assert value_at(keys, path) == dict(changes).get(path, value_at(tomllib.loads(first), path))
    assert all(comment in text for comment in re.findall(r"# [^\r\n]*", first))


@pytest.mark.parametrize("text", [DOTTED, SECTIONS])
def test_a_lone_file_becomes_a_section_or_a_list_and_stays_named(text):
    text = with_value(with_value(text, ("tables", 1), "b.csv"), ("districts", "field"), "name")
    keys = tomllib.loads(with_value(text, ("tables", 1, "sheet"), "2"))
    assert [value_at(keys, ("tables", position, "file")) for position in (0, 1)] == ["a.csv", "b.csv"]
    assert keys["districts"] == {"file": "d.gpkg", "field": "name"}


def test_a_new_key_goes_above_the_comment_that_introduces_the_next_section():
    text = with_value("[classes]\nblue = [1]\n\n# Images\n[imagery]\n", ("classes", "green"), [2])
    assert text == "[classes]\nblue = [1]\ngreen = [2]\n\n# Images\n[imagery]\n"
