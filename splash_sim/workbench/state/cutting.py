"""Cut: whether the set can be made, and its sheets for a laser cutter."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from splash_sim.core.checks import number, whole_number
from splash_sim.core.wording import counted
from splash_sim.pieces.cutting.screen import NO_SAFETY_TEST, cautions_in_words, screen
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.pieces.tolerances import MAX_KERF_MM
from splash_sim.workbench.state.transfers import File, folder_bundled
from splash_sim.workbench.state.typed import typed_length, typed_number
from splash_sim.workbench.state.uploads import in_page_words


class Order(NamedTuple):
    """The options of `splash_sim.cut`, as they are typed."""

    pieces: PieceSet
    sheet: str
    kerf: str
    boards: str
    sets: str


class Sheets(NamedTuple):
    order: Order
    file: File
    pictures: list[tuple[str, bytes]]  # of each sheet: what it holds, and a PNG file
    remarks: list[str]


def cautions_for(pieces: PieceSet, kerf: str) -> list[str]:
    """A line for each finding, and a last one on how far to trust them."""
    found = screen(pieces, number("Kerf", typed_length("Kerf", kerf), 0, MAX_KERF_MM))
    return cautions_in_words(found) or [
        f"No thin wood, narrow slot or small part was found. {NO_SAFETY_TEST}"
    ]


def sheets_for(order: Order) -> Sheets:
    from splash_sim.reports.cutting import cut

    pieces, sheet, kerf, boards, sets = order
    copies = whole_number("Sets", typed_number("Sets", sets), 1)
    with tempfile.TemporaryDirectory(prefix="splash-sim-") as scratch:
        folder = Path(scratch)
        made = cut(pieces, folder, sheet=sheet, kerf=kerf, boards=boards or (), sets=copies, progress=False)
        pictures = [
            (
                f"{one.thickness_mm:g} mm board: {counted(len(one.copies), 'piece')}, {one.used:.0%} used",
                (folder / f"{one.stem}.png").read_bytes(),
            )
            for one in made.sheets
        ]
        file = folder_bundled("cutting_sheets.zip", folder)
    shown = cautions_for(pieces, kerf)
    remarks = [
        f"{one['name']} is not on a sheet, as {one['reason']}. Its STL file is in the download."
        for one in made.not_cut
    ]
    remarks += [warning for warning in made.warnings if warning not in shown]
    return Sheets(order, file, pictures, list(map(in_page_words, remarks)))
