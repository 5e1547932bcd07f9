"""How a long call tells of its progress, and how its caller stops it."""

from collections.abc import Callable

# Told how much is done, and how much there is in all. The call stops, cleanly, on whatever this raises.
Progress = Callable[[int, int], object]


class Cancelled(Exception):
    """Raise it from a `progress` callback to stop the call. Work that was saved stays, and can be resumed.

    Example:
        >>> import splash_sim
        >>> def stop_half_way(done, total):
        ...     if 2 * done >= total:
        ...         raise splash_sim.Cancelled
    """
