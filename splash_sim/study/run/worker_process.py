"""How a local worker starts. It imports little, so that it is watching its parent within moments."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Workers started in here cannot hear Ctrl-C, even before `start_worker` has run."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def start_worker(lifeline: Connection) -> None:
    """Leave Ctrl-C and standard output to the parent, and end when it does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()


def _exit_when_cut(lifeline: Connection) -> None:
    # The parent holds the other end and never writes, so the read returns only when that end closes.
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
