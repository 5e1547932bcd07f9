"""Backward induction: from the boat's last step to its first, and from finished lighthouses to bare ones."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from lighthouse.checks import thread_count
from lighthouse.solver.kernel import Floats, Integers, shape_of, solve_level
from lighthouse.solver.rolls import hands_of
from lighthouse.solver.size import lanes
from lighthouse.solver.space import Space

# Fewer rows than this are not worth handing to another thread.
ROWS_PER_TASK = 4096
# From this many rows on, a kernel compiled for the one shape pays for itself.
MANY_ROWS = 100_000


def induct(
    space: Space, keys: Integers, starts: Integers, layers: int, threads: int | None = None
) -> Iterator[tuple[int, int, Floats]]:
    """Yield (sea cards ahead of the boat, level, values) for each level of each layer.

    `values[row, wally, seat]` is the chance of winning once `seat` has ended a turn in that position. The
    array is reused, so copy what is to be kept.
    """
    ring, seats = lanes(space.setup)
    hands, moves, workers = hands_of(space.setup.rules), space.moves(), thread_count(threads)
    with_boat = np.zeros((len(keys), ring * seats))
    buffers = np.empty((2, np.diff(starts).max(), hands.partial * ring * seats))

    shape = shape_of(ring, seats, hands.partial, specialised=len(keys) >= MANY_ROWS and hands.partial <= 32)

    def solve_rows(level: int, first: int, stop: int) -> None:
        rows = slice(starts[level] + first, starts[level] + stop)
        below = keys[starts[level - 1] : starts[level]], buffers[(level - 1) % 2]
        solve_level(keys[rows], buffers[level % 2, first:stop], with_boat[rows], *below, moves, hands, shape)

    with ThreadPoolExecutor(workers) as pool:
        for ahead in range(layers):
            for level, count in enumerate(np.diff(starts).tolist()):
                tasks = min(count // ROWS_PER_TASK, 4 * workers) if workers > 1 else 1
                if level == 0:
                    buffers[0, 0] = 1.0
                elif tasks <= 1:
                    solve_rows(level, 0, count)
                else:
                    cuts = pairwise(count * task // tasks for task in range(tasks + 1))
                    for future in [pool.submit(solve_rows, level, *cut) for cut in cuts]:
                        future.result()
                yield ahead, level, buffers[level % 2, :count, : ring * seats].reshape(count, ring, seats)
