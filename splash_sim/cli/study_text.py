"""A study's summary and its dry run, as plain text, and what the commands on studies tell beside them."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import typer

from splash_sim.core.text_tables import text_table
from splash_sim.core.wording import Quote, counted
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
    blocks = [_cell_text(cell, summary["precision"]) for cell in summary["cells"][:_LISTED_CELLS]]
    notes = _unlisted(summary["cells"])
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
            f"Each cell is one of {summary['draws']:,} draws of the uncertain values. "
            "`splash-sim report` pools them, and says what each value changes."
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


def _cell_text(cell: dict[str, Any], precision: float | None) -> str:
    rates = [(rate["strategy"], rate) for rate in cell["by_strategy"]]
    rates += [(f"{rate['hand']} hand", rate) for rate in cell.get("by_hand", [])]
    rates += [(f"seat {rate['seat']}", rate) for rate in cell["by_seat"]]
    rows = [("", "games", "wins", "95% interval")]
    rows += [_rate_row(name, rate) for name, rate in rates]
    heading = f"Cell {cell['cell']} ({cell['label']}): {counted(cell['games'], 'game')}"
    if cell["failed"]:
        heading += f", and {cell['failed']:,} that could not be judged"
    if precision:
        heading += f", precision {precision:g} {'reached' if cell['precise'] else 'not reached'}"
    endings = ", ".join(f"{name} {count:,}" for name, count in cell["ended_by"].items())
    return "\n".join([heading, text_table(rows, right_from=1, indent="  "), f"  ended by: {endings}"])


def _unlisted(cells: list[Any]) -> list[str]:
    more = len(cells) - _LISTED_CELLS
    return [f"... and {counted(more, 'more cell')}; --json lists them all."] if more > 0 else []


def _rate_row(name: str, rate: dict[str, Any]) -> tuple[str, str, str, str]:
    quote = Quote(rate["win_rate"], rate["ci_low"], rate["ci_high"])
    interval = "met only itself" if quote.low == quote.high else quote.interval
    return name, f"{rate['games']:,}", quote.value, interval


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(round(seconds), 1), "second")
