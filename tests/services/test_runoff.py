import numpy as np
import pandas as pd
import pytest
import rasterio
from builders import cells_box, geotiff, layer, raster, read, town
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from bluegreen import ArrayRaster, InputError, carbon, open_raster, runoff
from bluegreen.services.rainfall import capture_ratio, design_depth
from bluegreen.services.storm import runoff_depth

GROUPS = {"blue": [1], "green": [2], "roads": [3], "bare": [4]}
ALL_RUNS_OFF = pd.DataFrame({"class": [3], **{f"cn_{soil}": [100] for soil in "abcd"}})


def storm(cells, heights, rain_mm, **options):
    land = raster(np.asarray(cells, np.uint8))
    return runoff(land, groups=GROUPS, terrain=raster(np.asarray(heights, float)), rain_mm=rain_mm, **options)


def plane(result, name):
    return result.rasters[name].read().values[0]


def hills(seed, side=40):
    rng = np.random.default_rng(seed)
    return 20 * gaussian_filter(rng.normal(size=(side, side)), 2) + 0.3 * rng.random((side, side))


def test_tr55s_table_of_runoff(data):
    table = pd.read_csv(data / "services" / "tr55" / "table_2-1_runoff_inches.csv", index_col=0)
    numbers = np.array([float(name.split()[-1]) for name in table])
    misses = abs(np.array([runoff_depth(25.4 * rain, numbers) / 25.4 for rain in table.index]) - table.to_numpy())
    assert misses.size == 286 and (misses > 0.011).sum() == 1 and misses.max() < 0.014  # one is misprinted


def test_the_paving_of_a_suburb_runs_off_in_a_small_storm_too():
    """Of 25 mm, paving sheds 19.7 and a lawn nothing."""
    table = pd.DataFrame({"class": [1, 2, 3], "sealed": [0.35, None, None], "CN": [None, 98, None], "source": "x"})
    found = runoff(
        raster(np.array([[1, 2, 3]], np.uint8)), coefficients=table.assign(role=[None, None, "Green"]), rain_mm=25
    )
    assert plane(found, "runoff_mm")[0] == pytest.approx([0.35 * 19.7, 19.7, 0], abs=0.01)


def test_invests_storm_and_year_are_matched(data, tmp_path, command):
    folder = data / "services" / "invest_reference"
    inputs = folder / "inputs"
    options = [
        "--coefficients",
        inputs / "table.csv",
        "--soil",
        inputs / "soil.tif",
        "--districts",
        inputs / "zones.gpkg",
    ]
    command("runoff", inputs / "landcover.tif", *options, "--rain", 80, "--annual-rain", 1100, "--out", tmp_path)
    for name, expected in (
        ("runoff_mm", read(folder / "flood" / "q_mm.tif")),
        ("retained_mm", read(folder / "stormwater" / "retention_volume.tif") / 0.9),
    ):
        found = read(tmp_path / f"{name}.tif")
        assert (np.isnan(found) == (expected < 0)).all() and np.nanmax(abs(found - expected)) < 0.001
    table = pd.read_csv(tmp_path / "runoff.csv")[1:]
    assert table["runoff_m3"].tolist() == pytest.approx([600443.25, 722063.56], rel=1e-5)
    assert table["retained_m3"].tolist() == pytest.approx([28904280, 27407834], rel=1e-5)


def test_a_deluge_fills_denmarks_depressions_to_their_known_depths(data):
    folder = data / "services" / "terrain"
    grid = open_raster(folder / "denmark_dtm.tif").grid
    paved = ArrayRaster(np.full(grid.shape, 3, np.uint8), grid)
    known = read(folder / "denmark_depths.tif")
    small, great = (
        plane(runoff(paved, groups=GROUPS, terrain=folder / "denmark_dtm.tif", rain_mm=rain), "ponding_m")
        for rain in (20, 2000)
    )
    assert abs(great - known).max() < 1e-4
    assert (small <= known + 1e-4).all() and 0 < small.mean() < 0.015


def test_water_fills_the_nearest_low_point_and_then_spills_to_the_next():
    """A trough with two low points and a sill of 1 m. The 5 cells on the left drain to the shallow one."""
    heights = np.full((5, 10), 0.0)
    heights[1:4, 1:9] = 9
    heights[2, 1:9] = [9, 4, 3, 2, 0.5, 1, -3, 9]
    cells = np.full(heights.shape, 2)
    cells[2, 2:6] = 3
    table = pd.concat([ALL_RUNS_OFF, ALL_RUNS_OFF * 0 + [2, 0, 0, 0, 0]])

    def depths(rain_mm):
        return plane(storm(cells, heights, rain_mm, coefficients=table), "ponding_m")[2, 4:8]

    assert depths(100) == pytest.approx([0, 0.4, 0, 0])
    assert depths(500) == pytest.approx([0, 0.5, 0, 1.5])
    assert depths(1375) == pytest.approx([0, 0.5 + 1 / 3, 1 / 3, 4 + 1 / 3])


