"""Lighthouse Ambush as a PettingZoo AEC environment: a thin layer over the engine, which rolls the dice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lighthouse.actions import Choice, Place, Rob, Roll, Spare
from lighthouse.chance import roll_dice
from lighthouse.checks import WILD
from lighthouse.engine import legal_choices, start, step
from lighthouse.rules import DISKS, SetupLike, load_setup
from lighthouse.state import State
from splash_sim.core.table_env import TableEnv

_PHASES = ("rob", "place", "free")


class LighthouseEnv(TableEnv):
    """Agent `player_N` sits in seat N, and counts the islands round the ring from its own first.

    Action `3 * island` places the island's first colour or its light, `3 * island + 1` its second colour, and
    `3 * island + 2` robs it. The last action robs nobody. A co-operative game gives everyone 1 or -1. In the
    competitive game the winner gets 1 and the others share -1. An unfinished game is truncated, and gives 0.
    The observation is laid out in docs/reference/agents.md.
    """

    def __init__(self, setup: SetupLike = None, render_mode: str | None = None) -> None:
        self.setup = load_setup(setup)
        self.table = start(self.setup)
        super().__init__(
            "lighthouse_v0",
            players=self.setup.players,
            actions=3 * self.setup.islands_in_play + 1,
            features=len(self._features(0)),
            render_mode=render_mode,
        )

    def legal_actions(self) -> dict[int, Choice]:
        """The engine's choice behind each action that the acting agent may take."""
        return {_action(self.table, choice): choice for choice in legal_choices(self.table)}

    def _start(self, seed: int) -> None:
        self._roll_on(start(self.setup, seed=seed))

    def _act(self, action: int) -> None:
        self._roll_on(step(self.table, self.legal_actions()[action])[0])

    def _roll_on(self, state: State) -> None:
        while state.phase == "roll":
            state, _ = step(state, Roll(roll_dice(self.setup, int(self.game_seed), state.turns)))
        self.table = state

    def _seat(self) -> int:
        return self.table.seat

    def _mask(self) -> NDArray[np.int8]:
        mask = np.zeros_like(self._legal)
        mask[list(self.legal_actions())] = 1
        return mask

    def _features(self, seat: int) -> NDArray[np.float32]:
        return _encode(self.table, seat)

    def _payoffs(self) -> Sequence[float] | None:
        if not self.table.over:
            return None
        players = self.setup.players
        loss = 0.0 if self._unfinished() else -1.0 if self.setup.cooperative else -1 / (players - 1)
        return [1.0 if seat in self.table.winners else loss for seat in range(players)]

    def _unfinished(self) -> bool:
        return self.table.ended_by == "unfinished"

    def _text(self) -> str:
        return str(self.table)


def env(setup: SetupLike = None, render_mode: str | None = None) -> Any:
    """A `LighthouseEnv` with PettingZoo's usual check on the order of calls."""
    return LighthouseEnv(setup, render_mode).ordered()


def _action(state: State, choice: Choice) -> int:
    ring = len(state.lighthouses)
    if isinstance(choice, Spare):
        return 3 * ring
    island = (choice.island - state.seat * state.setup.islands_per_player) % ring
    lighthouse = state.lighthouses[choice.island]
    second = (
        isinstance(choice, Place) and len(lighthouse.disks) < DISKS and choice.colour == lighthouse.colours[1]
    )
    return 3 * island + (2 if isinstance(choice, Rob) else second)


def _encode(state: State, seat: int) -> NDArray[np.float32]:
    """The whole table as numbers from 0 to 1."""
    setup = state.setup
    colours, dice, ring = setup.rules.colours, len(setup.rules.dice), len(state.lighthouses)

    def counts(names: Sequence[str], most: int = 1) -> list[float]:
        return [names.count(colour) / most for colour in colours]

    values: list[float] = []
    for offset in range(ring):
        house = state.lighthouses[(seat * setup.islands_per_player + offset) % ring]
        values += [*counts(house.colours[:1]), *counts(house.colours[1:]), *counts(house.needs)]
        values += [len(house.disks) / DISKS, house.finished]
    values += [*counts(state.colours, dice), state.free_pieces / dice]
    values += [state.colours.count(WILD) / dice] * any(WILD in die for die in setup.rules.dice)
    values += [state.boat / (setup.sea_cards + 1), state.wally / ring]
    values += [state.phase == phase for phase in _PHASES]
    values += [(state.seat - seat) % setup.players == away for away in range(setup.players)]
    return np.array(values, np.float32)
