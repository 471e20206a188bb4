"""What is outside a raster, and what is no map at all."""

import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio
from builders import NORTH, UTM, WEST, cells_box, geotiff, layer, map_study, raster, read, small_study, town, transform
from rasterio.warp import Resampling, reproject

from bluegreen import InputError, classify, land_change, landscape_metrics, open_raster, run_study
from bluegreen.geo.reading import open_image, open_map

pytestmark = pytest.mark.usefixtures("without_figures")
ROWS, COLUMNS = np.indices((120, 120))
DISC = np.hypot(ROWS - 59.5, COLUMNS - 59.5) < 60
OUTLINES = {
    "a boundary": DISC,
    "an enclave": DISC & (np.hypot(ROWS - 50, COLUMNS - 70) > 9),
    "islands": (np.hypot(ROWS - 30, COLUMNS - 30) < 30) | (np.hypot(ROWS - 90, COLUMNS - 90) < 30),
    "a turned scene": (np.abs(ROWS - 59.5) + np.abs(COLUMNS - 59.5)) < 75,
    "one side": COLUMNS < 90,
    "one corner": ROWS + COLUMNS > 70,
}


def shares(source, **options):
    return landscape_metrics(source, metrics="PLAND", **options).set_index("class")["PLAND"].to_dict()


def counted(cells):
    values, counts = np.unique(cells, return_counts=True)
    return pytest.approx(dict(zip(values.tolist(), 100 * counts / cells.size, strict=True)))


@pytest.mark.parametrize("outline", OUTLINES)
@pytest.mark.parametrize(
    ("fill", "dtype"), [(0, "u1"), (255, "u1"), (-9999, "i2"), (65535, "u2"), (0, "f4"), (-1, "i2")]
)
def test_an_undeclared_margin_is_outside(tmp_path, outline, fill, dtype):
    cells = np.where(OUTLINES[outline], town().astype(dtype), fill).astype(dtype)
    assert shares(geotiff(tmp_path / "m.tif", cells)) == counted(town()[OUTLINES[outline]])


def test_a_real_class_0_stays(tmp_path):
    for cells in (town() - 1, (town() + 1) % 4, DISC.astype("u1"), 255 * DISC.astype("u1"), 85 * (town() - 1)):
        assert shares(geotiff(tmp_path / "m.tif", cells)) == counted(cells)


def test_no_class_of_a_real_map_is_taken_for_a_margin_when_it_is_numbered_0(data, tmp_path):
    for name in ("augusta_nlcd", "podlasie_ccilc", "landscape", *(f"stack_{number}" for number in (1, 2, 3, 4, 6))):
        cells = read(data / "pattern" / "rasters" / f"{name}.tif")
        for value in np.unique(cells):
            path = geotiff(tmp_path / "m.tif", np.where(cells == value, 0, cells + 1).astype("u1"))
            assert open_map(path).read().valid.all(), (name, value)


def test_the_user_the_legend_and_the_file_each_settle_it(tmp_path):
    clipped = town() * DISC
    path = geotiff(tmp_path / "m.tif", clipped)
    assert shares(path, nodata="none") == shares(path, nodata=255) == counted(clipped)
    assert shares(geotiff(tmp_path / "declared.tif", clipped, nodata=255)) == counted(clipped)
    assert shares(path, groups={"sea": [0]})["sea"] == pytest.approx(100 * (~DISC).mean())
    assert shares(geotiff(tmp_path / "whole.tif", town()), nodata=3) == counted(town()[town() != 3])
    for head, classes, green in (
        ("", "[1]", town()[DISC]),
        ("", "[0, 1]", clipped),
        ('nodata = "none"', "[1]", clipped),
    ):
        study = map_study(tmp_path, {2020: clipped}, head)
        study.write_text(study.read_text().replace("[1]", classes))
        metrics = run_study(study, tmp_path / "out").tables["metrics"].set_index("class")
        assert metrics["PLAND"]["green"] == pytest.approx(100 * (green == 2).mean())


