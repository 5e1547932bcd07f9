"""`place_on`, `falls_when` and `base`, scripted on real physics."""

from itertools import product

import numpy as np
import pytest
import shapely
from PIL import Image

import splash_sim
from splash_sim import (
    Body,
    InputError,
    Judge,
    Piece,
    Placement,
    Rules,
    Tower,
    analyse,
    load_hand,
    play,
    stacked,
)
from splash_sim.aiming.sites import safe_regions
from splash_sim.game.env import SplashEnv
from splash_sim.game.legality import IllegalChoice
from splash_sim.game.match import Match
from splash_sim.game.strategies import View
from splash_sim.physics.statics.proof import Proof
from splash_sim.pieces.io.spec import ShapeSpec
from tests.game.scripted import BOXED, piece

TILE = {"shape": "box", "size": [60, 60, 4]}
OPEN = {"base": TILE, "place_on": "anywhere"}
FEW = splash_sim.load_pieces().with_changes("*", "count", 2)


def game(hand="perfect", physics="auto", **options):
    """A game in which both seats hold every kind of piece."""
    pieces, hands = list(BOXED.values()), [load_hand(hand)] * 2
    match = Match(rules=Rules(**options), pieces=pieces, hands=hands, referee=Judge(physics), seed=0)
    for pick in pieces:
        match.choose(pick)
    return match


def put(match, kind, x=0.0, y=0.0, yaw=0.0):
    chosen = next(one for one in match.state.decision.options if one.name == kind)
    match.choose(Placement(chosen, 0, x, y, yaw))
    return match.steps[-1].verdict


def view_of(match, hand="adult"):
    return View(match.state, (load_hand(hand),) * 2, np.random.default_rng(0))


def piers(**options):
    """Two 7 mm cubes whose inner faces are 11 mm apart."""
    match = game(**OPEN, **options)
    assert not put(match, "small_cube", -9).collapsed and not put(match, "small_cube", 9).collapsed
    return match


def block(name, size):
    shape = ShapeSpec.parse({"shape": "box", "size": size}, name).build()
    return Piece(id=name, name=name, shape=shape, mass_g=shape.volume_mm3 * 7e-4)


@pytest.mark.parametrize("physics", ["auto", "bullet"])
def test_a_stick_bridges_two_piers(physics):
    match = piers(physics=physics)
    verdict = put(match, "stick")
    assert not verdict.collapsed and verdict.tower.height_mm == pytest.approx(4 + 7 + 5)
    assert {contact.lower for contact in verdict.tower.contacts if contact.upper == 3} == {1, 2}


def test_a_stick_that_reaches_one_pier_only_falls_unless_it_is_guided_down_to_lean_there():
    dropping = piers(hand={"preset": "perfect", "release": "drop"})
    assert put(dropping, "stick", 0, 6, 20).fallen[-1].startswith("stick")
    leaning = put(piers(), "stick", 0, 6, 20).tower
    assert {contact.lower for contact in leaning.contacts if contact.upper == 3} == {0, 1}


def test_the_gap_between_piers_is_safe_only_for_a_piece_laid_across_it():
    view = view_of(piers(), "expert")
    along, across = (view.risk(Placement(piece("tr"), 0, 2.0, 0.0, yaw)) for yaw in (0, 70))
    assert along < 0.01 and across > 0.5


def test_a_careful_player_finds_the_bridge():
    # Bars 2 mm wide are no place for a plank, unless it lies on both.
    tower = Tower(tuple(Body(block(f"bar {x}", [2, 20, 3]), [x, 0, 1.5], np.eye(3)) for x in (-8, 8)))
    aim = splash_sim.Careful().safest(tower, [block("plank", [30, 10, 2])], load_hand("adult"), True)
    assert abs(aim.x_mm) < 0.5 and aim.yaw_deg % 180 == pytest.approx(0)
    assert not Judge(place_on="anywhere").place(tower, aim).collapsed


