"""The event log: what each step did, as plain JSON data, and the way back from an event to its choice.

Every event has a `type`, and a `turn` that is 0 in the draft and then counts from 1. Its other keys are:

- draft: `seat`, `piece` (its id), `shape` (its kind).
- start: `discarded`, the pieces left over from the draft.
- give, borrow: `seat` (who chose), `piece`, `shape`, `from`, `to`.
- place: `seat`, `giver`, `piece`, `shape`, `pose`, `pose_name`. Of the tower before: `on` (the top piece, or
  with "anywhere" the one that it came down on), `on_shape`, `on_pose`, `height` (in pieces), `height_mm`. The
  aim, `intended`, and the real release, `placement`, which has "release": "set_down" unless the piece was
  dropped. Of the verdict: `collapsed`, `fallen`, `margin_mm`, `decided_by`, `audit_agreed`, `reruns`,
  `standing`, `standing_mm`.
- retry: `seat`, `piece`. The "place" before it lists the piece as `fallen`, with `collapsed` false.
- drop: `seat`, and its new count of `drops`.
- out: `seat`, `discarded`.
- take: `seat`, `pieces`, `discarded`.
- score: after each turn, by seat, `reserves` (their sizes) and `drops`; and the seats that are `out`.
- end: `winners`, `ended_by`.
"""

from collections.abc import Iterable
from typing import Annotated, Any, cast

from pydantic import Field

from splash_sim.core.errors import InputError
from splash_sim.core.settings import Settings
from splash_sim.game.engine import owner_of
from splash_sim.game.footprints import pose_of
from splash_sim.game.state import Choice, GameState, Landing
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.contacts import lift_to_clear
from splash_sim.physics.model.placement import Placement, Release, held_at
from splash_sim.pieces.piece import Piece

Event = dict[str, Any]

_Amount = Annotated[float, Field(ge=-10_000, le=10_000)]


class _Release(Settings):
    x_mm: _Amount
    y_mm: _Amount
    yaw_deg: float
    drop_mm: float = Field(default=0.0, ge=0, le=10_000)
    velocity_mm_s: tuple[_Amount, _Amount] = (0.0, 0.0)
    tilt_deg: tuple[_Amount, _Amount] = (0.0, 0.0)
    release: Release = "drop"


def events_of(before: GameState, choice: Choice, after: GameState) -> list[Event]:
    """The events of the step from `before` to `after`. An aim is logged when the piece has landed."""
    kind, seat = before.decision[:2]
    if kind == "place":
        return []
    if kind in ("draft", "deal"):
        return _draft_events(before, cast(Piece, choice), after)
    turn = after.turns
    if kind == "land":
        events = _landing_events(before, cast(Landing, choice), after)
    elif kind == "take":
        taken = _ids(after.reserves[seat][len(before.reserves[seat]) :])
        left = _ids(after.discarded[len(before.discarded) :])
        events = [{"type": "take", "turn": turn, "seat": seat, "pieces": taken, "discarded": left}]
    else:
        piece = cast(Piece, choice)
        for_tower = after.held is not None
        receiver = after.builder if for_tower else before.left_of(seat)
        moved = {"piece": piece.id, "shape": piece.name, "from": owner_of(before, piece), "to": receiver}
        events = [{"type": kind, "turn": turn + for_tower, "seat": seat, **moved}]
    if after.held is None and (after.over or not _is_clearing_up(after)):
        standing = {"reserves": [len(held) for held in after.reserves], "drops": list(after.drops)}
        events.append({"type": "score", "turn": turn, **standing, "out": list(after.out)})
    if after.over:
        events.append(
            {"type": "end", "turn": turn, "winners": list(after.winners), "ended_by": after.ended_by}
        )
    return events


def choice_of(event: Event, state: GameState) -> Choice:
    """The choice that `event` records for the decision pending in `state`."""
    kind = "draft" if state.decision.kind == "deal" else state.decision.kind
    if state.over:
        raise InputError("comes after the game's end")
    if event.get("type") != kind:
        raise InputError(f"is a {event.get('type')!r:.60} event where the game waits for {kind!r}")
    if kind == "take":
        if not isinstance(names := event.get("pieces"), list):
            raise InputError("pieces: should be a list of ids")
        return [_offered(state, name) for name in names]
    piece = _offered(state, event.get("piece"))
    return placement_of(event, piece, "intended") if kind == "place" else piece


