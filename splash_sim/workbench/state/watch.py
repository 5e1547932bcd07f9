"""Watch: a finished game, at any of its turns."""

from functools import partial

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.files import read_json
from splash_sim.game.log_check import Rejudging
from splash_sim.game.match import Step
from splash_sim.game.record import GameRecord
from splash_sim.game.replay import replay_game
from splash_sim.game.state import GameState
from splash_sim.judge.judge import Judge
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.pieces.io.piece_files import SHIPPED_SETS, load_pieces
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.state.aiming import FilmingJudge
from splash_sim.workbench.state.transfers import File, check_names_no_path, received


class Replay:
    """At turn 0 the draft is over. At any other, that turn's piece has landed."""

    def __init__(self, record: GameRecord) -> None:
        self.record, self.turn = record, 0

    @classmethod
    def of_file(cls, file: File, pieces: PieceSet | None) -> "Replay":
        """A log of version 1 names its set by a path, which is not followed: `pieces` stands in."""
        with received(file) as path:
            data = read_json(path)
            check_names_no_path(data, path)
            used = data.get("pieces") if isinstance(data, dict) else None
            used = used if isinstance(used, dict) else {}
            whole = used.get("data") is not None or used.get("source") in SHIPPED_SETS
            return cls(replay_game(path, pieces=None if whole else pieces or load_pieces()))

    @property
    def step(self) -> Step | None:
        return self.record.steps[self.turn - 1] if self.turn else None

    @property
    def state(self) -> GameState:
        """The table as the next piece is picked up, or at the end."""
        steps = self.record.steps
        if self.turn == len(steps):
            return self.record.final
        state = steps[self.turn].before
        assert state.held is not None
        reserves = list(state.reserves)
        reserves[state.owner] += (state.held,)
        return state.with_changes(held=None, reserves=tuple(reserves))

    def go_to(self, turn: int) -> None:
        self.turn = whole_number("turn", turn, 0, self.record.turns)

    def motion(self) -> Trajectory:
        """This turn, judged again. A log holds verdicts and poses, but no motion."""
        steps, rejudging = self.record.steps[: self.turn], Rejudging()
        if not steps:
            raise InputError("nothing has been placed yet; go to a later turn")
        referee = FilmingJudge(Judge(self.record.physics, engine=self.record.engine), self.record.rules)
        for step in steps:  # a fall is chaotic, so each tower must come from the verdict before it
            difference = rejudging.difference(step, partial(step.judged_again, referee))
        if difference:
            raise InputError(f"the motion is not shown, as the present physics differs at {difference}")
        assert referee.motion is not None
        return referee.motion
