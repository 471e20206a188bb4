"""A synthetic town of 3 km on the meridian of 15 degrees, as each public source would publish it."""

import copy
import json
import zipfile

import numpy as np
import rasterio
import shapely
from builders import NORTH, UTM, WEST, cells_box, geotiff, layer, raster, transform
from pyproj import Transformer
from scipy.ndimage import gaussian_filter

from bluegreen import Grid
from bluegreen.geo.grid import north_up
from bluegreen.opendata.products import MOLLWEIDE
from bluegreen.satellite.items import asset_keys

SIDE = 700
CORNER = (WEST - 3500, NORTH + 2000)
OUTLINE = layer([cells_box(0, -150, 300, 150)]).to_crs(4326).geometry[0]
WATER, TREES, CROPS, BUILT = 1, 2, 5, 7
_TO_DEGREES = Transformer.from_crs(UTM, 4326, always_xy=True).transform
_ROWS, _COLUMNS = np.indices((SIDE, SIDE))
GARDENS = (_ROWS % 12 < 6) & (_COLUMNS % 12 < 6)


def esri(year):
    """The town spreads east by 100 m a year, past a lake and a wood."""
    is_town = (abs(_ROWS - 350) < 120) & (_COLUMNS > 220) & (400 + 10 * (year - 2018) > _COLUMNS)
    is_lake = np.hypot(_ROWS - 300, _COLUMNS - 300) < 20
    is_wood = (np.hypot(_ROWS - 400, _COLUMNS - 330) < 25) | (_COLUMNS < 150)
    return np.select([is_lake, is_wood, is_town], [WATER, TREES, BUILT], CROPS).astype(np.uint8)


def truth(year):
    """A quarter of the town is gardens, but for its north, which paves them after 2021."""
    has_gardens = GARDENS & ((_ROWS > 290) | (year <= 2021))
    return np.where((esri(year) == BUILT) & has_gardens, TREES, esri(year))


def _written(path, values, grid, nodata, categorical=True):
    source = raster(values)
    source.grid = Grid(SIDE, SIDE, transform(10, None, *CORNER), source.grid.crs)
    (cells,), valid = source.on(grid, categorical=categorical).read()
    path.parent.mkdir(parents=True, exist_ok=True)
    options = {"nodata": nodata, "tiled": True, "compress": "deflate"}
    return geotiff(
        path, np.where(valid, cells, nodata).astype(values.dtype), crs=grid.crs, where=grid.transform, **options
    )


def publish_rasters(folder):
    own = Grid(SIDE, SIDE, transform(10, None, *CORNER), rasterio.CRS.from_string(UTM))
    degrees = rasterio.CRS.from_epsg(4326)
    for year in (2018, 2021, 2024):
        _written(folder / "esri" / f"33T_{year}.tif", esri(year), own, 0)
    worldcover = np.array([0, 80, 10, 0, 0, 40, 0, 50], np.uint8)[truth(2021)]
    for name, west in (("N45E012", 14.9), ("N45E015", 15)):
        path = folder / "worldcover" / f"v200/2021/map/ESA_WorldCover_10m_2021_v200_{name}_Map.tif"
        _written(path, worldcover, north_up((west, 45.1, west + 0.1, 45.2), 1 / 12_000, degrees), 0)
    for name, west in (("N45_00_E014_00", 14.9), ("N45_00_E015_00", 15)):
        stem = f"Copernicus_DSM_COG_10_{name}_DEM"
        grid = north_up((west, 45.1, west + 0.1, 45.2), 1 / 3600, degrees)
        _written(folder / "dem" / stem / f"{stem}.tif", (200 + _ROWS / 20).astype(np.float32), grid, -32767)
    people = 60 * (esri(2021) == BUILT).astype(np.float32)
    tile = _written(folder / "people.tif", people, north_up(own.bounds_in(MOLLWEIDE), 100, MOLLWEIDE), -200)
    (folder / "ghs").mkdir()
    with zipfile.ZipFile(folder / "ghs" / "GHS_POP_E2020_GLOBE_R2023A_54009_100_V1_0_R4_C20.zip", "w") as archive:
        archive.write(tile, "tile.tif")


