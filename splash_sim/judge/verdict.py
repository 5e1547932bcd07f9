"""What the judge says."""

from dataclasses import dataclass
from typing import Any

from splash_sim.core.drawable import Drawable
from splash_sim.physics.model.tower import Tower


@dataclass(frozen=True, eq=False)
class Verdict(Drawable):
    """What became of a tower or a placement.

    Attributes:
        collapsed: Whether any piece has fallen.
        fallen: The ids of those pieces.
        tower: What still stands, and where.
        margin_mm: That of the whole tower with every piece at rest, before anything falls. It is never
            negative if all stands: a tower that had to move to stand has the margin of where it came to rest.
        decided_by: "statics" if nothing was simulated, "bullet" for PyBullet, or another engine's name.
        audit_agreed: None unless an engine checked a verdict of statics.
        reruns: How often a simulation gained energy or left an overlap, and was made again with a finer step.
        stability_known: False if what stands rests on a curve whose true shape might not hold it.

    Example:
        >>> from splash_sim import Judge, Placement, Tower, load_pieces, stacked
        >>> pieces = load_pieces()
        >>> tower = stacked(Tower(), Placement(pieces.piece("small_cube")))
        >>> print(Judge().settle(tower))
        stands (margin 3.500 mm, decided by statics)
    """

    collapsed: bool
    fallen: tuple[str, ...]
    tower: Tower
    margin_mm: float | None
    decided_by: str
    audit_agreed: bool | None = None
    reruns: int = 0
    stability_known: bool = True

    def to_dict(self) -> dict[str, Any]:
        return {
            "collapsed": self.collapsed,
            "fallen": list(self.fallen),
            "standing": list(self.tower.ids),
            "margin_mm": self.margin_mm,
            "decided_by": self.decided_by,
            "reruns": self.reruns,
            "stability_known": self.stability_known,
        }

    def __str__(self) -> str:
        outcome = f"collapses, and loses {', '.join(self.fallen)}" if self.collapsed else "stands"
        margin = "" if self.margin_mm is None else f"margin {self.margin_mm:.3f} mm, "
        doubt = "" if self.stability_known else "; it rests on a curve, and may not be stable"
        return f"{outcome} ({margin}decided by {self.decided_by}{doubt})"
