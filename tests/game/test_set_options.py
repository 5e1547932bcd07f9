"""What a piece set says of its table and its poses holds in games and their logs."""

from dataclasses import replace

import pytest

from splash_sim import InputError, Placement, Strategy, load_pieces, play, replay_game
from splash_sim.game.strategies import STRATEGIES
from tests.game.scripted import Statical

ON_END = (
    load_pieces()
    .with_changes("*", "count", 2)
    .with_changes("stick", "poses", ["standing"])
    .with_changes("plate", "poses", ["standing"])
    .with_changes("octagonal_prism", "poses", [load_pieces().piece("octagonal_prism").shape.poses[0].name])
)


class FirstLegal(Strategy):
    def place(self, view):
        return view.aim(view.options[0])


@pytest.mark.parametrize("rules", ["leaflet", "boxed"])
@pytest.mark.parametrize("strategy", [*sorted({*STRATEGIES} - {"planner"}), "planner(budget=60)", FirstLegal])
def test_every_strategy_keeps_to_the_playable_poses(strategy, rules):
    heights = set()
    for seed in range(3):
        game = play(players=2, strategies=strategy, rules=rules, pieces=ON_END, seed=seed, referee=Statical())
        heights |= {
            (step.placement.piece.name, round(step.placement.resting_pose.height_mm)) for step in game.steps
        }
    assert not heights & {("stick", 5), ("plate", 4)}


def test_a_forbidden_pose_is_refused_by_name():
    class LaysFlat(Strategy):
        def place(self, view):
            return Placement(view.options[0], 0)

    sticks = replace(ON_END, kinds=(ON_END.kind("stick"),))
    with pytest.raises(InputError, match=r"may not be played lying \(only upright\)"):
        play(players=2, strategies=LaysFlat, pieces=sticks)


def test_the_environment_masks_forbidden_poses():
    pytest.importorskip("pettingzoo")
    from splash_sim.game.env import env

    game = env(players=2, pieces=replace(ON_END, kinds=(ON_END.kind("stick"),)))
    game.reset(seed=0)
    for action in (0, 1, 0):
        game.step(action)
    mask = game.last()[0]["action_mask"][game.stop_action + 1 :]
    assert {aim[0] for aim, legal in zip(game.aims, mask, strict=True) if legal} == {1}


def test_the_sets_table_is_played_on_and_logged(tmp_path):
    icy = load_pieces().with_changes("table", "friction", 0.02).with_changes("table", "restitution", 0.3)
    game = play(players=2, pieces=icy, hand="perfect", rules={"max_turns": 2})
    for record in (game, replay_game(game.save(tmp_path / "game.json"))):
        assert {step.tower.table[:2] for step in record.steps} == {(0.02, 0.3)}


def test_a_log_may_call_a_pose_by_any_of_its_names_and_by_no_other():
    sticks = replace(ON_END, kinds=(ON_END.kind("stick"),))
    log = play(players=2, pieces=sticks, hand="perfect").to_dict()
    placed = next(event for event in log["events"] if event["type"] == "place")
    placed["pose_name"] = "standing"
    assert replay_game(log).steps[0].placement.resting_pose.name == "upright"
    placed["pose_name"] = "lying"
    with pytest.raises(InputError, match="pose_name"):
        replay_game(log)