@settings(max_examples=30)
@given(st.integers(0, 999), st.floats(1, 600), st.booleans())
def test_water_is_conserved_and_stands_level(seed, rain_mm, is_stepped):
    heights = hills(seed).round(0 if is_stepped else 4)
    cells = town(40, seed)
    found = storm(cells, heights, rain_mm)
    balance = found.balance
    depths = plane(found, "ponding_m")
    assert balance["rain_m3"] == pytest.approx(sum(balance.values()) - balance["rain_m3"], rel=1e-5)
    assert balance["ponded_m3"] == pytest.approx(100 * depths.sum(dtype=float), rel=1e-5)
    assert balance["held_m3"] == pytest.approx(
        0.1 * (rain_mm - plane(found, "runoff_mm").astype(float)).sum(), rel=1e-4
    )
    surface = heights + depths
    for shift in ((0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0)):
        is_beside_land = (depths > 0) & np.roll(cells != 1, shift, (0, 1))
        assert (surface <= np.roll(surface, shift, (0, 1)) + 1e-4)[is_beside_land].all()


@settings(max_examples=30)
@given(st.integers(0, 999), st.floats(5, 400), st.sampled_from([1, 2]), st.sampled_from("ABCD"))
def test_unsealing_never_adds_flooding(seed, rain_mm, new, soil):
    before = np.where(town(40, seed) == 1, 3, town(40, seed))
    top, left = np.random.default_rng(seed).integers(0, 34, 2)
    after = before.copy()
    after[top : top + 6, left : left + 6] = new
    after = np.where(before == 3, after, before)
    was, now = (storm(cells, hills(seed), rain_mm, soil=soil) for cells in (before, after))
    assert (plane(now, "runoff_mm") <= plane(was, "runoff_mm")).all()
    assert (plane(now, "ponding_m") <= plane(was, "ponding_m") + 1e-5).all()
    assert now.table["retained_percent"][0] >= was.table["retained_percent"][0]


def test_a_rain_garden_catches_from_upstream_until_it_is_full():
    """A valley whose 9 x 20 cells above the garden all drain through it."""
    rows, columns = np.indices((30, 11))
    heights = abs(columns - 5.0) + 0.01 * (30 - rows) + 100 * ((columns % 10 == 0) | (rows == 0))
    cells = np.where((columns % 10 == 0) | (rows == 0), 2, 3)
    table = pd.concat([ALL_RUNS_OFF, ALL_RUNS_OFF * 0 + [2, 0, 0, 0, 0]])
    sites = layer([cells_box(21, 1, 22, 10)], depth_m=[0.5])
    little, much = (storm(cells, heights, rain, sites=sites, coefficients=table).ponds.iloc[0] for rain in (10, 100))
    assert little[["name", "room_m3", "caught_m3"]].tolist() == ["site 1", pytest.approx(441), pytest.approx(180)]
    assert much["caught_m3"] == pytest.approx(much["room_m3"]) == pytest.approx(360)


def test_a_river_carries_water_off_though_a_bridge_dams_it_in_the_terrain():
    rows, columns = np.indices((20, 11))
    heights = abs(columns - 5.0) + 3 * ((rows == 0) | (rows == 19))
    found = storm(np.where((columns == 5) & (rows % 17 != 1), 1, 3), heights + abs(rows - 10) / 100, 200)
    assert found.balance["ponded_m3"] == 0 and found.balance["gone_m3"] == pytest.approx(found.table["runoff_m3"][0])


def bowl():
    return np.hypot(*(np.indices((21, 21)) - 10)) / 10


def test_a_gap_in_the_map_is_no_drain():
    cells = np.full((21, 21), 3, np.uint8)
    cells[10, 10] = 0
    found = runoff(raster(cells, nodata=0), groups=GROUPS, terrain=raster(bowl()))
    assert found.balance["ponded_m3"] == pytest.approx(storm(0 * cells + 3, bowl(), 50).balance["ponded_m3"], rel=0.01)


def test_heights_in_feet_pond_as_those_in_metres(tmp_path):
    with rasterio.open(geotiff(tmp_path / "feet.tif", bowl() / 0.3048 + 9), "r+") as file:
        file.units = ["ft"]
    cells = np.full((21, 21), 3, np.uint8)
    found = runoff(raster(cells), groups=GROUPS, terrain=tmp_path / "feet.tif")
    assert plane(found, "ponding_m") == pytest.approx(plane(storm(cells, bowl(), 50), "ponding_m"), abs=1e-4)


