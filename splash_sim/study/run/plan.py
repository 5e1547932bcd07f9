"""Which games are still to be played, and where each cell stops."""

import math
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from typing import Any

import numpy as np

from splash_sim.study.schedule import MAX_GAMES, Chunk, chunks
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.definition import Study
from splash_sim.study.store.chunks import Store
from splash_sim.study.store.summary import failures_in
from splash_sim.study.store.tally import Tally
from splash_sim.study.tables import SCHEMAS

_WIDEST_MARGIN = 0.98  # of a 95% interval on one trial, at a rate of one half


class CellPlan:
    """With a precision, the cell stops at the first chunk boundary where the games so far are enough.

    The boundaries are fixed and are tested in order, so the point does not depend on which chunk came first.
    """

    def __init__(self, cell: Cell, study: Study, store: Store, stored: Sequence[Chunk]) -> None:
        self.cell = cell
        self.stop = study.games or MAX_GAMES
        self._precision = study.precision
        self._store = store
        self._stored = {chunk.start: chunk for chunk in stored}
        self._held = sum(chunk.size for chunk in stored)
        self._boundaries = (chunk.stop for chunk in self._grid())
        self._boundary = next(self._boundaries)
        self._tally = Tally()
        self._tested = 0  # the games from the first that the precision has been tested on
        self.failures: list[dict[str, Any]] = []  # among the games that are sure to be kept
        self._precise = False
        self._likely = self.stop
        if study.precision is not None:
            presence = np.mean([0 in seats for seats in cell.cycle])
            self._likely = math.ceil((_WIDEST_MARGIN / study.precision) ** 2 / presence)
        self.planned = min(self.stop, self._likely)  # the same whatever has been played
        self._take_stock(stored)

    @property
    def done(self) -> int:
        return min(self._held, self.stop)

    @property
    def expected(self) -> int:
        """The games that it will end with: an estimate from above until a precision is reached."""
        return self.stop if self._precise else max(min(self.stop, self._likely), self.done)

    def missing(self) -> Iterator[Chunk]:
        """The chunks not yet stored. It ends early if the cell is stopped meanwhile."""
        starts = sorted(self._stored)
        position = 0
        for whole in self._grid():
            while position < min(whole.stop, self.stop):
                if position in self._stored:
                    position = self._stored[position].stop
                    continue
                following = bisect_right(starts, position)
                end = min([whole.stop, *starts[following : following + 1]])
                yield Chunk(whole.cell, position, end)
                position = end
            if position >= self.stop:
                return

    def surplus(self) -> list[Chunk]:
        """Stored chunks that reach past the stop."""
        return [chunk for chunk in self._stored.values() if chunk.stop > self.stop]

    def add(self, chunk: Chunk, files: dict[str, bytes]) -> None:
        if chunk.start < self.stop:
            self._store.add(chunk, files)
            self._stored[chunk.start] = chunk
            self._held += chunk.size
            self._take_stock([chunk])

    def _grid(self) -> Iterator[Chunk]:
        sizes = self.cell.conditions.chunk_sizes(self.cell.strategies)
        return chunks(self.cell.number, self.stop, sizes, self.cell.round_length)

    def _note_failures(self, added: Sequence[Chunk]) -> None:
        if "failures" in SCHEMAS[self.cell.conditions.game]:
            self.failures += failures_in(self._store, added)

    def _take_stock(self, added: Sequence[Chunk]) -> None:
        if not self._precision:
            self._note_failures(added)
        while self._precision and self._tested < self.stop and self._tested in self._stored:
            chunk = self._stored[self._tested]
            self._tested = chunk.stop
            self._note_failures([chunk])
            self._tally.add_games(self._store.read(chunk, "games", Tally.GAME_COLUMNS))
            if chunk.stop >= self._boundary:
                self._boundary = next(self._boundaries, self.stop)
                if chunk.stop % self.cell.round_length == 0 and self._tally.margin() <= self._precision:
                    self.stop, self._precise = chunk.stop, True


def plan_cells(
    cells: Sequence[Cell], study: Study, store: Store, damaged: Container[Chunk] = ()
) -> list[CellPlan]:
    stored: list[list[Chunk]] = [[] for _ in cells]
    for chunk in store.chunks():
        if chunk not in damaged:
            stored[chunk.cell].append(chunk)
    return [CellPlan(cell, study, store, stored[cell.number]) for cell in cells]
