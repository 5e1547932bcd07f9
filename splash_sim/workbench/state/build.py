"""Build: a tower made a piece at a time, with any number of each kind."""

from dataclasses import dataclass, replace
from itertools import count

from splash_sim.core.errors import InputError
from splash_sim.core.streams import stream
from splash_sim.game.strategies.aims import over_top, prospect
from splash_sim.game.strategies.looking import look
from splash_sim.hands.hand import PRESETS, Hand
from splash_sim.judge.judge import Judge, Verdict
from splash_sim.judge.rules import Rules, judge_for
from splash_sim.physics.dynamics.trajectory import Trajectory, still_frame
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tower_files import TOWER_SUFFIXES, load_towers
from splash_sim.physics.tower_writing import tower_contents
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.state.aiming import bare_table, first_pose, holding, moved
from splash_sim.workbench.state.transfers import File, bundled, check_json_names_no_path, received


@dataclass(frozen=True, eq=False)
class Change:
    """One thing that was done, with what is needed to show it and to undo it."""

    before: Tower
    aim: Placement
    released: Placement | None  # None where a whole tower was put on the table, or the table was cleared
    verdict: Verdict
    motion: Trajectory


class Builder:
    def __init__(self, pieces: PieceSet, seed: int = 0) -> None:
        self.pieces, self.hand, self.rules = pieces, PRESETS["adult"], Rules()
        self.tower = bare_table(self.pieces)
        self.aim = Placement(first := self._fresh(pieces.names[0]), first_pose(first))
        self.changes: list[Change] = []
        self.opened: list[Tower] = []  # those of the last file
        self._rng = stream(seed, "workbench")

    @property
    def _judge(self) -> Judge:
        return judge_for(self.rules, Judge())

    @property
    def last(self) -> Change | None:
        return self.changes[-1] if self.changes else None

    def use(self, pieces: PieceSet) -> None:
        """Go on with another set. Pieces that already stand keep their shapes."""
        self.pieces = pieces
        if not self.tower.bodies:
            self.tower = bare_table(self.pieces)
        self._refill()

    def pick(self, name: str) -> None:
        self.aim = holding(self.aim, self._fresh(name))

    def aim_safely(self) -> None:
        """As `careful` aims this piece in this pose on the top piece."""
        seen = prospect(self.tower, self.aim.piece, self.aim.pose, self.hand)
        self.aim = moved(over_top(self.tower, look(self.tower, seen, self.hand).placement))

    def let_go(self, hand: Hand | None = None) -> Change:
        """Set the piece down exactly as it is aimed, or release it with the errors of `hand`."""
        exact = replace(self.aim, release="set_down")
        real = exact if hand is None else hand.release(self.aim, self.tower, self._rng)
        return self._record(real, *self._judge.film(self.tower, real, top_only=self.rules.top_only))

    def put(self, tower: Tower) -> Change:
        """Put a whole tower on the table in place of this one, and let it go."""
        if not tower.bodies:
            return self._record(None, self._judge.settle(tower), still_frame(tower))
        return self._record(None, *self._judge.film(tower))

    def restore(self, tower: Tower) -> None:
        """Go on with a tower that is known to stand."""
        self.tower = tower
        self._refill()
        self.aim_safely()

    def clear(self) -> Change:
        return self.put(bare_table(self.pieces))

    def undo(self) -> None:
        if not self.changes:
            raise InputError("there is nothing to undo")
        change = self.changes.pop()
        self.tower, self.aim = change.before, change.aim
        self._refill()

    def open(self, file: File) -> Change:
        """Put the first tower of a file on the table. `opened` holds them all."""
        with received(file, zipped=TOWER_SUFFIXES) as path:
            check_json_names_no_path(path)
            towers = load_towers(path, self.pieces)
        change = self.put(towers[0])
        self.opened = towers
        return change

    def saved(self) -> File:
        """The tower file, zipped with its meshes if it has any."""
        return bundled("tower.zip", tower_contents(self.tower, "tower.json"))

    def _record(self, released: Placement | None, verdict: Verdict, motion: Trajectory) -> Change:
        change = Change(self.tower, self.aim, released, verdict, motion)
        self.changes.append(change)
        self.tower = verdict.tower
        self._refill()
        self.aim_safely()
        return change

    def _refill(self) -> None:
        name = self.aim.piece.name
        self.pick(name if name in self.pieces.names else self.pieces.names[0])

    def _fresh(self, name: str) -> Piece:
        piece = self.pieces.piece(name)
        ids = (f"{piece.name} {number}" for number in count(1))
        return replace(piece, id=next(one for one in ids if one not in self.tower.ids))