def test_a_piece_goes_beside_the_top_only_with_anywhere():
    match = game(**OPEN)
    put(match, "large_cube", -15)
    verdict = put(match, "plate", 15)
    assert not verdict.collapsed and verdict.tower.bodies[-1].bounds[0, 2] == pytest.approx(4)
    assert [event["on"] for event in match.events if event["type"] == "place"] == ["base tile"] * 2
    column = game(base=TILE)
    put(column, "large_cube", -15)
    with pytest.raises(IllegalChoice, match="not over the top piece"):
        put(column, "plate", 15)
    assert Judge().place(column.state.tower, Placement(piece("pr"), 0, 15)).fallen == ("plate_red",)


def test_with_no_base_a_ledge_will_do_and_the_table_will_not():
    tower = stacked(stacked(Tower(), Placement(block("slab", [40, 40, 5]))), Placement(piece("Lr"), 0, -10))
    judge = Judge(place_on="anywhere")
    assert not judge.place(tower, Placement(piece("sr"), 0, 10)).collapsed
    assert judge.place(tower, Placement(piece("sr"), 0, 30)).fallen == ("small_cube_red",)


@pytest.mark.parametrize("falls_when", ["tipped", "table"])
def test_a_piece_off_the_base_falls_and_the_base_stays(falls_when):
    match = game(**OPEN, falls_when=falls_when)
    base = match.state.tower.bodies[0]
    with pytest.raises(IllegalChoice, match="not over the tower"):
        put(match, "large_cube", 40)
    assert not put(match, "large_cube", 29, -15).collapsed
    verdict = put(match, "large_cube", 32, 15)
    assert len(verdict.fallen) == 1 and verdict.tower.bodies[0] is base and match.state.drops == (0, 1)


@pytest.mark.parametrize("falls_when", ["tipped", "table"])
def test_a_tumble_onto_the_base_is_a_fall_only_if_tipping_is(falls_when):
    match = game(base=TILE, falls_when=falls_when)
    put(match, "plate")
    verdict = put(match, "small_cube", 9)
    assert verdict.collapsed == (falls_when == "tipped")
    if not verdict.collapsed:
        assert verdict.tower.bodies[-1].bounds[0, 2] == pytest.approx(4, abs=0.02)


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
def test_a_piece_that_slides_into_a_hollow_stands_under_table(engine):
    pytest.importorskip(engine)
    # Two kerbs on a slab make a hollow 14 mm wide, and a 7 mm cube is set down past the edge of one.
    slab, kerbs = block("slab", [40, 30, 4]), [block(f"kerb {side}", [10, 30, 3]) for side in "ab"]
    bodies = [Body(slab, [0, 0, 2], np.eye(3))]
    bodies += [Body(kerb, [x, 0, 5.5], np.eye(3)) for kerb, x in zip(kerbs, (-12, 12), strict=True)]
    aim = Placement(piece("sr"), 0, 5.5)
    assert Judge(engine=engine).place(Tower(tuple(bodies)), aim).fallen == ("small_cube_red",)
    judge = Judge(engine=engine, falls_when="table")
    verdict = judge.place(Tower(tuple(bodies)), aim)
    assert not verdict.collapsed and verdict.tower.bodies[-1].bounds[0, 2] == pytest.approx(4, abs=0.05)
    assert not judge.settle(verdict.tower).collapsed
    assert judge.place(Tower(tuple(bodies)), Placement(piece("sr"), 0, 12, 17)).collapsed


