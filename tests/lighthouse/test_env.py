import numpy as np
import pytest

from lighthouse import InputError, load_setup, play

pettingzoo_tests = pytest.importorskip("pettingzoo.test")
from lighthouse.env import env  # noqa: E402

SETUPS = [
    load_setup(),
    load_setup(mode="competitive", players=3, light="rolled", bonus_on="every_island", head_start=[0, 1, 4]),
]


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize("setup", SETUPS, ids=["coop", "competitive"])
def test_pettingzoos_own_tests(setup):
    pettingzoo_tests.api_test(env(setup), num_cycles=100)
    pettingzoo_tests.seed_test(lambda: env(setup), num_cycles=50)


@pytest.mark.parametrize("setup", SETUPS, ids=["coop", "competitive"])
@pytest.mark.parametrize("seed", range(3))
def test_the_environment_plays_the_engines_game(setup, seed):
    game = play(setup, "random", seed=seed)
    choices = (event.action for event in game.events if event.action and event.kind != "roll")
    environment, rewards = env(setup), {}
    environment.reset(seed=seed)
    for agent in environment.agent_iter():
        observation, rewards[agent], over, _, _ = environment.last()
        actions = {choice: action for action, choice in environment.unwrapped.legal_actions().items()}
        assert sorted(actions.values()) == np.flatnonzero(observation["action_mask"]).tolist()
        environment.step(None if over else actions[next(choices)])
    assert environment.unwrapped.table == game.last
    assert tuple(seat for seat in range(setup.players) if rewards[f"player_{seat}"] == 1) == game.winners
    assert setup.cooperative or sum(rewards.values()) == 0


def test_a_masked_action_is_refused():
    environment = env()
    environment.reset(seed=0)
    with pytest.raises(InputError, match="not legal"):
        environment.step(int(np.argmin(environment.last()[0]["action_mask"])))


@pytest.mark.parametrize(
    ("changes", "flags"), [({"sea_cards": 0}, (-1, True, False)), ({"mode": "competitive"}, (0, False, True))]
)
def test_a_game_may_end_before_anyone_chooses(changes, flags):
    environment = env(load_setup(dice=[["boat"]], max_turns=5, **changes))
    environment.reset(seed=0)
    assert environment.last()[1:4] == flags
