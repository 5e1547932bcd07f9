"""Format version 1 pickled its cells whole. This gives what version 2 keeps in their place."""

import io
import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cloudpickle

from splash_sim.study.spec.definition import plain
from splash_sim.study.store.migrations.moved_modules import MOVED
from splash_sim.study.store.migrations.stand_ins import InertUnpickler, StandIn, attributes, stand_in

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


def released_cell(path: Path, number: int) -> tuple[dict[str, Any] | None, list[dict[str, Any]]]:
    """A cell's pieces and its strategies as data. No code in the file runs."""
    cell = InertUnpickler(io.BytesIO(path.read_bytes())).load()[number].state
    strategies = [_strategy_data(one.state["strategy"], at) for at, one in enumerate(cell["entrants"])]
    if "pieces" not in cell["setup"].state:
        return None, strategies
    from splash_sim.pieces.io.plain_data import piece_set_to_data, released_piece_set

    return piece_set_to_data(released_piece_set(attributes(cell["setup"].state["pieces"]))), strategies


def _strategy_data(strategy: StandIn, position: int) -> dict[str, Any]:
    if strategy.path in _BUILT_IN and _PARAMETERS.issuperset(strategy.state or ()):
        return {"built_in": _BUILT_IN[strategy.path], "parameters": plain(strategy.state or {})}
    return {"pickled": position}


def released_strategies(path: Path, number: int) -> list[Any]:
    """A cell's strategies as objects, by running the code in the file."""
    cell = _TrustingUnpickler(io.BytesIO(path.read_bytes())).load()[number].state
    return [entrant.state["strategy"] for entrant in cell["entrants"]]


class _TrustingUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("cloudpickle.") and name == "subimport":
            return lambda imported: cloudpickle.cloudpickle.subimport(MOVED.get(imported, imported))
        if (module, name) == ("splash_sim.pieces.shape", "Shape"):
            return _ReleasedShape
        if module.startswith("splash_sim.study.") or module == "splash_sim.pieces.shape":
            return stand_in(f"{module}.{name}")
        try:
            return super().find_class(MOVED.get(module, module), name)
        except (ImportError, AttributeError):
            package = module.partition(".")[0]
            if package not in ("splash_sim", "lighthouse"):
                raise
            # A public name stays at the top of its package, wherever its module goes.
            return super().find_class(package, name)


class _ReleasedShape:
    """Turns into today's shape as it is read, since a strategy may hold pieces."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        from splash_sim.pieces.io.plain_data import released_piece_set

        material = {"count": 1, "density_kg_m3": 700, "friction": 0, "tolerance_mm": 0, "colours": ["any"]}
        kind = SimpleNamespace(name="held", shape=SimpleNamespace(**attributes(state)), **material)
        shape: Any = released_piece_set(SimpleNamespace(kinds=[kind], notes=())).kinds[0].shape
        vars(self).update(vars(shape))
        self.__class__ = shape.__class__
