"""Format version 1 pickled its cells whole. This gives what version 2 keeps in their place."""

import io
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

from splash_sim.migrations.own_code import OwnCodeUnpickler
from splash_sim.migrations.piece_sets import PackMesh, piece_set_data
from splash_sim.migrations.stand_ins import InertUnpickler, StandIn, attributes, stand_in

# From the attributes of a pickled shape to today's shape.
BuildShape = Callable[[SimpleNamespace], Any]

_BUILT_IN = {
    "splash_sim.game.strategies.base.Random": "random",
    "splash_sim.game.strategies.careful.Careful": "careful",
    "splash_sim.game.strategies.trapper.Trapper": "trapper",
    "splash_sim.game.strategies.saboteur.Saboteur": "saboteur",
    "splash_sim.game.strategies.planning.planner.Planner": "planner",
    "lighthouse.strategies.Random": "random",
    "lighthouse.strategies.Selfish": "selfish",
    "lighthouse.strategies.Greedy": "greedy",
    "lighthouse.strategies.Flexible": "flexible",
    "lighthouse.strategies.Optimal": "optimal",
}
_PARAMETERS = {"foresight", "daring", "budget", "rob", "memory_gb"}


def pickled_cell(
    path: Path, number: int, pack_mesh: PackMesh
) -> tuple[dict[str, Any] | None, list[dict[str, Any]]]:
    """A cell's pieces and its strategies as data. No code in the file runs."""
    cell = InertUnpickler(io.BytesIO(path.read_bytes())).load()[number].state
    strategies = [_strategy_data(one.state["strategy"], at) for at, one in enumerate(cell["entrants"])]
    if "pieces" not in cell["setup"].state:
        return None, strategies
    return piece_set_data(attributes(cell["setup"].state["pieces"]), pack_mesh), strategies


def _strategy_data(strategy: StandIn, position: int) -> dict[str, Any]:
    if strategy.path in _BUILT_IN and _PARAMETERS.issuperset(strategy.state or ()):
        return {"built_in": _BUILT_IN[strategy.path], "parameters": dict(strategy.state or {})}
    return {"pickled": position}


def pickled_strategies(path: Path, number: int, build_shape: BuildShape) -> list[Any]:
    """A cell's strategies as objects, by running the code in the file."""
    cell = TrustingUnpickler(io.BytesIO(path.read_bytes()), build_shape).load()[number].state
    return [entrant.state["strategy"] for entrant in cell["entrants"]]


class TrustingUnpickler(OwnCodeUnpickler):
    def __init__(self, file: BinaryIO, build_shape: BuildShape) -> None:
        super().__init__(file)

        class PickledShape:
            """Turns into today's shape as it is read, since a strategy may hold pieces."""

            def __setstate__(self, state: dict[str, Any]) -> None:
                shape = build_shape(SimpleNamespace(**attributes(state)))
                vars(self).update(vars(shape))
                self.__class__ = shape.__class__

        self._shape_class = PickledShape

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("splash_sim.pieces.shape", "Shape"):
            return self._shape_class
        if module.startswith("splash_sim.study.") or module == "splash_sim.pieces.shape":
            return stand_in(f"{module}.{name}")
        return super().find_class(module, name)