def publish_scenes(folder, landsat, sentinel):
    """From real items. The least cloudy Landsat scene has its one cloud over the town."""

    def item(real, name, day, cloud, planes):
        found = copy.deepcopy(real) | {"id": name, "links": [], "bbox": [14.9, 44.9, 15.3, 45.2]}
        found["properties"] |= {"datetime": f"{day}T10:00:00Z", "eo:cloud_cover": cloud}
        for key, values in planes.items():
            geotiff(
                folder / f"{name}_{key}.tif", values.astype(np.uint16), where=transform(10, None, *CORNER), tiled=True
            )
            found["assets"][key]["href"] = f"ADDRESS/{name}_{key}.tif"
        (folder / f"{name}.item").write_text(json.dumps(found))

    degrees = gaussian_filter(np.array([0, 25, 28, 0, 0, 33, 0, 44.0])[truth(2024)], 7)
    stored = (degrees + 124.15) / 0.00341802
    item(
        landsat, "cloudy", "2024-07-01", 1, {"lwir11": stored - 9000, "qa_pixel": np.where(esri(2024) == BUILT, 8, 64)}
    )
    item(landsat, "clear", "2024-07-17", 9, {"lwir11": stored, "qa_pixel": np.full(stored.shape, 64)})
    looks = {"green": (8, 5, 10, 15), "red": (5, 3, 8, 16), "nir": (2, 40, 35, 20)}
    for year, dryness in ((2018, 1), (2021, 0.7), (2024, 1)):
        position = np.searchsorted([WATER, TREES, CROPS, BUILT], truth(year))
        noise = np.random.default_rng(year).normal(0, 60, position.shape)
        planes = {
            key: 1000
            + 100 * np.array(looks.get(band, looks["red"]))[position] * (dryness if band == "nir" else 1)
            + noise
            for band, key in asset_keys(sentinel).items()
        }
        item(
            sentinel, f"s{year}", f"{year}-07-01", 1, planes | {asset_keys(sentinel)["SCL"]: np.full(position.shape, 4)}
        )
    (folder / "by collection").touch()


def elements(ways):
    """Overpass's answer, from each way's tags and its points in metres east and south of the grids' corner."""
    numbers = {point: number for number, point in enumerate(dict.fromkeys(p for _, points in ways for p in points), 1)}
    nodes = [
        {"type": "node", "id": number, "lon": lon, "lat": lat}
        for (x, y), number in numbers.items()
        for lon, lat in [_TO_DEGREES(WEST + x, NORTH - y)]
    ]
    lines = [
        {"type": "way", "id": number, "nodes": [numbers[point] for point in points], "tags": tags}
        for number, (tags, points) in enumerate(ways, 1)
    ]
    return {"elements": lines + nodes}


def ring(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def publish_answers(folder):
    across, down = range(-1400, 1401, 200), range(200, 2801, 200)
    streets = [[(x, y) for x in across] for y in down] + [[(x, y) for y in down] for x in across]
    ways = [({"highway": "residential"}, points) for points in streets]
    ways.append(({"leisure": "park", "name": "Wood & <Lawn>"}, ring(-350, 1850, -50, 2150)))
    (folder / "walking.json").write_text(json.dumps(elements(ways)))
    houses = [({"building": "yes", "building:levels": "3"}, ring(x + 50, 1050, x + 80, 1080)) for x in across]
    (folder / "buildings.json").write_text(json.dumps(elements(houses)))
    centre = {
        "lon": str(OUTLINE.centroid.x),
        "lat": str(OUTLINE.centroid.y),
        "class": "boundary",
        "type": "administrative",
    }
    for name, shape in (("Meridian", OUTLINE), ("Region", OUTLINE.buffer(0.3)), ("Dot", OUTLINE.centroid)):
        found = centre | {
            "name": name,
            "display_name": f"{name}, Synthetic",
            "geojson": shapely.geometry.mapping(shape),
        }
        (folder / f"{name}.places").write_text(json.dumps([found]))
