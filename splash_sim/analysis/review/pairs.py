"""Each kind on each other: in the games, and in the table of fits that their players read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from splash_sim.aiming.fits import Fit, fits_on
from splash_sim.analysis.estimate import Rate
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.plays import Plays, falls
from splash_sim.game.footprints import steadiest_pose
from splash_sim.pieces.piece import Piece

MOST_KINDS = 24  # the most played stand for a larger set


class Stance(NamedTuple):
    piece: Piece
    pose: int

    @classmethod
    def named(cls, piece: Piece, pose: str | None) -> "Stance":
        return cls(piece, steadiest_pose(piece) if pose is None else piece.shape.pose_named(pose)[0])

    @property
    def pose_name(self) -> str:
        return self.piece.shape.poses[self.pose].name


@dataclass(frozen=True)
class Pair:
    """In the two poses in which they most often met."""

    upper: Stance
    lower: Stance
    fit: Fit | None  # the best place in the table, on a piece that stands alone
    in_play: Rate | None  # collapses, in any poses and on towers of any height

    def to_dict(self) -> dict[str, Any]:
        fit = self.fit
        low, high = fit.interval if fit else (0.0, 0.0)
        return {
            "piece": self.upper.piece.name,
            "pose": self.upper.pose_name,
            "on": self.lower.piece.name,
            "on_pose": self.lower.pose_name,
            "holds": {"p": fit.chance if fit else 0.0, "ci_low": low, "ci_high": high}
            | {"tries": fit.tries if fit else 0},
            "room_mm": fit.room_mm if fit else 0.0,
            "falls_in_play": self.in_play and self.in_play.to_dict(),
        }


def commonest(rows: pd.DataFrame, *columns: str) -> list[Any]:
    """The values of the columns, as tuples, with the most frequent first and ties in order of name."""
    return list(
        rows.value_counts(list(columns)).sort_index().sort_values(ascending=False, kind="stable").index
    )


def usual_stances(design: Design, plays: Plays) -> dict[str, Stance]:
    """Each kind in the pose that it is most often played in, or in its steadiest if it never was."""
    poses = dict(reversed(commonest(plays.placements, "shape", "pose")))
    return {
        kind.name: Stance.named(design.pieces.piece(kind.name), poses.get(kind.name)) for kind in design.kinds
    }


def most_played(design: Design, plays: Plays, count: int) -> list[str]:
    """In the set's own order."""
    times = plays.placements["shape"].value_counts()
    names = [kind.name for kind in design.kinds]
    chosen = sorted(names, key=lambda name: -times.get(name, 0))[:count]
    return [name for name in names if name in chosen]


def pairs(design: Design, plays: Plays) -> Iterator[Pair]:
    """Row by row, with a row for each lower piece."""
    usual, names = usual_stances(design, plays), most_played(design, plays, MOST_KINDS)
    met = dict(iter(plays.attempts.groupby(["on_shape", "shape"])))
    for below in names:
        for above in names:
            lower, upper, rate = usual[below], usual[above], None
            if (rows := met.get((below, above))) is not None:
                on_pose, pose = commonest(rows, "on_pose", "pose")[0]
                lower, upper = Stance.named(lower.piece, on_pose), Stance.named(upper.piece, pose)
                rate = Rate.of(measure) if (measure := falls(rows)) else None
            fits = fits_on(*lower, *upper, design.hands[0])
            yield Pair(upper, lower, fits[0] if fits else None, rate)
