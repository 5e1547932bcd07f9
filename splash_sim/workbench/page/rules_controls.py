"""The fields that set the rules. Play and Review both have them, and every view follows them."""

from functools import partial

from splash_sim.judge.rules import PRESETS
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.design import Typing
from splash_sim.workbench.state.transfers import File
from splash_sim.workbench.state.typed import TypedRules


class RulesControls:
    def __init__(self, view: View) -> None:
        self._history, gui = view.work.history, view.gui
        preset = gui.add_dropdown("Rules", list(PRESETS), hint="The printed leaflet, or the retail game")
        hint = 'One to a line, such as drops_result = "lose". The panel on the left lists them'
        options = gui.add_text("Rule options", "", multiline=True, hint=hint)
        self._preset = view.field(preset, partial(self._change, "preset", None), locks=False)
        self._options = view.field(options, partial(self._change, "options", Typing("rules")), locks=False)
        view.upload("Open a rules file", [".toml"], self._open, "It fills in the two fields above")

    def show(self) -> None:
        self._preset.show(self._history.design.rules.preset)
        self._options.show(self._history.design.rules.options)

    def _change(self, field: str, typing: Typing | None, text: str) -> None:
        rules = self._history.design.rules._replace(**{field: text})
        self._history.change("change the rules", typing, rules=rules)

    def _open(self, file: File) -> None:
        self._history.change(f"open {file.name}", rules=TypedRules.of_file(file))
