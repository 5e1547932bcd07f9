"""The review that ends a tuning: the start beside the tuned design."""

from pathlib import Path

from splash_sim.analysis.review.brief import Brief
from splash_sim.analysis.review.budget import Budget
from splash_sim.analysis.review.design import Design, hand_pair
from splash_sim.analysis.tuning.definition import load_problem
from splash_sim.analysis.tuning.outcome import Tuning
from splash_sim.core.files import PathLike
from splash_sim.physics.identity import physics_identity
from splash_sim.reports.review import Review, review_designs
from splash_sim.study.games.splash import SplashConditions
from splash_sim.study.spec.definition import Study
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.store.manifest import release_mismatch
from splash_sim.study.store.versions import physics_mismatch

REVIEW_FOLDER = "review"


def review_tuning(
    tuning: Tuning,
    source: PathLike,
    *,
    engine: str | None,
    minutes: float,
    workers: int | None,
    overwrite: bool,
) -> Review | None:
    """None for Lighthouse Ambush, and for a folder that another version played, which is only read."""
    budget, problem, manifest = Budget(minutes, None), load_problem(source, engine), tuning.before.manifest
    if problem.start.game != "splash" or release_mismatch(manifest):
        return None
    before, after = _design("before", problem.start), _design("after", problem.study(tuning.design))
    if physics_mismatch(manifest["cells"][0]["physics"], physics_identity(before.engine)):
        return None
    return review_designs(
        [before, after],
        tuning.study_file.parent / REVIEW_FOLDER,
        budget,
        workers=workers,
        progress=None,
        overwrite=overwrite,
        advised=1,
        # A longer search may end on another design.
        work_folders=("work", f"work_{Path(tuning.after.folder or '').name}"),
    )


def _design(name: str, study: Study) -> Design:
    table = build_cells(study)[0].conditions
    assert isinstance(table, SplashConditions)
    first = table.hands[0]
    hands = hand_pair([first, *[hand for hand in table.hands if hand.name != first.name][:1]])
    return Design(
        name=name,
        pieces=table.pieces,
        rules=table.rules,
        hands=hands,
        seed=study.seed,
        engine=table.engine,
        brief=Brief(),
    )
