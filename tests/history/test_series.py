"""Studies of several years, on synthetic images with known histories."""

import numpy as np
import pandas as pd
import pytest
from builders import cells_box, geotiff, layer, raster

from bluegreen import InputError, Study, classify
from bluegreen.geo.raster import Pixels
from bluegreen.history.farmland import with_farmland

BANDS = ("blue", "green", "red", "nir")
NAMES = np.array(["water", "wood", "town", "sand"])
WATER, WOOD, TOWN, SAND = range(4)
SPECTRA = np.array([(6, 8, 5, 2), (3, 7, 3, 40), (18, 20, 22, 25), (18, 27, 36, 42)]) / 100
CLASSES = {"blue": ["water"], "green": ["wood"]}


def land(river=10, town_from=70):
    """A lake, a river four cells wide, and a town at the east of a wood."""
    cover = np.full((60, 100), WOOD)
    cover[:, town_from:] = TOWN
    cover[:, river : river + 4] = WATER
    cover[:12, :8] = WATER
    return cover


def photograph(cover, seed, spectra=None):
    """Under a light of its own. The ground's grain is the same at every date."""
    rng = np.random.default_rng(seed)
    grain = np.random.default_rng(0).uniform(0.9, 1.1, cover.shape)
    clean = (SPECTRA[cover].transpose(2, 0, 1) if spectra is None else spectra) * grain
    lit = clean * rng.uniform(0.75, 1.25, (4, 1, 1)) + rng.uniform(0, 0.03, (4, 1, 1))
    return (lit + rng.normal(0, 0.003, lit.shape)).astype(np.float32)


def samples(cover, columns, **fields):
    corners = [(top, left) for left in columns for top in (15, 30, 45)]
    boxes = [cells_box(top, left, top + 3, left + 3) for top, left in corners]
    return layer(boxes, **{"class": [NAMES[cover[corner]] for corner in corners]}, **fields)


def mapped(images, classes=CLASSES, **imagery):
    years = {2000 + index: raster(image, bands=BANDS[-len(image) :]) for index, image in enumerate(images)}
    maps = Study({"classes": classes, "imagery": {"years": years, **imagery}}).maps()
    names = dict(zip(maps.classes["code"], maps.classes["name"], strict=True))
    return np.vectorize(names.get)([each.read().values[0] for each in maps.rasters.values()]), maps.quality


MEANDER = [land(10, 90), land(20, 80), land(10, 70), land(30, 60)]
IMAGES = [photograph(cover, seed) for seed, cover in enumerate(MEANDER)]


@pytest.mark.parametrize("method", ["pixels", "paper"])
@pytest.mark.parametrize(("home", "columns"), [(0, (10, 40, 75, 95)), (3, (30, 40, 65, 95))])
def test_samples_of_any_one_year_map_a_growing_town_and_a_moving_river(home, columns, method):
    found, quality = mapped(IMAGES, training=samples(MEANDER[home], columns), method=method)
    assert (found == NAMES[MEANDER]).mean() > (0.999 if method == "pixels" else 0.95)
    assert (MEANDER[quality["base_year"][0] - 2000] == WATER)[30, columns[0]]


def test_samples_dated_in_one_year_serve_all():
    found, quality = mapped(IMAGES, training=samples(MEANDER[1], (20, 40, 95), year=2001))
    assert (found == NAMES[MEANDER]).mean() > 0.999 and set(quality["base_year"]) == {2001}


def test_a_year_that_is_trained_anew_borrows_for_a_class_whose_samples_all_moved():
    """Every water sample lies in the river of the last year, and only the lake stays."""
    found, _ = mapped(IMAGES, training=samples(MEANDER[3], (30, 40, 95)), normalise=False)
    assert (found == NAMES[MEANDER]).mean() > 0.999


