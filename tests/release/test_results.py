"""Each release's folders load, report and replay, whatever today's physics makes of their games."""

import csv
import json
import pickle
import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pydantic
import pytest

import splash_sim
from splash_sim.game.record import present_identity
from splash_sim.hands.hand import PRESETS
from splash_sim.migrations.moved_modules import MOVED
from splash_sim.migrations.pickled_cells import TrustingUnpickler
from splash_sim.physics import identity
from splash_sim.study.store.cells import present_shape, read_cell
from splash_sim.study.store.manifest import read_manifest
from splash_sim.study.store.versions import python_mismatch

V1 = Path(__file__).parent / "v1"
FOLDERS = ["splash", "own", "lighthouse", "tuning/confirm/start", "tuning/confirm/trial_0"]

first_release = pytest.mark.parametrize("version", ["v1"])


def skip_unless_its_code_runs(folder):
    if python_mismatch(read_manifest(folder)["versions"]["python"]):
        pytest.skip("another version of Python pickled the fixture's strategy")
    if folder.parent.name == "v2" and not pydantic.VERSION.startswith("2.14."):
        pytest.skip("another version of pydantic pickled the fixture's hand")


def assert_holds(present, stored):
    """Later releases may add keys, but must keep each stored value."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(present[key], value)
    elif isinstance(stored, list):
        for pair in zip(present, stored, strict=True):
            assert_holds(*pair)
    else:
        assert present == stored


def snapshot(folder):
    """A folder's time of change shows even a file that came and went, as a lock does."""
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


@pytest.fixture(params=["v1", "v2"])
def version(request):
    return request.param


@pytest.fixture
def copy(tmp_path, version):
    return shutil.copytree(
        V1.parent / version, tmp_path / version, ignore=shutil.ignore_patterns("__pycache__")
    )


@pytest.fixture
def presets_as_stored(copy, monkeypatch):
    """The study files name presets, which a later release may have changed."""
    for hand in read_manifest(copy / "splash")["cells"][0]["settings"]["hands"]:
        monkeypatch.setitem(PRESETS, hand["name"], splash_sim.Hand(**hand))


@pytest.fixture
def released(copy):
    """A copy that the test must leave untouched."""
    before = snapshot(copy)
    yield copy
    assert snapshot(copy) == before


@pytest.fixture
def later_physics(monkeypatch):
    monkeypatch.setattr(identity, "PHYSICS_MODEL", identity.PHYSICS_MODEL + 1)
    present_identity.cache_clear()
    yield
    present_identity.cache_clear()


@pytest.fixture(params=["as it is", "altered"])
def physics(request, monkeypatch):
    if request.param == "altered":
        request.getfixturevalue("later_physics")
        place = splash_sim.Judge.place

        def shifted(self, tower, placement, **options):
            return place(self, tower, replace(placement, x_mm=placement.x_mm + 5), **options)

        monkeypatch.setattr(splash_sim.Judge, "place", shifted)
    return request.param


def rows_of(folder):
    with (folder / "games.csv").open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", FOLDERS)
def test_every_row_loads(released, name):
    results, rows = splash_sim.load(released / name), rows_of(released / name)
    for column in ("cell", "game", "seed", "seating", "winners", "turns"):
        assert results.games[column].astype(str).tolist() == [row[column] for row in rows]
    assert len(results.placements) == (0 if name == "lighthouse" else sum(int(row["turns"]) for row in rows))


@first_release
def test_what_the_release_did_not_record_is_filled_in_or_missing(released):
    results = splash_sim.load(released / "own")
    assert set(results.games["hands"]) == {"child|child"}
    assert results.placements["aim_x_mm"].isna().all() and results.transfers.empty
    assert results.cells["settings"][0]["engine"] == "pybullet"
    assert (results.summary()["failed"], results.summary()["reruns"]) == (0, 0)


