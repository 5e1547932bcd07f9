"""Running an engine until the outcome is fixed, and again with a finer step if it cannot be trusted.

A run is not trusted if it gains energy, leaves pieces overlapping, or draws MuJoCo's warning of a bad
acceleration. There is no verdict if the last rerun fails too, if MuJoCo runs out of room for contacts, or if
pieces still move after LONGEST_RUN_TICKS.
"""

from collections.abc import Callable
from typing import TypeVar

from splash_sim.physics.dynamics.engine import SimulationError, StepTooLong
from splash_sim.physics.dynamics.fall_rule import FallRule
from splash_sim.physics.dynamics.rest import Outcome, is_slow, outcome_at_rest
from splash_sim.physics.dynamics.run import Method, Run, Watcher
from splash_sim.physics.dynamics.scene import open_scene
from splash_sim.physics.dynamics.tidying import overlap_mm
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import LONGEST_RUN_TICKS, REACH_MM, RERUN_REFINEMENTS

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
        with open_scene(method.engine, scenario, doomed=doomed and method.short_cuts.step_choice) as scene:
            run, slow_ticks = Run(scenario, rule, scene, finer, watch), 0
            while run.ticks < LONGEST_RUN_TICKS:
                went_on = run.tick()
                if len(run.down) == len(scenario.starts) or (first_fall and run.down):
                    return run.down, scenario.tower.with_bodies(())
                slow_ticks = slow_ticks + 1 if went_on and is_slow(run) else 0
                if outcome := outcome_at_rest(run, slow_ticks):
                    if overlap_mm(outcome[1]) > REACH_MM:
                        raise StepTooLong("the simulation left pieces overlapping")
                    return outcome
        seconds = run.ticks * run.tick_s
        raise SimulationError(f"the pieces were still moving after {seconds:.3g} simulated seconds")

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
