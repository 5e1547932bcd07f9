"""The Cut view."""

from splash_sim.workbench.lanes import Follower
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.picture import Picture
from splash_sim.workbench.page.screen import Screen
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.cutting import Order, Sheets, cautions_for, sheets_for
from splash_sim.workbench.state.transfers import File
from splash_sim.workbench.state.work import Work

_TYPING_S = 0.4


class CutView(View):
    title, locks = "Cut", False

    def __init__(self, screen: Screen, work: Work) -> None:
        super().__init__(screen, work)
        self._cautions: Follower[list[str]] = self.follower(_TYPING_S)
        self._last: Sheets | None = None
        self._sheet = self.setting("Sheet", "300 x 200", "The board's two sides, in mm, or as 12 x 8 in")
        self._kerf = self.setting("Kerf", "0.2", "The width that the laser burns away, in mm")
        hint = "Thicknesses at hand besides the drawings', such as 6, 10. A box is cut if it has one of them"
        self._boards = self.setting("Other boards", "", hint)
        self._sets = self.setting("Sets", "1", "How many of the whole set to cut")
        hint = "SVG and DXF files, with each piece laid out on a board of its thickness"
        self._save = self.download("Download the cutting sheet", self._made, hint, main=True)

    def draw(self) -> tuple[Picture, str]:
        pieces, sheets = self.design.pieces, self._last
        self._save.usable = pieces is not None
        if pieces is None:
            return Picture(), words.EMPTY
        order = self._order()
        cautions = self._cautions.ask((pieces, order.kerf), lambda _: [cautions_for(pieces, order.kerf)])
        parts = [words.head("Can it be made?")]
        if isinstance(cautions, list):
            parts += [words.line(text, "part caution") for text in cautions[:-1]]
            parts.append(words.line(cautions[-1], "note screened"))
        else:
            parts.append(words.note(words.WAITING) if cautions is None else words.line(cautions, "error"))
        if sheets is not None and sheets.order == order:
            parts.append(words.head("What was downloaded"))
            parts.append(
                words.note("The lines allow for the kerf, so turn off the laser program's own offset.")
            )
            parts += [words.line(text, "part caution") for text in sheets.remarks]
            parts += [
                words.line(text, "note sheet-line") + words.image(png, text) for text, png in sheets.pictures
            ]
        return Picture(picture.each_kind(pieces)), "".join(parts)

    def _order(self) -> Order:
        return Order(self.design.set(), self._sheet.text, self._kerf.text, self._boards.text, self._sets.text)

    def _made(self) -> File:
        self._last = sheets_for(self._order())
        return self._last.file
