import json
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import lognorm, norm, triang, truncnorm, uniform

import splash_sim
from splash_sim.core.errors import InputError
from splash_sim.study.run.replay import replay_row
from splash_sim.study.spec.definition import load_study
from splash_sim.study.spec.distributions import Uniform
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.spec.uncertain import drawn

DICE = {"game": "lighthouse", "games": 10}
QUICK = {"games": 2, "players": 2, "hand": "perfect", "pieces": {"*.count": 0, "plate.count": 4}}
RANGES = {"pieces.friction": [0.2, 0.6], "pieces.table.restitution": [0, 0.3]}
POINTS = [
    {"hand.scale": 0.5, "players": 2, "rules.drops_result": "win", "rotate_hands": True},
    {"hand.scale": 1.25, "players": 3, "rules.drops_result": "lose", "rotate_hands": False},
]


def cells_of(study, folder=None):
    return build_cells(load_study({"games": 1} | study, folder=folder))


def test_draws_fill_every_stratum_once_and_more_draws_keep_the_first():
    ranges = {"a": Uniform(low=0, high=1), "b": Uniform(low=10, high=42), "c": Uniform(low=-1, high=1)}
    values = pd.DataFrame(drawn(ranges, 32, seed=1))
    for path, span in ranges.items():
        low, high = span.ends
        assert sorted((32 * (values[path] - low) / (high - low)).astype(int)) == list(range(32))
    assert len({(int(4 * a), int((b - 10) / 4)) for a, b in values[["a", "b"]].values}) == 32
    assert drawn(ranges, 50, seed=1)[:32] == drawn(ranges, 32, seed=1) != drawn(ranges, 32, seed=2)


@pytest.mark.parametrize(
    ("given", "law"),
    [
        ({"uniform": [1, 3]}, uniform(1, 2)),
        ({"normal": {"mean": 2, "sd": 0.3}}, norm(2, 0.3)),
        ({"Normal": {"mean": 1, "SD": 2, "low": 0.5, "high": 4}}, truncnorm(-0.25, 1.5, 1, 2)),
        ({"log-normal": {"median": 1.5, "sigma": 0.4}}, lognorm(0.4, scale=1.5)),
        ({"triangular": {"low": 0.5, "mode": 1, "high": 2.5}}, triang(0.25, 0.5, 2)),
    ],
)
def test_a_distribution_gets_one_draw_in_each_of_its_quantiles(given, law):
    cells = cells_of(QUICK | {"uncertain": {"draws": 16, "hand": {"scale": given}}})
    scales = sorted(cell.conditions.hands[0].scale for cell in cells)
    assert (16 * law.cdf(scales)).astype(int).tolist() == list(range(16))


def test_whole_numbers_and_choices_come_equally_often():
    uncertain = {
        "draws": 8,
        "pieces.plate.count": [2, 5],
        "hand.scale": {"whole": [1, 2]},
        "rules.drops_result": {"choices": ["Win", "lose"]},
        "hand": {"choices": ["adult", {"name": "mine", "aim_sd_mm": 1}]},
        "pieces.density": [500, 501],
    }
    cells = cells_of(QUICK | {"uncertain": uncertain})
    played = [cell.conditions for cell in cells]
    assert Counter(len(one.pieces) for one in played) == {2: 2, 3: 2, 4: 2, 5: 2}
    assert Counter(one.hands[0].scale for one in played) == {1: 4, 2: 4}
    assert Counter(one.rules.drops_result for one in played) == {"win": 4, "lose": 4}
    assert Counter(one.hands[0].name for one in played) == {"adult": 4, "mine": 4}
    assert len({cell.values["pieces.density"] for cell in cells}) == 8


