"""A flight as the files that controllers and GIS programs read."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from rasterio.warp import transform

from bluegreen.drone import wpml
from bluegreen.drone.route import MOST_WAYPOINTS, Mission
from bluegreen.errors import listing
from bluegreen.geo.layer_file import write_layers
from bluegreen.notes import notify
from bluegreen.outputs.writer import publishing, staged, write_bytes

_MISSION_NAMES = ("litchi_[0-9]*.csv", "qgroundcontrol_[0-9]*.plan", "dji-[0-9]*.kmz")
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
    mission: Mission, photos: gpd.GeoDataFrame, area: shapely.Geometry, folder: Path, source: object
) -> None:
    points = mission.route
    longitudes, latitudes = np.round(transform(photos.crs, "EPSG:4326", points["x"], points["y"]), 8)
    mission = replace(mission, route=points.assign(longitude=longitudes, latitude=latitudes))
    parts = dict(enumerate(mission.parts(), 1))
    texts = {f"qgroundcontrol_{number}.plan": _plan(mission, part) for number, part in parts.items()}
    texts |= {"flight.kml": _kml(mission.route, mission.height_m)} | _litchi_files(mission)
    files = {name: text.encode() for name, text in texts.items()}
    if mission.dji_model and (mission.speed > wpml.MOST_SPEED_M_S or mission.height_m > wpml.MOST_HEIGHT_M):
        notify("inputs", "No DJI mission was written: it allows 1,500 m and 15 m/s.")
    elif mission.dji_model:
        files |= {f"dji-{number}.kmz": wpml.kmz(mission, part) for number, part in parts.items()}
    line = shapely.LineString(points[["x", "y"]])
    route = gpd.GeoDataFrame({"height_m": [mission.height_m]}, geometry=[line], crs=photos.crs)
    layers = {"photos": photos, "route": route, "area": gpd.GeoDataFrame(geometry=[area], crs=photos.crs)}
    with publishing(folder, "flight", source) as drafts:
        for name, content in files.items():
            write_bytes(drafts / name, content)
        write_layers(layers, drafts / "flight.gpkg")
        _preview(points, area, drafts / "preview.png")
    missions = [path for pattern in _MISSION_NAMES for path in folder.glob(pattern)]
    if others := sorted(path.name for path in missions if path.name not in files):
        notify(
            "inputs",
            "These files in the folder are no part of this flight, so do not fly them with it: {names}.",
            names=listing(others),
        )


def _plan(mission: Mission, ends: pd.DataFrame) -> str:
    """The camera fires by distance from the start of each line to its end."""
    height_m = mission.height_m
    speed = mission.speed
    first = ends.iloc[0]
    commands = [
        (_TAKE_OFF, _ABOVE_HOME, [0, 0, 0, None, first["latitude"], first["longitude"], height_m]),
        (_SET_SPEED, _NO_FRAME, [1, speed, -1, 0, 0, 0, 0]),
    ]
    for point in ends.itertuples():
        commands.append((_WAYPOINT, _ABOVE_HOME, [0, 0, 0, None, point.latitude, point.longitude, height_m]))
        every_m = round(mission.spacing_m, 2) if point.fires else 0
        commands.append((_TRIGGER_EVERY, _NO_FRAME, [every_m, 0, int(point.is_photo or point.fires), 0, 0, 0, 0]))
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
    settings = {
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
        "mission": settings | {"plannedHomePosition": [first["latitude"], first["longitude"], 0], "items": items},
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
    }
    return json.dumps(plan, indent=2) + "\n"


def _litchi_files(mission: Mission) -> dict[str, str]:
    fits = mission.height_m <= _LITCHI_HEIGHT_M and mission.speed <= _LITCHI_SPEED_M_S
    if not (fits and 0.6 <= mission.spacing_m < _LITCHI_LEG_M):
        notify("inputs", "No Litchi mission was written: it allows 500 m, 15 m/s, and waypoints 0.6 m to 2 km apart.")
        return {}
    notify(
        "inputs",
        "In Litchi, set Heading Mode to Custom and Path Mode to Straight Lines, or it ignores the headings and takes "
        "no photos.",
    )
    parts = enumerate(_litchi_parts(mission.route), 1)
    return {f"litchi_{number}.csv": _litchi(part, mission.height_m, mission.speed) for number, part in parts}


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
    for number, (kind, value) in enumerate([(5, -90), (np.where(points["is_photo"], 1, -1), 0), *[(-1, 0)] * 13], 1):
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
    photos = np.array(places)[points["is_photo"]]
    marks = [shape("LineString", "route", " ".join(places)), *(shape("Point", *each) for each in enumerate(photos, 1))]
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
    axes.plot(
        x, y, ".-", markevery=points["is_photo"].to_numpy(), color="#0072B2", lw=0.8, ms=4, label="Route and photos"
    )
    axes.plot(x[:1], y[:1], "^", color="#D55E00", ms=9, label="Start")
    axes.set(
        aspect="equal",
        xlabel="East (m)",
        ylabel="North (m)",
        title=f"{points['is_photo'].sum():,} photos on {points['line'].max()} lines",
    )
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    with staged(path) as draft:
        figure.savefig(draft, dpi=130)
