import numpy as np
import pytest

from splash_sim.core.errors import InputError
from splash_sim.pieces.io.piece_files import load_pieces
from tests.game.scripted import Scripted, Statical

pettingzoo_test = pytest.importorskip("pettingzoo.test")

from splash_sim.game.env import env  # noqa: E402

# PettingZoo remarks on dictionary observations, which its own board games use for their masks too.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")

SET_UPS = [
    {"players": 2, "rules": {"drops_to_end": 1}},
    {"players": 4, "rules": {"preset": "boxed", "teams": True, "take": "any"}, "referee": Statical()},
    {
        "players": 3,
        "rules": {"drops_result": "lose", "max_take": 0, "draft": "random"},
        "referee": Statical(),
    },
]


@pytest.mark.parametrize("options", SET_UPS)
def test_pettingzoo_accepts_it(options):
    pettingzoo_test.api_test(env(**options), num_cycles=100)
    pettingzoo_test.seed_test(lambda: env(**options), num_cycles=100)


def play_out(game, choose):
    rewards = {}
    for agent in game.agent_iter():
        seen, rewards[agent], ended, stopped, _ = game.last()
        game.step(None if ended or stopped else choose(seen["action_mask"]))
    return rewards, stopped


def steadily(game):
    return lambda mask: game.aim_action() if mask[game.aim_action()] else int(mask.argmax())


def test_steady_hands_let_seat_0_win_and_the_rewards_sum_to_nothing():
    game = env(players=3, hand="perfect")
    game.reset(seed=0)
    assert play_out(game, steadily(game)) == ({"player_0": 1, "player_1": -0.5, "player_2": -0.5}, False)
    assert game.match.state.collapses == 0


def test_an_unfinished_game_is_truncated_and_rewards_nobody():
    game = env(players=2, rules={"max_turns": 3}, referee=Scripted())
    game.reset(seed=0)
    assert play_out(game, steadily(game)) == ({"player_0": 0, "player_1": 0}, True)


def test_the_outermost_aim_collapses():
    game = env(players=2, hand="perfect", rules={"drops_to_end": 1}, referee=Statical())
    game.reset(seed=0)
    wild = game.aim_action(along=2)
    assert play_out(game, lambda mask: wild if mask[wild] else int(mask.argmax()))[0]["player_1"] == 1


def test_a_masked_action_is_refused_and_changes_nothing():
    game = env(players=2, render_mode="ansi")
    game.reset(seed=0)
    game.step(3)
    before = game.render()
    for action in (3, game.stop_action, game.aim_action(), -1, 10_000, None, 1.5):
        with pytest.raises(InputError, match="not legal"):
            game.step(action)
    assert game.render() == before and "Seat 0, 0 drops: large_cube_yellow" in before
    assert not game.observe("player_0")["action_mask"].any()


def test_each_player_sees_its_own_reserve_first():
    game = env(players=2)
    game.reset(seed=0)
    game.step(0)
    assert game.observe("player_0")["observation"][10:12].tolist() == [1, 0]
    assert game.observe("player_1")["observation"][10:12].tolist() == [0, 1]


def test_resets_after_a_seed_differ_from_each_other_and_repeat():
    def deals():
        game = env(rules={"draft": "random"})
        return [game.reset(seed=seed) or game.last()[0]["observation"] for seed in (1, None, None)]

    first = deals()
    assert np.array_equal(first, deals()) and len(np.unique(first, axis=0)) == 3


def test_extras_follow_the_usual_observation_and_hold_the_cubes_measures():
    options = {"players": 2, "hand": "perfect", "pieces": load_pieces().with_changes("*", "count", 2)}
    plain, rich = env(**options), env(**options, observe=["sizes", "margin", "safe_region"])
    for game in (plain, rich):
        game.reset(seed=0)
        for action in (*range(10), 0, game.aim_action()):  # the draft, and a large cube on the table
            game.step(action)
    usual, seen = plain.last()[0]["observation"], rich.last()[0]["observation"]
    start, margin, regions, sizes = np.split(seen, len(usual) + np.array([0, 1, 81]))
    assert np.array_equal(start, usual) and rich.observation_space("player_0")["observation"].contains(seen)
    assert 25 * margin == pytest.approx([7.5])
    assert 25 * regions[:16] == pytest.approx([0] * 8 + [7.5, 7.5 * 2**0.5] * 4, abs=1e-4)
    assert sizes[:6] == pytest.approx([1, 0.3, 0.3, 0.3, 0.3, 0.6])
    with pytest.raises(InputError, match="unknown observation 'colour'"):
        env(observe="colour")


def test_aims_can_be_as_fine_as_asked():
    game = env(players=2, hand="perfect", aim_steps=3, aim_step_mm=0.25, yaw_steps=6, referee=Statical())
    game.reset(seed=0)
    for action in (*range(30), 0, game.aim_action(), 1, game.aim_action(0, 1, 3, -2)):
        game.step(action)
    placed = game.match.steps[-1].placement
    assert (placed.x_mm, placed.y_mm, placed.yaw_deg) == pytest.approx((0.75, -0.5, 30))
