import json

import pandas as pd
import pytest
import tomli_w

from splash_sim.game.play import play
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.study.games.splash_tables import is_comeback, lead_changes
from splash_sim.study.run.replay import replay
from splash_sim.study.run.runner import sweep
from splash_sim.study.store.results import load


def test_the_tables_agree_with_each_other_and_with_a_game_played_alone(stacking, tmp_path):
    results = sweep(stacking, tmp_path, workers=1)
    games, by_game = results.games, results.placements.groupby("game")
    assert by_game.size().tolist() == games["turns"].tolist()
    assert by_game["collapsed"].sum().tolist() == games["collapses"].tolist()
    assert set(results.holdings.groupby(["game", "seat"]).size()) == {4}
    for table in (results.placements, results.holdings):
        seated = [games["seating"][game].split("|")[seat] for game, seat in table[["game", "seat"]].values]
        assert table["strategy"].tolist() == seated

    row = games.iloc[3]
    pieces = load_pieces()
    for name in pieces.names:
        pieces = pieces.with_changes(name, "count", 4 * (name in ("large_cube", "plate")))
    alone = play(
        strategies=row["seating"].split("|"), rules=stacking["rules"], pieces=pieces, seed=row["seed"]
    )
    assert (str(alone.winners[0]), alone.turns) == (row["winners"], row["turns"])
    assert max(step.verdict.tower.height_mm for step in alone.steps) == pytest.approx(
        row["max_height_mm"], abs=1e-3
    )
    assert replay(tmp_path, game=3).events == alone.events


def test_the_summary_counts_wins_and_what_decided_the_verdicts(cli, stacking, tmp_path):
    (tmp_path / "study.toml").write_text(tomli_w.dumps(stacking))
    code, out, err = cli("sweep", tmp_path / "study.toml", "--out", tmp_path, "--workers", 1, "--json")
    summary, results = json.loads(out), load(tmp_path)
    assert (code, err) == (0, "")
    assert summary["cells"] == results.summary()["cells"]
    assert summary["decided_by"] == results.placements["decided_by"].value_counts(normalize=True).to_dict()
    first_seat = summary["cells"][0]["by_seat"][0]
    assert first_seat["win_rate"] == (results.games["winners"] == "0").mean()
    assert first_seat["ci_high"] > first_seat["ci_low"]
    digests = [kind["digest"] for kind in results.manifest["cells"][0]["settings"]["pieces"]["pieces"]]
    assert digests == [kind.shape.digest for kind in load_pieces().kinds]


def test_an_audit_is_reported_and_alters_no_game(stacking):
    results = sweep({**stacking, "games": 2, "sweep": {"audit": [0, 0.5]}}, workers=1)
    plain, audited = (
        rows.drop(columns=["cell", "audited", "audit_disagreed"]).reset_index(drop=True)
        for _, rows in results.placements.groupby("cell")
    )
    pd.testing.assert_frame_equal(plain, audited)
    none, half = (cell["audit"]["audited"] for cell in results.summary()["cells"])
    assert none == 0 < half < len(audited)


@pytest.mark.parametrize(
    ("rounds", "changes"),
    [
        ([], 0),
        ([[1, 1], [2, 1], [3, 1]], 0),
        ([[2, 1], [2, 2], [3, 2]], 0),
        ([[2, 1], [2, 2], [2, 3]], 1),
        ([[2, 1, 0], [1, 2, 2], [1, 2, 3], [4, 2, 3]], 2),
    ],
)
def test_the_lead_changes_only_when_it_is_taken_outright(rounds, changes):
    assert lead_changes(rounds) == changes


def test_a_comeback_is_a_win_from_behind():
    assert is_comeback([[0.5, 0.2]], (1,))
    assert not any([is_comeback([[0.5, 0.5]], (1,)), is_comeback([[0.5, 0.2]], ()), is_comeback([], (1,))])
