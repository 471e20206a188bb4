"""How a layer of shapes is named: `city.gpkg#parks`, or `wards.shp@gcj02@gbk` with what the file does not state."""

import re
from dataclasses import dataclass
from pathlib import Path

from bluegreen.files import PathLike

VECTOR_SUFFIXES = (".gpkg", ".geojson", ".json", ".shp", ".kml", ".kmz", ".fgb", ".gml", ".zip")
_ADDRESS = re.compile(
    rf"(?P<file>.*?(?:{'|'.join(map(re.escape, VECTOR_SUFFIXES))}))(?:#(?P<layer>[^@]+))?(?P<tags>(?:@[\w:-]+)*)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Address:
    file: Path
    layer: str | None = None
    tags: tuple[str, ...] = ()  # a coordinate system, a Chinese datum or an encoding

    @classmethod
    def of(cls, source: PathLike) -> "Address":
        parts = _ADDRESS.fullmatch(str(source))
        if parts is None or Path(source).exists():
            return cls(Path(source))
        return cls(Path(parts["file"]), parts["layer"], tuple(parts["tags"].split("@")[1:]))

    @property
    def suffix(self) -> str:
        return self.file.suffix.lower()

    @property
    def name(self) -> str:
        """The layer's name, which is the file's unless another is given."""
        return self.layer or self.file.stem