def test_samples_drawn_on_different_dates_teach_only_where_they_are_right(caplog):
    covers = [land(town_from=90), land(town_from=60)]
    drawn = pd.concat([samples(covers[1], (10, 30, 40, 62, 66, 95)), samples(covers[0], (75,))], ignore_index=True)
    found, _ = mapped([photograph(cover, seed) for seed, cover in enumerate(covers)], training=drawn)
    assert (found == NAMES[covers]).mean() > 0.999 and "3 samples lie on ground that changed" in caplog.text


def test_a_class_may_have_samples_in_one_year_alone():
    covers = [land(), land(), land()]
    covers[0][:, 40:50] = SAND
    drawn = samples(covers[0], (10, 25, 42, 90), year=np.repeat([None, None, 2000, None], 3))
    found, _ = mapped([photograph(cover, seed) for seed, cover in enumerate(covers)], training=drawn)
    assert (found == NAMES[covers]).mean() > 0.999


def test_a_stored_model_maps_every_year_from_the_one_that_it_knows(tmp_path):
    classify(raster(IMAGES[1], bands=BANDS), samples(MEANDER[1], (20, 40, 95)), out=tmp_path / "m.tif")
    found, quality = mapped(IMAGES, model=tmp_path / "m.model.json")
    assert (found == NAMES[MEANDER]).mean() > 0.999 and set(quality["base_year"]) == {2001}
    with pytest.raises(InputError, match="both samples and a stored model"):
        mapped(IMAGES, model=tmp_path / "m.model.json", training=samples(MEANDER[1], (20, 40, 95)))
    with pytest.raises(InputError, match="base_year"):
        mapped(IMAGES, model=tmp_path / "m.model.json", base_year=1999)


def test_a_class_whose_samples_are_all_of_a_year_with_no_image_keeps_them(caplog):
    drawn = samples(MEANDER[3], (30, 40, 45, 95), year=np.repeat([1999, None, 1990, None], 3))
    found, _ = mapped(IMAGES, training=drawn)
    assert (found == NAMES[MEANDER]).mean() > 0.999 and "3 samples are of 1990" in caplog.text


def test_a_year_with_fewer_bands_is_trained_on_its_own():
    found, _ = mapped([IMAGES[0][1:], *IMAGES[1:]], training=samples(MEANDER[3], (30, 40, 95)))
    assert (found == NAMES[MEANDER]).mean() > 0.995


