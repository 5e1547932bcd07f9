"""The changes that might mend a fault."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Literal

import numpy as np
import shapely

from splash_sim.analysis.review.design import Design, changed
from splash_sim.analysis.review.faults import Fault
from splash_sim.analysis.review.pairs import commonest
from splash_sim.analysis.review.plays import Plays
from splash_sim.core.errors import InputError
from splash_sim.core.wording import counted, listed, number
from splash_sim.geometry.arrays import Floats
from splash_sim.judge.rules import Rules
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.sawn.reshaping import reshaped
from splash_sim.pieces.shapes.outline import Outline

# The shares to try. A back moves no further than it needs to, so a light trim and the whole back will do.
_RESHAPINGS = {
    "flatten_back": ("Flatten the back of “{}”.", (0.05, 0.2)),
    "widen_stance": ("Widen the stance of “{}”.", (0.05, 0.1, 0.15)),
    "level_head": ("Bring the head of “{}” level with its rump.", (0.05, 0.1, 0.15)),
}
_LARGER = (1.25, 1.5, 2.0, 3.0)
_TOWERING = 1.25  # no piece is made larger than this, times the largest of the set
_USUAL_POSES = 3
_UNSEEN_MM = 0.2  # a saw is no more exact

Family = Literal["outline", "poses", "size", "count", "rules"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Change:
    """`design` is the whole design after it."""

    words: str
    family: Family
    design: Design
    outlines: tuple[list[Floats], list[Floats]] | None = None  # the old rings and the new, in one frame


def changes_for(fault: Fault, design: Design, plays: Plays) -> list[Change]:
    """Those that can be made and played, the mildest of each family first. None comes twice."""
    proposer = _Proposer(design, plays)
    if fault.piece is not None:
        proposed = proposer.for_piece(design.pieces.kind(fault.piece))
    else:
        proposed = {"length": proposer.for_length, "age": proposer.for_age, "players": proposer.for_seats}[
            fault.about
        ]()
    found: dict[tuple[PieceSet, Rules], Change] = {}
    for change in filter(None, proposed):
        found.setdefault((change.design.pieces, change.design.rules), change)
    found.pop((design.pieces, design.rules), None)
    return list(found.values())


def removal(design: Design, plays: Plays, name: str) -> Change | None:
    return _Proposer(design, plays).left_out(name)


@dataclass(frozen=True)
class _Proposer:
    design: Design
    plays: Plays

    def _change(
        self, words: str, family: Family, *edits: tuple[str, str, Any], **options: Any
    ) -> Change | None:
        with suppress(InputError):
            pieces = self.design.pieces
            for edit in edits:
                pieces = pieces.with_changes(*edit)
            design = replace(self.design, pieces=pieces, rules=changed(self.design.rules, options))
            if set(self.design.player_counts) <= set(design.player_counts):
                return Change(words=words, family=family, design=design)
        return None

    def left_out(self, name: str) -> Change | None:
        return self._change(f"Leave out “{name}”.", "count", (name, "count", 0))

    def for_piece(self, kind: PieceKind) -> Iterator[Change | None]:
        name, shape = kind.name, kind.shape
        if isinstance(shape, Outline):
            for how, (_, shares) in _RESHAPINGS.items():
                yield from (self._reshaped(name, shape, how, share) for share in shares)
        rows = self.plays.placements
        poses = [pose for (pose,) in commonest(rows[rows["shape"] == name], "pose")]
        for pose in poses[: _USUAL_POSES * (len(poses) > 1)]:
            words = f"Allow “{name}” in one pose only: {pose.replace('_', ' ')}."
            yield self._change(words, "poses", (name, "poses", [pose]))
        for dimension, length in shape.dimensions().items():
            if dimension in shape.axes and (dimension == "thickness" or not isinstance(shape, Outline)):
                new, side = _tidy(1.5 * length), dimension.partition(".")[0].replace("size", "side")
                words = f"Take the {length:.3g} mm {side} of “{name}” to {new:g} mm."
                yield self._change(words, "size", (name, dimension, new))
        largest = max(other.shape.extent_mm.max() for other in self.design.kinds)
        for scale in _LARGER:
            if (size := scale * shape.extent_mm.max()) <= _TOWERING * largest:
                words = f"Make “{name}” {scale:g} times as large, {size:.3g} mm at its longest."
                yield self._change(words, "size", (name, "scale", scale))

    def _reshaped(self, name: str, shape: Outline, how: str, share: float) -> Change | None:
        if (change := self._change("", "outline", (name, how, share))) is None:
            return None
        old, (new, _) = shape.rings, reshaped(shape.rings, [], how, share)
        before, after = (shapely.Polygon(rings[0], rings[1:]).boundary for rings in (old, new))
        moved_mm = math.ceil(10 * shapely.hausdorff_distance(before, after, densify=0.05)) / 10
        if moved_mm <= _UNSEEN_MM:
            return None
        part = number(moved_mm / np.ptp(old[0], axis=0).max(), "share")
        words = f"{_RESHAPINGS[how][0].format(name)} No point moves over {moved_mm:g} mm, {part} of its size."
        return replace(change, words=words, outlines=(old, new))

    def for_length(self) -> Iterator[Change | None]:
        """A game ends by pieces or by drops, whichever runs out first, so both may have to change."""
        assert self.design.brief.length is not None
        minutes = fmean([course["minutes"].estimate for course in self.plays.courses.values()])
        factor = fmean(self.design.brief.length) / max(minutes, 0.01)
        pieces, drops = self._more_pieces(factor), self._more_drops(factor)
        for words, edits, options in (drops, pieces):
            yield self._change(f"{words}.", "count" if edits else "rules", *edits, **options)
        both = f"{pieces[0]}. {drops[0]}."
        yield self._change(both, "count", *pieces[1], **pieces[2], **drops[2])

    def _more_drops(self, factor: float) -> tuple[str, list[Any], dict[str, Any]]:
        old = self.design.rules.drops_to_end
        new = (
            tuple(_scaled(drops, factor) for drops in old) if isinstance(old, tuple) else _scaled(old, factor)
        )
        return f"Play to {_by_seat(new, 'Water Drop')}, not {_by_seat(old)}", [], {"drops_to_end": new}

    def _more_pieces(self, factor: float) -> tuple[str, list[Any], dict[str, Any]]:
        """Copies come or go evenly. The steadiest kinds are first to gain one, and last to lose one."""
        design, options, rows = self.design, {}, self.plays.attempts
        total = _scaled(len(design.pieces), factor)
        if share := design.rules.pieces_per_seat:
            new = (
                tuple(_scaled(one, factor) for one in share)
                if isinstance(share, tuple)
                else _scaled(share, factor)
            )
            options["pieces_per_seat"] = new
            total = max(
                sum(new) if isinstance(new, tuple) else new * design.player_counts[-1], len(design.pieces)
            )
        risk = rows.groupby("on_shape")["collapsed"].mean()
        exact = {kind.name: kind.count * total / len(design.pieces) for kind in design.kinds}
        counts = {name: math.floor(count) for name, count in exact.items()}
        spare = sorted(exact, key=lambda name: (round(counts[name] - exact[name], 6), risk.get(name, 1.0)))
        for name in spare[: total - sum(counts.values())]:
            counts[name] += 1
        edits = [
            (name, "count", count)
            for name, count in counts.items()
            if count != design.pieces.kind(name).count
        ]
        groups = {count: [f"“{name}”" for name, _, own in edits if own == count] for _, _, count in edits}
        each = "; ".join(
            f"{count}{' each' * (len(names) > 1)} of {listed(names, 9)}" for count, names in groups.items()
        )
        said = [f"Use {total} pieces, not {len(design.pieces)}: {each}"] * bool(edits)
        said += [f"Give each player {_by_seat(new, 'piece')}" for new in options.values()]
        return ". ".join(said), sorted(edits, key=lambda edit: -edit[2]), options

    def _all_scaled(self, scale: float) -> Change | None:
        size = "larger" if scale > 1 else "smaller"
        words = f"Make every piece {number(abs(scale - 1), 'share')} {size}."
        return self._change(words, "size", ("*", "scale", scale))

    def for_age(self) -> Iterator[Change | None]:
        sawn = [kind for kind in self.design.kinds if isinstance(kind.shape, Outline)]
        boards = {kind.name: _tidy(1.5 * kind.shape.dimensions()["thickness"]) for kind in sawn}
        thicker = listed([f"{board:g} mm" for board in sorted(set(boards.values()))])
        edits = [(name, "thickness", board) for name, board in boards.items()]
        yield self._change(f"Saw the figures from a thicker board: {thicker}.", "size", *edits)
        yield self._all_scaled(1.5)
        yield None if sawn else self._all_scaled(2.0)

    def for_seats(self) -> Iterator[Change | None]:
        """Whoever starts wins unless towers fall, and unless a fall costs something."""
        yield self._change("Deal the pieces at random.", "rules", draft="random")
        yield self._change("Let Water Drops put a player out.", "rules", drops_result="lose")
        first = "Put a player out at their first Water Drop."
        yield self._change(first, "rules", drops_result="lose", drops_to_end=1)
        yield from map(self._all_scaled, (0.75, 0.5))


def _tidy(length_mm: float) -> float:
    return float(f"{length_mm:.2g}")


def _scaled(count: int, factor: float) -> int:
    """At least one more, or one fewer."""
    scaled = round(count * factor)
    return max(scaled, count + 1) if factor > 1 else max(min(scaled, count - 1), 1)


def _by_seat(counts: int | tuple[int, ...], noun: str = "") -> str:
    if isinstance(counts, tuple):
        return listed(list(map(str, counts))) + f" {noun}s by seat" * bool(noun)
    return counted(counts, noun) if noun else str(counts)
