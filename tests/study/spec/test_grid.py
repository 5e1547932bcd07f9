from pathlib import Path

import numpy as np
import pytest

from splash_sim.core.errors import InputError
from splash_sim.judge.rules import Rules
from splash_sim.study.spec.definition import load_study
from splash_sim.study.spec.grid import build_cells


def cells_of(**keys):
    return build_cells(load_study({"games": 1, **keys}))


def test_the_grid_is_the_product_with_the_last_path_fastest():
    cells = cells_of(sweep={"players": [2, 5], "rules.max_take": range(3)})
    found = [(cell.conditions.players, cell.conditions.rules.max_take) for cell in cells]
    assert found == [(2, 0), (2, 1), (2, 2), (5, 0), (5, 1), (5, 2)]
    assert cells[4].label == "players = 5, rules.max_take = 1"


def test_a_swept_preset_brings_its_own_defaults():
    for rules in ("boxed", Rules(preset="boxed"), {"Preset": "boxed"}):
        cells = cells_of(rules=rules, sweep={"rules.preset": ["leaflet", "boxed"]})
        assert [cell.conditions.rules.drop_to for cell in cells] == ["builder", "previous"]


def test_a_field_applies_to_each_swept_whole_whatever_their_order():
    cells = cells_of(sweep={"hand.drop_mm": [0.7], "hand": ["child", "expert"]})
    assert [(cell.conditions.hands[0].name, cell.conditions.hands[3].drop_mm) for cell in cells] == [
        ("child", 0.7),
        ("expert", 0.7),
    ]


def test_one_hand_of_a_list_can_be_swept():
    (cell,) = cells_of(players=4, hand=["perfect", "perfect"], sweep={"hand.1.aim_sd_mm": np.array([2.5])})
    assert [hand.aim_sd_mm for hand in cell.conditions.hands] == [0, 2.5, 0, 2.5]


def test_pieces_can_be_swept_in_size_count_density_and_friction():
    changes = {"stick.size": [[30, 6, 6]], "stick.count": [2], "stick.density": [1000], "*.friction": [0.3]}
    (cell,) = cells_of(sweep={f"pieces.{path}": values for path, values in changes.items()})
    stick = cell.conditions.pieces.kind("stick")
    assert (stick.count, stick.mass_g) == (2, pytest.approx(1.08))
    assert {kind.friction for kind in cell.conditions.pieces.kinds} == {0.3}


def test_a_swept_parameter_keeps_its_strategys_label():
    strategies = [{"name": "planner", "label": "thinker"}, "careful"]
    cells = cells_of(strategies=strategies, sweep={"strategies.thinker.budget": [20, 40]})
    assert [(cell.entrants[0].label, cell.entrants[0].strategy.budget) for cell in cells] == [
        ("thinker", 20),
        ("thinker", 40),
    ]


def test_lighthouse_defaults_follow_each_cells_mode_and_players():
    cells = cells_of(game="lighthouse", sweep={"rules.mode": ["coop", "competitive"], "players": [2, 3]})
    setups = [cell.describe()["settings"]["setup"] for cell in cells]
    assert [(s["sea_cards"], s["islands_per_player"]) for s in setups] == [(8, 4), (8, 2), (3, 3), (3, 2)]


def test_with_changes_fixes_a_swept_path_and_leaves_the_original():
    study = load_study({"games": 1, "sweep": {"rules.max_take": [1, 2], "players": [2, 3]}})
    (cell,) = build_cells(study.with_changes({"rules.max_take": 5, "players": 6, "seed": 9}))
    assert (cell.conditions.rules.max_take, cell.conditions.players, cell.seed) == (5, 6, 9)
    assert len(build_cells(study)) == 4


def test_files_are_found_beside_the_study(tmp_path):
    (tmp_path / "shaky.toml").write_text("aim_sd_mm = 3\n")
    (tmp_path / "house.toml").write_text("[rules]\nmax_take = 1\n")
    (tmp_path / "set.toml").write_text(
        '[[pieces]]\nname = "v1.2"\nshape = "box"\nsize = [9, 9, 9]\ncount = 8\n'
    )
    (tmp_path / "study.toml").write_text(
        'games = 1\nhand = "shaky.toml"\nrules = "house.toml"\npieces = "set.toml"\n'
        '[sweep]\n"pieces.v1.2.count" = [5]\n'
    )
    (cell,) = build_cells(load_study(tmp_path / "study.toml"))
    assert (
        cell.conditions.hands[0].aim_sd_mm,
        cell.conditions.rules.max_take,
        len(cell.conditions.pieces),
    ) == (3, 1, 5)