def test_each_draw_has_deals_of_its_own_which_its_cells_share(tmp_path):
    study = DICE | {"strategies": ["greedy", "random"], "sweep": {"rules.mode": ["coop", "competitive"]}}
    study |= {"games": 5, "uncertain": {"draws": 16, "rules.sea_cards": [4, 9]}}
    games = splash_sim.sweep(study, tmp_path, workers=1).to_frame()
    first, second = (rows.reset_index() for _, rows in games.groupby("group"))
    assert first[["seed", "block"]].nunique().tolist() == [80, 80]
    pd.testing.assert_frame_equal(first[["seed", "block", "seating"]], second[["seed", "block", "seating"]])
    # Whole rounds are even, and the odd game does not always favour one strategy.
    assert set(first.query("game < 4").groupby(["draw", "seating"]).size()) == {2}
    assert first.query("game == 4")["seating"].nunique() == 2
    again = replay_row(tmp_path, 21, 3, trust=False)
    assert again.checked and not again.differences
    assert again.seed == games.query("cell == 21 and game == 3")["seed"].item()


def test_a_calibration_is_drawn_with_its_own_interval():
    hand = {"preset": "adult", "scale": 1.2, "scale_interval": [0.8, 1.8]}
    study = {"hand": [hand, "child"], "uncertain": {"draws": 64, "hand.0.scale": "calibrated"}}
    seats = [cell.conditions.hands for cell in cells_of(study)]
    scales = np.sort([hands[0].scale for hands in seats])
    shares = norm.cdf(np.log(scales / 1.2) / np.log(1.5) * 1.959964)
    assert (64 * shares).astype(int).tolist() == list(range(64))
    assert {hands[1].scale for hands in seats} == {1}


def test_draws_reach_the_pieces_and_the_table_and_are_columns_of_the_results(tmp_path):
    study = QUICK | {"games": 1, "sweep": {"players": [2, 4]}, "uncertain": {"draws": 2, **RANGES}}
    results = splash_sim.sweep(study, tmp_path, workers=1)
    cells = results.cells
    assert results.manifest["uncertain"]["draws"] == 2 and results.manifest["uncertain"]["ranges"] == RANGES
    assert cells[["draw", "group", "players"]].values.tolist() == [[0, 0, 2], [0, 1, 4], [1, 0, 2], [1, 1, 4]]
    assert cells.groupby("draw")["pieces.friction"].nunique().tolist() == [1, 1]
    assert cells["label"][3] == "players = 4, draw 1"
    columns = ["draw", "group", *RANGES]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "games.csv")[columns], results.to_frame()[columns])
    game = splash_sim.replay(tmp_path, cell=3, game=0)
    assert {piece.friction for piece in game.pieces} == {cells["pieces.friction"][3]}
    assert game.final.tower.table_restitution == cells["pieces.table.restitution"][3]
    assert "Assumed of the pieces: a restitution of 0." in cells["assumed"][3]


def test_32_draws_resume_and_extend_to_the_same_file_as_one_run(tmp_path):
    study = QUICK | {"uncertain": {"draws": 32, **RANGES}}
    splash_sim.sweep(study, tmp_path / "whole", workers=1)

    def stop(done, _):
        if done >= 5:
            raise splash_sim.Cancelled

    fewer = study | {"games": 1, "uncertain": {"draws": 16, **RANGES}}
    with pytest.raises(splash_sim.Cancelled):
        splash_sim.sweep(fewer, tmp_path / "parts", workers=1, progress=stop)
    splash_sim.sweep(fewer, tmp_path / "parts", workers=1)
    splash_sim.sweep(study, tmp_path / "parts", workers=1)
    assert (tmp_path / "parts/games.csv").read_bytes() == (tmp_path / "whole/games.csv").read_bytes()
    for other in ({"draws": 16, **RANGES}, {"draws": 64, **RANGES, "pieces.friction": [0.2, 0.7]}):
        with pytest.raises(InputError, match="a different study"):
            splash_sim.sweep(study | {"uncertain": other}, tmp_path / "parts", workers=1)


def test_points_are_crossed_with_the_sweep_and_may_be_added_to(tmp_path):
    points = [{"rules.sea_cards": 4, "players": 2}, {"rules": {"sea_cards": 9}}]
    study = DICE | {"players": 3, "sweep": {"strategies": ["greedy", "random"]}}
    splash_sim.sweep(study | {"points": points[:1]}, tmp_path, workers=1)
    cells = splash_sim.sweep(study | {"points": points}, tmp_path, workers=1).cells
    assert cells[["rules.sea_cards", "players"]].values.tolist() == [[4, 2], [4, 2], [9, 3], [9, 3]]
    assert [settings["setup"]["sea_cards"] for settings in cells["settings"]] == [4, 4, 9, 9]
    assert cells["label"][2] == "rules.sea_cards = 9, strategies = greedy"


