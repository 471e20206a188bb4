import cv2
import numpy as np
import pytest
from builders import NORTH, WEST, raster
from surveys import CELL_M, fly, fly_over_a_roof, ground

from bluegreen import InputError, mosaic, open_raster
from bluegreen.drone.doming import _dome
from bluegreen.drone.relief import bare_ground


def test_a_distorting_lens_makes_no_dome_and_a_roof_gets_its_height(tmp_path):
    scene = ground(900, 1100)
    roof = np.zeros(scene.shape[:2], bool)
    roof[380:520, 450:650] = True
    result = mosaic(fly_over_a_roof(tmp_path / "in", scene, roof, 6, (0.12, 0.06)), out=tmp_path / "o.tif")
    grid = raster(roof, CELL_M).grid
    values = result.image.on(grid).read().values[1]
    for top, left in ((90, 90), (90, 860), (660, 90), (660, 860)):
        part = np.s_[top : top + 150, left : left + 150]
        assert np.hypot(*cv2.phaseCorrelate(values[part], np.float32(scene[..., 1][part]))[0]) * CELL_M < 0.3
    surface, earth, heights = (
        open_raster(tmp_path / f"o_{name}.tif").on(grid).read().values[0] for name in ("surface", "ground", "heights")
    )
    assert np.abs(earth[200:-200, 250:-250]).max() < 0.5
    assert np.median(surface[roof]) == pytest.approx(6, abs=0.3)
    assert np.mean((heights[200:-200, 250:-250] > 3) == roof[200:-200, 250:-250]) > 0.97


def test_a_flight_that_follows_a_hill_keeps_it():
    x, y = np.indices((5, 5)).reshape(2, -1) - 2.0
    hill = 0.3 * np.exp(-((x - 1) ** 2) - y**2 / 3)
    dome = 0.01 * (x * x + y * y)
    down = np.array([0.0, 0, 1])
    centres = np.column_stack([x, y, dome - hill])
    assert _dome(centres, down, 80 + 50 * hill) == pytest.approx(dome - dome.mean())
    assert _dome(centres, down, np.full(25, np.nan)) is None


def test_the_ground_runs_on_under_roofs_and_past_false_pits():
    slope = np.tile(np.linspace(0, 8, 300, dtype=np.float32), (200, 1))
    surface = slope.copy()
    surface[60:120, 100:170] = 14
    surface[150:156, 40:46] -= 7
    surface[20:40, 220:250] = np.nan
    assert np.abs(bare_ground(surface, 0.5) - slope).max() < 0.5


@pytest.mark.parametrize(
    ("system", "order", "advice"),
    [("WGS84 UTM 34N", 1, "They fit WGS84 UTM 33N"), ("WGS84 UTM 33N", -1, "x and y are swapped")],
)
def test_control_points_far_from_the_photos_gps_are_refused(tmp_path, system, order, advice):
    photos = fly(tmp_path, ground(420, 900))
    places = [(WEST + east, NORTH - south)[::order] for east, south in ((10, 10), (30, 10), (20, 30))]
    (photos / "gcp_list.txt").write_text("\n".join([system, *(f"{x} {y} 0 100 100 000.jpg" for x, y in places)]))
    with pytest.raises(InputError, match=advice):
        mosaic(photos)
