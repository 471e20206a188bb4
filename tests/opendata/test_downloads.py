import json
import time

import numpy as np
import pytest
import rasterio
import shapely
from builders import geotiff, read

from bluegreen import InputError, watching
from bluegreen.geo.grid import north_up
from bluegreen.geo.osm import read_osm
from bluegreen.opendata import overpass, products
from bluegreen.opendata.remote import RemoteFile
from bluegreen.opendata.sources import sources_with

SQUARE = shapely.box(15.01, 45.11, 15.02, 45.12)


@pytest.fixture
def blob(server):
    content = np.random.default_rng(0).bytes(400_000)
    (server.folder / "blob").write_bytes(content)
    return f"{server.mirrors['landsat']}blob", content


@pytest.mark.parametrize("fault", [429, 503, "html", "cut", "whole"])
def test_a_passing_fault_changes_nothing(server, blob, fault):
    url, content = blob
    server.fail(["blob", fault, 1])
    start = time.monotonic()
    assert RemoteFile(url).read(5, 10**6) == content[5:]
    assert fault != 429 or time.monotonic() - start >= 1  # as its Retry-After asks


def test_a_cut_download_resumes_and_shows_its_size_first(server, blob):
    url, content = blob
    file = RemoteFile(url)
    server.fail(["blob", "cut", 999])
    with pytest.raises(InputError, match="broke off"):
        file.download([(0, len(content))], "it")
    server.fail()
    heard = []
    with watching(lambda label, *_: heard.append((label, server.sent()))):
        RemoteFile(url).download([(0, len(content))], "it")
    assert heard == [("Downloading it (0.1 MB)", [])] and sum(server.sent()) < len(content) / 6
    assert file.read(0, len(content)) == content


def test_a_lasting_error_page_or_a_damaged_file_is_not_kept(server):
    source = sources_with(server.mirrors)["esri"]
    grid = products.grid_around(shapely.box(14.99, 45.14, 15.01, 45.15))
    server.fail(["33T", "html", 999])
    with pytest.raises(InputError, match="error page"):
        products.esri(source, grid, 2030)
    server.fail()
    path = server.folder / "esri" / "33T_2030.tif"
    path.write_bytes(b"II*\0" + bytes(5000))
    with pytest.raises(InputError, match="damaged"):
        products.esri(source, grid, 2030)
    path.write_bytes(path.with_name("33T_2024.tif").read_bytes())
    assert read(products.esri(source, grid, 2030)).all()


def test_a_city_across_four_tiles_and_two_zones_is_whole(server):
    """Each tile ends at its own zone and band, and has a class of its own."""
    for code, (name, epsg, box) in zip(
        (1, 2, 5, 7),
        (
            ("33T", 32633, (17.9, 47.9, 18, 48)),
            ("34T", 32634, (18, 47.9, 18.1, 48)),
            ("33U", 32633, (17.9, 48, 18, 48.1)),
            ("34U", 32634, (18, 48, 18.1, 48.1)),
        ),
        strict=True,
    ):
        crs = rasterio.CRS.from_epsg(epsg)
        shape = rasterio.warp.transform_geom("EPSG:4326", crs, shapely.box(*box).segmentize(0.01))
        grid = north_up(shapely.geometry.shape(shape).bounds, 10, crs)
        cells = rasterio.features.rasterize([(shape, code)], grid.shape, transform=grid.transform, all_touched=True)
        path = server.folder / "esri" / f"{name}_2019.tif"
        geotiff(path, cells.astype(np.uint8), crs=crs, where=grid.transform, nodata=0, tiled=True, compress="deflate")
    grid = products.grid_around(shapely.box(17.98, 47.98, 18.02, 48.02))
    shares = np.bincount(read(products.esri(sources_with(server.mirrors)["esri"], grid, 2019)).ravel())
    assert shares[0] == 0 and (shares / shares.sum())[[1, 2, 5, 7]] == pytest.approx([0.25] * 4, abs=0.01)


def walking(server):
    return overpass.extract(sources_with(server.mirrors)["overpass"], overpass.WALKING, SQUARE, "walking.osm")


def test_a_query_that_times_out_is_asked_in_quarters_and_never_taken_as_empty(server):
    server.fail(["/api", "time-out", 999])
    with pytest.raises(InputError, match="timed out"):
        walking(server)
    server.fail(["/api", "time-out", 1])
    found = read_osm(walking(server))
    first, *quarters = (server.folder / "queries").read_text().splitlines()
    assert "[bbox:45.1000,15.0000,45.2000,15.1000]" in first and len(quarters) == 4
    assert len(found.streets) == 29 and found.parks["name"].tolist() == ["Wood & <Lawn>"]


def test_a_recorded_answer_gives_its_multipolygons_with_their_holes(server, data):
    recorded = json.loads((data / "open_data" / "service_fixtures" / "overpass_wuhan_green.json").read_text())
    for element in recorded["elements"]:
        if element.get("tags", {}).get("natural") == "wood":
            element["tags"]["leisure"] = "park"
    (server.folder / "walking.json").write_text(json.dumps(recorded))
    parks = read_osm(walking(server)).parks
    assert len(parks) > 200 and shapely.get_num_interior_rings(shapely.get_parts(parks.geometry)).max() >= 5
