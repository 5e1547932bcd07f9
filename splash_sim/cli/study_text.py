"""A study's summary and its dry run, as plain text, and what the commands on studies tell beside them."""

import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sized
from contextlib import contextmanager, redirect_stdout
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import typer

from splash_sim.core.text_tables import text_table
from splash_sim.core.wording import Quote, counted
from splash_sim.study.spec.cell import label_of
from splash_sim.study.store.summary import failure_note

_LISTED_CELLS = 40
_LISTED_FAILURES = 5
_INTERRUPTED = 130


@contextmanager
def asides(if_stopped: str = "") -> Iterator[None]:
    """Send to standard error what strategies print, each warning as a plain line, and the news of Ctrl-C."""
    with redirect_stdout(sys.stderr), warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("default", UserWarning)
        try:
            yield
        except KeyboardInterrupt:
            print(f"Stopped. {if_stopped}".strip())
            raise typer.Exit(_INTERRUPTED) from None
        finally:
            for note in notes:
                print(f"warning: {note.message}")


def summary_text(summary: dict[str, Any]) -> str:
    groups: dict[int, list[dict[str, Any]]] = {}
    for cell in summary["cells"]:
        groups.setdefault(cell.get("group", cell["cell"]), []).append(cell)
    blocks = [_group_text(cells, summary["precision"]) for cells in islice(groups.values(), _LISTED_CELLS)]
    notes = _unlisted(groups)
    if summary.get("placements"):
        shares = ", ".join(f"{name} {share:.1%}" for name, share in summary["decided_by"].items())
        notes.append(f"Verdicts on {summary['placements']:,} placements were decided by: {shares}.")
        notes.append(
            f"Simulations run again with a finer step, for energy or an overlap: {summary['reruns']:,}."
        )
        if (audit := summary["audit"])["audited"]:
            share = Quote(audit["disagreed"] / audit["audited"], audit["ci_low"], audit["ci_high"])
            notes.append(
                f"Audit: the engine disagreed on {audit['disagreed']:,} of {audit['audited']:,} skipped "
                f"placements (95% interval {share.interval})."
            )
    notes += summary["assumed"]
    if summary["draws"]:
        notes.append(
            "Draws also differ by luck. `splash-sim report` pools them, and says what each value changes."
        )
    if summary["failed"]:
        notes.append(failure_note(summary["failed"], summary["games"], Path(summary["folder"])))
        notes += [
            f"  game {game['game']} of cell {game['cell']} (seed {game['seed']}): {game['cause']}"
            for game in summary["failures"][:_LISTED_FAILURES]
        ]
    resumed = f" ({summary['resumed']:,} were there already)" if summary["resumed"] else ""
    notes.append(f"{summary['games']:,} games are in {summary['games_csv']}{resumed}.")
    if "note" in summary:
        notes.append(f"\nNote: {summary['note']}.")
    return "\n\n".join([*blocks, "\n".join(notes)])


def forecast_text(forecast: dict[str, Any]) -> str:
    about = "up to about " if forecast["precision"] else ""
    cells = forecast["cells"]
    lines = [f"Cell {c['cell']} ({c['label']}): {about}{c['games']:,} games" for c in cells[:_LISTED_CELLS]]
    lines += _unlisted(cells)
    size = f"{counted(len(cells), 'cell')}, {about}{counted(forecast['games'], 'game')}"
    lines.append(f"\n{size}, {forecast['games_to_play']:,} still to play.")
    if forecast["games_to_play"]:
        time, timed = _duration(forecast["estimated_seconds"]), counted(forecast["games_timed"], "game")
        lines.append(f"Roughly {time} on {counted(forecast['workers'], 'worker')}, from timing {timed}.")
    return "\n".join(lines)


def _group_text(cells: list[dict[str, Any]], precision: float | None) -> str:
    """One cell, or all its draws of the uncertain values."""
    first, games, failed = cells[0], *(sum(cell[key] for cell in cells) for key in ("games", "failed"))
    if len(cells) == 1:
        heading = f"Cell {first['cell']} ({first['label']}): {counted(games, 'game')}"
        rows: list[tuple[str, ...]] = [("", "games", "wins", "95% interval")]
        rows += [(name, *_rate_row(rate)) for name, rate in _rates(first)]
    else:
        label = first["label"].rpartition(", draw ")[0] or label_of({})
        heading = f"Cell {first['cell']} ({label}): {counted(games, 'game')} in {len(cells):,} draws"
        rows = _extreme_rows(cells)
    if failed:
        heading += f", and {failed:,} that could not be judged"
    if precision:
        reached = all(cell["precise"] for cell in cells)
        heading += f", precision {precision:g} {'reached' if reached else 'not reached'}"
    ended_by = sum((Counter(cell["ended_by"]) for cell in cells), Counter[str]())
    endings = ", ".join(f"{name} {count:,}" for name, count in sorted(ended_by.items()))
    return "\n".join([heading, text_table(rows, right_from=1, indent="  "), f"  ended by: {endings}"])


def _rates(cell: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from ((rate["strategy"], rate) for rate in cell["by_strategy"])
    yield from ((f"{rate['hand']} hand", rate) for rate in cell.get("by_hand", []))
    yield from ((f"seat {rate['seat']}", rate) for rate in cell["by_seat"])


def _extreme_rows(cells: list[dict[str, Any]]) -> list[tuple[str, ...]]:
    """Each win rate in its lowest and its highest draw. A hand whose name is drawn has no such range."""
    by_draw = [rates for cell in cells if (rates := dict(_rates(cell)))] or [{}]
    rows: list[tuple[str, ...]] = [
        ("", "games", "lowest draw", "95% interval", "games", "highest draw", "95% interval")
    ]
    for name in by_draw[0]:
        if all(name in rates for rates in by_draw):
            own = sorted((rates[name] for rates in by_draw), key=itemgetter("win_rate"))
            rows.append((name, *_rate_row(own[0]), *_rate_row(own[-1])))
    return rows


def _unlisted(cells: Sized) -> list[str]:
    more = len(cells) - _LISTED_CELLS
    return [f"... and {counted(more, 'more cell')}; --json lists them all."] if more > 0 else []


def _rate_row(rate: dict[str, Any]) -> tuple[str, str, str]:
    quote = Quote(rate["win_rate"], rate["ci_low"], rate["ci_high"])
    interval = "met only itself" if quote.low == quote.high else quote.interval
    return f"{rate['games']:,}", quote.value, interval


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(round(seconds), 1), "second")