@pytest.mark.parametrize(
    "content",
    [
        b"hand.scale,players,rules.drops_result,rotate_hands\n0.5,2,win,true\n1.25,3,lose,false\n",
        b"\xef\xbb\xbfMy design\r\n;Hand.Scale ;Players;rules.drops result;rotate_hands;Notes\r\n"
        b"0;0,5;2;Win;TRUE;low\r\n;;;;;\r\n1;1,25;3.0;lose;FALSE;\r\n",
        "workbook",
        "frame",
    ],
)
def test_a_sheet_of_points_reads_as_the_tables_do(tmp_path, content):
    points = "points.csv"
    if content == "workbook":
        book, points = openpyxl.Workbook(), "points.xlsx"
        for row in (POINTS[0], *(point.values() for point in POINTS)):
            book.active.append(list(row))
        book.save(tmp_path / points)
    elif content == "frame":
        points = pd.DataFrame(POINTS)
    else:
        (tmp_path / points).write_bytes(content)
    described = [cell.describe() for cell in cells_of({"points": points}, tmp_path)]
    assert described == [cell.describe() for cell in cells_of({"points": POINTS})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row of headings"),
        ("hand.scale\n", "holds no point"),
        ("hand.scale,frction\n1,2\n", "the column 'frction' should start with"),
        ("hand.scale,players\n1,2\n1,2\n", r"line 3: the point .* is listed twice"),
        ("hand.scale,players\n1,many\n", r"line 2: players: should be a valid integer"),
        ("hand.scael\n1\n", "did you mean 'scale'"),
    ],
)
def test_a_bad_sheet_is_refused_by_its_place(tmp_path, text, message):
    (tmp_path / "points.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        cells_of({"points": "points.csv"}, tmp_path)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"uncertain": {"draws": 8}}, "should give 1 to 50 ranges"),
        ({"uncertain": {"hand.scale": [2, 1]}}, "low below high"),
        ({"uncertain": {"hand.scale": [1, float("nan")]}}, "low below high"),
        ({"uncertain": {"hand.scale": [1, 2], "draws": 1}}, "draws"),
        ({"uncertain": {"hand.scale": "calibrated"}}, "has no scale_interval"),
        ({"uncertain": {"pieces.friction": "calibrated"}}, "only hand.scale"),
        ({"uncertain": {"pieces.stick.count": [1, 4.5]}}, "whole number"),
        (
            {"uncertain": {"pieces.stick.count": {"whole": [1, 4.5]}}},
            "whole: high: should be a valid integer",
        ),
        ({"uncertain": {"hand.scale": {"normal": [1, 0.2]}}}, "should be a table with mean, sd"),
        ({"uncertain": {"hand.scale": {"normal": {"mean": 1, "sd": 0}}}}, "sd: should be greater than 0"),
        ({"uncertain": {"hand.scale": {"normal": {"mean": 1, "sigma": 1}}}}, "unknown key 'sigma'"),
        ({"uncertain": {"hand.scale": {"gamma": {"shape": 1}}}}, "one of uniform, whole, choices"),
        ({"uncertain": {"hand.scale": {"choice": [1, 2]}}}, "did you mean 'choices'"),
        ({"uncertain": {"hand.scale": {"triangular": {"low": 1, "mode": 3, "high": 2}}}}, "mode should be"),
        ({"uncertain": {"hand.scale": {"whole": [1, 2], "choices": [1, 2]}}}, "just one of"),
        ({"uncertain": {"hand.scale": {"choices": [1]}}}, "two or more"),
        ({"uncertain": {"hand.scale": {"choices": [1, 1]}}}, "listed twice"),
        ({"uncertain": {"draws": 2, "rules.drop_to": {"choices": ["builder", "previous", "x"]}}}, "'x'"),
        ({"uncertain": {"hand": [1, 2]}}, "should have choices"),
        ({"uncertain": {"players": {"whole": [2, 4]}}}, "sweep it"),
        (DICE | {"uncertain": {"rules.mode": {"choices": ["coop", "competitive"]}}}, "cannot be pooled"),
        ({"uncertain": {"hand.scale": [1, 2]}, "sweep": {"hand.scale": [1]}}, "given twice"),
        ({"uncertain": {"hand.scale": [1, 2], "draws": 2000}, "sweep": {"players": [2, 3]}}, "limit"),
        ({"points": [3]}, "points: #1: should be a table"),
        ({"engine": "ode"}, "unknown engine"),
        ({"audit_engine": "ode"}, "unknown audit_engine"),
        (DICE | {"engine": "mujoco"}, "has no meaning"),
    ],
)
def test_bad_keys_are_refused(study, message):
    with pytest.raises(InputError, match=message):
        cells_of(study)


