"""Running an engine until the outcome is fixed, and again with a finer step if it cannot be trusted."""

from collections.abc import Callable
from typing import TypeVar

from splash_sim.physics.dynamics.engine import SimulationError, StepTooLong
from splash_sim.physics.dynamics.fall_rule import FallRule
from splash_sim.physics.dynamics.resting import is_sunk
from splash_sim.physics.dynamics.run import Method, Run, Watcher
from splash_sim.physics.dynamics.scene import open_scene
from splash_sim.physics.dynamics.stopping import Ending, Outcome
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import LONGEST_RUN_TICKS, RERUN_REFINEMENTS

Result = TypeVar("Result")


def simulate(
    scenario: Scenario,
    rule: FallRule,
    method: Method,
    *,
    doomed: bool = False,
    first_fall: bool = False,
    watch: Watcher | None = None,
) -> tuple[Outcome, int]:
    """The outcome, and how often the run was made again.

    `doomed` says that statics has proved a fall. With `first_fall`, the run ends once any piece is down.
    """

    def attempt(refinement: int) -> Outcome:
        finer = method._replace(refinement=method.refinement * refinement)
        if refinement > 1:  # either may have left pieces overlapping
            finer = finer._replace(short_cuts=finer.short_cuts._replace(stand_ins=False, pivoting=False))
        coarse = finer.short_cuts.stand_ins
        with open_scene(
            method.engine, scenario, doomed=doomed and not method.reference, stand_ins=coarse
        ) as scene:
            run = Run(scenario, rule, scene, finer, watch)
            ending = Ending(run)
            while run.ticks < LONGEST_RUN_TICKS:
                if not run.tick():
                    ending = Ending(run)
                elif len(run.down) == len(scenario.starts) or (first_fall and run.down):
                    return run.down, scenario.tower.with_bodies(())
                elif outcome := ending.look():
                    if refinement < RERUN_REFINEMENTS[-1] and is_sunk(outcome[1], scenario.scale):
                        raise StepTooLong("the simulation left pieces overlapping")
                    return outcome
        raise SimulationError(
            f"the pieces were still moving after {run.ticks * run.tick_s:.3g} simulated seconds"
        )

    return with_reruns(scenario, attempt)


def with_reruns(scenario: Scenario, attempt: Callable[[int], Result]) -> tuple[Result, int]:
    """The first sound attempt, each at a finer step than the last, and how many came before it."""
    for reruns, refinement in enumerate((1, *RERUN_REFINEMENTS)):
        try:
            return attempt(refinement), reruns
        except SimulationError as error:
            error.tower = scenario.tower.with_bodies(scenario.starts)
            if not isinstance(error, StepTooLong) or reruns == len(RERUN_REFINEMENTS):
                raise
    raise AssertionError("the last attempt returns or raises")