def test_the_capture_ratio_is_a_share_of_the_rain_by_hand():
    days = np.array([0, 1, 2, 10, 10, 30, 50.0])
    assert capture_ratio(days, 20) == pytest.approx(60) and design_depth(days, 60) == pytest.approx(20)
    assert design_depth(days, 20) == pytest.approx(5)


def rain_record():
    dates = pd.date_range("2001-01-01", "2004-12-31")
    rain = np.where(np.arange(len(dates)) % 10 == 0, np.arange(len(dates)) // 10 % 3 * 20 + 10, 0)
    return pd.DataFrame({"date": dates.strftime("%Y-%m-%d"), "rain": rain.astype(float)})


@pytest.mark.parametrize(
    "saved",
    [
        lambda table: table,
        lambda table: table[table["rain"] > 0],
        lambda table: table.assign(rain=table["rain"] / 25.4).rename(columns={"rain": "PRCP (in)"}),
        lambda table: pd.DataFrame(
            {"年": table["date"].str[:4], "月": 1, "日": 2, "降水量(0.1mm)": 10 * table["rain"]}
        ),
        lambda table: table.assign(rain=table["rain"].replace(0, None)),
        lambda table: table.assign(rain=table["rain"].mask(table.index % 100 == 5, 999.9)),
        lambda table: table.assign(rain=10 * table["rain"]).rename(columns={"rain": "Rain (tenths of mm)"}),
        lambda table: table.assign(rain=table["rain"] / 10).rename(columns={"rain": "rain_cm"}),
        lambda table: table[(table["rain"] > 0) | (table.index % 100 == 5)],
        lambda table: table.assign(rain=table["rain"].astype(object).replace(0.0, "T"), tmax=20.5),
    ],
)
def test_storage_for_a_sponge_city_from_a_record_as_people_save_it(tmp_path, saved):
    """Days of 10, 30 and 50 mm: 75% of their 90 mm is held by a depth of 28.75."""
    saved(rain_record()).to_csv(tmp_path / "rain.csv", index=False)
    half_paved = raster(np.array([[2, 3]], np.uint8).repeat(50, 0))
    found = runoff(half_paved, groups=GROUPS, daily_rain=tmp_path / "rain.csv")
    assert (found.rainfall.design_mm, found.rainfall.annual_mm) == pytest.approx((28.75, 49 * 90 / 4))
    assert found.table["storage_m3"][0] == pytest.approx(10 * 28.75 * 0.5 * 1)


def test_carbon_by_hand():
    table = carbon(raster(np.array([[2, 5, 3, 5]], np.uint8), 100), groups=GROUPS | {"canopy": [5]})
    assert table.iloc[0, 1:].tolist() == pytest.approx([2, 153.8, 4.1, 4.1 * 44 / 12])
    with pytest.raises(InputError, match="known to be trees"):
        carbon(raster(town(16)), groups=GROUPS)


def test_bad_input_is_named_and_writes_nothing(tmp_path, command):
    path = geotiff(tmp_path / "map.tif", town(40))
    groups = [part for name, (value,) in GROUPS.items() for part in ("--group", f"{name}={value}")]
    half = geotiff(tmp_path / "half.tif", hills(0)[:20])
    assert "does not cover" in command("runoff", path, *groups, "--terrain", half, "--out", tmp_path / "o", code=2).err
    assert "class 4" in command("runoff", path, *groups[:-2], "--out", tmp_path / "o", code=2).err
    assert not (tmp_path / "o").exists()
    record = rain_record()
    for options, cause in (
        ({"soil": "B/D"}, "A, B, C or D"),
        ({"soil": raster(np.full((40, 40), 12, np.uint8))}, "dual group"),
        ({"rain_mm": -5}, "millimetres"),
        ({"capture_percent": 75}, "daily rain"),
        ({"daily_rain": record, "capture_percent": 0.75}, "percentage"),
        ({"daily_rain": record[:200]}, "no whole calendar year"),
        ({"daily_rain": record[record["date"].str[5:7].between("05", "09")]}, "every season"),
        ({"daily_rain": record.assign(rain=record["rain"] / 25.4)}, "inches"),
        ({"terrain": raster(np.where(np.arange(40) < 20, 50 + hills(0), 0))}, "does not cover"),
        ({"daily_rain": pd.concat([record, record])}, "one row a day"),
        ({"daily_rain": record.assign(rain=record["rain"] * 10)}, "tenths"),
        ({"terrain": raster(hills(0)), "sites": layer([cells_box(50, 50, 52, 52), cells_box(1, 1, 3, 3)])}, "shape 1"),
    ):
        with pytest.raises(InputError, match=cause):
            runoff(path, groups=GROUPS, **options)
