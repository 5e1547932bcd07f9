import json
import os
import sys
import tomllib

import pandas as pd
import pytest
import tomli_w
import trimesh

import lighthouse
from splash_sim import Cancelled, sweep, tune
from splash_sim.analysis.tuning import search
from splash_sim.core.errors import InputError
from splash_sim.plots import style
from splash_sim.plots.tuning import plot_tuning
from splash_sim.study.store.chunks import locked

SMALL_SEA = {"islands": [["red", "blue"], ["green", "white"]], "islands_per_player": 1}


def sea(sea_cards=0, **changes):
    """Find the number of sea cards at which best play wins 70% of a small game."""
    table = {
        "trials": 6,
        "finalists": 2,
        "confirm_games": 2000,
        "ranges": {"rules.sea_cards": {"low": 0, "high": 5}},
        "targets": {"win_chance": 0.7},
    }
    rules = SMALL_SEA | {"sea_cards": sea_cards}
    study = {"game": "lighthouse", "seed": 3, "games": 1000, "players": 2, "strategies": ["optimal"]}
    return study | {"rules": rules, "tune": table | changes}


def exact(sea_cards):
    return lighthouse.solve(
        lighthouse.Setup(players=2, rules=SMALL_SEA | {"sea_cards": sea_cards})
    ).win_probability


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    return tune(sea(), tmp_path_factory.mktemp("tuned"), workers=1)


def test_it_finds_the_design_that_the_exact_solver_picks(tuned):
    best = min(range(6), key=lambda cards: abs(exact(cards) - 0.7))
    assert tuned.design == {"rules.sea_cards": best}
    assert tuned.confirmed
    after = tuned.to_frame().set_index("stage").loc["after"]
    assert after.value_low < exact(best) < after.value_high
    gain = tuned.to_frame().set_index("stage").loc["gain"]
    assert gain.ci_low < abs(exact(0) - 0.7) - abs(exact(best) - 0.7) < gain.ci_high


def test_the_confirmation_shares_no_seed_with_the_search(tuned):
    searched = sweep(tuned.study_file, workers=1)
    assert not set(searched.games["seed"]) & set(tuned.after.games["seed"])
    assert tuned.before.games["seed"].equals(tuned.after.games["seed"])
    miss = abs((searched.games["winners"] != "").mean() - 0.7)
    assert miss == pytest.approx(tuned.trials["score"].min())


def test_before_and_after_are_drawn(tuned):
    with style.offscreen():
        ax = plot_tuning(tuned)
    drawn = [dots.get_xdata()[0] for dots, _, _ in ax.containers[:-1]]  # the last is the band that is met
    assert drawn == pytest.approx(100 * tuned.to_frame()["estimate"][:2])


def test_an_interrupted_search_resumes_and_goes_the_same_way(tmp_path, monkeypatch):
    wide = sea(trials=9, ranges={"rules.sea_cards": {"low": 0, "high": 30}}) | {"strategies": ["greedy"]}
    unbroken = tune(wide, tmp_path / "unbroken", workers=1)
    played = []

    def counted(study, *more, **options):
        played.append(study)
        if len(played) == 7:
            raise KeyboardInterrupt
        return run_study(study, *more, **options)

    run_study = search.run_study
    monkeypatch.setattr(search, "run_study", counted)
    with pytest.raises(KeyboardInterrupt):
        tune(wide, tmp_path / "broken", workers=1)
    resumed = tune(wide, tmp_path / "broken", workers=1)
    assert len(played) == 9 + 1
    pd.testing.assert_frame_equal(resumed.trials, unbroken.trials)
    pd.testing.assert_frame_equal(resumed.comparison, unbroken.comparison)
    assert resumed.trials["rules.sea_cards"].is_unique


def test_a_start_that_cannot_be_beaten_is_kept(tuned, tmp_path):
    problem = sea(tuned.design["rules.sea_cards"], ranges={"rules.sea_cards": [0, 12]})
    tuning = tune(problem, tmp_path, workers=1)
    assert len(tuning.trials) == 2
    assert not tuning.confirmed
    assert "no design that was tried beat the start" in tuning.verdict


def test_a_design_that_cannot_be_played_is_recorded_and_passed_over(tmp_path):
    problem = sea(ranges={"players": [2, 4], "rules.islands_per_player": [2, 4]})
    tuning = tune(
        problem | {"rules": {"islands_per_player": 2}, "strategies": ["greedy"]}, tmp_path, workers=1
    )
    (refused,) = tuning.trials.query("refused != ''").to_dict("records")
    assert (refused["players"], refused["rules.islands_per_player"]) == (4, 4)
    assert "islands" in refused["refused"]


