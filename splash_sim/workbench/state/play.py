"""Play: a game between people at the screen and built-in strategies."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, RunError, match_name
from splash_sim.core.streams import stream
from splash_sim.game.events import Event
from splash_sim.game.match import Match, cut_pieces
from splash_sim.game.record import GameRecord
from splash_sim.game.state import Choice, Decision, GameState
from splash_sim.game.strategies import STRATEGIES, View
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import Rules
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.placement import Placement
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.pieces.table import Table
from splash_sim.workbench.state.aiming import FilmingJudge, first_pose, holding, moved
from splash_sim.workbench.state.transfers import File

PERSON = "person"
PLAYERS = (PERSON, *STRATEGIES)
ADVISER = "careful"


class Moment(NamedTuple):
    """A game between two decisions. The page reads this while the match moves on."""

    record: GameRecord  # so far
    luck: tuple[Mapping[str, Any], ...]  # the state of each stream of random numbers
    taking: tuple[Piece, ...] = ()  # the fallen pieces that a person has picked so far


class _Match(Match):
    @property
    def streams(self) -> list[np.random.Generator]:
        return [rng for _, rng in self._hands]


class Game:
    """`seats` holds `PERSON` or a built-in strategy's name for each seat."""

    moment: Moment

    def __init__(
        self,
        rules: Rules,
        box: Sequence[Piece],
        table: Table,
        seats: Sequence[str],
        hands: Sequence[Hand],
        seed: int,
    ) -> None:
        self.seats = tuple(match_name("player", seat, PLAYERS) for seat in seats)
        self.box, self.hands, self.seed = tuple(box), tuple(hands), seed
        self._referee = FilmingJudge(Judge(), rules)
        self.match = _Match(
            rules=rules, pieces=box, hands=hands, referee=self._referee, seed=seed, table=table
        )
        self._strategies = [STRATEGIES[ADVISER if seat == PERSON else seat]() for seat in self.seats]
        # Each seat's strategy has a stream, and then each seat's hand.
        self._streams = [stream(seed, "strategy", seat) for seat in range(len(seats))] + self.match.streams
        self.aim: Placement | None = None  # holds the piece that the person has picked, whatever the decision
        self.hint: tuple[Piece, ...] | None = None  # the adviser's pieces, once it has been asked
        self._begin_decision()

    @classmethod
    def new(
        cls, rules: Rules, pieces: PieceSet, seats: Sequence[str], hands: Sequence[Hand], seed: int = 0
    ) -> "Game":
        seed = whole_number("seed", seed, 0)
        return cls(rules, cut_pieces(pieces, seed), pieces.table, seats, hands, seed)

    @classmethod
    def resumed(cls, moment: Moment) -> "Game":
        record = moment.record
        table = Table(**record.final.tower.table._asdict())
        game = cls(record.rules, record.pieces, table, record.seating, record.hands, record.seed)
        match = game.match
        match.state, match.events, match.steps = record.final, list(record.events), list(record.steps)
        try:
            for rng, state in zip(game._streams, moment.luck, strict=True):
                rng.bit_generator.state = dict(state)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError("luck: is damaged") from None
        game._begin_decision(moment.taking)
        return game

    @property
    def state(self) -> GameState:
        return self.moment.record.final

    @property
    def events(self) -> list[Event]:
        return self.moment.record.events

    @property
    def taking(self) -> tuple[Piece, ...]:
        return self.moment.taking

    @property
    def motion(self) -> Trajectory | None:
        """That of the last placement."""
        return self._referee.motion

    @property
    def waits_for_person(self) -> bool:
        return not self.state.over and self.seats[self.state.decision.seat] == PERSON

    @property
    def waits_for_computer(self) -> bool:
        return not self.state.over and not self.waits_for_person

    @property
    def options(self) -> tuple[Piece, ...]:
        taken = [piece.id for piece in self.taking]
        return tuple(piece for piece in self.state.decision.options if piece.id not in taken)

    @property
    def may_stop_taking(self) -> bool:
        decision = self.state.decision
        return self.waits_for_person and decision.kind == "take" and len(self.taking) >= decision.least

    def pick(self, piece_id: str) -> None:
        offered = {piece.id: piece for piece in self.options}
        self.aim = holding(self._person_s_aim(), offered[match_name("piece", piece_id, offered)])

    def confirm(self) -> None:
        """Draft, place, take or give the piece that is picked."""
        aim, decision = self._person_s_aim(), self.state.decision
        if decision.kind != "take":
            self._choose(aim if decision.kind == "place" else aim.piece)
        elif len(taking := (*self.taking, aim.piece)) >= decision.most:
            self._choose(taking)
        else:
            self.moment = self.moment._replace(taking=taking)
            advised = [piece for piece in self.options if piece in (self.hint or ())]
            self.pick((advised or self.options)[0].id)

    def stop_taking(self) -> None:
        self._person_s_aim()
        self._choose(self.taking)

    def advise(self) -> None:
        """Pick and aim as the adviser would. It draws from no stream of the game, so it changes no luck."""
        self._person_s_aim()
        view = View(self._as_if_taken(), self.hands, stream(self.seed, "hint", len(self.match.events)))
        choice = STRATEGIES[ADVISER]().decide(view)
        if isinstance(choice, Placement):
            self.aim, self.hint = moved(choice), (choice.piece,)
            return
        chosen = [choice] if isinstance(choice, Piece) else choice
        self.hint = tuple(piece for piece in chosen if isinstance(piece, Piece))
        self.pick((self.hint or self.options)[0].id)

    def decide_by_strategy(self) -> None:
        """Make the pending decision with its seat's strategy, which for a person is the adviser."""
        seat = self.state.decision.seat
        self._choose(self._strategies[seat].decide(View(self.state, self.hands, self._streams[seat])))

    def finish_draft(self) -> None:
        while self.state.decision.kind == "draft":
            self.decide_by_strategy()

    def record(self) -> GameRecord:
        if not self.state.over:
            raise InputError("a log holds a whole game, and this one has not ended")
        return self.moment.record

    def log(self) -> File:
        with tempfile.TemporaryDirectory(prefix="splash-sim-") as folder:
            return File("game.json", self.record().save(Path(folder) / "game.json").read_bytes())

    def _as_if_taken(self) -> GameState:
        """The state with the pieces picked so far in the person's reserve, and the rest left to choose."""
        state, taken = self.state, len(self.taking)
        if not taken:
            return state
        kind, seat, _, least, most = state.decision
        reserves = tuple(held + self.taking * (one == seat) for one, held in enumerate(state.reserves))
        rest = Decision(kind, seat, self.options, max(least - taken, 0), most - taken)
        return state.with_changes(reserves=reserves, fallen=self.options, decision=rest)

    def _person_s_aim(self) -> Placement:
        if self.aim is None:
            raise InputError("it is no person's turn")
        return self.aim

    def _choose(self, choice: Choice) -> None:
        try:
            self.match.choose(choice)
        except RunError:  # a release with no verdict: the piece goes back, and the turn can be tried again
            self.match.state = self.state
            raise
        self._begin_decision()

    def _begin_decision(self, taking: tuple[Piece, ...] = ()) -> None:
        self.aim, self.hint = None, None
        record = GameRecord(
            seed=self.seed,
            physics="auto",
            seating=self.seats,
            hands=self.hands,
            pieces=self.box,
            pieces_source=None,
            events=list(self.match.events),
            steps=tuple(self.match.steps),
            final=self.match.state,
        )
        self.moment = Moment(record, tuple(rng.bit_generator.state for rng in self._streams), taking)
        if self.waits_for_person and self.state.decision.most == 0:
            self._choose(())
        elif self.waits_for_person:
            piece, top = self.options[0], self.state.tower.top
            x, y = (0.0, 0.0) if top is None else top.centre_mm[:2].tolist()
            self.aim = moved(Placement(piece, first_pose(piece), x, y))
