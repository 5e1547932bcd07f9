"""One whole game of Splash, between strategies."""

import copy
import os
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, RunError
from splash_sim.core.files import PathLike
from splash_sim.core.streams import stream
from splash_sim.game.legality import IllegalChoice
from splash_sim.game.match import Match, Referee, cut_pieces
from splash_sim.game.record import GameRecord, present_identity
from splash_sim.game.strategies import Strategy, StrategySource, View, make_strategy, split_names
from splash_sim.hands.hand import Hand, HandSource, load_hand
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import Rules, RulesSource, load_rules
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, checked_engine
from splash_sim.physics.model.placement import BadPlacement
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceSet

DEFAULT_PLAYERS = 4

Item = TypeVar("Item")


def play(
    *,
    players: int | None = None,
    strategies: StrategySource | Sequence[StrategySource] = "careful",
    rules: RulesSource = "leaflet",
    pieces: PieceSet | PathLike | None = None,
    hand: HandSource | Sequence[HandSource] = "adult",
    physics: str = "auto",
    audit: float = 0.0,
    engine: str = DEFAULT_ENGINE,
    audit_engine: str | None = None,
    seed: int = 0,
    referee: Referee | None = None,
) -> GameRecord:
    """Play one game of Splash. The same arguments give the same game.

    Args:
        players: 2 to 6. By default, the length of the longer of the two lists, or else 4.
        strategies: One strategy, or a list that repeats round the seats.
        rules: A preset's name, a table of options, or a rules file.
        pieces: A piece set or its file. The boxed pieces by default.
        hand: One hand, or a list that repeats round the seats.
        physics: "auto" simulates only what statics cannot prove. "bullet" simulates everything.
        audit: The share of verdicts by statics that a simulation checks.
        engine: What simulates: "pybullet" or "mujoco".
        audit_engine: The engine of the audit. The same one by default.
        seed: Fixes the deal, the pieces' tolerances, the hands' errors and the strategies' choices.
        referee: Stands in for the `Judge` that the four arguments before `seed` describe.

    Raises:
        InputError: If an argument cannot be used, or a strategy makes an illegal choice.
        RunError: If a strategy raises.

    Example:
        >>> import splash_sim
        >>> splash_sim.play(players=2, hand="perfect", rules={"max_turns": 3}).turns
        3
    """
    rules = load_rules(rules)
    entrants = [make_strategy(source) for source in listed(strategies)]
    hands = [load_hand(source) for source in listed(hand)]
    players = count_players(rules, players, len(entrants), len(hands))
    # Copies, so that what a strategy remembers cannot reach another seat or a later game.
    seated = [copy.deepcopy(strategy) for strategy in round_the_table(entrants, players, "strategies")]
    seat_hands = round_the_table(hands, players, "hand")
    seating = tuple(strategy.label for strategy in seated)
    piece_set = load_pieces(pieces)
    box = cut_pieces(piece_set, seed)
    referee = referee or Judge(physics, audit, engine=engine, audit_engine=audit_engine)
    engine = referee.engine if isinstance(referee, Judge) else checked_engine(engine)
    match = Match(
        rules=rules, pieces=box, hands=seat_hands, referee=referee, seed=seed, table=piece_set.table
    )
    _play_out(match, seated, seat_hands, seed)
    return GameRecord(
        seed=int(seed),
        physics=physics,
        physics_identity=dict(present_identity(engine)),
        seating=seating,
        hands=seat_hands,
        pieces=box,
        pieces_source=source_name(pieces),
        events=match.events,
        steps=tuple(match.steps),
        final=match.state,
    )


def listed(given: Any) -> list[Any]:
    """A list as it is, names split at their commas, or one value alone."""
    if isinstance(given, str):
        return split_names(given)
    return list(given) if isinstance(given, Sequence) else [given]


def files_named(*, strategies: str, rules: str, pieces: str | None, hand: str) -> Iterator[PathLike]:
    """Whatever in these arguments of `play` may be a file, so that no output is written over it."""
    code = [name.partition("(")[0].rpartition(":")[0] for name in listed(strategies)]
    yield from filter(None, (*code, rules, pieces, *listed(hand)))
    yield from load_pieces(pieces).sources


def count_players(rules: Rules, players: int | None, *list_lengths: int) -> int:
    """`players` checked against the rules, or else the number that the per-seat lists imply."""
    if players is None:
        players = max(list_lengths) if max(list_lengths) > 1 else DEFAULT_PLAYERS
    players = whole_number("players", players, 0)
    rules.check_players(players)
    return players


def round_the_table(items: Sequence[Item], players: int, what: str) -> tuple[Item, ...]:
    """One of `items` for each seat, starting again when they run out."""
    if not 1 <= len(items) <= players:
        raise InputError(f"{what}: {len(items)} given for {players} players")
    return tuple(items[seat % len(items)] for seat in range(players))


def source_name(pieces: PieceSet | PathLike | None) -> str | None:
    """How a log names the piece set, if it can be loaded again."""
    return None if isinstance(pieces, PieceSet) else os.fspath(pieces or "boxed")


def _play_out(match: Match, seated: Sequence[Strategy], hands: tuple[Hand, ...], seed: int) -> None:
    streams = [stream(seed, "strategy", seat) for seat in range(len(seated))]
    while not (state := match.state).over:
        seat = state.decision.seat
        try:
            choice = seated[seat].decide(View(state, hands, streams[seat]))
        except Exception as error:
            # A placement that cannot be built is an illegal choice, and no failure of the run.
            raise (IllegalChoice if isinstance(error, BadPlacement) else RunError)(
                f"strategy {seated[seat].label!r} raised {type(error).__name__}: {error} "
                f"(seed {seed}, turn {state.turns + 1}, seat {seat}, {state.decision.kind})"
            ) from error
        try:
            match.choose(choice)
        except IllegalChoice as error:
            raise IllegalChoice(f"strategy {seated[seat].label!r}, seed {seed}, {error}") from None