@pytest.mark.parametrize("name", ["splash", "own", "lighthouse"])
def test_a_report_names_what_played_the_games(cli, released, tmp_path, name):
    assert cli("report", released / name, "--out", tmp_path / "page.html")[0] == 0
    page = (tmp_path / "page.html").read_text("utf-8")
    assert f"{len(rows_of(released / name))} games" in page
    model = {"v1": 1, "v2": 3}[released.name]
    assert (f"physics model {model} on pybullet 3.2.7 (Linux x86_64)" in page) == (name != "lighthouse")


@pytest.mark.parametrize("name", FOLDERS)
def test_the_cells_are_those_of_the_manifest(released, name):
    if name == "own":
        skip_unless_its_code_runs(released / name)
    manifest = read_manifest(released / name)
    for entry in manifest["cells"]:
        cell = read_cell(released / name, manifest, entry["cell"], trust=name == "own")
        assert_holds(json.loads(json.dumps(cell.describe()))["settings"], entry["settings"])


@pytest.mark.parametrize("name", FOLDERS[:4])
def test_a_row_replays_and_any_difference_is_told(cli, released, physics, name):
    if name == "own":
        skip_unless_its_code_runs(released / name)
    row = rows_of(released / name)[-1]
    where = ("--cell", row["cell"], "--game", row["game"], *["--trust"] * (name == "own"))
    code, out, _ = cli("replay", released / name, *where, "--json")
    game = json.loads(out)
    assert (code, game["checked"], game["seed"]) == (0, True, int(row["seed"]))
    assert game["seating"] == row["seating"].split("|")
    assert ("turns" in game["differences"]) == (game["turns"] != int(row["turns"]))
    if name == "lighthouse":
        assert game["matches"] is True
    elif physics == "altered":
        assert game["matches"] is False and "physics plays this game differently" in game["note"]


@pytest.mark.parametrize("physics", ["altered"], indirect=True)
def test_a_difference_is_printed_and_in_python_is_a_warning(cli, released, physics):
    code, out, _ = cli("replay", released / "splash", "--game", 0)
    assert code == 0 and "Today's physics plays this game differently" in out
    with pytest.warns(UserWarning, match="plays this game differently"):
        assert isinstance(splash_sim.replay(released / "splash", game=0), splash_sim.GameRecord)


def test_an_own_strategy_needs_trust(released):
    skip_unless_its_code_runs(released / "own")
    with pytest.raises(splash_sim.InputError, match=r"'Offset'.*--trust"):
        splash_sim.replay(released / "own", game=0)


