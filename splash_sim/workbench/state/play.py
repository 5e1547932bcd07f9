"""Play: a game between people at the screen and built-in strategies."""

import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path

import tomli_w

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, RunError, match_name
from splash_sim.core.files import read_toml
from splash_sim.core.streams import stream
from splash_sim.game.events import Event
from splash_sim.game.match import Match, cut_pieces
from splash_sim.game.record import GameRecord
from splash_sim.game.rules import Rules, load_rules
from splash_sim.game.state import Choice, GameState
from splash_sim.game.strategies import STRATEGIES, View
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.placement import Placement
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.state.aiming import FilmingJudge, holding, moved
from splash_sim.workbench.state.transfers import File, check_names_no_path, received

PERSON = "person"
PLAYERS = (PERSON, *STRATEGIES)
ADVISER = "careful"


class Game:
    """`seats` holds `PERSON` or a built-in strategy's name for each seat."""

    def __init__(
        self, rules: Rules, pieces: PieceSet, seats: Sequence[str], hands: Sequence[Hand], seed: int = 0
    ) -> None:
        self.seats = tuple(match_name("player", seat, PLAYERS) for seat in seats)
        self.hands, self.seed = tuple(hands), whole_number("seed", seed, 0)
        self.box, self._referee = cut_pieces(pieces, self.seed), FilmingJudge(Judge(), rules)
        self.match = Match(
            rules=rules,
            pieces=self.box,
            hands=self.hands,
            referee=self._referee,
            seed=self.seed,
            table=pieces.table,
        )
        self._strategies = [STRATEGIES[ADVISER if seat == PERSON else seat]() for seat in self.seats]
        self._streams = [stream(self.seed, "strategy", seat) for seat in range(len(self.seats))]
        self.aim: Placement | None = None  # holds the piece that the person has picked, whatever the decision
        self.taking: tuple[Piece, ...] = ()
        self.hint: tuple[Piece, ...] | None = None  # the adviser's pieces, once it has been asked
        self._begin_decision()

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
            self.taking = taking
            advised = [piece for piece in self.options if piece in (self.hint or ())]
            self.pick((advised or self.options)[0].id)

    def stop_taking(self) -> None:
        self._person_s_aim()
        self._choose(self.taking)

    def advise(self) -> None:
        """Pick and aim as the adviser would. It draws from no stream of the game, so it changes no luck."""
        self._person_s_aim()
        view = View(self.state, self.hands, stream(self.seed, "hint", len(self.match.events)))
        choice = STRATEGIES[ADVISER]().decide(view)
        if isinstance(choice, Placement):
            self.aim, self.hint = moved(choice), (choice.piece,)
            return
        chosen = [choice] if isinstance(choice, Piece) else choice
        self.taking, self.hint = (), tuple(piece for piece in chosen if isinstance(piece, Piece))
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
        return GameRecord(
            seed=self.seed,
            physics="auto",
            seating=self.seats,
            hands=self.hands,
            pieces=self.box,
            pieces_source=None,
            events=self.events,
            steps=tuple(self.match.steps),
            final=self.state,
        )

    def saved(self) -> File:
        with tempfile.TemporaryDirectory(prefix="splash-sim-") as folder:
            return File("game.json", self.record().save(Path(folder) / "game.json").read_bytes())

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

    def _begin_decision(self) -> None:
        # The page reads these while the match moves on, so they change only between decisions.
        self.aim, self.taking, self.hint = None, (), None
        self.events: list[Event] = list(self.match.events)
        self.state: GameState = self.match.state
        if self.waits_for_person and self.state.decision.most == 0:
            self._choose(())
        elif self.waits_for_person:
            piece, top = self.options[0], self.state.tower.top
            x, y = (0.0, 0.0) if top is None else top.centre_mm[:2].tolist()
            self.aim = moved(Placement(piece, piece.playable[0], x, y))


def typed_rules(preset: str, options: str) -> Rules:
    """A preset with options typed as in a rules file."""
    try:
        table = tomllib.loads(options)
    except (ValueError, RecursionError) as error:
        raise InputError(f'rule options: {error}; write one to a line, as in take = "any"') from None
    check_names_no_path(table, "rule options")
    return load_rules({"preset": preset, **table})


def rules_as_typed(file: File) -> tuple[str, str]:
    """The preset of a rules file, and the options in which it differs from that."""
    with received(file) as path:
        check_names_no_path(read_toml(path), path)
        rules = load_rules(path)
    usual = Rules(preset=rules.preset).model_dump(mode="json", exclude_none=True)
    own = rules.model_dump(mode="json", exclude_none=True)
    return rules.preset, tomli_w.dumps({key: value for key, value in own.items() if value != usual.get(key)})