def test_the_tower_command_takes_the_fall_rule(cli, tmp_path):
    slab = '{"id": "slab", "shape": "box", "size": [60, 60, 4], "position": [0, 0, 2]}'
    step = '{"id": "step", "shape": "box", "size": [10, 10, 3], "position": [0, 0, 5.5]}'
    cube = '{"id": "cube", "shape": "box", "size": [7, 7, 7], "position": [6.5, 0, 10.5]}'
    (file := tmp_path / "step.json").write_text(f'{{"pieces": [{slab}, {step}, {cube}]}}')
    assert "loses cube" in cli("tower", file)[1]
    assert ": stands" in cli("tower", file, "--falls-when", "Table")[1]
    assert "falls_when" in cli("tower", file, "--falls-when", "floor")[2]


def test_a_safe_region_on_a_ledge_has_its_closed_form():
    # The plank's centre is over the post, whose edge is 3 mm away. Its load may balance a weight beyond that.
    post, plank, die = block("post", [6, 30, 5]), block("plank", [40, 30, 2]), block("die", [4, 4, 4])
    places = zip((post, plank, die), (2.5, 6, 9), strict=True)
    tower = Tower(tuple(Body(one, [0, 0, z], np.eye(3)) for one, z in places))
    weight = Piece(id="weight", name="weight", shape=die.shape, mass_g=1.0)
    ledge = shapely.union_all(safe_regions(tower, Placement(weight)))
    assert ledge.bounds[2] == pytest.approx(3 * (1 + plank.mass_g + die.mass_g))
    assert not ledge.contains(shapely.Point(3, 0)) and ledge.contains(shapely.Point(0, 0))


def test_statics_of_the_whole_agrees_with_every_safe_region_and_with_the_parts():
    tower = play(players=2, rules=OPEN | {"max_turns": 12}, strategies="careful,trapper", seed=2).final.tower
    assert analyse(tower).margin_mm == pytest.approx(Proof(tower).by_programme().margin_mm, abs=1e-5)
    rng, tried = np.random.default_rng(0), 0
    for code, yaw in product(("Lp", "tp"), (0, 50)):
        new = Piece(id="new", name="new", shape=piece(code).shape, mass_g=piece(code).mass_g)
        regions = safe_regions(tower, Placement(new, yaw_deg=yaw))
        assert len(regions) > 1
        safe = shapely.union_all(regions).buffer(-0.02)
        for x, y in [point for point in rng.uniform(-30, 30, (200, 2)) if shapely.contains_xy(safe, *point)][
            :12
        ]:
            assert Proof(stacked(tower, Placement(new, 0, x, y, yaw))).by_programme().stands
            tried += 1
    assert tried > 30


@pytest.mark.parametrize(
    ("preset", "place_on", "falls_when", "base"),
    list(
        product(
            ["leaflet", "boxed"],
            ["top", "anywhere"],
            ["tipped", "table"],
            [None, {"shape": "cylinder", "diameter": 30, "height": 3}],
        )
    ),
)
def test_every_mix_conserves_pieces_ends_and_replays(preset, place_on, falls_when, base):
    rules = Rules(
        preset=preset,
        place_on=place_on,
        falls_when=falls_when,
        base=base,
        drops_to_end=[2, 2, 3, 2, 2],
        max_turns=12,
    )
    names = "careful,trapper,planner(budget=100),random," + ("knocker" if preset == "boxed" else "saboteur")
    played = play(rules=rules, strategies=names, pieces=FEW, hand="child", seed=len(preset + place_on))
    for step in played.steps:
        assert sorted(one.id for one in step.after.pieces) == sorted(one.id for one in played.pieces)
        grounded = [body for body in step.after.tower.bodies if body.bounds[0, 2] < 0.02]
        assert len(grounded) == min(len(step.after.tower), 1)
    again = splash_sim.replay_game(played.to_dict())
    assert played.final.over and again.rules == rules and again.final.tower.ids == played.final.tower.ids


def test_a_careful_player_keeps_a_wide_base_standing_and_a_saboteur_does_not():
    rules = OPEN | {"falls_when": "table", "max_turns": 14}
    assert play(players=2, rules=rules, seed=1).collapses == 0
    assert play(rules=rules, strategies="careful,saboteur", seed=1).final.drops == (0, 3)


