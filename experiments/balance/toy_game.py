"""A made-up game whose true values are known, recorded in the tables of a Splash study.

It has the dependences that make real records hard: cells share their random numbers, a game has one winner,
some games are shakier than others throughout, and risk grows with the tower.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from splash_sim.study.schedule import MAX_GAMES
from splash_sim.study.spec.distributions import Uniform
from splash_sim.study.spec.uncertain import drawn
from splash_sim.study.store.results import Results

PLAYERS = 3
PIECES_EACH = 3
PLACEMENTS = 9  # the first is on the table
BASE_RISK = 0.1


@dataclass(frozen=True)
class Toy:
    """One cell. Edges add to a win chance of a third, and each kind of edge sums to zero."""

    strategies: tuple[str, ...] = ("a", "b", "c")
    shapes: tuple[str, ...] = ("cube", "disc", "peg")
    seat_edge: tuple[float, ...] = (0, 0, 0)
    strategy_edge: tuple[float, ...] = (0, 0, 0)
    value: tuple[float, ...] = (0, 0, 0)  # what holding one of each shape adds to the win chance
    risk: tuple[float, ...] = (0, 0, 0)  # what building on each shape adds to the chance of a collapse
    risk_per_piece: float = 0.01
    turns: float = 20
    last_shape_late: bool = False  # the last shape is mostly placed on tall towers
    wrecker: bool = False  # the first strategy fells every tower
    random_deal: bool = True

    def true_risk(self, shape: int) -> float:
        """Of building on `shape`, while it is placed at any height alike."""
        return BASE_RISK + self.risk[shape] + self.risk_per_piece * PLACEMENTS / 2


def toy_results(*cells: Toy, games: int, seed: int = 0, deals: Sequence[int] = ()) -> Results:
    """Cells share their random numbers, unless each is given a set of `deals`."""
    played = [
        _play(toy, number, games, own, np.random.default_rng([seed, own] if own else seed))
        for number, (toy, own) in enumerate(zip(cells, deals or [0] * len(cells), strict=True))
    ]
    tables = {name: pd.concat([cell[name] for cell in played], ignore_index=True) for name in played[0]}
    for frame in tables.values():
        for column in frame.select_dtypes(exclude=["number", "bool"]):
            frame[column] = frame[column].astype("category")
    swept = len(cells) > 1
    manifest = {
        "game": "splash",
        "seed": seed,
        "games": games,
        "precision": None,
        "complete": True,
        "played": games * len(cells),
        "source": None,
        "study": {"seed": seed, "games": games},
        "versions": {"numpy": np.__version__},
        "swept": ["variant"] * swept,
        "cells": [
            {
                "cell": number,
                "label": f"variant = {number}" if swept else "all games",
                "values": {"variant": number} if swept else {},
                "settings": {"players": PLAYERS, "rules": {}},
                "assumed": ["The game is made up."],
            }
            for number in range(len(cells))
        ],
    }
    return Results(manifest=manifest, **tables)


def toy_draws(
    *cells: Callable[..., Toy], draws: int, games: int, seed: int = 0, fresh: bool = True
) -> Results:
    """Each cell is a function of the uncertain numbers `friction`, `density` and `tremor`, from 0 to 1."""
    names = ("friction", "density", "tremor")
    points = drawn(dict.fromkeys(names, Uniform(low=0, high=1)), draws, seed)
    toys = [cell(**point) for cell in cells for point in points]
    results = toy_results(*toys, games=games, seed=seed, deals=list(range(draws)) * len(cells) * fresh)
    for entry in results.manifest["cells"]:
        group, draw = divmod(entry["cell"], draws)
        values = {"variant": group} if len(cells) > 1 else {}
        entry |= {"values": values | points[draw], "draw": draw, "group": group}
    results.manifest["swept"] = ["variant"] * (len(cells) > 1) + list(names)
    results.manifest["uncertain"] = {
        "draws": draws,
        "fresh_deals": fresh,
        "ranges": {name: [0, 1] for name in names},
        "distributions": dict.fromkeys(names, "from 0 to 1"),
    }
    return results


def _play(toy: Toy, cell: int, games: int, deals: int, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    game, seats, height = np.arange(games), np.arange(PLAYERS), np.arange(PLACEMENTS)
    strategies, shapes = np.array(toy.strategies), np.array(toy.shapes)
    seated = (game[:, None] + seats) % len(strategies)
    dealt = rng.integers(len(shapes), size=(games, PLAYERS, PIECES_EACH))
    worth = np.array(toy.value)[dealt].sum(axis=2)
    rivals = (worth.sum(axis=1, keepdims=True) - worth) / (PLAYERS - 1)
    chance = 1 / PLAYERS + np.array(toy.seat_edge) + np.array(toy.strategy_edge)[seated] + worth - rivals
    winner = (rng.random((games, 1)) > chance.cumsum(axis=1)[:, :-1]).sum(axis=1)

    placed = rng.integers(len(shapes), size=(games, PLACEMENTS))
    if toy.last_shape_late:
        early = rng.integers(len(shapes) - 1, size=placed.shape)
        placed = np.where(rng.random(placed.shape) < (height / PLACEMENTS) ** 2, len(shapes) - 1, early)
    under, builder = np.roll(placed, 1, axis=1), seated[:, height % PLAYERS]
    shakiness = rng.choice([0.3, 1.7], size=(games, 1))
    risk = shakiness * (BASE_RISK + np.array(toy.risk)[under] + toy.risk_per_piece * height)
    collapsed = ((rng.random(placed.shape) < risk) | (toy.wrecker & (builder == 0))) & (height > 0)

    def rows(shape: tuple[int, ...], /, **columns: object) -> pd.DataFrame:
        number = game.reshape(-1, *[1] * (len(shape) - 1))
        columns = {"cell": cell, "game": number, "block": deals * MAX_GAMES + number, **columns}
        return pd.DataFrame({name: np.broadcast_to(value, shape).ravel() for name, value in columns.items()})

    return {
        "games": rows(
            (games,),
            seating=["|".join(row) for row in strategies[seated]],
            winners=winner.astype(str),
            ended_by=np.where(collapsed.sum(axis=1) > 2, "drops", "last_piece"),
            finished=True,
            turns=rng.gamma(4, toy.turns / 4, games),
            collapses=collapsed.sum(axis=1),
            max_height_mm=rng.gamma(9, 10, games),
            lead_changes=rng.poisson(2, games),
            comeback=rng.random(games) < 0.25,
        ),
        "placements": rows(
            placed.shape,
            seat=height % PLAYERS,
            strategy=strategies[builder],
            shape=shapes[placed],
            pose="flat",
            on_shape=np.where(height > 0, shapes[under], ""),
            on_pose=np.where(height > 0, "flat", ""),
            tower_size=height,
            collapsed=collapsed,
            decided_by=np.where(collapsed, "bullet", "statics"),
            audited=False,
            audit_disagreed=False,
        ),
        "holdings": rows(
            dealt.shape,
            seat=seats[:, None],
            shape=shapes[dealt],
            pick=seats[:, None] + PLAYERS * np.arange(PIECES_EACH),
            random_deal=toy.random_deal,
        ),
    }