def test_a_folder_with_other_work_is_left_alone(tuned, tmp_path):
    folder = tuned.study_file.parent
    journal = (folder / "tuning.json").read_bytes()
    with pytest.raises(InputError, match="with other targets"):
        tune(sea(targets={"win_chance": 0.5}), folder)
    with pytest.raises(InputError, match="sea_cards is 0 there, and 1 here"):
        tune(sea(1), folder)
    with locked(folder), pytest.raises(InputError, match="in use"):
        tune(sea(), folder)
    assert (folder / "tuning.json").read_bytes() == journal
    (tmp_path / "tuned.toml").write_text("mine")
    with pytest.raises(InputError, match="already holds 'tuned"):
        tune(sea(), tmp_path)
    (tmp_path / "tuning.json").write_bytes(journal[:200])
    with pytest.raises(InputError, match="is damaged"):
        tune(sea(), tmp_path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ranges": {"rules.sea_card": [1, 2]}}, "did you mean 'sea_cards'"),
        ({"ranges": {"rules.sea_cards": {"low": 5, "high": 2}}}, "low should be below high"),
        ({"ranges": {"rules.sea_cards": {"low": -1, "high": 2}}}, "rules.sea_cards = -1"),
        ({"ranges": {"rules.sea_cards": {"low": 1, "high": 4, "step": 2}}}, "steps of 2 do not lead"),
        ({"ranges": {"rules.sea_cards": {"low": 1, "high": 4.5}}}, "rules.sea_cards = 4.5"),
        ({"ranges": {"rules.sea_cards": {"low": "1", "high": 4}}}, "low: should be a number"),
        ({"ranges": {"rules.sea_cards": 3}}, "a list of 1 to 100 choices"),
        ({"ranges": {"seed": [1, 2]}}, "'seed' cannot be tuned"),
        ({"ranges": {}}, "at least one setting"),
        ({"targets": {}}, "at least one target"),
        ({"targets": {"win_chance": 70}}, "60% is 0.6"),
        ({"targets": {"turns": [9, 3]}}, "lowest first"),
        ({"targets": {"equal_seats": True}}, "needs a competitive game"),
        ({"targets": {"equal_piece_values": True}}, 'draft = "random"'),
        ({"targets": {"turns": 9, "weights": {"turn": 2}}}, "did you mean 'turns'"),
        ({"trials": 10**9}, "trials"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(cli, tmp_path, changes, cause):
    file = tmp_path / "tune.toml"
    file.write_text(tomli_w.dumps(sea(**changes)))
    code, _, err = cli("tune", file, "--out", tmp_path / "out")
    assert code == 2
    assert str(file) in err
    assert cause in err
    assert not (tmp_path / "out").exists()


def test_without_optuna_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(InputError, match=r'pip install "\.\[tune\]"'):
        tune(sea(), tmp_path)


def test_a_splash_tuning_writes_pieces_that_play_as_confirmed(cli, tmp_path):
    block = {"name": "block", "shape": "box", "size": [20, 20, 10], "count": 4}
    (tmp_path / "blocks.toml").write_text(tomli_w.dumps({"pieces": [block]}))
    (tmp_path / "steady.toml").write_text('name = "steady"\naim_sd_mm = 0.1\n')
    # A steady hand fells nothing, so seat 0 goes out on turn count - 1.
    (tmp_path / "tune.toml").write_text(
        """games = 20
        players = 2
        pieces = "blocks.toml"
        hand = "steady.toml"
        [tune]
        finalists = 1
        confirm_games = 20
        ranges.pieces.block.count = { low = 4, high = 8, step = 2 }
        ranges.pieces.block.scale = [1.5]
        targets.turns = 5
        """
    )
    code, out, _ = cli("tune", tmp_path / "tune.toml", "--out", tmp_path / "out", "--workers", 1, "--json")
    assert code == 0
    printed = json.loads(out)
    assert printed["design"] == {"pieces.block.count": 6, "pieces.block.scale": 1.5}
    assert [row["estimate"] for row in printed["comparison"]] == [2, 0, 2]
    assert printed == json.loads((tmp_path / "out/outcome.json").read_text())
    assert trimesh.load_mesh(tmp_path / "out/pieces/block.stl").volume == pytest.approx(30 * 30 * 15)
    assert tomllib.loads((tmp_path / "out/tuned.toml").read_text())["hand"] == "../steady.toml"
    replayed = sweep(printed["study_file"], workers=1).games
    assert set(replayed["turns"]) == {5}
    assert replayed["max_height_mm"].tolist() == pytest.approx([75] * 20)

    again = ("tune", tmp_path / "tune.toml", "--out", tmp_path / "out", "--workers", 1)
    assert cli(*again)[0] == 0
    for file in (tmp_path / "out/tuned.toml", tmp_path / "out/pieces/pieces.toml"):
        written = file.read_text()
        file.write_text(edited := written.replace("= 20", "= 21").replace("count = 6", "count = 7"))
        code, _, err = cli(*again)
        assert code == 2 and file.name in err and file.read_text() == edited
        assert cli(*again, "--overwrite")[0] == 0 and file.read_text() == written


def test_the_tuning_file_is_never_replaced(tmp_path):
    tune(sea(), tmp_path, workers=1)
    (tmp_path / "tuned.toml").write_text(text := tomli_w.dumps(sea()))
    with pytest.raises(InputError, match="also an input"):
        tune(tmp_path / "tuned.toml", tmp_path, workers=1, overwrite=True)
    assert (tmp_path / "tuned.toml").read_text() == text


def test_a_file_on_another_drive_is_named_in_full(tmp_path, monkeypatch):
    def across_drives(*_):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    (tmp_path / "sea.toml").write_text(tomli_w.dumps({"rules": SMALL_SEA}))
    (tmp_path / "tune.toml").write_text(tomli_w.dumps(sea(trials=1) | {"rules": "sea.toml"}))
    with monkeypatch.context() as windows:
        windows.setattr(os.path, "relpath", across_drives)
        tuning = tune(tmp_path / "tune.toml", tmp_path / "out", workers=1)
    assert tomllib.loads(tuning.study_file.read_text())["rules"] == (tmp_path / "sea.toml").as_posix()


def test_a_callback_can_cancel_and_the_search_resumes(tuned, tmp_path):
    def stop(done, total):
        if done > 2000:
            raise Cancelled

    with pytest.raises(Cancelled):
        tune(sea(), tmp_path, workers=1, progress=stop)
    told = []
    resumed = tune(sea(), tmp_path, workers=1, progress=lambda *counts: told.append(counts))
    assert told == sorted(told) and (told[0], told[-1]) == ((2000, 12_000), (12_000, 12_000))
    pd.testing.assert_frame_equal(resumed.comparison, tuned.comparison)
