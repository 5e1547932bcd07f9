"""What a strategy is shown, and the five decisions it makes."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from splash_sim.aiming.fits import Fit, fits_on
from splash_sim.aiming.risk import quick_risk
from splash_sim.core.checks import whole_number
from splash_sim.game.footprints import pose_index
from splash_sim.game.state import Choice, GameState, Pieces
from splash_sim.game.strategies.aims import aims_anywhere, best_aim, over_top
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece


@dataclass(frozen=True)
class View:
    """All that a player knows.

    Attributes:
        state: The whole table. Nothing in Splash is hidden.
        hands: Each seat's hand.
        rng: The seat's own random numbers, which say nothing of how any hand will shake.

    Example:
        >>> from splash_sim import Careful
        >>> class Timid(Careful):
        ...     def place(self, view):
        ...         return min((view.aim(piece) for piece in view.options), key=view.risk)
    """

    state: GameState
    hands: tuple[Hand, ...]
    rng: np.random.Generator

    @property
    def seat(self) -> int:
        return self.state.decision.seat

    @property
    def options(self) -> Pieces:
        """The pieces that the pending decision may name."""
        return self.state.decision.options

    @property
    def tower(self) -> Tower:
        return self.state.tower

    @property
    def hand(self) -> Hand:
        return self.hands[self.seat]

    @property
    def anywhere(self) -> bool:
        """Whether a piece may rest on any pieces, and not only on the top one."""
        return self.state.rules.anywhere

    def aim(self, piece: Piece, pose: int = 0) -> Placement:
        """The safest legal placement of `piece` in `pose`. Pose 0 means its first playable one."""
        pose = pose or piece.playable[0]
        return over_top(
            self.tower, best_aim(self.tower, piece, pose, self.hand, self.anywhere).placement, self.anywhere
        )

    def aims(self, piece: Piece, pose: int = 0, count: int = 8) -> list[Placement]:
        """As `aim`, for each of up to `count` safe regions, the roomiest first.

        There are several only where a piece may go anywhere.
        """
        pose, count = pose or piece.playable[0], whole_number("count", count, 1)
        found = aims_anywhere(self.tower, piece, pose, count) if self.anywhere else []
        return [over_top(self.tower, aim.placement, self.anywhere) for aim in found] or [
            self.aim(piece, pose)
        ]

    def fits(self, piece: Piece, pose: int = 0) -> tuple[Fit, ...]:
        """What the table of fits has for `piece` on the top piece, in the pose that it is nearest to."""
        top, pose = self.tower.top, pose or piece.playable[0]
        return () if top is None else fits_on(top.piece, pose_index(top), piece, pose, self.hand)

    def risk(self, placement: Placement) -> float:
        """The chance that `placement` collapses in this seat's hand, by setting it down in thought."""
        return quick_risk(self.tower, placement, self.hand, self.anywhere, top_only=self.state.rules.top_only)


class Strategy:
    """A player. Each decision is made at random until a subclass overrides it.

    The arguments of `__init__` are the strategy's parameters. Draw random numbers from `view.rng` alone.

    Attributes:
        label: Its name in results, with any parameters that differ from their defaults.

    Example:
        >>> from splash_sim import Strategy
        >>> class FirstPiece(Strategy):
        ...     def place(self, view):
        ...         return view.aim(view.options[0])
        >>> FirstPiece().label
        'FirstPiece'
    """

    def draft(self, view: View) -> Piece:
        """Which piece to pick from the pool."""
        return _any(view)

    def place(self, view: View) -> Placement:
        """Which piece to place, in which pose, and where."""
        piece, top, rng = _any(view), view.tower.top, view.rng
        pose, yaw = piece.playable[rng.integers(len(piece.playable))], rng.uniform(0, 360)
        if top is None:
            return Placement(piece=piece, pose=pose, yaw_deg=yaw)
        if view.anywhere:
            top = view.tower.bodies[rng.integers(len(view.tower))]
        x, y, _ = top.position + top.rotation @ (rng.uniform(-0.5, 0.5, 3) * top.piece.shape.extent_mm)
        return over_top(
            view.tower, Placement(piece=piece, pose=pose, x_mm=x, y_mm=y, yaw_deg=yaw), view.anywhere
        )

    def take(self, view: View) -> Sequence[Piece]:
        """Which fallen pieces to keep: from `view.state.decision.least` to `.most` of them."""
        decision = view.state.decision
        count = view.rng.integers(decision.least, decision.most + 1)
        return [view.options[index] for index in view.rng.permutation(len(view.options))[:count]]

    def give(self, view: View) -> Piece:
        """Which piece goes left: to keep under the leaflet, and to be placed under the boxed rules."""
        return _any(view)

    def borrow(self, view: View) -> Piece:
        """Which matching piece to take from another reserve, having none."""
        return _any(view)

    def decide(self, view: View) -> Choice:
        """Answer the pending decision with the method of its name."""
        choice: Choice = getattr(self, view.state.decision.kind)(view)
        return choice

    @property
    def label(self) -> str:
        """The class's `name`, or else its own name, with any parameters that differ from their defaults."""
        changed = [
            f"{key}={value!r}"
            for key, parameter in parameters_of(type(self)).items()
            if isinstance(value := getattr(self, key, None), str | int | float) and value != parameter.default
        ]
        name = str(vars(type(self)).get("name", type(self).__name__))
        return f"{name}({','.join(changed)})" if changed else name


class Random(Strategy):
    """Any piece, in any playable pose, over any part of a piece that it may rest on.

    Attributes:
        name: "random". It has no parameters.

    Example:
        >>> from splash_sim.game.strategies import Random
        >>> Random().label
        'random'
    """

    name = "random"


def parameters_of(kind: type) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(kind).parameters)


def _any(view: View) -> Piece:
    return view.options[view.rng.integers(len(view.options))]
