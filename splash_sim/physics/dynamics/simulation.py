"""Running an engine until the outcome is fixed."""

from dataclasses import dataclass

from splash_sim.physics.dynamics.engine import SimulationError
from splash_sim.physics.dynamics.engines import OpenEngine
from splash_sim.physics.dynamics.fall_rule import FallRule
from splash_sim.physics.dynamics.run import Run, Watcher
from splash_sim.physics.dynamics.short_cuts import ShortCuts
from splash_sim.physics.dynamics.stopping import Ending, Outcome
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import LONGEST_RUN_S


@dataclass(frozen=True)
class Simulator:
    """A `reference` run leaves it to the engine alone whether anything falls."""

    open_engine: OpenEngine
    short_cuts: ShortCuts
    reference: bool

    def run(
        self,
        scenario: Scenario,
        rule: FallRule,
        *,
        doomed: bool = False,
        first_fall: bool = False,
        watch: Watcher | None = None,
    ) -> Outcome:
        """`doomed` says that statics has proved a fall. With `first_fall`, it ends once any piece is down."""
        with self.open_engine(scenario.tower.table_friction, scenario.grip) as engine:
            run = Run(scenario, rule, engine, self.short_cuts, doomed and not self.reference, watch)
            ending = Ending(run, reference=self.reference)
            while run.time_s < LONGEST_RUN_S:
                if not run.tick():
                    ending = Ending(run, reference=self.reference)
                elif len(run.down) == len(scenario.starts) or (first_fall and run.down):
                    return run.down, scenario.tower.with_bodies(())
                elif outcome := ending.look():
                    return outcome
        raise SimulationError(f"the pieces were still moving after {LONGEST_RUN_S:g} simulated seconds")
