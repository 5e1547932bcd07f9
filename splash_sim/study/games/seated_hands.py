"""Hands round the table: how they move on, and what the results call them."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def shifted(by_seat: Sequence[Item], shift: int) -> tuple[Item, ...]:
    """What each seat has once everything has moved on by `shift` seats."""
    return tuple(by_seat[(seat - shift) % len(by_seat)] for seat in range(len(by_seat)))


def hand_names(hands: Sequence[object], names: Sequence[str]) -> list[str]:
    """Each hand's name, numbered where different hands share one."""
    labels = []
    for hand, name in zip(hands, names, strict=True):
        namesakes = [other for at, other in enumerate(hands) if names[at] == name and other not in hands[:at]]
        number = f" #{namesakes.index(hand) + 1}" if len(namesakes) > 1 else ""
        labels.append(name.replace("|", "/") + number)
    return labels