def test_a_0_that_is_both_margin_and_lakes_is_refused(tmp_path, command):
    path = geotiff(tmp_path / "m.tif", np.pad(town(240) - 1, 20))
    assert "--nodata 0 or --nodata none" in command("metrics", path, code=2).err
    assert len(command("metrics", path, "--nodata", 0).out.splitlines()) == 1 + 3


def test_years_that_disagree_on_what_0_is_are_refused(tmp_path):
    coast, with_lakes = town() * (COLUMNS < 90), (town() - 1) * (COLUMNS < 100)
    with pytest.raises(InputError, match=r"like a margin in .*2018.* like a class in .*2022"):
        land_change([geotiff(tmp_path / "2018.tif", coast), geotiff(tmp_path / "2022.tif", with_lakes)])


def test_a_shore_and_a_path_one_cell_wide_are_no_blend():
    cells = np.tile(np.repeat([1, 2, 3, 4, 5], [20, 1, 20, 1, 20]).astype("u1"), (60, 1))
    assert len(shares(raster(cells))) == 5


def test_the_collar_of_an_image_is_no_water(tmp_path):
    small_study(tmp_path)
    image = np.pad(read(tmp_path / "2020.tif"), ((0, 0), (0, 30), (0, 50)))
    result = classify(geotiff(tmp_path / "i.tif", image), tmp_path / "samples.gpkg")
    assert result.classes.set_index("class")["area_ha"].to_dict() == pytest.approx({"water": 6, "wood": 30, "town": 24})


@pytest.mark.parametrize("level", [0, 255])
def test_a_photo_loses_its_collar_and_keeps_its_shadows_and_roofs(tmp_path, level):
    photo = np.array([(0, 0, 0), (25, 45, 70), (50, 120, 50), (170, 160, 160), (190, 160, 100)])[town()]
    photo = (photo + np.random.default_rng(0).normal(0, 5, photo.shape)).clip(1, 254).transpose(2, 0, 1)
    photo[:, 58:61, 58:61] = level
    photo = np.where(DISC, photo, level).astype("u1")
    assert (open_image(geotiff(tmp_path / "i.tif", photo)).read().valid == DISC).all()
    rasterio.shutil.copy(tmp_path / "i.tif", tmp_path / "i.jpg", driver="JPEG", quality=85)
    valid = open_image(tmp_path / "i.jpg").read().valid
    assert (valid != DISC).mean() < 0.01 and valid[58:61, 58:61].all()


@pytest.mark.parametrize("flipped", [False, True])
def test_years_are_compared_on_the_ground_that_all_cover(tmp_path, flipped):
    cells = town()
    cells[:, 60:][cells[:, 60:] == 3] = 2
    maps = [cells, cells[:, :60], np.where(ROWS < 100, cells, 0).astype("u1")]
    study = map_study(tmp_path, dict(zip((2017, 2020, 2024), maps[:: -1 if flipped else 1], strict=True)))
    result, files = run_study(study, tmp_path / "out"), sorted(tmp_path.glob("20*.tif"))
    assert result.quality["lqci"].nunique() == 1 and any("60.0 ha" in str(note) for note in result.results.notes)
    green = landscape_metrics(files, metrics="CA").query("`class` == 2")["CA"]
    assert green.tolist() == pytest.approx([(cells[:100, :60] == 2).sum() / 100] * 3)
    assert land_change(files).gains["net_ha"].abs().max() == 0


def test_a_smaller_image_is_not_filled_in_from_another_year(tmp_path):
    study = small_study(tmp_path)
    geotiff(tmp_path / "2021.tif", read(tmp_path / "2021.tif")[:, :50], names=("blue", "green", "red", "nir"))
    metrics = run_study(study, tmp_path / "out").tables["metrics"]
    assert metrics.query("`class` == 'green'")["CA"].tolist() == pytest.approx([25, 22.5], abs=0.1)