def test_a_log_is_checked_and_filmed_by_its_own_rules(tmp_path):
    played = play(rules=OPEN | {"max_turns": 4}, strategies="careful,saboteur", pieces=FEW)
    again = splash_sim.replay_game(played.save(tmp_path / "game.json"))
    assert again.collapses and again.check().agrees
    assert Image.open(splash_sim.save_gif(again, tmp_path / "game.gif", size=(320, 320))).n_frames > 6
    assert splash_sim.plots.plot_state(again.final).child_axes[0].get_xlabel().startswith("2 pieces")


def test_the_odds_follow_the_rules():
    match = game(**OPEN)
    put(match, "plate", -15)
    tower, beside = match.state.tower, Placement(piece("sp"), 0, 15)
    effort = {"samples": 200, "engine_samples": 12, "workers": 1}
    assert splash_sim.placement_odds(tower, beside, **effort).p_collapse == 1
    assert splash_sim.placement_odds(tower, beside, place_on="anywhere", **effort).p_collapse == 0
    over_the_edge = Placement(piece("sp"), 0, -5.5)
    assert splash_sim.placement_odds(tower, over_the_edge, hand="expert", **effort).p_collapse > 0.95
    assert (
        splash_sim.placement_odds(
            tower, over_the_edge, hand="expert", falls_when="table", **effort
        ).p_collapse
        == 0
    )
    mapped = splash_sim.aim_odds(
        tower, "small_cube", place_on="anywhere", points=2, samples=10, engine_samples=0
    )
    assert len(mapped.outlines) == 3  # the plate, and the base with the hole round the plate
    assert len(splash_sim.plots.plot_aim_odds(mapped).patches) == 4


def test_an_agent_can_choose_among_the_sites():
    env = SplashEnv(players=2, rules=OPEN | {"draft": "random"}, hand="perfect")
    env.reset(seed=0)
    floors = []
    for site in (0, 1, 0):
        env.step(int(np.flatnonzero(env.last()[0]["action_mask"])[0]))
        seen = env.last()[0]
        assert env.observation_space(env.agent_selection).contains(seen)
        assert seen["action_mask"][env.aim_action(site=site)]
        env.step(env.aim_action(site=site))
        floors.append(env.match.state.tower.bodies[-1].bounds[0, 2])
    assert floors[0] == floors[2] == pytest.approx(4) and floors[1] > 7


def test_every_option_can_be_swept():
    grid = {
        "rules.place_on": ["top", "Anywhere"],
        "rules.falls_when": ["table"],
        "rules.base": ["none", TILE],
    }
    study = {"games": 1, "players": 2, "hand": "perfect", "rules": {"max_turns": 2}, "sweep": grid}
    results = splash_sim.sweep(study, workers=1)
    assert results.games["max_height_mm"].tolist() == [30, 34, 30, 19]
    assert results.games["max_tower_size"].tolist() == [2] * 4
    assert set(results.placements["on_shape"]) == {"", "large_cube"}
    sized = study | {
        "rules": {"max_turns": 1, "base": TILE},
        "sweep": {"rules.base.size": [[30, 30, 2], [30, 30, 9]]},
    }
    assert splash_sim.sweep(sized, workers=1).games["max_height_mm"].tolist() == [17, 24]


@pytest.mark.parametrize(
    ("base", "cause"),
    [
        ({"shape": "sphere", "diameter": 40}, "needs a level top"),
        ({"shape": "box", "size": [60, 60, 0.5]}, "at least 1 mm"),
        ({"shape": "box"}, "needs 'size'"),
        ({"file": "tile.stl"}, "not a file"),
        ("big", 'should be "none", or a shape'),
    ],
)
def test_a_base_that_cannot_be_played_on_is_refused(base, cause):
    with pytest.raises(InputError, match=f"base: .*{cause}"):
        Rules(base=base)
