"""The Play view."""

import time
from collections.abc import Callable
from functools import partial

from splash_sim.core.wording import listed
from splash_sim.game.record import GameRecord
from splash_sim.physics.model.placement import Placement
from splash_sim.workbench.lanes import Job
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.aim_controls import AimControls
from splash_sim.workbench.page.game_setup import GameSetup
from splash_sim.workbench.page.picture import Picture, Solid
from splash_sim.workbench.page.screen import Screen
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.aiming import Reading
from splash_sim.workbench.state.paused import saved_game
from splash_sim.workbench.state.play import ADVISER, Game
from splash_sim.workbench.state.work import Work

_PAUSE_S = 0.25  # after a strategy's placement, for each factor of slow motion
_LEAST_S = 0.3  # that a person's decision locks the controls, so that a bounced key or tap makes no second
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
    title, shows_falls = "Play", True

    def __init__(self, screen: Screen, work: Work, watch: Callable[[GameRecord], None]) -> None:
        super().__init__(screen, work)
        self._setting_up = work.game is None
        self._next: Game | None = None  # it takes the place of an unfinished one only when that is agreed
        gui = self.gui
        with gui.add_folder(None) as self._setup_folder:
            self._setup = GameSetup(self, self._offer)
        with gui.add_folder(None) as self._asking:
            gui.add_html(
                words.block(words.line("A game is under way. Give it up for the new one?", "ask notice"))
            )
            self.button("Give it up", self._replace, locks=False)
            self.button("Keep playing it", self._switch_over, main=True, locks=False)
        with gui.add_folder(None) as self._turn:
            self._add_turn_controls()
        self._resume = self.button("Go on", lambda: self._go_on(self._playing()), main=True)
        self._watch = self.button("Watch this game", lambda: watch(self._playing().record()))
        self._save = self.download(
            "Save the game",
            lambda: saved_game(self._playing()),
            "To resume here, or, once it has ended, to watch",
        )
        self._switch = self.button("Set up a new game", self._switch_over, locks=False)

    @property
    def game(self) -> Game | None:
        return self.work.game

    def clicked(self, choice: str) -> None:
        if not self.busy and self.game is not None and self.game.waits_for_person:
            self.game.pick(choice)

    def dragged(self, x_mm: float, y_mm: float, yaw_deg: float) -> None:
        self._aim.dragged(x_mm, y_mm, yaw_deg)

    def draw(self) -> tuple[Picture, str]:
        game, playing, asking = self.game, not self._setting_up, self._next is not None
        self._setup_folder.visible, self._asking.visible = not (playing or asking), asking
        self._setup.show()
        self._switch.handle.visible = game is not None and not asking
        self._switch.handle.label = "Set up a new game" if playing else "Back to the game"
        self._save.handle.visible = game is not None and (playing or asking)
        self._watch.handle.visible = playing and game is not None and game.state.over
        self._resume.handle.visible = (
            playing and game is not None and game.waits_for_computer and not self.busy
        )
        self._turn.visible = playing and game is not None and not game.state.over
        if game is None or not (playing or asking):
            self.rest()
            return self._setup.preview()
        for control in (self._confirm, self._hint, self._skip, self._stop):
            control.usable = game.aim is not None
        if (aim := game.aim) is not None:
            self._show_controls(game, aim)
        aim, reading, advice = None if self.busy else aim, None, _advice(game)
        if aim is not None and game.state.decision.kind == "place" and game.hint is not None:
            state = game.state
            reading, numbers = self._aim.follow(
                state.tower, aim, game.hands[state.decision.seat], state.rules
            )
            advice += numbers + words.folded("Key", words.marks())
        else:
            self.rest()
        return _picture(game, aim, reading), _table(game, advice or _told(game))

    def _add_turn_controls(self) -> None:
        self._piece = self.dropdown("Piece", [""], self.clicked, "Or click one on the table")
        with self.gui.add_folder(None, visible=False) as self._aiming:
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
        self._stop.handle.visible = self._skip.handle.visible = False

    def _offer(self, game: Game) -> None:
        self._next = game
        if self.game is None or self.game.state.over:
            self._replace()

    def _replace(self) -> None:
        if (game := self._next) is not None:
            self.work.game, self._next, self._setting_up = game, None, False
            self._go_on(game)

    def _switch_over(self) -> None:
        self._setting_up, self._next = not self._setting_up, None

    def _playing(self) -> Game:
        assert self.game is not None
        return self.game

    def _act(self, action: Callable[[Game], None]) -> None:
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
            earliest = time.monotonic() + _LEAST_S * (not by_computer)
            decide()
            if game.state.turns > turns:
                self.roll(game.motion, picture.in_game(game.state.rules))
            self.screen.closed.wait(earliest - time.monotonic())

        self.slowly(doing, job, then=partial(self._go_on, game))

    def _move(self, change: Callable[[Placement], Placement]) -> None:
        if not self.busy and self.game is not None and self.game.aim is not None:
            self.game.aim = change(self.game.aim)

    def _show_controls(self, game: Game, aim: Placement) -> None:
        kind = game.state.decision.kind
        self._piece.show(aim.piece.id, (piece.id for piece in game.options))
        self._aim.show(aim)
        self._confirm.handle.label, self._aiming.visible = _DECISIONS[kind][0], kind == "place"
        self._skip.handle.visible, self._stop.handle.visible = kind == "draft", game.may_stop_taking


