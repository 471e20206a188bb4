"""A mission in DJI's own format, WPML, which DJI Pilot 2 imports as a .kmz."""

import io
import zipfile
from typing import TypeAlias
from xml.etree import ElementTree

import pandas as pd

from bluegreen.drone.route import Mission

MOST_SPEED_M_S = 15
MOST_HEIGHT_M = 1500
_NAMESPACES = {"xmlns": "http://www.opengis.net/kml/2.2", "xmlns:wpml": "http://www.dji.com/wpmz/1.0.2"}
_OF_KML = ("Document", "Folder", "Placemark", "Point", "coordinates")
_STOP = "toPointAndStopWithDiscontinuityCurvature"  # with straight legs, so that no curve cuts into a hole
Tree: TypeAlias = dict[str, object]  # a list stands for an element that is repeated

_LOOK_DOWN: Tree = {
    "gimbalHeadingYawBase": "north",
    "gimbalRotateMode": "absoluteAngle",
    "gimbalPitchRotateEnable": 1,
    "gimbalPitchRotateAngle": -90,
    "gimbalRollRotateEnable": 0,
    "gimbalRollRotateAngle": 0,
    "gimbalYawRotateEnable": 0,
    "gimbalYawRotateAngle": 0,
    "gimbalRotateTimeEnable": 0,
    "gimbalRotateTime": 0,
    "payloadPositionIndex": 0,
}
_PHOTO: Tree = {"payloadPositionIndex": 0, "fileSuffix": "survey", "useGlobalPayloadLensIndex": 1}
_HEADING: Tree = {"waypointHeadingMode": "followWayline", "waypointHeadingPathMode": "followBadArc"}


def kmz(mission: Mission, part: pd.DataFrame) -> bytes:
    """The template is what the pilot sees and may edit, and the waylines are what the drone flies."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, folder in (("template.kml", _template(mission, part)), ("waylines.wpml", _waylines(mission, part))):
            root = ElementTree.Element("kml", _NAMESPACES)
            _add(root, {"Document": {"missionConfig": _configuration(mission), "Folder": folder}})
            ElementTree.indent(root)
            text = ElementTree.tostring(root, "UTF-8", xml_declaration=True)
            archive.writestr(zipfile.ZipInfo(f"wpmz/{name}"), text, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _configuration(mission: Mission) -> Tree:
    assert mission.dji_model is not None
    drone, camera = mission.dji_model
    height_m = round(max(mission.height_m, 2), 1)
    return {
        "flyToWaylineMode": "safely",
        "finishAction": "goHome",
        "exitOnRCLost": "executeLostAction",
        "executeRCLostAction": "goBack",
        "takeOffSecurityHeight": height_m,
        "globalTransitionalSpeed": mission.speed,
        "globalRTHHeight": height_m,
        "droneInfo": {"droneEnumValue": drone, "droneSubEnumValue": 0},
        "payloadInfo": {"payloadEnumValue": camera, "payloadSubEnumValue": 0, "payloadPositionIndex": 0},
    }


def _template(mission: Mission, part: pd.DataFrame) -> Tree:
    height_m = round(mission.height_m, 1)
    shared = dict.fromkeys(("useGlobalHeight", "useGlobalSpeed", "useGlobalHeadingParam", "useGlobalTurnParam"), 1)
    each: Tree = {
        "ellipsoidHeight": height_m,
        "height": height_m,
        **shared,
        "gimbalPitchAngle": -90,
        "useStraightLine": 1,
    }
    return {
        "templateType": "waypoint",
        "templateId": 0,
        "waylineCoordinateSysParam": {"coordinateMode": "WGS84", "heightMode": "relativeToStartPoint"},
        "autoFlightSpeed": mission.speed,
        "globalHeight": height_m,
        "gimbalPitchMode": "usePointSetting",
        "globalWaypointHeadingParam": _HEADING,
        "globalWaypointTurnMode": _STOP,
        "globalUseStraightLine": 1,
        "Placemark": _placemarks(mission, part, each),
        "payloadParam": {"payloadPositionIndex": 0, "imageFormat": "wide"},
    }


def _waylines(mission: Mission, part: pd.DataFrame) -> Tree:
    each: Tree = {
        "executeHeight": round(mission.height_m, 1),
        "waypointSpeed": mission.speed,
        "waypointHeadingParam": _HEADING,
        "waypointTurnParam": {"waypointTurnMode": _STOP, "waypointTurnDampingDist": 0},
        "useStraightLine": 1,
    }
    return {
        "templateId": 0,
        "executeHeightMode": "relativeToStartPoint",
        "waylineId": 0,
        "autoFlightSpeed": mission.speed,
        "Placemark": _placemarks(mission, part, each),
    }


def _placemarks(mission: Mission, part: pd.DataFrame, each: Tree) -> list[Tree]:
    """A photo is taken at each end of a leg, and by distance between them."""
    placemarks: list[Tree] = []
    groups = 0
    for index, point in enumerate(part.itertuples()):
        triggers: list[tuple[int, Tree, Tree]] = []
        if point.is_photo or point.fires:
            triggers.append((index, {"actionTriggerType": "reachPoint"}, {"gimbalRotate": _LOOK_DOWN}))
        if point.fires:
            by_distance = {"actionTriggerType": "multipleDistance", "actionTriggerParam": round(mission.spacing_m, 2)}
            triggers.append((index + 1, by_distance, {}))
        own = [
            _action_group(groups + number, index, end, trigger, first | {"takePhoto": _PHOTO})
            for number, (end, trigger, first) in enumerate(triggers)
        ]
        groups += len(own)
        place = {"coordinates": f"{point.longitude:.8f},{point.latitude:.8f}"}
        placemarks.append({"Point": place, "index": index, **each, "actionGroup": own})
    return placemarks


def _action_group(number: int, start: int, end: int, trigger: Tree, actions: Tree) -> Tree:
    return {
        "actionGroupId": number,
        "actionGroupStartIndex": start,
        "actionGroupEndIndex": end,
        "actionGroupMode": "sequence",
        "actionTrigger": trigger,
        "action": [
            {"actionId": order, "actionActuatorFunc": name, "actionActuatorFuncParam": parameters}
            for order, (name, parameters) in enumerate(actions.items())
        ],
    }


def _add(parent: ElementTree.Element, tree: Tree) -> None:
    for name, content in tree.items():
        for each in content if isinstance(content, list) else [content]:
            element = ElementTree.SubElement(parent, name if name in _OF_KML else f"wpml:{name}")
            if isinstance(each, dict):
                _add(element, each)
            else:
                element.text = str(each)
