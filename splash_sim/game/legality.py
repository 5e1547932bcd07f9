"""Whether a choice answers the pending decision. The engine accepts nothing that has not passed here."""

import math
from collections.abc import Iterable
from functools import lru_cache

from splash_sim.core.errors import InputError
from splash_sim.game.poses import is_approximate
from splash_sim.game.state import GameState, Landing, Pieces
from splash_sim.physics.model.placement import Placement, is_over_top
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.physics.statics.bases import base_of
from splash_sim.pieces.piece import Piece

TABLE_REACH_MM = 1000.0


class IllegalChoice(InputError):
    """A choice that the rules do not allow."""


def refuse(state: GameState, cause: str) -> IllegalChoice:
    kind, seat = state.decision[:2]
    return IllegalChoice(f"turn {state.turns + 1}, seat {seat}, {kind}: {cause}")


def checked_piece(state: GameState, choice: object) -> Piece:
    """The option that `choice` is."""
    if not isinstance(choice, Piece):
        raise refuse(state, f"needs a Piece, not {choice!r:.60}")
    options = state.decision.options
    for option in options:
        if option is choice or (option.id == choice.id and option == choice):
            return option
    raise refuse(state, f"{choice.id!r} is not on offer ({', '.join(piece.id for piece in options)})")


def checked_pieces(state: GameState, choice: object) -> Pieces:
    """The options that `choice` lists, each once, and as many as the decision allows."""
    if not isinstance(choice, Iterable):
        raise refuse(state, f"needs a list of pieces, not {choice!r:.60}")
    pieces = tuple(checked_piece(state, piece) for piece in choice)
    if len({piece.id for piece in pieces}) < len(pieces):
        raise refuse(state, "a piece is listed twice")
    least, most = state.decision.least, state.decision.most
    if not least <= len(pieces) <= most:
        count = least if least == most else f"{least} to {most}"
        raise refuse(state, f"needs {count} of the fallen pieces, not {len(pieces)}")
    return pieces


def checked_placement(state: GameState, choice: object) -> Placement:
    """`choice`, if it holds an offered piece still, in a playable pose, over what it may rest on."""
    if not isinstance(choice, Placement):
        raise refuse(state, f"needs a Placement, not {choice!r:.60}")
    piece = checked_piece(state, choice.piece)
    if choice.pose not in piece.playable:
        allowed = ", ".join(piece.shape.poses[pose].name for pose in piece.playable)
        raise refuse(state, f"{piece.id!r} may not be played {choice.resting_pose.name} (only {allowed})")
    # A tower may have slid from the middle, and can still be built on.
    if not state.tower.bodies and max(abs(choice.x_mm), abs(choice.y_mm)) > TABLE_REACH_MM:
        raise refuse(state, f"the aim must be within {TABLE_REACH_MM:g} mm of the table's middle")
    if choice.drop_mm or any(choice.velocity_mm_s) or any(choice.tilt_deg):
        raise refuse(state, "a piece may not be dropped, thrown or tilted on purpose")
    if not (is_legal_aim(state.tower, choice, state.rules.anywhere) or _may_be_over_top(state.tower, choice)):
        target = "the tower" if state.rules.anywhere else "the top piece"
        raise refuse(state, f"the aim ({choice.x_mm:g}, {choice.y_mm:g}) mm is not over {target}")
    return choice


def is_legal_aim(tower: Tower, aim: Placement, anywhere: bool = False) -> bool:
    """Whether the piece covers some of the top piece, or with `anywhere` some of any piece or the base."""
    return is_over_top(tower, aim) or (
        anywhere and any(is_over_top(_alone(body), aim) for body in tower.bodies)
    )


@lru_cache(maxsize=256)
def _alone(body: Body) -> Tower:
    return Tower((body,))


def _may_be_over_top(tower: Tower, aim: Placement) -> bool:
    """Whether the top piece of a tower with approximate poses could really have lain under the aim."""
    if tower.top is None or not is_approximate(tower):
        return False
    if any(body.rolls for body in tower.bodies):
        return True
    pieces = (aim.piece, *(body.piece for body in tower.bodies))
    longest_mm = max(math.hypot(*piece.shape.extent_mm) for piece in pieces)
    # One length for the two pieces' own reach, and one for how far the top may have slid or tipped.
    return math.dist((aim.x_mm, aim.y_mm), tower.top.centre_mm[:2]) <= 2 * longest_mm


def checked_fall(state: GameState, choice: object) -> tuple[Landing, Pieces]:
    """`choice` and the pieces it fells, if its verdict accounts for every piece exactly once."""
    if not isinstance(choice, Landing):
        raise refuse(state, f"needs a Landing, not {choice!r:.60}")
    held, verdict = checked_piece(state, choice.placement.piece), choice.verdict
    pieces = [*(body.piece for body in state.tower.bodies), held]
    if sorted([*verdict.tower.ids, *verdict.fallen]) != sorted([piece.id for piece in pieces]):
        raise refuse(state, "the verdict must list each piece once, as standing or as fallen")
    if (base := base_of(state.tower)) is not None and verdict.tower.ids[:1] != (base.piece.id,):
        raise refuse(state, "the verdict must leave the base standing, and first")
    if verdict.collapsed != bool(verdict.fallen):
        raise refuse(state, "the verdict must be a collapse exactly when a piece has fallen")
    return choice, tuple(piece for piece in pieces if piece.id in verdict.fallen)
