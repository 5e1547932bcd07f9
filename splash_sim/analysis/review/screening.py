"""Reading many changes to one piece from the table of fits, so that games need try only a few."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from splash_sim.aiming.fits import fits_on
from splash_sim.analysis.review.changes import Change
from splash_sim.analysis.review.pairs import Stance, most_played, usual_stances
from splash_sim.analysis.review.plays import Plays
from splash_sim.analysis.review.work import Work
from splash_sim.game.strategies.aims import stances
from splash_sim.hands.hand import Hand
from splash_sim.pieces.piece import Piece

_PARTNERS = 6
_FORESIGHT = 0.5  # as `careful` weighs what a pose leaves for the next piece
# Almost anything holds on a piece that stands alone, so the hand is made shakier until a change can show.
_SHAKINESS, _TELLING_TROUBLE = (1.0, 1.5, 2.0, 3.0), 0.25
_LEAST_PROMISE = 0.02
_NEARLY_AS_GOOD = 0.8  # a milder change with this share of the best one's promise is preferred


class _Question(NamedTuple):
    piece: Piece
    partners: list[Stance]
    hand: Hand


def promising(work: Work, plays: Plays, name: str, changes: Sequence[Change]) -> list[Change]:
    """Of each family of changes to the kind `name`, the one that the table favours, if it favours any."""
    design = work.design
    usual = usual_stances(design, plays)
    partners = [usual[other] for other in most_played(design, plays, _PARTNERS + 1) if other != name]
    piece, usual_hand = design.pieces.piece(name), design.hands[0]
    for shakiness in _SHAKINESS:
        hand = usual_hand.scaled(shakiness, usual_hand.name)
        if (now := work.map(_trouble, [_Question(piece, partners, hand)])[0]) >= _TELLING_TROUBLE:
            break
    after = work.map(_trouble, [_Question(one.design.pieces.piece(name), partners, hand) for one in changes])
    promises = {change: now - trouble for change, trouble in zip(changes, after, strict=True)}
    chosen = []
    for family in dict.fromkeys(change.family for change in changes):
        own = [change for change in changes if change.family == family]
        if (best := max(promises[change] for change in own)) >= _LEAST_PROMISE:
            chosen.append(next(change for change in own if promises[change] >= _NEARLY_AS_GOOD * best))
    return chosen


def _trouble(question: _Question) -> float:
    """The risk of placing the piece and then building on it, in the poses that a player would choose."""
    piece, partners, hand = question

    def risk(lower: Stance, upper: Stance) -> float:
        return min((fit.risk for fit in fits_on(*lower, *upper, hand)), default=1.0)

    poses = [Stance(*stance) for stance in stances([piece])]
    carrying = {own: fmean(risk(own, partner) for partner in partners) for own in poses}
    troubles = []
    for partner in partners:
        own = min(poses, key=lambda own: risk(partner, own) + _FORESIGHT * carrying[own])
        troubles.append(risk(partner, own) + carrying[own])
    return fmean(troubles)
