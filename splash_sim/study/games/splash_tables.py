"""The rows that a study keeps of each game of Splash, read from its event log."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

from splash_sim.game.events import Event
from splash_sim.game.record import GameRecord
from splash_sim.judge.tiles import TILE_ID
from splash_sim.study.games.conditions import join_seats

Row = dict[str, Any]

# A micrometre: finer than any verdict, and short in a CSV file.
_DECIMALS = 3
_AIM = ("x_mm", "y_mm", "yaw_deg")


def game_rows(record: GameRecord) -> dict[str, list[Row]]:
    """The rows of one game that was played to its end, by table."""
    return {
        "games": [game_row(record)],
        "placements": list(_placement_rows(record)),
        "holdings": list(_holding_rows(record)),
        "transfers": list(_transfer_rows(record)),
    }


def _of_type(record: GameRecord, kind: str) -> list[Event]:
    return [event for event in record.events if event["type"] == kind]


def game_row(record: GameRecord) -> Row:
    placed = _of_type(record, "place")
    rounds = _progress_by_round(record)
    return {
        "winners": join_seats(record.winners),
        "ended_by": record.ended_by,
        "turns": record.turns,
        "finished": record.ended_by != "unfinished",
        "collapses": record.collapses,
        "max_height_mm": round(max(event["standing_mm"] for event in placed), _DECIMALS),
        "max_tower_size": max(event["standing"] for event in placed),
        "lead_changes": lead_changes(rounds),
        "comeback": is_comeback(rounds[: record.turns // 2 // len(record.seating)], record.winners),
        "random_deal": record.rules.draft == "random",
        "minutes": round(record.minutes, _DECIMALS),
    }


def _placement_rows(record: GameRecord) -> Iterator[Row]:
    for event in _of_type(record, "place"):
        on_piece = event["on"] not in (None, TILE_ID)
        yield {
            "turn": event["turn"] - 1,
            "seat": event["seat"],
            "shape": event["shape"],
            "pose": event["pose_name"],
            "on_shape": event["on_shape"] if on_piece else "",
            "on_pose": event["on_pose"] if on_piece else "",
            "tower_size": event["height"],
            "tower_height_mm": round(event["height_mm"], _DECIMALS),
            "margin_mm": event["margin_mm"],
            "collapsed": bool(event["fallen"]),
            "fallen": len(event["fallen"]),
            "decided_by": event["decided_by"],
            "audited": event["audit_agreed"] is not None,
            "audit_disagreed": event["audit_agreed"] is False,
            "reruns": event["reruns"],
            **{f"aim_{key}": round(event["intended"][key], _DECIMALS) for key in _AIM},
            **{key: round(event["placement"][key], _DECIMALS) for key in _AIM},
        }


def _transfer_rows(record: GameRecord) -> Iterator[Row]:
    shapes = {piece.id: piece.name for piece in record.pieces}
    for event in record.events:
        if event["type"] == "give":
            moves = [(event["shape"], event["from"], event["to"])]
        elif event["type"] == "take":
            moves = [(shapes[piece], None, event["seat"]) for piece in event["pieces"]]
        else:
            continue
        chosen = {"turn": event["turn"] - 1, "seat": event["seat"], "action": event["type"]}
        for shape, giver, receiver in moves:
            yield chosen | {"shape": shape, "from_seat": giver, "to_seat": receiver}


def _holding_rows(record: GameRecord) -> Iterator[Row]:
    random_deal = record.rules.draft == "random"
    for pick, event in enumerate(_of_type(record, "draft")):
        yield {"seat": event["seat"], "shape": event["shape"], "pick": pick, "random_deal": random_deal}


def _progress_by_round(record: GameRecord) -> list[list[float]]:
    """How far each seat's side is towards winning, after each full round of turns.

    It is the share of its pieces gone. Where drops win, the share of the drops needed counts if that is more,
    and where they lose, that share is taken off.
    Within a round the lead would only follow whoever played last.
    """
    players, rules = len(record.seating), record.rules
    rounds = []
    for score in _of_type(record, "score"):
        if score["turn"] % players == 0:
            own = [
                1 - Fraction(held, dealt)
                for held, dealt in zip(score["reserves"], record.final.shares, strict=True)
            ]
            wet = [Fraction(drops, rules.drop_limit(seat)) for seat, drops in enumerate(score["drops"])]
            if rules.drops_result == "win":
                own = [max(gone, part) if part else gone for gone, part in zip(own, wet, strict=True)]
            else:
                own = [gone - part for gone, part in zip(own, wet, strict=True)]
            parts = [-math.inf if seat in score["out"] else float(part) for seat, part in enumerate(own)]
            rounds.append(
                [max(parts[mate] for mate in record.final.side_of(seat)) for seat in range(players)]
            )
    return rounds


def lead_changes(rounds: list[list[float]]) -> int:
    """How often the lead passed wholly to others. Drawing level does not take it."""
    leaders: list[set[int]] = []
    for progress in rounds:
        ahead = {seat for seat, part in enumerate(progress) if part == max(progress)}
        leaders.append((ahead & leaders[-1] or ahead) if leaders else ahead)
    return sum(before.isdisjoint(after) for before, after in pairwise(leaders))


def is_comeback(first_half: list[list[float]], winners: tuple[int, ...]) -> bool:
    return bool(first_half and winners) and first_half[-1][winners[0]] < max(first_half[-1])
