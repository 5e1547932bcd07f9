import json
import pickle
import random
import re
import shutil
from dataclasses import replace

import pytest

import lighthouse
from splash_sim import Judge
from splash_sim.core.errors import InputError, RunError
from splash_sim.physics import identity
from splash_sim.study.run.playing import GameFailed
from splash_sim.study.run.replay import replay
from splash_sim.study.run.runner import sweep


def test_a_compiled_row_is_the_readable_engines_game_from_its_seed(dice, tmp_path):
    results = sweep(dice, tmp_path, workers=1)
    for row in results.to_frame().iloc[::997].to_dict("records"):
        setup = {"players": 3, "rules": {"mode": "competitive", "sea_cards": row["rules.sea_cards"]}}
        direct = lighthouse.play(setup, row["seating"].split("|"), seed=row["seed"])
        assert (str(direct.winners[0]), direct.turns) == (row["winners"], row["turns"])
        assert replay(tmp_path, cell=row["cell"], game=row["game"]).events == direct.events


def test_a_moved_folder_replays_without_the_users_files_but_only_on_trust(cli, own_study, tmp_path):
    own_study.write_text(own_study.read_text().replace("500", "9"))
    row = sweep(own_study, tmp_path / "out", workers=1).games.iloc[-1]
    moved = shutil.move(tmp_path / "out", tmp_path / "moved")
    for name in ("study.toml", "mine.py", "beside.py"):
        (tmp_path / name).unlink()
    code, _, err = cli("replay", moved, "--cell", 1, "--game", 8)
    assert code == 2 and "--trust" in err
    code, out, _ = cli("replay", moved, "--cell", 1, "--game", 8, "--trust", "--json")
    game = json.loads(out)
    assert (code, game["seed"], game["turns"], game["checked"]) == (0, row["seed"], row["turns"], True)


def test_without_trust_no_pickle_is_run(own_study, tmp_path, capsys):
    class Greeting:
        def __reduce__(self):
            return print, ("ran",)

    own_study.write_text(own_study.read_text().replace("500", "1"))
    sweep(own_study, tmp_path / "out", workers=1)
    (tmp_path / "out/strategies.pickle").write_bytes(pickle.dumps(Greeting()))
    with pytest.raises(InputError, match="trust"):
        replay(tmp_path / "out", game=0)
    assert "ran" not in capsys.readouterr().out


def test_code_from_another_python_is_refused_by_name_before_it_is_read(own_study, tmp_path):
    own_study.write_text(own_study.read_text().replace("500", "1"))
    sweep(own_study, tmp_path / "out", workers=1)
    cells = tmp_path / "out/cells.json"
    cells.write_text(json.dumps(json.loads(cells.read_text()) | {"python": "3.2.1"}))
    (tmp_path / "out/strategies.pickle").write_bytes(b"unreadable")
    with pytest.raises(InputError, match=r"'Tall'.* pickled by Python 3\.2\.1, but this is Python 3"):
        replay(tmp_path / "out", game=0, trust=True)


def test_a_row_of_another_physics_is_told_and_is_no_error(cli, stacking, tmp_path, monkeypatch):
    sweep(stacking | {"games": 1}, tmp_path, workers=1)
    assert json.loads(cli("replay", tmp_path, "--game", 0, "--json")[1])["matches"] is True
    place, model = Judge.place, identity.PHYSICS_MODEL
    monkeypatch.setattr(identity, "PHYSICS_MODEL", model + 1)
    monkeypatch.setattr(
        Judge,
        "place",
        lambda self, tower, held, **how: place(
            self, tower, replace(held, x_mm=held.x_mm + 99 * bool(tower.bodies)), **how
        ),
    )
    code, out, _ = cli("replay", tmp_path, "--game", 0)
    assert code == 0 and "Today's physics plays this game differently" in out
    assert f"played with physics model {model} on pybullet" in out


@pytest.mark.parametrize(
    ("cell", "game", "cause"), [(2, 0, "no cell 2"), (0, 5, "no game 5"), (0, -1, "no game")]
)
def test_a_row_outside_the_study_is_refused(cli, dice, tmp_path, cell, game, cause):
    sweep({**dice, "games": 5}, tmp_path, workers=1)
    code, _, err = cli("replay", tmp_path, "--cell", cell, "--game", game)
    assert code == 2 and cause in err


def test_a_strategy_that_raises_is_reported_with_a_seed_that_reproduces_it(tmp_path):
    class Fragile(lighthouse.Strategy):
        def score(self, state, place):
            return 1 / (state.turns < 6)

    rules = {"islands_per_player": 1, "sea_cards": 1}
    with pytest.raises(GameFailed, match=r"ZeroDivisionError.*test_replay\.py, line") as caught:
        sweep(
            {"game": "lighthouse", "games": 999, "strategies": Fragile, "rules": rules}, tmp_path, workers=1
        )
    failure = caught.value
    assert f"seed {failure.seed}" in str(failure)
    assert re.search(f"splash-sim replay .* --cell 0 --game {failure.game} --trust", str(failure))
    with pytest.raises(RunError, match="ZeroDivisionError"):
        lighthouse.play({"rules": rules}, Fragile, seed=failure.seed)
    with pytest.raises(GameFailed, match=f"seed {failure.seed}"):
        replay(tmp_path, game=failure.game, trust=True)


def test_a_game_that_does_not_repeat_is_noticed(tmp_path):
    class Wayward(lighthouse.Strategy):
        def choose(self, state, choices, rng):
            return random.choice(choices)

    random.seed(1)
    sweep({"game": "lighthouse", "games": 10, "strategies": Wayward}, tmp_path, workers=1)
    with pytest.raises(RunError, match="its own random numbers"):
        for game in range(10):
            replay(tmp_path, game=game, trust=True)
