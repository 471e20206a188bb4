"""A flight as the files that controllers and GIS programs read."""

import json
from collections.abc import Iterator
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from bluegreen.errors import listing
from bluegreen.geo.layer_file import write_layers
from bluegreen.notes import notify
from bluegreen.outputs.writer import publishing, staged, write_text

MOST_WAYPOINTS = 99  # of a DJI mission
_LITCHI_HEIGHT_M = 500  # with the next two, the most that Litchi accepts
_LITCHI_SPEED_M_S = 15
_LITCHI_LEG_M = 2000
# MAVLink's numbers.
_WAYPOINT = 16
_RETURN = 20  # with the next five, MAVLink's numbers for its commands and frames
_TAKE_OFF = 22
_SET_SPEED = 178
_TRIGGER_EVERY = 206
_NO_FRAME = 2
_ABOVE_HOME = 3


def write_missions(
    photos: gpd.GeoDataFrame,
    area: shapely.Geometry,
    height_m: float,
    speed: float,
    spacing_m: float,
    folder: Path,
    source: object,
) -> None:
    on_earth = photos.to_crs(4326)
    points = photos.drop(columns="geometry").assign(
        longitude=on_earth.geometry.x.round(8),
        latitude=on_earth.geometry.y.round(8),
        x=photos.geometry.x,
        y=photos.geometry.y,
    )
    ends = points.groupby("line").nth([0, -1])
    plans = [
        _plan(ends[first : first + MOST_WAYPOINTS - 1], height_m, speed, spacing_m)
        for first in range(0, len(ends), MOST_WAYPOINTS - 1)
    ]
    files = {f"qgroundcontrol_{number}.plan": plan for number, plan in enumerate(plans, 1)} | {
        "flight.kml": _kml(points, height_m)
    }
    if height_m <= _LITCHI_HEIGHT_M and speed <= _LITCHI_SPEED_M_S and 0.6 <= spacing_m < _LITCHI_LEG_M:
        files |= {
            f"litchi_{number}.csv": _litchi(part, height_m, speed)
            for number, part in enumerate(_litchi_parts(points), 1)
        }
    else:
        notify("inputs", "No Litchi mission was written: it allows 500 m, 15 m/s, and waypoints 0.6 m to 2 km apart.")
    route = gpd.GeoDataFrame(
        {"height_m": [height_m]}, geometry=[shapely.LineString(points[["x", "y"]])], crs=photos.crs
    )
    layers = {"photos": photos, "route": route, "area": gpd.GeoDataFrame(geometry=[area], crs=photos.crs)}
    with publishing(folder, "flight", source) as drafts:
        for name, text in files.items():
            write_text(drafts / name, text)
        write_layers(layers, drafts / "flight.gpkg")
        _preview(points, area, drafts / "preview.png")
    parts = (*folder.glob("litchi_[0-9]*.csv"), *folder.glob("qgroundcontrol_[0-9]*.plan"))
    if others := sorted(path.name for path in parts if path.name not in files):
        notify(
            "inputs",
            "These files in the folder are no part of this flight, so do not fly them with it: {names}.",
            names=listing(others),
        )