def test_a_file_as_people_type_it_reads_like_a_clean_one(tmp_path):
    clean = 'games = 4\nstrategies = ["careful", "random"]\n[sweep]\n"rules.drops_result" = ["lose"]\n'
    typed = 'Games = "4"\nStrategies = "Careful, RANDOM"\n[Sweep]\nRules.drops-result = ["Lose"]\n'
    (tmp_path / "clean.toml").write_text(clean)
    (tmp_path / "typed.toml").write_bytes(typed.replace("\n", "\r\n").encode("utf-8-sig"))
    first, second = (build_cells(load_study(tmp_path / name))[0] for name in ("clean.toml", "typed.toml"))
    assert first.describe() == second.describe()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "games: is missing"),
        ("games = 0", "games: should be greater"),
        ("games = 2.5", "games: should be a valid integer"),
        ("games = 1e12", "games: should be less"),
        ("games = true", "games: should be a number"),
        ("gaems = 2", "did you mean 'games'"),
        ("precision = nan", "precision"),
        ('games = 2\nstrategies = ["careful"', "not valid TOML"),
        (
            'games = 2\nstrategies = ["carful"]',
            "strategies: unknown strategy 'carful'; did you mean 'careful'",
        ),
        ("games = 2\nstrategies = []", "strategies: should list 1 to"),
        ("games = 2\nstrategies = [3]", "strategies: a strategy should be"),
        ('games = 2\nstrategies = [{name = "random", label = "a|b"}]', "separates the seats"),
        ('games = 2\nstrategies = [{name = "random", label = "careful"}, "careful"]', "two different"),
        ('games = 2\nplayers = 2\nmatchups = "fixed"\nstrategies = "random,careful,trapper"', "fixed seats"),
        ("games = 2\nplayers = 7", "players: Splash is for 2 to 6"),
        ("games = 2\nhand = 3", "hand: should be a name"),
        ('games = 2\npieces = "absent.toml"', "absent.toml"),
        ('games = 2\ngame = "lighthouse"\nhand = "adult"', "hand: has no meaning"),
        ('games = 2\ngame = "lighthouse"\nstrategies = ["gone.py:Mine"]', "gone.py"),
        ("games = 2\n[sweep]\nplayers = 3", "should be a list"),
        ("games = 2\n[sweep]\nplayers = []", "should be a list"),
        ("games = 2\n[sweep]\nplayers = [3, 3]", "listed twice"),
        ('games = 2\n[sweep]\nplayers = [3, "many"]', "sweep: players: should be a valid integer"),
        ("games = 2\n[sweep]\nseed = [1, 2]", "unknown setting to sweep 'seed'"),
        ("games = 2\n[sweep]\nmax_take = [1, 2]", "did you mean 'rules.max_take'"),
        ('games = 2\n[sweep]\n"rules.max_tkae" = [1]', "did you mean 'max_take'"),
        (
            'games = 2\n[sweep]\n"rules.teams" = [true]\nplayers = [4, 3]',
            "cell 1 (rules.teams = true, players = 3)",
        ),
        ('games = 2\n[sweep]\n"pieces.stick.size.0" = [-1]', "piece 'stick'"),
        ('games = 2\n[sweep]\n"strategies.planner.budget" = [9]', "unknown strategy 'planner'"),
        ("format_version = 2\ngames = 2", "upgrade"),
    ],
)
def test_bad_input_exits_2_with_its_file_and_cause_and_writes_nothing(cli, tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    code, out, err = cli("sweep", tmp_path / "bad.toml", "--out", tmp_path / "out")
    assert (code, out) == (2, "")
    assert "bad.toml" in err and cause in err
    assert not (tmp_path / "out").exists()


def test_a_huge_grid_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="limit of 2,000 cells"):
        cells_of(sweep={"rules.max_turns": range(1, 10**12)})


def test_the_demo_is_a_valid_study():
    cells = build_cells(load_study(Path(__file__).parents[3] / "experiments" / "demo.toml"))
    assert [cell.conditions.rules.drops_result for cell in cells] == ["win", "lose"]
