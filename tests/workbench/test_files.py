from builders import cells_box, layer, map_study, town
from desks import Bench, square

from bluegreen.study import readings


def test_a_file_is_read_again_only_when_that_could_change_its_reading(tmp_path, monkeypatch):
    homes = layer([cells_box(0, 0, 50, 50)], adults=[30], everyone=[50])
    homes.to_file(tmp_path / "homes.gpkg")
    bench = Bench(map_study(tmp_path, {2024: town()}, extra='[access]\npopulation = "homes.gpkg"\nfield = "adults"'))
    reads = []
    read = readings.read_shapes_file
    monkeypatch.setattr(readings, "read_shapes_file", lambda *given: reads.append(given) or read(*given))

    def people():
        return bench.ask("file_summary", slot="population", name="homes.gpkg", year=None)["facts"]["people"]

    assert people() == 30
    bench.ask("file_view", slot="population", name="homes.gpkg", year=None)
    bench.edit("add_sites", purpose="plan", plan="mine", sites=[{"geometry": square(10, 10, 9), "kind": "park"}])
    assert (people(), len(reads)) == (30, 1)
    bench.edit("change_setting", path=["access", "field"], value="everyone")
    assert people() == 50
    homes.assign(everyone=70).to_file(tmp_path / "homes.gpkg")
    assert people() == 70
