"""Writing hand files."""

from collections.abc import Mapping
from pathlib import Path

import tomli_w

from splash_sim.core.files import FORMAT_VERSION, PathLike
from splash_sim.core.seals import sealed
from splash_sim.core.writing import write_files
from splash_sim.hands.hand import Hand


def save_hand(hand: Hand, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a file that `load_hand` and studies read.

    Args:
        hand: The hand.
        path: The file. One that splash-sim wrote, and that nobody has edited since, is replaced.
        overwrite: Replace any other file too.

    Raises:
        InputError: The file holds a user's work, or cannot be written.
        RunError: The disk is full. The old file is kept.

    Example:
        >>> from splash_sim import Hand, load_hand, save_hand
        >>> save_hand(Hand(name="mine", aim_sd_mm=2), "my_hand.toml")
        >>> load_hand("my_hand.toml").aim_sd_mm
        2.0
    """
    save_hands({Path(path): hand}, overwrite=overwrite)


def save_hands(hands: Mapping[Path, Hand], *, overwrite: bool) -> None:
    """Write all of the hands, or none if one would replace a user's work."""
    write_files({path: sealed(_toml(hand)) for path, hand in hands.items()}, overwrite=overwrite)


def _toml(hand: Hand) -> str:
    return tomli_w.dumps({"format_version": FORMAT_VERSION, **hand.model_dump()})