def placement_of(event: Event, piece: Piece, which: str = "placement") -> Placement:
    """The real, or the "intended", placement that a "place" event records."""
    pose, poses = event.get("pose"), len(piece.shape.poses)
    if not isinstance(pose, int) or not 0 <= pose < poses:
        raise InputError(f"pose: {piece.id!r} has poses 0 to {poses - 1}, not {pose!r:.60}")
    return Placement(piece=piece, pose=pose, **dict(_Release.parse(event.get(which), which)))


def _is_clearing_up(state: GameState) -> bool:
    """Whether the builder has yet to take or give after a collapse."""
    return state.decision.kind == "take" or (state.decision.kind == "give" and not state.rules.boxed)


def _draft_events(before: GameState, piece: Piece, after: GameState) -> list[Event]:
    seat = before.decision.seat
    events = [{"type": "draft", "turn": 0, "seat": seat, "piece": piece.id, "shape": piece.name}]
    if not after.pool:
        events.append({"type": "start", "turn": 0, "discarded": _ids(after.discarded)})
    return events


def _landing_events(before: GameState, landing: Landing, after: GameState) -> list[Event]:
    (real, verdict), top, turn = landing, _built_on(before, landing.placement), after.turns
    piece, pose = real.piece, int(real.pose)
    place = {
        "type": "place",
        "turn": turn,
        "seat": before.builder,
        "giver": before.previous if before.rules.boxed else None,
        "piece": piece.id,
        "shape": piece.name,
        "pose": pose,
        "pose_name": piece.shape.poses[pose].name,
        "on": top.piece.id if top else None,
        "on_shape": top.piece.name if top else None,
        "on_pose": pose_of(top).name if top else None,
        "height": before.built,
        "height_mm": float(before.tower.height_mm),
        "intended": _aim(cast(Placement, before.intended)),
        "placement": {
            **_aim(real),
            "drop_mm": float(real.drop_mm),
            "velocity_mm_s": [float(speed) for speed in real.velocity_mm_s],
            "tilt_deg": [float(angle) for angle in real.tilt_deg],
            **({"release": real.release} if real.is_set_down else {}),
        },
        "collapsed": after.collapses > before.collapses,
        "fallen": list(verdict.fallen),
        "margin_mm": None if verdict.margin_mm is None else float(verdict.margin_mm),
        "decided_by": verdict.decided_by,
        "audit_agreed": None if verdict.audit_agreed is None else bool(verdict.audit_agreed),
        "reruns": int(verdict.reruns),
        "standing": after.built,
        "standing_mm": float(after.tower.height_mm),
    }
    events: list[Event] = [place]
    if verdict.fallen and not place["collapsed"]:
        events.append({"type": "retry", "turn": turn, "seat": before.owner, "piece": piece.id})
    for seat, count in enumerate(after.drops):
        if count > before.drops[seat]:
            events.append({"type": "drop", "turn": turn, "seat": seat, "drops": count})
    for seat in after.out[len(before.out) :]:
        left = _ids(after.discarded[len(before.discarded) :])
        events.append({"type": "out", "turn": turn, "seat": seat, "discarded": left})
    return events


def _built_on(state: GameState, real: Placement) -> Body | None:
    """The top piece; or, where a piece may go anywhere, the highest that it came down on."""
    tower = state.tower
    if not state.rules.anywhere:
        return tower.top
    lowered = held_at(real.landed(), 0.0)
    return max(tower.bodies, key=lambda body: round(lift_to_clear(lowered, [body]), 6), default=None)


def _aim(placement: Placement) -> dict[str, float]:
    return {"x_mm": float(placement.x_mm), "y_mm": float(placement.y_mm), "yaw_deg": float(placement.yaw_deg)}


def _ids(pieces: Iterable[Piece]) -> list[str]:
    return [piece.id for piece in pieces]


def _offered(state: GameState, name: object) -> Piece:
    for piece in state.decision.options:
        if piece.id == name:
            return piece
    raise InputError(f"names the piece {name!r:.60}, which is not on offer")
