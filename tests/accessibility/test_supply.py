import pandas as pd
import pytest
from builders import at, cells_box, layer, read

from bluegreen import InputError, access

GREEN = [41, 42, 43, 52, 71, 81, 90, 95]


def test_invests_supply_is_matched(data):
    folder = data / "services" / "invest_reference"
    inputs = folder / "inputs"
    options = {"groups": {"green": GREEN}, "districts": inputs / "zones.gpkg", "distance_m": 500, "min_area_ha": 0}
    found = access(inputs / "people.tif", landcover=inputs / "landcover.tif", **options)
    expected = read(folder / "access" / "urban_nature_supply_percapita.tif")[read(inputs / "people.tif") > 0]
    assert found.points["green_m2"].tolist() == pytest.approx(expected.tolist(), rel=1e-4)
    assert found.table["mean_m2"][1:].tolist() == pytest.approx([4003.6006 + 12, 1199.9966 + 12], rel=1e-4)


def test_a_park_is_shared_among_those_near_it():
    """Each park has 1 ha. The first has 2,000 people at it, and the second 100."""
    parks = layer([cells_box(0, 0, 10, 10), cells_box(0, 200, 10, 210)])
    people = layer(at((50, 50), (2050, 50), (5000, 50)), population=[2000, 100, 400])
    found = access(people, parks=parks)
    assert found.points["green_m2"].tolist() == pytest.approx([5, 100, 0], rel=0.01)
    row = found.table.iloc[0]
    assert row[["median_m2", "short_percent", "worst_tenth_m"]].tolist() == pytest.approx([5, 96, 2900], rel=0.01)


def town_of(**fields):
    """Only the first of five homes is near the park."""
    return layer(at(*((50 + 1000 * number, 50) for number in range(5))), population=[200, 100, 0, 100, 100], **fields)


def test_parts_of_the_population_by_hand():
    people = town_of(old=[20, 60, 0, None, 0], income=["900", "100", "5", "300", "-666666666"], tenure=[1, 2, 1, 1, 2])
    parks = layer([cells_box(0, 0, 10, 10)])
    table = access(people, parks=parks, counts=["old"], by=["income", "tenure"]).subgroups
    assert table["part"].tolist()[:3] == ["everyone", "", "lowest fifth"]
    assert table["residents"].tolist() == pytest.approx([500, 80, *[80] * 5, 300, 200])
    assert table["green_percent"].tolist() == pytest.approx([40, 25, 0, 0, 50, 100, 100, 200 / 3, 0])


@pytest.mark.parametrize("values", [[900, 800, 1, 700, 600], [0.2, 0.1, 0, 0.3, 0.4]])
def test_an_income_or_a_share_is_no_count(values):
    with pytest.raises(InputError, match="give it as 'by'"):
        access(town_of(field=values), parks=layer([cells_box(0, 0, 10, 10)]), counts=["field"])


def test_a_field_that_is_called_a_percentage_is_no_count():
    with pytest.raises(InputError, match="give it as 'by'"):
        access(town_of(pct_old=[5, 9, 0, 30, 20]), parks=layer([cells_box(0, 0, 10, 10)]), counts=["pct_old"])


def test_the_standards_state_their_thresholds():
    table = access(town_of(), parks=layer([cells_box(0, 0, 10, 10)])).standards.set_index("criterion")
    assert table.iloc[-1][["least_ha", "distance_m"]].tolist() == [0.2, 500]
    assert table.filter(like="EU", axis=0)["base_year"].tolist() == [2024, 2024] and pd.isna(table["base_year"].iloc[0])
