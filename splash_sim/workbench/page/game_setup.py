"""The part of the Play view that sets up a new game, or opens a saved one."""

from collections.abc import Callable
from contextlib import suppress

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.judge.rules import MAX_PLAYERS, MIN_PLAYERS
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.picture import Picture
from splash_sim.workbench.page.rules_controls import RulesControls
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.hands import HANDS
from splash_sim.workbench.state.paused import resumed_game
from splash_sim.workbench.state.play import ADVISER, PERSON, PLAYERS, Game
from splash_sim.workbench.state.transfers import File


class GameSetup:
    """`offer` is given each game that is ready to play, on the page's thread."""

    def __init__(self, view: View, offer: Callable[[Game], None]) -> None:
        self._view, self._offer = view, offer
        self._rules = RulesControls(view)
        counts = [str(players) for players in range(MIN_PLAYERS, MAX_PLAYERS + 1)]
        self._players = view.setting("Players", counts[0], options=counts)
        hint = "A person at this screen, or a built-in strategy"
        self._seats = [
            view.setting(f"Seat {seat}", ADVISER if seat else PERSON, hint, PLAYERS)
            for seat in range(MAX_PLAYERS)
        ]
        hint = "Its errors are added to each aim. The perfect hand has none"
        self._hands = [
            view.setting(label, "adult", hint, list(HANDS)) for label in ("People's hand", "Others' hand")
        ]
        self._seed = view.setting("Seed", "0", "It fixes the deal and the hands' errors")
        self._start = view.button("Start the game", self._begin, main=True, locks=False)
        view.upload(
            "Resume a saved game", [".json"], self._resume, "One that Save the game wrote before its end"
        )

    def show(self) -> None:
        self._rules.show()
        self._start.usable = self._view.design.pieces is not None
        for seat, player in enumerate(self._seats):
            player.handle.visible = seat < self._players.number

    def preview(self) -> tuple[Picture, str]:
        """The box and the rules that a new game would have."""
        design = self._view.design
        paint: picture.Paint = picture.drawn
        if design.pieces is None:
            return Picture(), words.EMPTY
        with suppress(InputError):  # the panel says what is wrong
            paint = picture.in_game(design.rules.read())
        return Picture(picture.solids_of(picture.laid_out(design.pieces.pieces(), []), paint)), (
            words.head("Choose the rules and the players, then start the game.")
            + words.note("It is played with the set in Pieces. Seat 0 starts.")
            + words.typed_rules(design.rules)
            + words.rule_options()
        )

    def _begin(self) -> None:
        design = self._view.design
        seats = [seat.text for seat in self._seats[: int(self._players.number)]]
        hands = [HANDS[self._hands[seat != PERSON].text] for seat in seats]
        self._offer(
            Game.new(
                design.rules.read(), design.set(), seats, hands, whole_number("Seed", self._seed.number, 0)
            )
        )

    def _resume(self, file: File) -> None:
        game = resumed_game(file)
        self._view.handle(lambda: self._offer(game))
