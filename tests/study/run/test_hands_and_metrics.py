from collections import Counter

import numpy as np
import pandas as pd
import pytest

import splash_sim
from splash_sim.core.errors import InputError, RunError
from splash_sim.study.spec.definition import load_study
from splash_sim.study.spec.grid import build_cells

QUICK = {"games": 4, "players": 2, "hand": "perfect", "pieces": {"*.count": 0, "plate.count": 4}}

OWN_FILE = """
import splash_sim


class Leaning(splash_sim.Hand):
    lean_mm: float = 0.25

    def errors(self, normals, tower_heights_mm):
        errors = super().errors(normals, tower_heights_mm)
        errors[..., 0] += self.lean_mm
        return errors


def events(record):
    return len(record.events)
"""


def leaning_class(text=OWN_FILE):
    members = {"__name__": "__main__"}
    exec(text, members)
    return members["Leaning"]


@pytest.mark.parametrize(("players", "strategies"), [(2, 2), (3, 3), (4, 2), (4, 3), (3, 1)])
def test_rotation_gives_every_strategy_every_hand_in_every_seat(players, strategies):
    study = {"games": 1, "players": players, "strategies": ["careful", "random", "trapper"][:strategies]}
    (cell,) = build_cells(load_study(study | {"hand": ["adult", "child"], "rotate_hands": True}))
    period = cell.conditions.hand_period
    assert period == (2 if players == 4 else players)
    games = np.arange(len(cell.cycle) * period * period)
    seats, shifts = cell.cycle[games % len(cell.cycle)], cell.hand_shifts(games)
    for start in range(0, len(games), cell.round_length):
        within = slice(start, start + cell.round_length)
        met = Counter(zip(seats[within, 0], shifts[within], strict=True))
        assert len(met) == strategies * period
    assert len(set(zip(games % len(cell.cycle), shifts, strict=True))) == len(cell.cycle) * period


def test_rows_name_the_hands_that_played(tmp_path):
    study = QUICK | {"hand": ["perfect", "expert"], "sweep": {"rotate_hands": [False, True]}}
    results = splash_sim.sweep(study, tmp_path, workers=1)
    assert (
        results.games["hands"].tolist() == ["perfect|expert"] * 4 + ["perfect|expert", "expert|perfect"] * 2
    )
    winners = Counter(row.hands.split("|")[int(row.winners)] for row in results.games[4:].itertuples())
    for rate in results.summary()["cells"][1]["by_hand"]:
        assert rate["win_rate"] == winners[rate["hand"]] / 4
    rows = results.placements.merge(results.games, on=["cell", "game"])
    perfect = [hands.split("|")[seat] == "perfect" for hands, seat in zip(rows.hands, rows.seat, strict=True)]
    assert (rows["x_mm"] == rows["aim_x_mm"]).tolist() == perfect
    assert [hand.name for hand in splash_sim.replay(tmp_path, cell=1, game=1).hands] == ["expert", "perfect"]


def test_different_hands_of_one_name_are_told_apart():
    study = QUICK | {"games": 1, "hand": [{"aim_sd_mm": 0.01}, {"aim_sd_mm": 0.02}]}
    assert splash_sim.sweep(study, workers=1).games["hands"].tolist() == ["custom #1|custom #2"]


