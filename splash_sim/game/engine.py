"""The rules of Splash as a pure function from a state and a choice to the next state."""

from collections.abc import Iterable

from splash_sim.core.errors import InputError
from splash_sim.game.legality import (
    IllegalChoice,
    checked_fall,
    checked_piece,
    checked_pieces,
    checked_placement,
)
from splash_sim.game.state import Choice, Decision, DecisionKind, Ending, GameState, Pieces
from splash_sim.judge.rules import Rules
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import base_of
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.table import Table


def new_game(rules: Rules, players: int, pieces: Iterable[Piece], table: Table | None = None) -> GameState:
    """The state before the first pick of the draft."""
    rules.check_players(players)
    pool, table = tuple(pieces), table or Table()
    shares = rules.shares(players, len(pool))
    if len({piece.id for piece in pool}) < len(pool):
        raise InputError("pieces: two pieces have the same id")
    tower = rules.opening(pool, table)
    if tower.ids and tower.ids[0] in {piece.id for piece in pool}:
        raise InputError(f"pieces: the id {tower.ids[0]!r} is the base's")
    return GameState(
        rules=rules,
        shares=shares,
        pool=pool,
        reserves=((),) * players,
        tower=tower,
        drops=(0,) * players,
        decision=Decision("draft" if rules.draft == "choose" else "deal", 0, pool),
    )


def step(state: GameState, choice: Choice) -> GameState:
    """Answer `state.decision`. A choice that the rules forbid raises `IllegalChoice`."""
    match state.decision.kind:
        case "draft" | "deal":
            return _draft(state, checked_piece(state, choice))
        case "place":
            return _aim(state, checked_placement(state, choice))
        case "land":
            landing, fallen = checked_fall(state, choice)
            return _land(state, landing.verdict.tower, fallen)
        case "take":
            return _take(state, checked_pieces(state, choice))
        case "give" if not state.rules.boxed:
            return _give_away(state, checked_piece(state, choice))
        case "give" | "borrow":
            return _hand_over(state, checked_piece(state, choice))
    raise IllegalChoice("the game is over")


def matches(piece: Piece, top: Piece) -> bool:
    """Whether two pieces share a colour or a kind."""
    return piece.name == top.name or (piece.colour != "" and piece.colour == top.colour)


def top_piece(tower: Tower) -> Piece | None:
    """The highest of the players' pieces."""
    return None if tower.top is None or tower.top is base_of(tower) else tower.top.piece


def owner_of(state: GameState, piece: Piece) -> int:
    """The seat whose reserve holds `piece`."""
    return next(seat for seat, held in enumerate(state.reserves) for other in held if other.id == piece.id)


def drop_taker(state: GameState) -> int:
    """The seat that gets a drop if the builder's placement collapses."""
    if state.rules.drop_to == "builder" or state.previous is None or state.previous in state.out:
        return state.builder
    return state.previous


def _draft(state: GameState, piece: Piece) -> GameState:
    kind, seat = state.decision[:2]
    pool, state = _without(state.pool, piece), _add(state, seat, (piece,))
    in_turn = ((seat + offset) % state.players for offset in range(1, state.players + 1))
    following = next((one for one in in_turn if len(state.reserves[one]) < state.shares[one]), None)
    if following is None:
        return state.with_changes(pool=(), discarded=pool, decision=Decision("place", 0, state.reserves[0]))
    return state.with_changes(pool=pool, decision=Decision(kind, following, pool))


def _offer(state: GameState, kind: DecisionKind, seat: int) -> Decision:
    """What `seat` may put forward for the tower: its own matches, or else others', or else anything."""
    reserve, top = state.reserves[seat], top_piece(state.tower)
    if top is not None and state.rules.matching != "none":
        if own := tuple(piece for piece in reserve if matches(piece, top)):
            return Decision(kind, seat, own)
        if others := tuple(piece for held in state.reserves for piece in held if matches(piece, top)):
            return Decision("borrow", seat, others)
    return Decision(kind, seat, reserve)


def _hand_over(state: GameState, piece: Piece) -> GameState:
    seat = state.decision.seat
    state = _lift(state, piece)
    if state.rules.boxed:
        state = state.with_changes(builder=state.left_of(seat), previous=seat)
    return state.with_changes(decision=Decision("place", state.builder, (piece,)))


def _aim(state: GameState, intended: Placement) -> GameState:
    if state.held is None:
        state = _lift(state, intended.piece)
    return state.with_changes(intended=intended, decision=Decision("land", state.builder, (intended.piece,)))


