import cv2
import numpy as np
import pytest
from PIL import Image

from bluegreen import InputError, calibrate, undistort
from bluegreen.drone.lens import Lens


def test_the_published_calibration(data, tmp_path):
    boards = data / "drone" / "calibration"
    lens = calibrate(boards, out=tmp_path / "lens.json")
    assert lens.focal_px == pytest.approx(535.92, abs=1) and lens.distortion[0] == pytest.approx(-0.2664, abs=0.01)
    assert Lens.load(tmp_path / "lens.json") == lens
    assert calibrate(boards, model="full").error_px < lens.error_px < calibrate(boards, model="radial").error_px < 0.43
    with pytest.raises(InputError, match="--board"):
        calibrate(sorted(boards.glob("*.jpg"))[:3], board=(11, 8))


def test_a_planted_distortion_is_taken_out_and_the_tags_stay(tmp_path):
    image, exif = np.zeros((300, 400, 3), np.uint8), Image.Exif()
    x, y = np.array([0.5, 0.3]) * (1 - 0.2 * 0.34) * 300 + (199.5, 149.5)
    cv2.circle(image, (round(16 * x), round(16 * y)), 64, (255, 255, 255), -1, cv2.LINE_AA, 4)
    exif[0x0110], exif.get_ifd(0x8825)[1] = "a camera", "N"
    Image.fromarray(image).save(tmp_path / "a.jpg", exif=exif, xmp=b"<x/>")
    lens = Lens((800, 600), 600, (399.5, 299.5), (-0.2, 0, 0, 0, 0), 0, 0)
    with Image.open(undistort(tmp_path / "a.jpg", lens, tmp_path / "out")[0]) as result:
        assert np.argwhere(np.asarray(result)[..., 0] > 128).mean(axis=0) == pytest.approx([239.5, 349.5], abs=0.3)
        assert (result.getexif()[0x0110], result.getexif().get_ifd(0x8825)[1], result.info["xmp"]) == (
            "a camera",
            "N",
            b"<x/>",
        )
    with pytest.raises(InputError, match="also an input"):
        undistort(tmp_path / "a.jpg", lens, tmp_path)
