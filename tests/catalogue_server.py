"""Public services on loopback: a STAC API with real items and synthetic bands, files, Nominatim and Overpass."""

import copy
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import numpy as np
import rasterio
from builders import UTM, transform

from bluegreen.satellite.items import asset_keys

SIDE = 2048
# Water to the left of column 60, and trees to the right.
GROUND = {
    "blue": (0.06, 0.03),
    "green": (0.08, 0.07),
    "red": (0.05, 0.03),
    "nir": (0.02, 0.4),
    "swir1": (0.01, 0.2),
    "swir2": (0.01, 0.1),
}


def publish(folder, real_item, name, date, encode, cloudy=slice(0), **properties):
    item = copy.deepcopy(real_item) | {"id": name, "links": [], "bbox": [14.9, 44.9, 15.3, 45.2]}
    item["properties"] |= {"datetime": f"{date}T10:00:00Z", "eo:cloud_cover": 5, **properties}
    for band, key in asset_keys(item).items():
        if band in GROUND:
            noise = np.random.default_rng(0).normal(0, 0.001, (SIDE, SIDE))
            values = encode(np.where(np.arange(SIDE) < 60, *GROUND[band]) + noise)
        else:
            values = np.full((SIDE, SIDE), {"SCL": 4, "QA_PIXEL": 64}[band])
        values[cloudy] = {"SCL": 9, "QA_PIXEL": 8}.get(band, 30_000)
        path = f"{name}_{item['assets'][key]['href'].rpartition('/')[2]}"
        with rasterio.open(
            folder / path, "w", "COG", SIDE, SIDE, 1, UTM, transform(), "uint16", compress="none", overviews="none"
        ) as file:
            file.write(np.rint(values).astype(np.uint16), 1)
        item["assets"][key]["href"] = f"ADDRESS/{path}"
    (folder / f"{name}.item").write_text(json.dumps(item))


@contextmanager
def serving(folder):
    """In a process of its own, because GDAL may hold the interpreter's lock while it waits for an answer."""
    with subprocess.Popen([sys.executable, __file__, folder], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


class Handler(BaseHTTPRequestHandler):
    """The file `faults` lists [pattern, fault, times]. The file `log` gets each answer's size and path."""

    def log_message(self, *_):
        pass

    def answer(self, body, status=200, **headers):
        faults = json.loads((FOLDER / "faults").read_text()) if (FOLDER / "faults").exists() else []
        seen = (FOLDER / "log").read_text() if (FOLDER / "log").exists() else ""
        fault = next(
            (kind for pattern, kind, times in faults if pattern in self.path and seen.count(pattern) < times), None
        )
        body = body if isinstance(body, bytes) else json.dumps(body).replace("ADDRESS", ADDRESS).encode()
        if fault in ("html", "time-out"):
            page = b"<html>Busy</html>" if fault == "html" else (FOLDER / "time-out.json").read_bytes()
            body, status, headers = page, 200, {}
        if fault == "whole":
            body, status, headers = (FOLDER / self.path[1:]).read_bytes(), 200, {}
        if fault == 429:
            headers["Retry_After"] = "1"
        with (FOLDER / "log").open("a") as log:
            print(len(body) * (self.command != "HEAD"), self.path, self.headers["User-Agent"].split()[0], file=log)
        self.send_response(fault if isinstance(fault, int) else status)
        for name, value in {"Content-Length": len(body), "Accept-Ranges": "bytes", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def do_GET(self):
        if self.path == "/":
            link = {"rel": "search", "href": "ADDRESS/search", "method": "POST", "type": "application/geo+json"}
            conforms = [f"https://api.stacspec.org/v1.0.0/{part}" for part in ("core", "item-search")]
            return self.answer(
                {
                    "type": "Catalog",
                    "id": "c",
                    "description": "c",
                    "stac_version": "1.0.0",
                    "conformsTo": conforms,
                    "links": [link],
                }
            )
        if self.path.startswith("/token"):
            return self.answer({"msft:expiry": "2999-01-01T00:00:00Z", "token": "se=1&sig=2"})
        if self.path.startswith("/nominatim/search"):
            found = FOLDER / f"{parse_qs(urlparse(self.path).query)['q'][0]}.places"
            return self.answer(found.read_bytes() if found.exists() else [])
        if self.path.endswith("/status"):
            return self.answer(b"OK")
        if not (FOLDER / self.path[1:]).is_file():
            return self.answer(b"", 404)
        content = (FOLDER / self.path[1:]).read_bytes()
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            first, last = int(wanted[1]), min(int(wanted[2]), len(content) - 1)
            return self.answer(content[first : last + 1], 206, Content_Range=f"bytes {first}-{last}/{len(content)}")
        return self.answer(content)

    do_HEAD = do_GET

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith("/interpreter"):
            (asked,) = parse_qs(sent.decode())["data"]
            with (FOLDER / "queries").open("a") as log:
                print(asked, file=log)
            return self.answer((FOLDER / ("buildings.json" if "building" in asked else "walking.json")).read_bytes())
        query = json.loads(sent)
        (start, end), page = query["datetime"].split("/"), query.get("page", 0)
        items = [json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.item"))]
        items = [item for item in items if start <= item["properties"]["datetime"] <= end]
        if (FOLDER / "by collection").exists():
            items = [item for item in items if item["collection"] in query["collections"]]
        onward = {"rel": "next", "href": "ADDRESS/search", "method": "POST", "body": {"page": page + 1}, "merge": True}
        return self.answer(
            {
                "type": "FeatureCollection",
                "features": items[page : page + 1],
                "links": [onward] * (page + 1 < len(items)),
            }
        )


if __name__ == "__main__":
    FOLDER, server = Path(sys.argv[1]), ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    ADDRESS = f"http://127.0.0.1:{server.server_port}"
    print(ADDRESS, flush=True)
    server.serve_forever()