def _land(state: GameState, standing: Tower, fallen: Pieces) -> GameState:
    (placed,) = state.decision.options
    state = state.with_changes(tower=standing, held=None, intended=None, turns=state.turns + 1)
    if not state.rules.is_collapse([piece.id for piece in fallen], placed.id):
        return _close_turn(_add(state, state.owner, fallen))
    return _collapse(state.with_changes(fallen=fallen, collapses=state.collapses + 1))


def _collapse(state: GameState) -> GameState:
    rules, builder, previous = state.rules, state.builder, state.previous
    wet = drop_taker(state)
    state = state.with_changes(drops=tuple(count + (seat == wet) for seat, count in enumerate(state.drops)))
    if state.drops[wet] >= rules.drop_limit(wet):
        if rules.drops_result == "win":
            if rules.boxed and previous is not None and previous != wet and not state.reserves[previous]:
                return _win(state, previous, "last_piece")
            return _win(state, wet, "drops")
        state = _knock_out(state, wet)
        sides = {state.side_of(seat) for seat in range(state.players) if seat not in state.out}
        if len(sides) == 1:
            return _win(state, state.left_of(wet), "last_standing")
        if wet == builder:
            return _close_turn(_sweep_up(state, ()))
    # A collapse never leaves its builder with an empty reserve, which would be a win.
    needed = 0 if state.reserves[builder] else 1
    most = max(min(rules.max_take, len(state.fallen)), needed)
    least = most if rules.take == "full" else needed
    return state.with_changes(decision=Decision("take", builder, state.fallen, least, most))


def _take(state: GameState, taken: Pieces) -> GameState:
    state = _sweep_up(state, taken)
    reserve = state.reserves[state.builder]
    if state.rules.boxed or (len(reserve) == 1 and state.rules.give_last == "keep"):
        return _close_turn(state)
    return state.with_changes(decision=Decision("give", state.builder, reserve))


def _give_away(state: GameState, piece: Piece) -> GameState:
    giver = state.builder
    state = _with_reserve(state, giver, _without(state.reserves[giver], piece))
    state = _add(state, state.left_of(giver), (piece,))
    return _close_turn(state) if state.reserves[giver] else _win(state, giver, "last_gift")


def _close_turn(state: GameState) -> GameState:
    # Only the reserve that the placed piece came from can have run out.
    if not state.reserves[state.owner] and state.owner not in state.out:
        return _win(state, state.owner, "last_piece")
    if state.turns >= state.rules.max_turns:
        return _end(state, (), "unfinished")
    builder, following = state.builder, state.left_of(state.builder)
    if state.rules.boxed:
        giver = following if builder in state.out else builder
        return state.with_changes(decision=_offer(state, "give", giver))
    return state.with_changes(builder=following, previous=builder, decision=_offer(state, "place", following))


def _win(state: GameState, seat: int, ending: Ending) -> GameState:
    return _end(state, state.side_of(seat), ending)


def _end(state: GameState, winners: tuple[int, ...], ending: Ending) -> GameState:
    return state.with_changes(winners=winners, ended_by=ending, decision=Decision("over", state.builder))


def _knock_out(state: GameState, seat: int) -> GameState:
    state = state.with_changes(out=(*state.out, seat), discarded=state.discarded + state.reserves[seat])
    return _with_reserve(state, seat, ())


def _sweep_up(state: GameState, taken: Pieces) -> GameState:
    """The builder keeps `taken`, and the other fallen pieces leave the game."""
    discarded = state.discarded + _without(state.fallen, *taken)
    return _add(state.with_changes(fallen=(), discarded=discarded), state.builder, taken)


def _lift(state: GameState, piece: Piece) -> GameState:
    owner = owner_of(state, piece)
    state = state.with_changes(held=piece, owner=owner)
    return _with_reserve(state, owner, _without(state.reserves[owner], piece))


def _add(state: GameState, seat: int, pieces: Pieces) -> GameState:
    return _with_reserve(state, seat, state.reserves[seat] + pieces)


def _with_reserve(state: GameState, seat: int, reserve: Pieces) -> GameState:
    return state.with_changes(reserves=(*state.reserves[:seat], reserve, *state.reserves[seat + 1 :]))


def _without(pieces: Pieces, *gone: Piece) -> Pieces:
    ids = [piece.id for piece in gone]
    return tuple([piece for piece in pieces if piece.id not in ids])