def _picture(game: Game, aim: Placement | None, reading: Reading | None) -> Picture:
    state, kind, paint = game.state, game.state.decision.kind, picture.in_game(game.state.rules)
    solids = picture.solids_of(state.tower.bodies, paint)
    if aim is not None and kind == "place":
        return picture.aiming(state.tower, solids, aim, paint(aim.piece), reading)
    if kind == "draft" or (game.aim is not None and kind != "place"):
        return Picture(solids + _on_offer(game, solids))
    return Picture(solids + picture.debris(game.motion) * (kind in ("take", "over")))


def _on_offer(game: Game, tower: list[Solid]) -> list[Solid]:
    picked = game.aim.piece.id if game.aim else None
    offered, paint = game.options, picture.in_game(game.state.rules)
    # The places of a draft's pieces are kept, so that the rest do not move at each pick.
    every = game.box if game.state.decision.kind == "draft" else game.state.decision.options
    return [
        Solid(body, paint(body.piece), label=name * (name == picked), choice=name, chosen=name == picked)
        for body in picture.laid_out(every, tower)
        if (name := body.piece.id) and body.piece in offered
    ]


def _table(game: Game, news: str) -> str:
    state = game.state
    if state.over:
        return words.outcome(game.events) + words.seats(state, game.seats, state.winners) + news
    kind, seat, _, least, most = state.decision
    asked = _DECISIONS.get(kind, _DECISIONS["place"])[1]
    if kind == "take":
        asked = f"take {f'{least} to ' * (least < most)}{words.counted(most, 'fallen piece')}"
        asked += f" ({listed([piece.id for piece in game.taking])} so far)" * bool(game.taking)
    elif state.held is not None:
        asked = f"place {state.held.id}"
    elif kind == "give" and state.rules.boxed:
        asked += ", who must place it"
    turn = words.line(f"Seat {seat} ({game.seats[seat]}) to {asked}", "head asked")
    return turn + words.seats(state, game.seats, [seat]) + news


def _advice(game: Game) -> str:
    if game.hint is None:
        return ""
    names = ", ".join(piece.id for piece in game.hint) or "nothing"
    return words.line(f"The {ADVISER} strategy would choose {names}.", "head hint")


def _told(game: Game) -> str:
    recent = [event for event in game.events if event["turn"] > game.state.turns - _TOLD_TURNS]
    sentences = words.told(recent, game.state)
    return words.head("Lately") * bool(sentences) + "".join(map(words.note, sentences))
