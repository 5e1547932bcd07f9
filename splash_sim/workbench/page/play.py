"""The Play view."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from splash_sim.core.errors import match_name
from splash_sim.game.record import GameRecord
from splash_sim.game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules
from splash_sim.game.rules import PRESETS as RULES
from splash_sim.physics.model.placement import Placement
from splash_sim.workbench.lanes import Job
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.aim_controls import AimControls
from splash_sim.workbench.page.picture import Picture, Solid
from splash_sim.workbench.page.view import Screen, View
from splash_sim.workbench.state.hands import HANDS
from splash_sim.workbench.state.pieces import PieceEditor
from splash_sim.workbench.state.play import ADVISER, PERSON, PLAYERS, Game, rules_as_typed, typed_rules
from splash_sim.workbench.state.transfers import File

_PAUSE_S = 0.25  # after a strategy's placement, for each factor of slow motion
_TOLD_TURNS = 3
# For each decision: its button, and what is asked.
_DECISIONS = {
    "draft": ("Draft this piece", "draft a piece"),
    "place": ("Let go", "place a piece"),
    "take": ("Take this piece", "take fallen pieces"),
    "give": ("Give this piece", "give a piece to the next seat"),
    "borrow": ("Take this piece", "take a matching piece from another seat"),
}


class PlayView(View):
    title = "Play"

    def __init__(self, screen: Screen, editor: PieceEditor, watch: Callable[[GameRecord], None]) -> None:
        super().__init__(screen)
        self.game: Game | None = None
        self._editor, self._setting_up = editor, True
        with self.gui.add_folder(None) as self._setup:
            self._add_setup()
        with self.gui.add_folder(None) as self._turn:
            self._piece = self.dropdown("Piece", [""], self.clicked, "Or click one on the table")
            with self.gui.add_folder(None) as self._aiming:
                self._aim = AimControls(self, self._move)
            self._confirm = self.button("Confirm", partial(self._act, Game.confirm), main=True)
            self._stop = self.button("Take no more", partial(self._act, Game.stop_taking))
            self._hint = self.button(
                "Hint", partial(self._act, Game.advise), f"Pick and aim as the {ADVISER} strategy would"
            )
            self._skip = self.button(
                "Finish the draft for us",
                partial(self._act, Game.finish_draft),
                f"The {ADVISER} strategy picks for each person",
            )
            self._advice = self.gui.add_html("")
        with self.gui.add_folder(None) as self._ended:
            self.download("Save the log", lambda: self._playing().saved(), "For splash-sim play --replay")
            self.button("Watch this game", lambda: watch(self._playing().record()))
        self._switch = self.button("Set up a new game", self._switch_over)

    def rules(self) -> Rules:
        """Those that are typed into the set-up."""
        return typed_rules(match_name("rules", self._rules.value, RULES), self._options.value)

    def clicked(self, choice: str) -> None:
        if not self.busy and self.game is not None and self.game.waits_for_person:
            self.game.pick(choice)

    def dragged(self, x_mm: float, y_mm: float, yaw_deg: float) -> None:
        self._aim.dragged(x_mm, y_mm, yaw_deg)

    def draw(self) -> tuple[Picture, str]:
        game, playing = self.game, not self._setting_up
        self._setup.visible, self._switch.visible = not playing, game is not None
        self._switch.label = "Set up a new game" if playing else "Back to the game"
        for seat, player in enumerate(self._seats):
            player.visible = seat < self._players.value
        self._ended.visible = playing and game is not None and game.state.over
        self._turn.visible = playing and game is not None and game.aim is not None
        if game is None:
            pieces = self._editor.pieces.pieces()
            return Picture(picture.solids_of(picture.laid_out(pieces, []), picture.game_colour)), _welcome()
        aim = None if self.busy else game.aim
        for button in (self._confirm, self._hint, self._skip, self._stop):
            button.disabled = aim is None
        if aim is not None:
            self._show_controls(game, aim)
        shown = self._picture(game, aim)
        return shown, _table(game) + (words.head("Key") + words.marks() if shown.reading else _told(game))

    def _picture(self, game: Game, aim: Placement | None) -> Picture:
        state, kind, reading, advice = game.state, game.state.decision.kind, None, _advice(game)
        if aim is not None and kind == "place" and game.hint is not None:
            reading, numbers = self._aim.follow(
                state.tower, aim, game.hands[state.decision.seat], state.rules
            )
            advice += numbers
        else:
            self.rest()
        self._advice.content = words.block(advice) if advice else ""
        solids = picture.solids_of(state.tower.bodies, picture.game_colour)
        if aim is not None and kind == "place":
            return picture.aiming(state.tower, solids, aim, picture.game_colour(aim.piece), reading)
        if kind == "draft" or (game.aim is not None and kind != "place"):
            return Picture(solids + _on_offer(game, solids))
        return Picture(solids + picture.debris(game.motion) * (kind in ("take", "over")))

    def _add_setup(self) -> None:
        gui = self.gui
        self._rules: Any = gui.add_dropdown(
            "Rules", list(RULES), hint="The printed leaflet, or the retail game"
        )
        self._options: Any = gui.add_text(
            "Rule options",
            "",
            multiline=True,
            hint='As in a rules file, one to a line: drops_result = "lose"',
        )
        self.upload("Open a rules file", [".toml"], self._open_rules, "It fills in the two fields above")
        self._players = gui.add_number("Players", 2, min=MIN_PLAYERS, max=MAX_PLAYERS, step=1)
        self.field(self._players)
        hint = "A person at this screen, or a built-in strategy"
        self._seats = [
            gui.add_dropdown(f"Seat {seat}", PLAYERS, initial_value=ADVISER if seat else PERSON, hint=hint)
            for seat in range(MAX_PLAYERS)
        ]
        hint = "Its errors are added to each aim. The perfect hand has none"
        self._hands = [
            gui.add_dropdown(label, list(HANDS), initial_value="adult", hint=hint)
            for label in ("People's hand", "Others' hand")
        ]
        self._seed = gui.add_number("Seed", 0, min=0, step=1, hint="It fixes the deal and the hands' errors")
        self.button("Start the game", self._start, main=True)

    def _open_rules(self, file: File) -> None:
        self._rules.value, self._options.value = rules_as_typed(file)

    def _start(self) -> None:
        rules, players = self.rules(), self._players.value
        rules.check_players(players)
        seats = [seat.value for seat in self._seats[:players]]
        hands = [HANDS[match_name("hand", self._hands[seat != PERSON].value, HANDS)] for seat in seats]
        self.game = Game(rules, self._editor.pieces, seats, hands, self._seed.value)
        self._setting_up = False
        self._go_on(self.game)

    def _switch_over(self) -> None:
        self._setting_up = not self._setting_up

    def _playing(self) -> Game:
        assert self.game is not None
        return self.game

    def _act(self, action: Callable[[Game], None]) -> None:
        if not self.busy:
            self._run(game := self._playing(), "Playing…", partial(action, game))

    def _go_on(self, game: Game) -> None:
        if game is self.game and game.waits_for_computer:
            seat = game.state.decision.seat
            self._run(game, f"Seat {seat} ({game.seats[seat]}) is playing…", game.decide_by_strategy)

    def _run(self, game: Game, doing: str, decide: Job) -> None:
        def job() -> None:
            turns, by_computer = game.state.turns, game.waits_for_computer
            if by_computer and game.state.decision.kind == "place" and self.in_front:
                self.screen.closed.wait(_PAUSE_S * self.screen.slow_motion)
            decide()
            if game.state.turns > turns:
                self.roll(game.motion, picture.game_colour)

        self.slowly(doing, job, then=partial(self._go_on, game))

    def _move(self, change: Callable[[Placement], Placement]) -> None:
        if not self.busy and self.game is not None and self.game.aim is not None:
            self.game.aim = change(self.game.aim)

    def _show_controls(self, game: Game, aim: Placement) -> None:
        kind = game.state.decision.kind
        self._piece.show(aim.piece.id, (piece.id for piece in game.options))
        self._aim.show(aim)
        self._confirm.label, self._aiming.visible = _DECISIONS[kind][0], kind == "place"
        self._skip.visible, self._stop.visible = kind == "draft", game.may_stop_taking


def _on_offer(game: Game, tower: list[Solid]) -> list[Solid]:
    picked = game.aim.piece.id if game.aim else None
    offered = game.options
    # The places of a draft's pieces are kept, so that the rest do not move at each pick.
    every = game.box if game.state.decision.kind == "draft" else game.state.decision.options
    return [
        Solid(body, picture.game_colour(body.piece), label=name * (name == picked), choice=name)
        for body in picture.laid_out(every, tower)
        if (name := body.piece.id) and body.piece in offered
    ]


def _table(game: Game) -> str:
    state = game.state
    if state.over:
        return words.outcome(game.events) + words.seats(state, game.seats, state.winners)
    kind, seat, _, least, most = state.decision
    asked = _DECISIONS.get(kind, _DECISIONS["place"])[1]
    if kind == "take":
        asked = f"take {f'{least} to ' * (least < most)}{words.counted(most, 'fallen piece')}"
        asked += f" ({len(game.taking)} so far)" * bool(game.taking)
    elif state.held is not None:
        asked = f"place {state.held.id}"
    elif kind == "give" and state.rules.boxed:
        asked += ", who must place it"
    turn = words.line(f"Seat {seat} ({game.seats[seat]}) to {asked}", "head asked")
    return turn + words.seats(state, game.seats, [seat])


def _advice(game: Game) -> str:
    if game.hint is None:
        return ""
    names = ", ".join(piece.id for piece in game.hint) or "nothing"
    return words.line(f"The {ADVISER} strategy would choose {names}.", "note hint")


def _told(game: Game) -> str:
    recent = [event for event in game.events if event["turn"] > game.state.turns - _TOLD_TURNS]
    sentences = words.told(recent, game.state)
    return words.head("Lately") * bool(sentences) + "".join(map(words.note, sentences))


def _welcome() -> str:
    options = (Rules.__doc__ or "").partition("Attributes:")[2].partition("Raises:")[0]
    entries = "".join(words.note(" ".join(one.split())) for one in re.split(r"\n\s+(?=\w+: )", options)[1:])
    return (
        words.head("Choose the rules and the players, then start the game.")
        + words.note("It is played with the set in Pieces. Seat 0 starts.")
        + f"<details><summary>The rule options</summary>{entries}</details>"
    )