def test_a_change_too_slow_to_show_between_two_dates_is_kept():
    cover = land()
    is_thinned = (np.arange(100) // 20 == 2) & (cover == WOOD)
    start = SPECTRA[cover].transpose(2, 0, 1)
    towards = is_thinned * (SPECTRA[TOWN] - SPECTRA[WOOD])[:, None, None]
    images = [photograph(cover, seed, start + part * towards) for seed, part in enumerate(np.linspace(0, 1, 16))]
    found, _ = mapped(images, training=samples(cover, (10, 25, 90)), base_year=2000)
    share = (found == "wood")[:, is_thinned].mean(axis=1)
    assert share[:4].min() == 1 and share[-3:].max() == 0 and (np.diff(share) <= 0).all()


def test_ground_on_the_edge_of_a_class_does_not_flicker_also_where_the_base_year_hides_it():
    cover = land()
    spectra = SPECTRA[cover].transpose(2, 0, 1)
    spectra[:, :, 30:70] = np.linspace(SPECTRA[WOOD], SPECTRA[TOWN], 120)[40:80].T[:, None]
    images = [photograph(cover, seed, spectra) for seed in range(5)]
    images[2][:, :30, 30:70] = np.nan
    found, quality = mapped(images, training=samples(cover, (10, 25, 90)), base_year=2002)
    assert quality["steadied_percent"].max() > 0.4 and (found != found[2]).mean() < 0.0005


def test_regions_change_whole_and_leave_no_slivers():
    covers = [land(town_from=start).repeat(4, axis=0).repeat(4, axis=1) for start in (70, 50)]
    images = {2000 + seed: raster(photograph(cover, seed), 1.0, bands=BANDS) for seed, cover in enumerate(covers)}
    labels = np.zeros(covers[0].shape, np.uint8)
    labels[4::16, 4::8] = covers[0][4::16, 4::8] + 1
    imagery = {"years": images, "training": raster(labels, 1.0), "method": "regions"}
    metrics = Study({"classes": {"blue": 1, "green": 2}, "imagery": imagery}).metrics().table
    green = metrics[metrics["class"] == "green"]
    assert green["PLAND"].tolist() == pytest.approx([100 * (cover == WOOD).mean() for cover in covers], abs=0.5)
    assert green["NP"].tolist() == [2, 2]


def scenes(folder, year, covers):
    images = (
        SPECTRA[cover].transpose(2, 0, 1) + np.random.default_rng(year).normal(0, 0.002, (4, 60, 100))
        for cover in covers
    )
    return [
        geotiff(folder / f"{year}_{index}.tif", image.astype(np.float32), names=BANDS)
        for index, image in enumerate(images)
    ]


def test_several_scenes_tell_a_field_from_a_wood_and_one_scene_says_that_it_cannot(tmp_path, without_figures):
    sown = land()
    reaped = land()
    reaped[:, 40:60] = SAND
    years = {2020: scenes(tmp_path, 2020, [sown, sown, reaped]), 2021: scenes(tmp_path, 2021, [reaped, sown, reaped])}
    result = Study({"imagery": {"years": years}}).report(tmp_path / "several")
    cover = result.tables["metrics"].pivot(index="year", columns="class", values="PLAND")
    assert cover["crops"].tolist() == [20, 20] and cover["green"].tolist() == pytest.approx([44.4, 44.4])
    assert "with any crops" not in " ".join(result.findings)
    for name, files in (("one", years[2020][:1]), ("one season", years[2020][:2])):
        result = Study({"imagery": {"years": {2020: files}}}).report(tmp_path / name)
        assert "with any crops" in " ".join(result.findings)
    # A wood that was felled in the only year of several scenes was no field before.
    felled = Study({"imagery": {"years": {2019: years[2020][0], 2020: years[2021]}}}).metrics().table
    assert felled[felled["class"] == "green"]["PLAND"].tolist() == pytest.approx([64.4, 44.4])


@pytest.mark.parametrize(
    ("classes", "turned", "expected"),
    [
        ("2", "1", "5"),  # one year is all the evidence there is
        ("24242", "11011", "55555"),  # the scenes missed a harvest
        ("22222", "01111", "55555"),  # and so they may in the first year
        ("22244", "00100", "22244"),  # a wood was cleared in mid-year
        ("22222", "00111", "22555"),  # a wood became a field
        ("22222", "11100", "55522"),  # a field became a park
        ("2233", "1100", "5533"),
        ("222", "1-1", "555"),  # a year of one clear view
    ],
)
def test_farmland_through_the_years(classes, turned, expected):
    years = list(range(len(classes)))
    cropped = {year: Pixels(np.array([[[each == "1"]]]), np.array([[each != "-"]])) for year, each in enumerate(turned)}
    found, _ = with_farmland(np.array(list(classes), np.uint8).reshape(-1, 1, 1), years, cropped)
    assert "".join(map(str, found.ravel())) == expected


def test_other_still_names_the_land_that_is_neither_water_nor_green():
    cover = land()
    cover[:, 40:55] = SAND
    image = raster((SPECTRA[cover].transpose(2, 0, 1)).astype(np.float32), bands=BANDS)
    study = Study({"classes": {"residential": ["other"]}, "imagery": {"years": {2020: image}}})
    assert study.maps().classes["role"].tolist() == ["water", "plants", "built", "built"]
    design = {"budget": 1e6, "eligible": ["other"], "objective": "connectivity", "alternatives": 0}
    assert study.changed(design=design).design().summary["sites"][1] > 0
