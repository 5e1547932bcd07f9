"""A game of Splash: the table at one moment, and the course of the whole game."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from splash_sim.game.account import outcome_of
from splash_sim.game.poses import APPROXIMATE, is_approximate
from splash_sim.game.record import GameRecord
from splash_sim.game.state import GameState, Pieces
from splash_sim.plots import scenery, style
from splash_sim.plots.captions import headline
from splash_sim.plots.raster import Camera, picture, view_from
from splash_sim.plots.registry import figure

_MOST_KINDS_LISTED = 12
_MOST_LETTERED = 20


@figure(GameRecord)
def plot_game(record: GameRecord, ax: Axes | None = None) -> Axes:
    """The pieces in the tower and in each seat's reserve, turn by turn, with each Water Drop marked.

    Args:
        record: A finished game.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> game = splash_sim.play(players=2, hand="perfect", rules={"max_turns": 3})
        >>> ax = splash_sim.plots.plot_game(game)
    """
    ax = style.axes(ax, size=(8.0, 4.2))
    scores = [event for event in record.events if event["type"] == "score"]
    opening = record.steps[0].before
    held = {0: [len(reserve) + (seat == opening.owner) for seat, reserve in enumerate(opening.reserves)]}
    held |= {event["turn"]: event["reserves"] for event in scores}
    standing = [step.after.built for step in record.steps]
    ax.bar([step.turn for step in record.steps], standing, 1, color=style.LIGHT_GREY, label="in the tower")
    seats = len(record.seating)
    # Seats that hold equally many would otherwise hide each other.
    nudges = 0.1 * (np.arange(seats) - (seats - 1) / 2)
    for seat, label in enumerate(record.seating):
        ax.plot(
            list(held),
            [counts[seat] + nudges[seat] for counts in held.values()],
            color=style.colour(seat),
            marker=style.marker(seat),
            markersize=4,
            markevery=(seat % len(held), seats * (1 + len(held) // 80)),
            linewidth=1.2,
            label=f"seat {seat}: {style.plain(label, 22)}",
        )
    falls = [event for event in record.events if event["type"] == "drop"]
    if falls:
        levels = [held[event["turn"]][event["seat"]] + nudges[event["seat"]] for event in falls]
        turns = [event["turn"] for event in falls]
        ax.plot(turns, levels, "o", color="black", mfc="none", markersize=11, label="got a Water Drop")
    ax.set(
        xlabel="Turn",
        ylabel="Pieces held, and in the tower",
        xlim=(-0.5, record.turns + 1),
        ylim=(-0.5, None),
    )
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize="small")
    headline(ax, outcome_of(record.events), f"{record.rules.preset.capitalize()} rules; seed {record.seed}")
    return ax


@figure(GameState)
def plot_state(state: GameState, ax: Axes | None = None) -> Axes:
    """The tower beside each seat's pieces and Water Drops.

    Args:
        state: A moment of a game, such as `record.final` or a step's `before`.
        ax: The axes to draw on. A new figure by default.

    Example:
        >>> import splash_sim
        >>> game = splash_sim.play(players=2, hand="perfect", rules={"max_turns": 3})
        >>> ax = splash_sim.plots.plot_state(game.final)
    """
    ax = style.axes(ax, size=(8.0, 4.6))
    ax.set_axis_off()
    colours = scenery.kind_colours(state.pieces)
    view = view_from(scenery.OBLIQUE_DEG, scenery.ELEVATION_DEG)
    camera = Camera.framing(scenery.points_of(state.tower.bodies), view, (480, 800))
    table = ax.inset_axes((0, 0.04, 0.32, 0.96))
    scenery.show(
        table, picture(scenery.solids_of(state.tower.bodies, colours), camera, camera.table()), camera
    )
    table.set(xticks=[], yticks=[], xlabel=f"{state.built} pieces, {state.tower.height_mm:.0f} mm")
    table.spines[:].set_visible(False)
    _draw_holdings(ax.inset_axes((0.52, 0.24, 0.48, 0.76)), state, colours)
    note = f"{state.rules.preset.capitalize()} rules; {state.turns} turns played"
    note += f"; {APPROXIMATE.lower()}" * is_approximate(state.tower)
    headline(ax, _next_up(state), note + ("; letters are the pieces' colours" if state.rules.boxed else ""))
    return ax


def seat_status(state: GameState, seat: int) -> str:
    drops = state.drops[seat]
    return "out" if seat in state.out else f"{drops} drop{'s' * (drops != 1)}"


def _next_up(state: GameState) -> str:
    if not state.over:
        kind, seat = state.decision[:2]
        return {"deal": "Dealing", "land": f"Seat {seat} lets go"}.get(kind, f"Seat {seat} to {kind}")
    return (
        f"Won by {' and '.join(f'seat {seat}' for seat in state.winners)}" if state.winners else "Unfinished"
    )


def _draw_holdings(ax: Axes, state: GameState, colours: dict[str, str]) -> None:
    rows: dict[str, Pieces] = {
        f"Seat {seat}, {seat_status(state, seat)}": reserve for seat, reserve in enumerate(state.reserves)
    }
    held = () if state.held is None else (state.held,)
    others = {"In hand": held, "To draft": state.pool, "Fallen": state.fallen, "Discarded": state.discarded}
    rows |= {name: pieces for name, pieces in others.items() if pieces}
    longest = max(10, *map(len, rows.values()))
    for row, pieces in enumerate(rows.values()):
        ordered = sorted(pieces, key=lambda piece: (piece.name, piece.colour))
        fill = [colours[piece.name] for piece in ordered]
        ax.barh([row] * len(ordered), 1, 0.6, np.arange(len(ordered)), color=fill, edgecolor="black", lw=0.5)
        if state.rules.boxed and longest <= _MOST_LETTERED:
            for place, piece in enumerate(ordered):
                initial = style.plain(piece.colour[:1].upper())
                ax.text(place + 0.5, row, initial, ha="center", va="center", fontsize=8)
    ax.set_yticks(range(len(rows)), list(rows))
    ax.set(xlabel="Pieces", xlim=(0, longest + 0.1), ylim=(len(rows) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    for name in sorted({piece.name for piece in state.pieces})[:_MOST_KINDS_LISTED]:
        ax.fill([], [], facecolor=colours[name], edgecolor="black", lw=0.5, label=style.plain(name, 16))
    ax.legend(loc="upper right", bbox_to_anchor=(1, -0.17), ncols=3, frameon=False, fontsize="small")