def test_swept_tables_go_by_their_names_unless_those_are_alike():
    hands = [{"name": "firm", "aim_sd_mm": 0.01}, {"name": "firmer", "aim_sd_mm": 0.001}]
    rules = [{"name": "short", "max_turns": 2}]
    frame = splash_sim.sweep(QUICK | {"sweep": {"hand": hands, "rules": rules}}, workers=1).to_frame()
    assert frame.groupby(["hand", "rules"])["turns"].max().to_dict() == {
        ("firm", "short"): 2,
        ("firmer", "short"): 2,
    }
    alike = cells_of({"sweep": {"hand": [hand | {"name": "firm"} for hand in hands]}})
    assert alike[0].label == "hand = {name = firm, aim_sd_mm = 0.01}"
    lists = splash_sim.sweep(DICE | {"sweep": {"strategies": [["greedy", "random"]]}}, workers=1)
    assert lists.to_frame().groupby("strategies").size().to_dict() == {"[greedy, random]": 10}


def test_each_cell_names_its_engine_and_plays_on_it(cli, tmp_path):
    pytest.importorskip("mujoco")
    study = QUICK | {"games": 1, "physics": "bullet", "rules": {"max_turns": 1}}
    results = splash_sim.sweep(study | {"sweep": {"engine": ["pybullet", "mujoco"]}}, tmp_path, workers=1)
    assert [cell["physics"]["engine"] for cell in results.manifest["cells"]] == ["pybullet", "mujoco"]
    assert results.placements["decided_by"].tolist() == ["bullet", "mujoco"]
    assert splash_sim.replay(tmp_path, cell=1, game=0).physics_identity["engine"] == "mujoco"

    file = tmp_path / "study.toml"
    file.write_text('games = 1\nphysics = "bullet"\nrules.max_turns = 1\n')
    command = ("sweep", file, "--out", tmp_path / "flag", "--workers", 1, "--json")
    assert json.loads(cli(*command, "--engine", "mujoco")[1])["decided_by"] == {"mujoco": 1}
    code, _, err = cli(*command)
    assert code == 2 and "engine is 'mujoco' there" in err
    file.write_text('games = 1\nsweep.engine = ["pybullet"]\n')
    assert "sweeps the engine" in cli(*command, "--engine", "mujoco")[2]


def test_sweep_prints_one_table_for_all_the_draws_of_a_cell(cli, tmp_path):
    (study := tmp_path / "study.toml").write_text(
        'game = "lighthouse"\ngames = 20\n[sweep]\nplayers = [2, 3]\n'
        '[uncertain]\ndraws = 32\n"rules.sea_cards" = [4, 9]\n'
    )
    code, out, _ = cli("sweep", study, "--out", tmp_path / "out", "--workers", 1)
    first, second, _ = out.split("\n\n")
    assert (code, second.splitlines()[0]) == (0, "Cell 1 (players = 3): 640 games in 32 draws")
    games = splash_sim.load(tmp_path / "out").to_frame().query("players == 2")
    shares = (games["winners"] != "").groupby(games["draw"]).mean()
    row = next(line for line in first.splitlines() if "seat 0" in line).split()
    assert [row[3], row[8]] == [f"{shares.min():.0%}", f"{shares.max():.0%}"]
