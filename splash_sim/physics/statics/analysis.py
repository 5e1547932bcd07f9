"""The public face of statics."""

from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import Statics, prove

__all__ = ["Statics", "analyse"]


def analyse(tower: Tower) -> Statics:
    """Whether a tower at rest stays at rest, by statics alone.

    Turning, moving or reordering a tower changes neither `stands` nor `margin_mm`.

    Args:
        tower: Any tower.

    Returns:
        `stands`, `margin_mm` and the `weakest` contact.

    Raises:
        RunError: If the linear programme cannot be solved.

    Example:
        >>> from splash_sim import Placement, Tower, analyse, load_pieces, stacked
        >>> pieces = load_pieces()
        >>> tower = stacked(Tower(), Placement(pieces.piece("small_cube")))
        >>> analyse(stacked(tower, Placement(pieces.piece("plate"), x_mm=1))).margin_mm
        2.5
    """
    return prove(tower).statics
