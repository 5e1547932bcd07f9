"""The rows that a study keeps of each game of Splash, read from its event log."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from splash_sim.game.events import Event
from splash_sim.game.record import GameRecord
from splash_sim.study.games.conditions import Columns, join_seats
from splash_sim.study.tables import SPLASH

Row = dict[str, Any]

# A micrometre: finer than any verdict, and short in a CSV file.
_DECIMALS = 3


def tabulate_games(records: Iterable[GameRecord]) -> dict[str, Columns]:
    rows: dict[str, list[Row]] = {name: [] for name in SPLASH}
    for index, record in enumerate(records):
        rows["games"].append(game_row(record))
        rows["placements"] += [{"index": index, **row} for row in _placement_rows(record)]
        rows["holdings"] += [{"index": index, **row} for row in _holding_rows(record)]
    return {name: {key: [row[key] for row in table] for key in table[0]} for name, table in rows.items()}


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
    }


def _placement_rows(record: GameRecord) -> Iterator[Row]:
    for event in _of_type(record, "place"):
        yield {
            "turn": event["turn"] - 1,
            "seat": event["seat"],
            "shape": event["shape"],
            "pose": event["pose_name"],
            "on_shape": event["on_shape"] or "",
            "on_pose": event["on_pose"] or "",
            "tower_size": event["height"],
            "tower_height_mm": round(event["height_mm"], _DECIMALS),
            "margin_mm": event["margin_mm"],
            "collapsed": bool(event["fallen"]),
            "fallen": len(event["fallen"]),
            "decided_by": event["decided_by"],
            "audited": event["audit_agreed"] is not None,
            "audit_disagreed": event["audit_agreed"] is False,
        }


def _holding_rows(record: GameRecord) -> Iterator[Row]:
    random_deal = record.rules.draft == "random"
    for pick, event in enumerate(_of_type(record, "draft")):
        yield {"seat": event["seat"], "shape": event["shape"], "pick": pick, "random_deal": random_deal}


def _progress_by_round(record: GameRecord) -> list[list[float]]:
    """How far each seat's side is towards winning, after each full round of turns.

    It is the share of its pieces gone or, where drops win, of the drops needed if that is more. Within a
    round the lead would only follow whoever played last.
    """
    players, rules = len(record.seating), record.rules
    dealt = len(_of_type(record, "draft")) // players
    rounds = []
    for score in _of_type(record, "score"):
        if score["turn"] % players == 0:
            own = [1 - held / dealt for held in score["reserves"]]
            if rules.drops_result == "win":
                wet = [drops / rules.drops_to_end for drops in score["drops"]]
                own = [max(gone, part) if part else gone for gone, part in zip(own, wet, strict=True)]
            own = [-float("inf") if seat in score["out"] else part for seat, part in enumerate(own)]
            rounds.append([max(own[mate] for mate in record.final.side_of(seat)) for seat in range(players)])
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
