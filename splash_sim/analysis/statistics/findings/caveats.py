"""What a reader must know before any finding: which games are missing, and how the rest are counted."""

from splash_sim.analysis.statistics.draws import has_fresh_deals, stopped_by_precision
from splash_sim.core.wording import counted
from splash_sim.study.store.results import Results


def _recorded(results: Results) -> int:
    return len(results.games) + len(results.failures)


def is_unfinished(results: Results) -> bool:
    """A finished folder can also lose games afterwards, as when it is copied in part."""
    return not results.manifest["complete"] or results.manifest["played"] != _recorded(results)


def caveats(results: Results) -> list[str]:
    notes, games = [], _recorded(results)
    if is_unfinished(results):
        manifest = results.manifest
        planned = manifest["played"] or manifest["games"] * len(results.cells)
        at_most = "at most " * bool(manifest["precision"] and not manifest["played"])
        empty = int((results.cells["games"] + results.cells["failed"] == 0).sum())
        none = f", and none from {counted(empty, 'cell')}" * bool(empty)
        notes.append(
            f"This study is unfinished: it holds {games:,} of {at_most}{counted(planned, 'game')}{none}. "
            "Its findings may change. Run the same sweep again to resume it."
        )
    if failed := len(results.failures):
        notes.append(
            f"{failed:,} of {counted(games, 'game')} could not be judged, and no figure here counts "
            f"{'it' if failed == 1 else 'them'}. Games that fail may differ from the rest."
        )
    if uncertain := results.manifest.get("uncertain"):
        deals = (
            "each with deals of its own"
            if has_fresh_deals(results)
            else "which replay the same deals, so an interval is no tighter than those deals allow"
        )
        alike = " Every draw gives as many games as the one that stopped first." * stopped_by_precision(
            results
        )
        notes.append(
            f"Findings pool {counted(uncertain['draws'], 'draw')} of the uncertain numbers, {deals}. An "
            "interval is for the average over these draws. A range “across draws” runs from the lowest "
            f"draw's own estimate to the highest, and includes their luck.{alike}"
        )
    return notes
