"""The Watch view."""

from functools import partial

from splash_sim.game.record import GameRecord
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.picture import Picture
from splash_sim.workbench.page.screen import Screen
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.transfers import File
from splash_sim.workbench.state.watch import Replay
from splash_sim.workbench.state.work import Work


class WatchView(View):
    title, shows_falls = "Watch", True

    def __init__(self, screen: Screen, work: Work) -> None:
        super().__init__(screen, work)
        self.replay: Replay | None = None
        self.upload("Open a saved game", [".json"], self._open, "A log from Play, or splash-sim play --save")
        with self.gui.add_folder(None) as self._turns:
            self._turn = self.field(self.gui.add_slider("Turn", 0, 1, 1, 0), self._go_to)
            steps = {"Back": partial(self._step, -1), "Next": partial(self._step, 1)}
            self.buttons("One turn", dict(steps))
            self._motion = self.button(
                "Show this turn's motion", self._roll, "The release is simulated again", main=True
            )

    def watch(self, record: GameRecord) -> None:
        self.replay = Replay(record)

    def draw(self) -> tuple[Picture, str]:
        self._turns.visible = (replay := self.replay) is not None
        if replay is None:
            return Picture(), words.head("Open a saved game, or finish one in Play.")
        record, state, step = replay.record, replay.state, replay.step
        self._turn.handle.max = record.turns
        self._turn.show(replay.turn)
        still = step is None or step.verdict.decided_by == "statics"
        self._motion.usable = not still
        sentences = words.told([event for event in record.events if event["turn"] == replay.turn], state)
        results = words.line(f"After turn {replay.turn} of {record.turns}", "head turn")
        results += "".join(map(words.line, sentences or ["The draft is over, and nothing is placed yet."]))
        if step is not None and still:
            results += words.note("Statics proved that it stands, so there is no motion to show.")
        if replay.turn in record.approximate_turns:
            results += words.note("This log holds no poses, so the tower is drawn approximately.")
        results += words.seats(state, record.seating, [step.seat] if step else [])
        results += words.outcome(record.events) if state.over else ""
        return Picture(picture.solids_of(state.tower.bodies, picture.in_game(state.rules))), results

    def _open(self, file: File) -> None:
        self.replay = Replay.of_file(file, self.design.pieces)

    def _go_to(self, turn: int) -> None:
        if self.replay is not None:
            self.replay.go_to(turn)

    def _step(self, turns: int) -> None:
        if self.replay is not None:
            self._go_to(min(max(self.replay.turn + turns, 0), self.replay.record.turns))

    def _roll(self) -> None:
        if (replay := self.replay) is not None:
            self.slowly(
                "Letting go…", lambda: self.roll(replay.motion(), picture.in_game(replay.record.rules))
            )
