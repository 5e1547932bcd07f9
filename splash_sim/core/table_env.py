"""What both games' PettingZoo environments share: seats, seeds, action masks and rewards."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from splash_sim.core.errors import InputError, match_name

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError(
        'the environments need PettingZoo: run pip install ".[agents]" in the project'
    ) from error

Observation = dict[str, NDArray[Any]]


class TableEnv(AECEnv, ABC):  # type: ignore[misc]
    """A turn-based game with numbered actions, features from -1 to 1, and a reward only at the end."""

    def __init__(
        self, name: str, *, players: int, actions: int, features: int, render_mode: str | None
    ) -> None:
        super().__init__()
        modes = ["ansi", "human"]
        self.metadata = {"name": name, "render_modes": modes, "is_parallelizable": False}
        self.render_mode = render_mode and match_name("render_mode", render_mode, modes)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-1, 1, (features,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._seeds = np.random.default_rng()
        self._legal = np.zeros(actions, np.int8)

    @abstractmethod
    def _start(self, seed: int) -> None:
        """Begin a game, and play on to its first decision."""

    @abstractmethod
    def _act(self, action: int) -> None:
        """Make a legal move, and play on to the next decision."""

    @abstractmethod
    def _seat(self) -> int:
        """Whose decision it is."""

    @abstractmethod
    def _mask(self) -> NDArray[np.int8]:
        """1 for each legal action. It is not asked for once the game is over."""

    @abstractmethod
    def _features(self, seat: int) -> NDArray[Any]:
        """The table as `seat` sees it."""

    @abstractmethod
    def _payoffs(self) -> Sequence[float] | None:
        """Each seat's reward, or None while the game goes on."""

    @abstractmethod
    def _unfinished(self) -> bool:
        """Whether the game was stopped at its limit on turns."""

    @abstractmethod
    def _text(self) -> str:
        """The table in words."""

    def ordered(self) -> Any:
        """This environment, wrapped so that using it before `reset` is a clear error."""
        return OrderEnforcingWrapper(self)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start the game with this seed. Later resets without one follow from it."""
        self.game_seed = int(self._seeds.integers(2**63)) if seed is None else seed
        self._start(self.game_seed)
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._take_stock()

    def step(self, action: int | None) -> None:
        """Play `action`. One that the mask forbids raises `InputError` and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None or not self.action_spaces[agent].contains(action) or not self._legal[int(action)]:
            raise InputError(f"{agent}: action {action!r:.40} is not legal now; see the action_mask")
        self._act(int(action))
        self._take_stock()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        features = self._features(self.possible_agents.index(agent))
        return {
            "observation": np.clip(features, -1, 1).astype(np.float32),
            "action_mask": self._legal * np.int8(agent == self.agent_selection),
        }

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self._text())
        return self._text() if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Nothing is held open."""

    def _take_stock(self) -> None:
        payoffs = self._payoffs()
        over = payoffs is not None
        self.rewards = dict(zip(self.agents, payoffs or [0.0] * len(self.agents), strict=True))
        self.truncations = dict.fromkeys(self.agents, over and self._unfinished())
        self.terminations = dict.fromkeys(self.agents, over and not self._unfinished())
        self.agent_selection = self.possible_agents[self._seat()]
        self._legal = np.zeros_like(self._legal) if over else self._mask()
        self._accumulate_rewards()
