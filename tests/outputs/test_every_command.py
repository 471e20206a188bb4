"""No command loses a file of the user's, or one of its own inputs."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import at, cells_box, contents, geotiff, layer, map_study, small_study, town
from surveys import fly, ground
from typer.main import get_command

import bluegreen
from bluegreen.cli import app
from bluegreen.outputs.ledger import LEDGER, claim

pytestmark = pytest.mark.usefixtures("without_figures")

ROLES = "--group blue=1 --group canopy=2 --group built=3,4"
# Each command, which writes under o/, and an input of it beside the output that would replace it.
COMMANDS = {
    "run study.toml --out o": ("2024.tif", "o/maps/2024.tif"),
    "design study.toml --out o": ("2024.tif", "o/plan_map.tif"),
    "compare study.toml parks.gpkg --out o": ("2024.tif", "o/parks_map.tif"),
    "init o": None,
    "prepare images/2020.tif --gains 0.0001 --out o/x.tif": ("images/2020.tif", "o/x.tif"),
    "align images/2020.tif --reference images/2021.tif --no-shift --out o/x.tif": ("images/2021.tif", "o/x.tif"),
    "flight parks.gpkg --camera dji-mini-2 --height 100 --out o": ("parks.gpkg", "o/flight.gpkg"),
    "calibrate boards --out o/x.json": None,
    "undistort photos/000.jpg --lens lens.json --out o": ("photos/000.jpg", "o/000.jpg"),
    "balance photos/000.jpg photos/001.jpg --out o": ("photos/001.jpg", "o/001.jpg"),
    "mosaic photos --out o/x.tif": None,
    "denoise images/2020.tif --out o/x.tif": ("images/2020.tif", "o/x.tif"),
    "segment images/2020.tif --out o/x.tif": ("images/2020.tif", "o/x.tif"),
    "samples images/2020.tif --clusters 3 --out o/x.gpkg": None,
    "classify images/2020.tif --train images/samples.gpkg --out o/x.tif": ("images/2020.tif", "o/x_confidence.tif"),
    "accuracy 2024.tif --out o/x.gpkg": None,
    "accuracy 2024.tif --reference checked.gpkg --out o/x.xlsx": None,
    "change 2024.tif later.tif --group green=2 --out o": ("later.tif", "o/gain_loss_green.tif"),
    "metrics 2024.tif --zones parks.gpkg --out o/x.gpkg": ("parks.gpkg", "o/x.gpkg"),
    "window 2024.tif --out o/x.tif": ("2024.tif", "o/x.tif"),
    "connectivity parks.gpkg --distance 50 --out o/x.gpkg": ("parks.gpkg", "o/x.gpkg"),
    "table t.csv --out o/x.csv": ("t.csv", "o/x.csv"),
    "ahp j.csv --out o/x.csv": ("j.csv", "o/x.csv"),
    "index t.csv --out o/x.csv": ("t.csv", "o/x.csv"),
    "model fit t.csv --target y --preset paper --out o/x.csv": ("t.csv", "o/x.csv"),
    "model predict model.json t.csv --out o/x.csv": ("t.csv", "o/x.csv"),
    "model validate t.csv --target y --models ridge,mean,ga-bp --preset paper --repeats 1 --out o/x.csv": (
        "t.csv",
        "o/x.csv",
    ),
    "model factors t.csv --target y --preset paper --out o/x.csv": ("t.csv", "o/x.csv"),
    "access people.tif --parks parks.gpkg --out o": ("parks.gpkg", "o/residents.gpkg"),
    f"heat 2024.tif {ROLES} --out o/x.tif --tables o/x.xlsx": ("2024.tif", "o/x.tif"),
    f"runoff 2024.tif {ROLES} --out o": ("2024.tif", "o/runoff_mm.tif"),
    f"carbon 2024.tif {ROLES} --out o/x.csv": None,
    "form parks.gpkg --out o/x.gpkg": ("parks.gpkg", "o/x.gpkg"),
    "export 2024.tif --group green=2 --out o": None,
}
# These take long or need a catalogue, so they are only run against a file of the user's.
SLOW = {
    "demo --out o": "o/inputs/2017.tif",
    "fetch parks.gpkg --years 2020 --catalogue http://127.0.0.1:1 --out o": "o/2020.tif",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("inputs")
    design = '[access]\npopulation = "people.tif"\ndistance_m = 80\n[design]\nbudget = 2e6\neligible = [4]\n'
    map_study(folder, {2024: town(64)}, extra=design)
    geotiff(folder / "later.tif", town(64, 1))
    geotiff(folder / "people.tif", np.full((6, 6), 20, np.float32), cell=100)
    small_study(folder / "images")
    layer([cells_box(2, 2, 12, 12)]).to_file(folder / "parks.gpkg")
    places = np.random.default_rng(0).uniform(0, 640, (200, 2))
    layer(at(*places), reference=[2] * 200).to_file(folder / "checked.gpkg")
    table = pd.DataFrame({"place": list("ABCDEFGH"), "x": np.arange(8) / 2, "y": np.arange(8.5, 0.5, -1) ** 2})
    table.to_csv(folder / "t.csv", index=False)
    (folder / "j.csv").write_text(",a,b\na,1,3\nb,1/3,1\n")
    bluegreen.fit_model(table, "y", preset="paper").save(folder / "model.json")
    shutil.copyfile(Path(__file__).parents[1] / "stored" / "lens_1.json", folder / "lens.json")
    fly(folder / "photos", ground(420, 900))
    shutil.copytree(data / "drone" / "calibration", folder / "boards", copy_function=shutil.copyfile)
    return folder


@pytest.fixture(autouse=True)
def among_inputs(inputs, tmp_path, monkeypatch):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    monkeypatch.chdir(tmp_path)


def put(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


def test_every_command_that_writes_is_listed():
    top = get_command(app).commands
    names = [*sorted(set(top) - {"model"}), *(f"model {name}" for name in top["model"].commands)]
    assert [name for name in names if not any(line.startswith(f"{name} ") for line in (*COMMANDS, *SLOW))] == [
        "open",
        "sources",
    ]


@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: "-".join(line.split()[:2]))
def test_a_rerun_works_and_nothing_of_the_users_is_lost(command, line):
    out = Path("o")
    command(*line.split())
    if not line.startswith("init"):
        command(*line.split())
    written = [name for name in contents(out) if name.name != LEDGER and name.suffix != ".xml"]
    assert written
    # Each kind of file in turn, from the last, since the first is the likeliest to be checked.
    for name in {name.suffix: name for name in sorted(written)}.values():
        original = (out / name).read_bytes()
        put(out / name, b"mine")
        before = contents(out)
        assert name.name in command(*line.split(), code=2).err or line.startswith("init")
        assert contents(out) == before
        put(out / name, original)


@pytest.mark.parametrize("line", [line for line in COMMANDS if COMMANDS[line]], ids=lambda line: line.split()[0])
def test_an_input_is_kept_even_if_bluegreen_wrote_it(command, line):
    source, target = COMMANDS[line]
    content = Path(source).read_bytes()
    put(target, content)
    claim(Path("o"), [Path(target)])
    Path("study.toml").write_text(Path("study.toml").read_text().replace(source, target))
    assert "also an input" in command(*line.replace(source, target).split(), code=2).err
    assert Path(target).read_bytes() == content


@pytest.mark.parametrize("line", SLOW, ids=lambda line: line.split()[0])
def test_the_slow_commands_keep_a_file_of_the_users(command, line):
    put(SLOW[line], b"mine")
    assert "would be overwritten" in command(*line.split(), code=2).err
    assert list(contents(Path("o")).values()) == [b"mine"]
