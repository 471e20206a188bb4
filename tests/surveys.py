"""A synthetic drone survey of flat ground, whose every pixel's place is known."""

import cv2
import numpy as np
from builders import NORTH, UTM, WEST
from PIL import Image
from PIL.TiffImagePlugin import IFDRational
from pyproj import Transformer
from scipy.spatial.transform import Rotation

CELL_M = 0.1


def ground(height, width, lake_from=None):
    rng = np.random.default_rng(0)
    layers = [
        cv2.resize(
            rng.normal(size=(height // step + 1, width // step + 1, 1)).astype(np.float32),
            (width, height),
            interpolation=cv2.INTER_CUBIC,
        )
        for step in (4, 9, 30)
    ]
    image = 18 * sum(layers)[..., None] + (110, 130, 90)
    image[:, lake_from or width :] = (40, 70, 110)
    return image.clip(10, 240).astype(np.uint8)


def fly(folder, scene, size=(480, 360), steps=(150, 200), gains=None, gps=True, altitude=None):
    """Lines run east and west. Every other line is flown backwards, but its recorded yaw does not say so."""
    folder.mkdir(exist_ok=True)
    rng, to_degrees, count = np.random.default_rng(1), Transformer.from_crs(UTM, 4326, always_xy=True), 0
    for line, y in enumerate(range(size[1] // 2 + 20, len(scene) - size[1] // 2 - 10, steps[1])):
        for x in range(size[0] // 2 + 20, scene.shape[1] - size[0] // 2 - 10, steps[0])[:: -1 if line % 2 else 1]:
            warp = cv2.getRotationMatrix2D(
                (x - 0.5, y - 0.5), 180 * (line % 2) + rng.normal(0, 2), 1 + rng.normal(0, 0.01)
            )
            warp[:, 2] += np.array(size) / 2 - (x, y)
            pixels = cv2.warpAffine(scene, warp, size, borderMode=cv2.BORDER_REFLECT) * (gains(count) if gains else 1.0)
            exif, (longitude, latitude) = Image.Exif(), to_degrees.transform(WEST + x * CELL_M, NORTH - y * CELL_M)
            exif.get_ifd(0x8769).update({41989: 28, 40962: 4000, 40963: 3000})
            if gps:
                exif.get_ifd(0x8825).update(gps_tags(longitude, latitude) | (altitude(count) if altitude else {}))
            photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
            photo.save(folder / f"{count:03}.jpg", quality=93, exif=exif, xmp=b'drone-dji:GimbalYawDegree="+90.0"')
            count += 1
    return folder


def fly_over_a_roof(folder, scene, roof, roof_m, lens, flying_m=30):
    """Level and straight down, through a lens with the distortion (k1, k2). `roof` marks the cells that are raised."""
    folder.mkdir()
    rng, to_degrees = np.random.default_rng(0), Transformer.from_crs(UTM, 4326, always_xy=True)
    u, v = np.meshgrid((np.arange(480) - 239.5) / 329, (np.arange(360) - 179.5) / 329)
    stretch = 1 + np.polyval([*lens[::-1], 0], u * u + v * v)
    rays = np.dstack([u * stretch, v * stretch, np.ones_like(u)])
    for line, x in enumerate(np.linspace(25, scene.shape[1] * CELL_M - 25, 4)):
        for shot, y in enumerate(np.linspace(20, len(scene) * CELL_M - 20, 5)):
            angles = rng.normal(0, 0.5, 3) + np.array([0, 0, 180 * line])
            turned = Rotation.from_euler("xyz", angles, degrees=True).apply(rays.reshape(-1, 3)).reshape(rays.shape)
            low, high = (
                np.float32((turned[..., :2] / turned[..., 2:] * depth + (x, y)) / CELL_M - 0.5)
                for depth in (flying_m, flying_m - roof_m)
            )
            is_roof = cv2.remap(roof.view(np.uint8), high, None, cv2.INTER_NEAREST) > 0
            pixels = cv2.remap(scene, np.where(is_roof[..., None], high, low), None, cv2.INTER_LINEAR)
            exif = Image.Exif()
            exif.get_ifd(0x8769)[41989] = 24
            exif.get_ifd(0x8825).update(gps_tags(*to_degrees.transform(WEST + x, NORTH - y)))
            Image.fromarray(pixels).save(folder / f"{line}{shot}.jpg", quality=93, exif=exif)
    return folder


def gps_tags(longitude, latitude):
    north, east = (
        (int(angle), int(angle * 60 % 60), IFDRational(round(angle * 3600 % 60 * 1e5), 10**5))
        for angle in (latitude, longitude)
    )
    return {1: "N", 2: north, 3: "E", 4: east}
