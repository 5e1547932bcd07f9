"""The part of the Pieces view that shows what a change does to the odds of a stack."""

from functools import partial

from splash_sim.core.errors import InputError
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece_set import PieceKind
from splash_sim.workbench.lanes import Follower
from splash_sim.workbench.page import picture, words
from splash_sim.workbench.page.picture import Solid
from splash_sim.workbench.page.view import View
from splash_sim.workbench.state.aiming import poses_of
from splash_sim.workbench.state.hands import HANDS
from splash_sim.workbench.state.trial import Comparison, Trial, Trials

_ITSELF = "(itself)"
_ODDS_DELAY_S = 0.3  # another change often follows


class TrialControls:
    def __init__(self, view: View) -> None:
        self._view, self._trials = view, Trials()
        self._odds: Follower[Comparison] = view.follower(_ODDS_DELAY_S)
        self._built: Follower[Tower] = view.follower()
        self._chosen_pose, self._partner = "", _ITSELF
        about = "A stack of the chosen piece is built many times, to show what a change does to the odds."
        view.gui.add_html(words.block(words.note(about)))
        self._pose = view.dropdown("Trial pose", [""], partial(setattr, self, "_chosen_pose"))
        self._with = view.dropdown(
            "In turn with", [_ITSELF], partial(setattr, self, "_partner"), "Every second piece"
        )
        self._height = view.setting("Pieces high", "3")
        self._hand = view.setting("Trial hand", "adult", options=list(HANDS))

    def follow(self, kind: PieceKind) -> tuple[list[Solid], str]:
        """The stack as it stands, and its odds in HTML, as far as they are known yet."""
        design, edits = self._view.design, self._view.work.history.edits
        names = design.set().names
        partner = self._partner if self._partner in names else kind.name
        self._with.show(self._partner if self._partner in names else _ITSELF, [_ITSELF, *names])
        try:
            height, hand = self._height.number, HANDS[self._hand.text]
            trial = Trial.of(design, kind.name, partner, height, hand, self._chosen_pose)
        except InputError as error:
            self._view.rest()
            return [], words.head("Trial stack") + words.line(error, "error")
        pose = trial.pair[0].resting_pose.name
        self._pose.show(pose, poses_of(trial.pair[0].piece))
        before = trial.under(edits[-1].before) if edits else None
        before = None if before == trial else before
        odds = self._odds.ask((trial, before), partial(self._trials.compared, trial, before))
        tower = self._built.ask(trial, trial.built)

        others = f", in turn with {partner}" * (partner != kind.name)
        results = words.head(f"Trial stack: {trial.height} high, of {kind.name} ({pose}){others}", "trial")
        results += words.chance(odds.now if isinstance(odds, Comparison) else odds, hand, trial.rules)
        if before is not None:
            results += words.earlier(odds.before if isinstance(odds, Comparison) else None)
        if isinstance(tower, Tower) and len(tower) < trial.height:
            results += words.note(f"Even with no error, piece {len(tower) + 1} does not stay on.")
        results += words.rules(trial.rules)
        tower = tower or self._built.latest  # the last stack stays up until the next, so that nothing jumps
        solids = picture.solids_of(tower.bodies if isinstance(tower, Tower) else (), picture.drawn)
        return [*solids[:-1], *(top._replace(label="trial stack") for top in solids[-1:])], results
