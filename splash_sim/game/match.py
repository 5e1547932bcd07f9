"""A game in progress: the rules, with the deal, the hands and the judge that settle what chance decides."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from splash_sim.core.streams import stream
from splash_sim.game.engine import new_game, step
from splash_sim.game.events import Event, events_of
from splash_sim.game.state import Choice, GameState, Landing
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge, Verdict
from splash_sim.judge.rules import Rules, judge_for
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.pieces.table import Table


class Referee(Protocol):
    """All that a game needs of physics. `Judge` is one."""

    def place(self, tower: Tower, placement: Placement, *, top_only: bool = False) -> Verdict: ...


def _referee_for(rules: Rules, referee: Referee) -> Referee:
    """A `Judge` takes the game's rules. Any other referee must know them itself."""
    return judge_for(rules, referee) if isinstance(referee, Judge) else referee


def cut_pieces(piece_set: PieceSet, seed: int) -> tuple[Piece, ...]:
    """The pieces of the game with this seed, each with its manufacturing error."""
    return piece_set.pieces(stream(seed, "tolerance"))


class Step(NamedTuple):
    """One placement: the tower as it stood, the piece as it was really let go, and what came of it."""

    before: GameState  # the piece is in the builder's hand
    placement: Placement
    verdict: Verdict
    after: GameState  # any drop is given, but fallen pieces are not yet taken

    @property
    def turn(self) -> int:
        return self.after.turns

    @property
    def seat(self) -> int:
        return self.before.builder

    @property
    def tower(self) -> Tower:
        return self.before.tower

    @property
    def top_only(self) -> bool:
        return self.before.rules.top_only

    def judged_again(self, referee: Referee, tower: Tower) -> Verdict:
        """What `referee` makes of the same release over `tower`."""
        return _referee_for(self.before.rules, referee).place(tower, self.placement, top_only=self.top_only)


class Transcript:
    """A game and its log. Every choice, by a player or by chance, goes through `advance`."""

    def __init__(
        self,
        rules: Rules,
        players: int,
        pieces: Sequence[Piece],
        referee: Referee,
        table: Table | None = None,
    ) -> None:
        self.state: GameState = new_game(rules, players, pieces, table)
        self.events: list[Event] = []
        self.steps: list[Step] = []
        self._referee = _referee_for(rules, referee)

    def advance(self, choice: Choice) -> None:
        """Answer the pending decision. An illegal choice raises `IllegalChoice` and changes nothing."""
        before, self.state = self.state, step(self.state, choice)
        self.events += events_of(before, choice, self.state)
        if isinstance(choice, Landing):
            self.steps.append(Step(before, *choice, self.state))

    def land(self, real: Placement) -> None:
        """Let the piece in hand go, and have the referee say what falls."""
        verdict = self._referee.place(self.state.tower, real, top_only=self.state.rules.top_only)
        self.advance(Landing(real, verdict))


class Match(Transcript):
    """Call `choose` until `state.over`. Between calls, the pending decision is always a player's."""

    def __init__(
        self,
        *,
        rules: Rules,
        pieces: Sequence[Piece],
        hands: Sequence[Hand],
        referee: Referee,
        seed: int,
        table: Table | None = None,
    ) -> None:
        super().__init__(rules, len(hands), pieces, referee, table)
        self._hands = [(hand, stream(seed, "hand", seat)) for seat, hand in enumerate(hands)]
        if self.state.decision.kind == "deal":
            for index in stream(seed, "deal").permutation(len(pieces)):
                if self.state.pool:
                    self.advance(pieces[index])

    def choose(self, choice: Choice) -> None:
        """Answer the pending decision. If that was an aim, the seat's hand carries it out."""
        self.advance(choice)
        state = self.state
        if state.intended is not None:
            hand, rng = self._hands[state.builder]
            self.land(hand.release(state.intended, state.tower, rng))