def test_maps_of_different_places_keep_their_own_ground(tmp_path):
    files = [
        geotiff(tmp_path / "a.tif", town()),
        geotiff(tmp_path / "b.tif", town(64), where=transform(west=WEST + 9e3)),
    ]
    assert landscape_metrics(files, level="landscape", metrics="TA")["TA"].tolist() == pytest.approx([144, 40.96])


@pytest.mark.parametrize("method", ["bilinear", "cubic", "average"])
@pytest.mark.parametrize("cell", [10.3, 4.0])
def test_a_map_whose_classes_were_blended_is_refused(tmp_path, method, cell):
    def moved(resampling):
        cells = np.zeros((int(1100 / cell),) * 2, np.uint8)
        where = transform(cell, west=WEST + 33, north=NORTH - 37)
        ends = {"src_transform": transform(), "src_crs": UTM, "dst_transform": where, "dst_crs": UTM}
        reproject(np.array([0, 80, 10, 50, 60], "u1")[town()], cells, resampling=Resampling[resampling], **ends)
        return geotiff(tmp_path / "m.tif", cells, where=where)

    assert len(shares(moved("nearest"))) == 4
    with pytest.raises(InputError, match="resampled"):
        shares(moved(method))


NAMES = ["", "水体", "林地", "Built", "Vacant"]
SIDECARS = {
    "categories": f"<CategoryNames>{''.join(f'<Category>{name}</Category>' for name in NAMES)}</CategoryNames>",
    "table": "<GDALRasterAttributeTable>"
    '<FieldDefn index="0"><Name>Value</Name><Type>0</Type><Usage>5</Usage></FieldDefn>'
    '<FieldDefn index="1"><Name>Cover</Name><Type>2</Type><Usage>2</Usage></FieldDefn>'
    + "".join(f'<Row index="{value - 1}"><F>{value}</F><F>{NAMES[value]}</F></Row>' for value in range(1, 5))
    + "</GDALRasterAttributeTable>",
}


@pytest.mark.parametrize("kept_in", [*SIDECARS, "utf-8", "gbk"])
def test_class_names_are_read_wherever_a_gis_keeps_them(tmp_path, kept_in):
    path = geotiff(tmp_path / "m.tif", town())
    if kept_in in SIDECARS:
        text = f'<PAMDataset><PAMRasterBand band="1">{SIDECARS[kept_in]}</PAMRasterBand></PAMDataset>'
        (tmp_path / "m.tif.aux.xml").write_text(text, "utf-8")
    else:
        table = pd.DataFrame({"Value": [4, 3, 2, 1], "Count": 9.0, "Code": list("4321"), "Class": NAMES[:0:-1]})
        pyogrio.write_dataframe(table, f"{path}.vat.dbf", driver="ESRI Shapefile", encoding=kept_in)
        (tmp_path / "m.tif.vat.cpg").unlink()
    assert open_raster(path).legend.names == dict(list(enumerate(NAMES))[1:])


def test_corines_attribute_table(data):
    names = open_raster(data / "design" / "sao_miguel" / "clc2018_v2020_20u1.tif").legend.names
    assert (names[10], names[44]) == ("Green urban areas", "Sea and ocean")


def test_a_raster_in_degrees_that_does_not_say_so_has_true_areas(tmp_path):
    where = transform(0.0003, west=104.7, north=31.5)
    bare, stated = (geotiff(tmp_path / f"{n}.tif", town(), crs=crs, where=where) for n, crs in enumerate((None, 4326)))
    assert landscape_metrics(bare).equals(landscape_metrics(stated))


def test_a_zone_smaller_than_a_cell_has_a_row_and_an_empty_one_is_named(tmp_path, caplog):
    zones = layer(
        [cells_box(50, 50, 90, 90), cells_box(60.6, 60.6, 60.9, 60.9), cells_box(0, 0, 5, 5)], name=list("abc")
    )
    table = landscape_metrics(geotiff(tmp_path / "m.tif", town() * DISC), level="landscape", metrics="TA", zones=zones)
    assert table.set_index("zone")["TA"].to_dict() == pytest.approx({"a": 16, "b": 0.01})
    assert "lie in: b." in caplog.text and "left out: c." in caplog.text
