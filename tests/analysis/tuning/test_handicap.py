import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from splash_sim import InputError, find_handicap, play
from splash_sim.analysis.tuning.handicap_search import Ladder
from tests.game.scripted import Statical

SHORT = {"hand": ["adult", "child"], "games": 12, "rules": {"pieces_per_seat": 3, "drops_to_end": 1}}


def toy_games(terms, risks, games, rng, counts=range(1, 7)):
    """Each placement falls with its hand's risk, and the piece goes back. Drops lose."""
    rows = []
    for _ in range(games):
        left, drops, hand, row, turn = list(terms.pieces), [0, 0], terms.starter, {}, 0
        while "winners" not in row:
            turn += 1
            if rng.random() < risks[hand]:
                drops[hand] += 1
                row[f"drop_{hand}_{drops[hand]}"] = turn
            else:
                left[hand] -= 1
            if not left[hand] or drops[hand] == terms.drops[hand]:
                row["winners"] = str((hand if not left[hand] else 1 - hand) ^ terms.starter)
            hand = 1 - hand
        rows.append(row)
    columns = [f"drop_{hand}_{count}" for hand, count in product((0, 1), counts)]
    return pd.DataFrame(rows).reindex(columns=["winners", *columns])


@pytest.mark.parametrize("risks", [(0.1, 0.3), (0.25, 0.05), (0.01, 0.1), (0.15, 0.15)])
def test_the_search_evens_a_toy_game(risks):
    rng, ladder = np.random.default_rng(0), Ladder(12, 3, drops_win=False)
    for left in range(12, 0, -1):
        rung = ladder.next_rung(150 * left)
        ladder.add(rung, toy_games(ladder.longest(rung), risks, 150, rng))
    best = ladder.best()
    assert 0.45 < (toy_games(best, risks, 8000, rng)["winners"] == str(best.starter)).mean() < 0.55


@pytest.mark.parametrize("result", ["win", "lose"])
def test_a_long_game_shows_who_wins_a_shorter_one(result):
    ladder = Ladder(9, 2, drops_win=result == "win")
    terms = ladder.longest(1)

    def games(drops):
        rules = {"pieces_per_seat": terms.seated(terms.pieces), "drops_to_end": terms.seated(drops)}
        options = {"rules": rules | {"drops_result": result}, "hand": "child", "players": 2}
        return [play(**options, strategies="random", seed=seed, referee=Statical()) for seed in range(12)]

    metrics = ladder.metrics(terms)
    rows = [
        {name: metric(game) for name, metric in metrics.items()} | {"winners": str(game.winners[0])}
        for game in games(terms.drops)
    ]
    ladder.add(1, pd.DataFrame(rows).astype(dict.fromkeys(metrics, float)))
    for drops in ((1, 2), (3, 2), (4, 4)):
        assert ladder._tallies[1][drops] == (sum(game.winners == (1,) for game in games(drops)), 12)


def test_the_command_resumes_and_agrees_with_the_function(cli, tmp_path):
    (file := tmp_path / "pair.toml").write_text(
        'hand = ["adult", "child"]\ngames = 12\n[rules]\npieces_per_seat = 3\ndrops_to_end = 1\n'
    )
    command = "tune", file, "--handicap", "--out", tmp_path / "out", "--workers", "1"
    printed, found = json.loads(cli(*command, "--json")[1]), find_handicap(SHORT, workers=1)
    assert printed == {"format_version": printed["format_version"], **found.to_dict()}
    assert found.terms in cli(*command)[1]
    seats = slice(None, None, -1 if found.starter else 1)
    assert (found.rules.pieces_per_seat, found.rules.drops_to_end) == (
        found.pieces[seats],
        found.drops[seats],
    )
    seeds = [set(pd.read_csv(path)["seed"]) for path in (tmp_path / "out").glob("*/games.csv")]
    assert len(seeds) == 15 and len(set().union(*seeds)) == sum(map(len, seeds))


def test_hands_that_never_fail_cannot_be_evened():
    found = find_handicap(SHORT | {"hand": "perfect"}, check_games=20, workers=1)
    assert found.status == "uneven" and found.before.estimate == 0.5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"players": 3}, "two players"),
        ({"games": 5}, "12 or more"),
        ({"sweep": {"rules.max_take": [1, 2]}}, "one design"),
    ],
)
def test_what_is_no_duel_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        find_handicap(SHORT | change, workers=1)


def test_a_users_file_in_the_folder_is_replaced_only_when_asked(tmp_path):
    (mine := tmp_path / "handicap.json").write_text('{"child": 2}')
    with pytest.raises(InputError, match=r"handicap\.json: holds work of yours"):
        find_handicap(SHORT, tmp_path, workers=1)
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == '{"child": 2}'
    found = find_handicap(SHORT, tmp_path, workers=1, overwrite=True)
    assert json.loads(mine.read_text())["starter"] == found.starter
