"""Walks to Las Palmas' parks beside OSMnx's, on the same file: python benchmarks/walking.py"""

import logging
import subprocess

import geopandas as gpd
import numpy as np
import shapely
from inputs import DATA, WORK
from speed import COMMAND, PEERS, measure

import bluegreen
from bluegreen.accessibility.spaces import PATH_M
from bluegreen.geo.osm import read_osm
from bluegreen.geo.patches import merged

EXTRACT = DATA / "cities" / "las_palmas" / "las_palmas.osm.pbf"
XML, PEOPLE, PARKS, WALKS = (WORK / f"las_palmas{end}" for end in (".osm", ".gpkg", "_parks.gpkg", ".npy"))

logging.disable()
WORK.mkdir(exist_ok=True)
if not XML.exists():
    subprocess.run([*PEERS, "as_xml", EXTRACT, XML], check=True)
osm = read_osm(XML)
streets = osm.streets
# The peer is handed the parks that count, so that only the routes can differ.
spaces = gpd.GeoSeries(merged(osm.parks.to_crs(32628).geometry.to_numpy(), PATH_M), crs=32628)
spaces[(spaces.area >= 5000) & ~spaces.buffer(-5).is_empty].to_file(PARKS)
corners = np.unique(shapely.get_coordinates(streets[streets["highway"] == "residential"].geometry), axis=0)
gpd.GeoDataFrame(geometry=shapely.points(corners[::5]), crs=4326).assign(population=1).to_file(PEOPLE)

theirs = measure(PEERS, f"walk {XML} {PEOPLE} {PARKS} {WALKS}")
print("| Input | Command, s | OSMnx / ours: time, CPU, memory |\n| --- | --- | --- |")
for source in (XML, EXTRACT):
    ours = measure(COMMAND, f"access {PEOPLE} --osm {source}")
    ratios = ", ".join(f"{peer / own:.1f}" for peer, own in zip(theirs, ours, strict=True))
    print(f"| {source.name} | {ours.seconds:.1f} | {ratios} |")
found = bluegreen.access(PEOPLE, osm=XML).points["green_m"].to_numpy()
expected = np.load(WALKS)
gaps = abs(found - expected)
print(f"{len(found):,} homes: median gap {np.nanmedian(gaps):.1f} m of {np.median(expected):.0f} m", end=", ")
print(f"{np.mean(gaps <= np.maximum(25, 0.05 * expected)):.1%} within 25 m or 5%")
