"""The rules of play, as pure functions. Chance is explicit: a roll is an action like any other.

Where the booklet is silent, it is read this way:

- Every face but "boat" is a colour. One that fits nothing moves Wally.
- A "wild" face, which the box does not have, counts as any one colour, a rolled light included. It is spent
  only on a colour that no other die in hand shows.
- The free piece may be a light. If nothing fits, it is lost. Two laps in a turn still give one.
- Four disks that wait for a rolled light are unfinished, and can be robbed.
- A robbed disk goes back to the supply. An island robbed bare may start again with either colour.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lighthouse.actions import Action, Choice, Place, Rob, Roll, Spare
from lighthouse.chance import checked_seed, deal_cards
from lighthouse.checks import BOAT, WILD
from lighthouse.events import Event, Kind
from lighthouse.rules import DISKS, Setup, SetupLike, load_setup
from lighthouse.state import Ending, Lighthouse, State, status
from splash_sim.core.errors import InputError


def start(setup: SetupLike = None, *, seed: int = 0, cards: Sequence[int] | None = None) -> State:
    """The table before the first roll, with any head start built.

    Args:
        setup: A `Setup`, a set-up file or its tables. By default, the co-operative game for two.
        seed: Decides the deal.
        cards: Fixes the deal instead: places in `rules.islands`, seat 0's first.

    Raises:
        InputError: The set-up, the seed or the cards cannot be used.

    Example:
        >>> import lighthouse
        >>> lighthouse.start(seed=1).phase
        'roll'
    """
    setup = load_setup(setup)
    islands = setup.rules.islands
    if cards is None:
        cards = deal_cards(setup, checked_seed(seed))
    known = set(cards) & set(range(len(islands)))
    if not len(cards) == len(known) == setup.islands_in_play or 0 not in known:
        raise InputError(
            f"cards: should be {setup.islands_in_play} different numbers below {len(islands)}, "
            f"with Wally's card 0 among them (got {list(cards)})"
        )
    state = State(setup, bare_islands(setup, cards))
    for island, height in enumerate(setup.head_start_heights):
        for _ in range(height):
            if state.in_supply(colour := state.lighthouses[island].needs[0]):
                state = with_piece(state, Place(island, colour))
    return state


def bare_islands(setup: Setup, cards: Sequence[int]) -> tuple[Lighthouse, ...]:
    """The ring as it is dealt, before any head start."""
    return tuple(
        Lighthouse(card, setup.rules.islands[card], place // setup.islands_per_player)
        for place, card in enumerate(cards)
    )


def legal_choices(state: State) -> tuple[Choice, ...]:
    """What the player may do. Empty when the game waits for a roll or is over.

    Args:
        state: The table.

    Example:
        >>> import lighthouse
        >>> state, events = lighthouse.step(lighthouse.start(cards=range(8)), lighthouse.Roll(("red", "red")))
        >>> [choice.island for choice in lighthouse.legal_choices(state)]
        [0, 2, 5]
    """
    if state.phase == "rob":
        return (*_robberies(state), Spare())
    if state.phase == "place":
        return _rolled_placements(state)
    return _free_placements(state) if state.phase == "free" else ()


def step(state: State, action: Action) -> tuple[State, tuple[Event, ...]]:
    """Apply `action` and all that follows from it, up to the next roll or choice.

    Args:
        state: The table, which is left as it is.
        action: A `Roll`, or one of `legal_choices(state)`.

    Returns:
        The new state, and the events on the way.

    Raises:
        InputError: The action is not legal now.

    Example:
        >>> import lighthouse
        >>> state, events = lighthouse.step(lighthouse.start(cards=range(8)), lighthouse.Roll(("red", "red")))
        >>> print(events[0])
        Turn 1: seat 0 rolls red and red.
    """
    log: list[Event] = []
    if isinstance(action, Roll):
        state = _roll(state, action.faces, log)
    elif action not in legal_choices(state):
        raise InputError(f"{action!r} is not a legal choice. {status(state)}")
    elif isinstance(action, Place):
        state = _place(state, action, log)
    else:
        state = _rob(state, action, log)
    return state, tuple(log)


def fitting(state: State) -> tuple[Place, ...]:
    """Every piece that fits a lighthouse that the player may build, whatever was rolled."""
    return tuple(
        Place(island, colour)
        for island, lighthouse in enumerate(state.lighthouses)
        if state.setup.cooperative or lighthouse.owner == state.seat
        for colour in lighthouse.needs
        if len(lighthouse.disks) == DISKS or state.in_supply(colour)
    )


def with_piece(state: State, place: Place) -> State:
    """`state` with one more piece standing, and nothing else changed."""
    lighthouse = state.lighthouses[place.island]
    finished = len(lighthouse.disks) + 1 == state.setup.pieces_per_lighthouse
    return _changed(state, place.island, disks=(*lighthouse.disks, place.colour)[:DISKS], finished=finished)


def colours_after(state: State, place: Place) -> tuple[str, ...]:
    """The rolled colours that `place` leaves. A wild face is spent only if no die shows its colour."""
    used = state.colours.index(place.colour if place.colour in state.colours else WILD)
    return state.colours[:used] + state.colours[used + 1 :]


def _roll(state: State, faces: tuple[str, ...], log: list[Event]) -> State:
    dice = state.setup.rules.dice
    if state.phase != "roll":
        raise InputError(f"it is not time to roll. {status(state)}")
    if len(faces) != len(dice) or any(face not in die for face, die in zip(faces, dice, strict=True)):
        raise InputError(f"the dice cannot show {faces!r}")
    state = replace(state, turns=state.turns + 1, colours=tuple(face for face in faces if face != BOAT))
    _note(log, state, "roll", faces=tuple(faces))
    return _move_boat(state, log) if BOAT in faces else _build(state, log)


def _move_boat(state: State, log: list[Event]) -> State:
    setup = state.setup
    state = replace(state, boat=state.boat + 1)
    _note(log, state, "boat", step=state.boat)
    arrived = state.boat > setup.sea_cards
    if setup.cooperative:
        return _end(state, "boat", (), log) if arrived else _build(state, log)
    if arrived:
        state = replace(state, boat=setup.boat_restart)
        _note(log, state, "boat_back", step=state.boat)
    if (arrived or setup.rules.steal_on == "every_move") and _robberies(state):
        return replace(state, phase="rob")
    return _build(state, log)


def _rob(state: State, choice: Rob | Spare, log: list[Event]) -> State:
    if isinstance(choice, Spare):
        _note(log, state, "spare")
        return _build(state, log)
    *kept, taken = state.lighthouses[choice.island].disks
    _note(log, state, "rob", island=choice.island, colour=taken)
    return _build(_changed(state, choice.island, disks=tuple(kept)), log)


def _build(state: State, log: list[Event]) -> State:
    """Wait for a rolled colour to be placed if one fits. Otherwise Wally moves for those left over."""
    if _rolled_placements(state):
        return replace(state, phase="place")
    if left_over := len(state.colours):
        laps, wally = divmod(state.wally + left_over, len(state.lighthouses))
        earned = left_over if state.setup.bonus_on_every_island else min(laps, 1)
        state = replace(state, colours=(), wally=wally, free_pieces=earned)
        _note(log, state, "wally", step=left_over, island=state.wally_island)
    if state.free_pieces and _free_placements(state):
        return replace(state, phase="free")
    if state.turns >= state.setup.rules.max_turns:
        return _end(state, "unfinished", (), log)
    return replace(state, phase="roll", seat=(state.seat + 1) % state.setup.players, free_pieces=0)


def _place(state: State, place: Place, log: list[Event]) -> State:
    if state.phase == "free":
        _note(log, state, "free", island=place.island, colour=place.colour)
        state = replace(state, free_pieces=state.free_pieces - 1)
    else:
        _note(log, state, "place", island=place.island, colour=place.colour)
        state = replace(state, colours=colours_after(state, place))
    state = with_piece(state, place)
    if state.lighthouses[place.island].finished:
        _note(log, state, "finish", island=place.island)
        team = tuple(range(state.setup.players)) if state.setup.cooperative else (state.seat,)
        if not any(map(state.pieces_to_go, team)):
            return _end(state, "lighthouses", team, log)
    return _build(state, log)


def _end(state: State, ending: Ending, winners: tuple[int, ...], log: list[Event]) -> State:
    state = replace(state, phase="over", ended_by=ending, winners=winners, colours=(), free_pieces=0)
    _note(log, state, "end", outcome=status(state))
    return state


def _rolled_placements(state: State) -> tuple[Place, ...]:
    held = state.colours
    return tuple(place for place in fitting(state) if place.colour in held or WILD in held) if held else ()


def _free_placements(state: State) -> tuple[Place, ...]:
    barred = state.seat if state.setup.bonus_to_others else None
    return tuple(place for place in fitting(state) if state.lighthouses[place.island].owner != barred)


def _robberies(state: State) -> tuple[Rob, ...]:
    return tuple(
        Rob(island)
        for island, lighthouse in enumerate(state.lighthouses)
        if lighthouse.owner != state.seat and lighthouse.disks and not lighthouse.finished
    )


def _changed(state: State, island: int, **changes: Any) -> State:
    lighthouses = list(state.lighthouses)
    lighthouses[island] = replace(lighthouses[island], **changes)
    return replace(state, lighthouses=tuple(lighthouses))


def _note(log: list[Event], state: State, kind: Kind, **details: Any) -> None:
    log.append(Event(kind, state.turns, state.seat, **details))