@first_release
def test_a_strategy_from_another_python_is_refused_by_name(copy):
    manifest = json.loads((copy / "own/manifest.json").read_text())
    manifest["versions"]["python"] = "3.2.1"
    (copy / "own/manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(splash_sim.InputError, match=r"'Offset' was pickled by Python 3\.2\.1"):
        splash_sim.replay(copy / "own", game=0, trust=True)


@first_release
def test_without_trust_nothing_in_the_pickle_runs(copy, capsys):
    class Greeting:
        def __reduce__(self):
            return print, ("ran",)

    (copy / "splash/cells.pickle").write_bytes(pickle.dumps([Greeting()]))
    with pytest.raises(splash_sim.InputError, match=r"cells\.pickle: cannot be read"):
        splash_sim.replay(copy / "splash", game=0)
    assert "ran" not in capsys.readouterr().out


def test_pieces_that_trusted_code_holds_become_todays():
    with (V1 / "splash/cells.pickle").open("rb") as file:
        held = TrustingUnpickler(file, present_shape).load()[0].state["setup"].state["pieces"]
    prism = held.kind("octagonal_prism").shape
    assert prism == splash_sim.load_pieces().kind("octagonal_prism").shape
    assert prism.volume_mm3 == pytest.approx(2000 * (2**0.5 - 1))


def test_every_moved_module_is_where_the_migration_looks():
    assert [module for module in MOVED.values() if find_spec(module) is None] == []


@first_release
@pytest.mark.usefixtures("presets_as_stored")
@pytest.mark.parametrize("name", FOLDERS[:3])
def test_a_finished_sweep_gives_its_stored_results(cli, released, name):
    if name == "own":
        skip_unless_its_code_runs(released / name)
    code, out, _ = cli("sweep", released / f"{name}.toml", "--out", released / name)
    assert code == 0 and "no game was played now" in out and "choose another folder" in out
    with pytest.warns(UserWarning, match="stored results"):
        results = splash_sim.sweep(released / f"{name}.toml", released / name)
    assert results.games.equals(splash_sim.load(released / name).games)


@first_release
@pytest.mark.usefixtures("presets_as_stored")
@pytest.mark.parametrize("name", ["splash", "lighthouse"])
def test_a_sweep_adds_no_game(released, name):
    longer = splash_sim.load_study(released / f"{name}.toml").with_changes({"games": 30})
    with pytest.raises(splash_sim.InputError, match=r"cannot be mixed.*choose another folder"):
        splash_sim.sweep(longer, released / name)


@first_release
@pytest.mark.usefixtures("presets_as_stored")
def test_a_finished_tuning_gives_its_stored_outcome(cli, released, physics):
    code, out, err = cli("tune", released / "tune.toml", "--out", released / "tuning", "--json")
    assert code == 0 and "stored results" in err
    printed, stored = json.loads(out), json.loads((released / "tuning/outcome.json").read_text())
    assert all(printed[key] == stored[key] for key in ("design", "confirmed", "trials"))
    # The stored sentence now follows a count of the targets met, and a line for each.
    count, *targets, gain = printed["verdict"].splitlines()
    assert gain == stored["verdict"] and count.startswith("The start is shown to meet ")
    named = list(dict.fromkeys(row["target"] for row in stored["comparison"]))
    assert [line.strip().partition(": ")[0] for line in targets] == named
    assert printed["comparison"] == [pytest.approx(row) for row in stored["comparison"]]


@pytest.mark.parametrize("version", ["v2"])
@pytest.mark.usefixtures("presets_as_stored", "later_physics")
@pytest.mark.parametrize("name", ["splash", "lighthouse"])
def test_a_finished_sweep_of_version_2_plays_nothing(cli, copy, name):
    before = (copy / name / "games.csv").read_bytes()
    code, out, _ = cli("sweep", copy / f"{name}.toml", "--out", copy / name, "--workers", 1)
    assert code == 0 and (copy / name / "games.csv").read_bytes() == before
    assert name == "lighthouse" or "no game was played now" in out


@pytest.mark.parametrize("version", ["v2"])
@pytest.mark.usefixtures("presets_as_stored", "later_physics")
def test_a_finished_tuning_of_version_2_gives_its_stored_outcome(cli, copy):
    stored = json.loads((copy / "tuning/outcome.json").read_text())
    code, out, err = cli("tune", copy / "tune.toml", "--out", copy / "tuning", "--json")
    assert code == 0 and "stored results" in err
    printed = json.loads(out)
    assert all(printed[key] == stored[key] for key in ("design", "confirmed", "trials"))
    assert printed["comparison"] == [pytest.approx(row) for row in stored["comparison"]]


def test_the_tuned_design_is_a_study(released):
    assert splash_sim.load_study(released / "tuning/tuned.toml").given()["pieces"] == "pieces/pieces.toml"
    assert (
        splash_sim.load_pieces(released / "tuning/pieces/pieces.toml").names == splash_sim.load_pieces().names
    )


@first_release
@pytest.mark.usefixtures("presets_as_stored")
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("tune.toml", "finalists = 1", "finalists = 2"),
        ("tune.toml", "confirm_games = 20", "confirm_games = 24"),
        ("tuning/tuning.json", '"trials": [', '"trials": [], "lost": ['),
    ],
)
def test_a_tuning_adds_no_game(copy, file, old, new):
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    before = snapshot(copy)
    with pytest.raises(splash_sim.InputError, match="cannot be mixed"):
        splash_sim.tune(copy / "tune.toml", copy / "tuning", workers=1)
    assert snapshot(copy) == before
