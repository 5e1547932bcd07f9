"""Users' pickled strategies and hands, in the package as it is today. Reading them runs their code."""

import pickle
from importlib import import_module
from types import ModuleType
from typing import Any

from pydantic import BaseModel

from splash_sim.migrations.moved_modules import MOVED


class OwnCodeUnpickler(pickle.Unpickler):
    """Follows modules that have moved, and gives stored settings the keys that they have gained."""

    def load(self) -> Any:
        loaded = super().load()
        for value in self.memo.copy().values():
            if isinstance(value, BaseModel):
                _add_later_keys(value)
        return loaded

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("cloudpickle.") and name == "subimport":
            return _import_moved
        try:
            return super().find_class(MOVED.get(module, module), name)
        except (ImportError, AttributeError):
            package = module.partition(".")[0]
            if package not in ("splash_sim", "lighthouse"):
                raise
            # A public name stays at the top of its package, wherever its module goes.
            return super().find_class(package, name)


def _import_moved(module: str) -> ModuleType:
    return import_module(MOVED.get(module, module))


def _add_later_keys(settings: BaseModel) -> None:
    # A user's class is pickled with the fields of its day, so its bases are asked too.
    for kind in type(settings).__mro__:
        if issubclass(kind, BaseModel):
            for key, field in kind.model_fields.items():
                if not field.is_required():
                    vars(settings).setdefault(key, field.get_default(call_default_factory=True))
    if settings.model_extra is None and settings.model_config.get("extra") == "allow":
        object.__setattr__(settings, "__pydantic_extra__", {})