def test_an_own_hand_and_metric_reach_workers_and_replays_and_are_never_mixed(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_FILE)
    study = QUICK | {"hand": leaning_class()(), "sweep": {"hand.lean_mm": [0.25, 0.5]}}
    study |= {"metrics": {"events": f"{tmp_path}/mine.py:events"}}
    out = tmp_path / "out"
    results = splash_sim.sweep(study, out, workers=2)
    missed = results.placements.eval("x_mm - aim_x_mm").groupby(results.placements["cell"])
    assert [missed.min().tolist(), missed.max().tolist()] == [pytest.approx([0.25, 0.5], abs=0.002)] * 2
    with pytest.raises(InputError, match=r"the hand of seat 0.*--trust"):
        splash_sim.replay(out, game=1)
    game = splash_sim.replay(out, cell=1, game=1, trust=True)
    assert game.hands[0].lean_mm == 0.5
    assert pd.read_csv(out / "games.csv")["events"][5] == len(game.events)

    assert len(splash_sim.sweep(study | {"games": 5, "hand": leaning_class()()}, out, workers=1).games) == 10
    edited = leaning_class(OWN_FILE.replace("+=", "-="))
    with pytest.raises(InputError, match=r"the hand of seat 0 has changed"):
        splash_sim.sweep(study | {"games": 6, "hand": edited()}, out, workers=1)
    with pytest.raises(InputError, match=r"metrics\.events has changed"):
        splash_sim.sweep(study | {"games": 6, "metrics": {"events": lambda record: 0}}, out, workers=1)


def test_a_hand_in_a_file_beside_the_study_is_stored_with_it(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_FILE)
    study = load_study(QUICK | {"games": 1, "hand": ["mine.py:Leaning", "perfect"]}, folder=tmp_path)
    assert splash_sim.sweep(study, tmp_path / "out", workers=1).games["hands"][0] == "Leaning|perfect"
    (tmp_path / "mine.py").write_text(OWN_FILE.replace("+=", "-="))
    with pytest.raises(InputError, match="the hand of seat 0 has changed"):
        splash_sim.sweep(study, tmp_path / "out", workers=1)
    (tmp_path / "mine.py").unlink()
    first = splash_sim.replay(tmp_path / "out", game=0, trust=True).events
    placed = next(event for event in first if event["type"] == "place")
    assert placed["placement"]["x_mm"] - placed["intended"]["x_mm"] == pytest.approx(0.25)


def test_a_metric_sees_each_game_of_lighthouse_and_alters_none(dice):
    dice |= {"games": 20}
    metrics = {"long": lambda record: record.turns if record.turns % 2 else None}
    games = splash_sim.sweep(dice | {"metrics": metrics}, workers=1).games
    pd.testing.assert_frame_equal(games.drop(columns="long"), splash_sim.sweep(dice, workers=1).games)
    assert games["long"].fillna(0).tolist() == (games["turns"] * (games["turns"] % 2)).tolist()


@pytest.mark.parametrize(
    ("metrics", "error", "message"),
    [
        ({"turns": len}, InputError, "no other column"),
        ({"mine": "mine"}, InputError, "file.py:function"),
        ({"mine": str}, RunError, "metric 'mine' should give a number"),
        ({"mine": len}, RunError, r"game 0 of cell 0 .* metric 'mine' raised TypeError"),
    ],
)
def test_a_bad_metric_is_named(metrics, error, message):
    with pytest.raises(error, match=message):
        splash_sim.sweep(QUICK | {"metrics": metrics}, workers=1)


@pytest.mark.parametrize("preset", ["leaflet", "boxed"])
def test_gifts_and_takes_account_for_the_pieces_left_in_hand(preset):
    rules = {"preset": preset, "max_turns": 8}
    study = {"games": 3, "players": 2, "strategies": "random", "rules": rules, "pieces": {"*.count": 2}}
    results = splash_sim.sweep(study, workers=1)
    assert "give" in set(results.transfers["action"])
    for game, seed in enumerate(results.games["seed"]):
        pieces = splash_sim.load_pieces().with_changes("*", "count", 2)
        record = splash_sim.play(players=2, strategies="random", rules=rules, pieces=pieces, seed=seed)
        held, moved, laid = (
            table[table["game"] == game]
            for table in (results.holdings, results.transfers, results.placements)
        )
        retried = Counter(event["seat"] for event in record.events if event["type"] == "retry")
        for seat, reserve in enumerate(record.final.reserves):
            gained = (held["seat"] == seat).sum() + (moved["to_seat"] == seat).sum() + retried[seat]
            assert gained - (moved["from_seat"] == seat).sum() - (laid["seat"] == seat).sum() == len(reserve)
