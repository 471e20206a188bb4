import json
import shutil
from types import SimpleNamespace

import open_town
import pytest
from catalogue_server import serving

from bluegreen.opendata import places, web
from bluegreen.satellite import catalogue

PATHS = {"nominatim": "nominatim", "overpass": "api", "esri": "esri", "worldcover": "worldcover", "ghs-pop": "ghs"}


@pytest.fixture(scope="package")
def running(data, tmp_path_factory):
    def real(name):
        found = json.loads((data / "imagery" / "product_metadata" / "stac" / f"{name}.json").read_text())
        return found[0] if isinstance(found, list) else found.get("features", [found])[0]

    folder = tmp_path_factory.mktemp("services")
    recorded = data / "open_data" / "service_fixtures"
    open_town.publish_rasters(folder)
    open_town.publish_scenes(
        folder, real("planetary_computer_landsat-c2-l2"), real("planetary_computer_sentinel-2-l2a")
    )
    shutil.copyfile(recorded / "overpass_timeout.json", folder / "time-out.json")
    for name in ("wuhan", "philadelphia"):
        shutil.copyfile(recorded / f"nominatim_{name}.json", folder / f"{name}.places")
    for tile in (data / "open_data" / "worldcover_sao_tome").glob("*2021*.tif"):
        shutil.copyfile(tile, folder / "worldcover" / "v200" / "2021" / "map" / tile.name)
    with serving(folder) as address:
        paths = PATHS | {"copernicus-dem": "dem", "landsat": "", "sentinel-2": ""}
        yield folder, {name: f"{address}/{path}" for name, path in paths.items()}


@pytest.fixture
def server(running, tmp_path, monkeypatch):
    """Every source is on loopback, and nothing is kept from another test."""
    folder, mirrors = running
    for module in (web, catalogue):
        monkeypatch.setattr(module, "PAUSES_S", (0, 0, 0))
    monkeypatch.setattr(places, "_PAUSE_S", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("BLUEGREEN_CACHE", str(tmp_path / "kept"))
    open_town.publish_answers(folder)

    def fail(*faults):
        for name, text in {"faults": json.dumps(faults), "log": "", "queries": ""}.items():
            (folder / name).write_text(text)

    def sent(pattern=""):
        return [int(line.split()[0]) for line in (folder / "log").read_text().splitlines() if pattern in line]

    fail()
    options = [part for name, address in mirrors.items() for part in ("--mirror", f"{name}={address}")]
    return SimpleNamespace(folder=folder, mirrors=mirrors, options=options, fail=fail, sent=sent)