def _plan(ends: pd.DataFrame, height_m: float, speed: float, spacing_m: float) -> str:
    """The camera fires by distance from the start of each line to its end."""
    first = ends.iloc[0]
    commands = [
        (_TAKE_OFF, _ABOVE_HOME, [0, 0, 0, None, first["latitude"], first["longitude"], height_m]),
        (_SET_SPEED, _NO_FRAME, [1, speed, -1, 0, 0, 0, 0]),
    ]
    for number, point in enumerate(ends.itertuples()):
        commands.append((_WAYPOINT, _ABOVE_HOME, [0, 0, 0, None, point.latitude, point.longitude, height_m]))
        commands.append((_TRIGGER_EVERY, _NO_FRAME, [0 if number % 2 else round(spacing_m, 2), 0, 1, 0, 0, 0, 0]))
    items = [
        {
            "type": "SimpleItem",
            "autoContinue": True,
            "command": command,
            "doJumpId": number,
            "frame": frame,
            "params": params,
        }
        | ({"Altitude": height_m, "AltitudeMode": 1, "AMSLAltAboveTerrain": None} if frame == _ABOVE_HOME else {})
        for number, (command, frame, params) in enumerate([*commands, (_RETURN, _NO_FRAME, [0] * 7)], 1)
    ]
    mission = {
        "version": 2,
        "firmwareType": 0,
        "vehicleType": 2,
        "globalPlanAltitudeMode": 1,
        "cruiseSpeed": speed,
        "hoverSpeed": speed,
    }
    plan = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "QGroundControl",
        "mission": mission | {"plannedHomePosition": [first["latitude"], first["longitude"], 0], "items": items},
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
    }
    return json.dumps(plan, indent=2) + "\n"


def _litchi_parts(points: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Parts of about equal length, so that none is left with a single waypoint."""
    for _, stretch in points.groupby((np.hypot(points["x"].diff(), points["y"].diff()) >= _LITCHI_LEG_M).cumsum()):
        for rows in np.array_split(np.arange(len(stretch)), -(-len(stretch) // MOST_WAYPOINTS)):
            yield stretch.iloc[rows]


def _litchi(points: pd.DataFrame, height_m: float, speed: float) -> str:
    """A waypoint for each photo. Its actions tilt the camera down (5), and take the photo (1)."""
    columns = {
        "altitude(m)": round(height_m, 1),
        "heading(deg)": points["heading"],
        "curvesize(m)": 0,
        "rotationdir": 0,
        "gimbalmode": 2,
        "gimbalpitchangle": -90,
    }
    for number, (kind, value) in enumerate([(5, -90), (1, 0), *[(-1, 0)] * 13], 1):
        columns |= {f"actiontype{number}": kind, f"actionparam{number}": value}
    columns |= {
        "altitudemode": 0,
        "speed(m/s)": speed,
        "poi_latitude": 0,
        "poi_longitude": 0,
        "poi_altitude(m)": 0,
        "poi_altitudemode": 0,
    }
    return (
        points[["latitude", "longitude"]]
        .assign(**columns, photo_timeinterval=-1, photo_distinterval=-1)
        .to_csv(index=False, lineterminator="\n")
    )


def _kml(points: pd.DataFrame, height_m: float) -> str:
    def shape(kind: str, name: object, coordinates: str) -> str:
        where = f"<altitudeMode>relativeToGround</altitudeMode><coordinates>{coordinates}</coordinates>"
        return f"<Placemark><name>{name}</name><{kind}>{where}</{kind}></Placemark>"

    places = [f"{point.longitude:.8f},{point.latitude:.8f},{height_m:.1f}" for point in points.itertuples()]
    marks = [shape("LineString", "route", " ".join(places)), *(shape("Point", *each) for each in enumerate(places, 1))]
    opening = '<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"><Document>'
    return "\n".join([opening, *marks, "</Document></kml>\n"])


def _preview(points: pd.DataFrame, area: shapely.Geometry, path: Path) -> None:
    from matplotlib.figure import Figure
    from shapely.plotting import patch_from_polygon

    figure = Figure((7, 6), layout="constrained")
    west, south = area.bounds[:2]
    axes = figure.subplots()
    x = points["x"] - west
    y = points["y"] - south
    axes.add_patch(patch_from_polygon(shapely.transform(area, lambda xy: xy - (west, south)), color="#CFE5D6"))
    axes.plot(x, y, ".-", color="#0072B2", lw=0.8, ms=4, label="Route and photos")
    axes.plot(x[:1], y[:1], "^", color="#D55E00", ms=9, label="Start")
    axes.set(
        aspect="equal",
        xlabel="East (m)",
        ylabel="North (m)",
        title=f"{len(points):,} photos on {points['line'].max()} lines",
    )
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    with staged(path) as draft:
        figure.savefig(draft, dpi=130)
