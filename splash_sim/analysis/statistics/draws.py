"""Pooling the cells that differ only by their draw of the uncertain numbers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from splash_sim.analysis.statistics.estimates import REPEAT
from splash_sim.study.games.seated_hands import hand_names, shifted
from splash_sim.study.schedule import MAX_GAMES
from splash_sim.study.store.results import Results

Frames = dict[str, pd.DataFrame]


def uncertain_paths(results: Results) -> list[str]:
    return list((results.manifest.get("uncertain") or {}).get("ranges", ()))


def has_fresh_deals(results: Results) -> bool:
    return bool(results.manifest["uncertain"]["fresh_deals"])


def stopped_by_precision(results: Results) -> bool:
    return bool(results.manifest["precision"] and results.manifest["complete"])


def pooled(results: Results, frames: Frames, members: Sequence[int]) -> Frames:
    """The tables of the cells that are `members`, made into those of one cell."""
    if stopped_by_precision(results):
        # Draws with close games run longest, and would otherwise pull every average their way.
        last = frames["games"].groupby("cell")["game"].max().min()
        frames = {name: frame[frame["game"] <= last] for name, frame in frames.items()}
    repeat = 0 if has_fresh_deals(results) else REPEAT
    frames = {
        name: frame.assign(game=cell * MAX_GAMES + frame["game"], block=cell * repeat + frame["block"])
        for name, frame in frames.items()
        for cell in [frame["cell"].astype(np.int64)]
    }
    hands = {member: results.manifest["cells"][member]["settings"].get("hands", []) for member in members}
    return frames | {"games": _with_lasting_hand_names(frames["games"], hands)}


def _with_lasting_hand_names(games: pd.DataFrame, hands: Mapping[int, list[dict[str, Any]]]) -> pd.DataFrame:
    """A hand whose name is drawn, as with its age, is still one hand. `hands` has each cell's, by seat."""
    names = {cell: hand_names(own, [hand["name"] for hand in own]) for cell, own in hands.items()}
    if len(set(map(tuple, names.values()))) < 2:
        return games
    by_seat = list(zip(*([hand["name"] for hand in own] for own in hands.values()), strict=True))
    lasting = hand_names(list(zip(*hands.values(), strict=True)), list(map(_lasting_name, by_seat)))
    renamed = {
        (cell, "|".join(shifted(own, shift))): "|".join(shifted(lasting, shift))
        for cell, own in names.items()
        for shift in reversed(range(len(own)))
    }
    return games.assign(hands=[renamed[key] for key in zip(games["cell"], games["hands"], strict=True)])


def _lasting_name(names: Sequence[str]) -> str:
    """Such as "child", for "child(age=4)" and "child(age=5)"."""
    stems = sorted({name.partition("(")[0].strip() for name in names})
    return names[0] if len(set(names)) == 1 else " or ".join(stems)


def pooled_assumptions(by_draw: Mapping[int, Sequence[str]]) -> list[str]:
    """Those of every draw. Of sentences that differ only in their numbers, the first stands for all."""
    first: dict[str, tuple[int, str]] = {}
    for draw, notes in by_draw.items():
        for note in notes:
            first.setdefault(re.sub(r"\d[\d.e-]*", "#", note), (draw, note))
    return [
        note if all(note in notes for notes in by_draw.values()) else f"In draw {draw}, for one: {note}"
        for draw, note in first.values()
    ]
