"""Values as bytes, with users' classes inside: cells for live workers, and own strategies for a folder."""

import sys
from collections.abc import Iterable
from typing import Any

import cloudpickle

from splash_sim.core.errors import InputError
from splash_sim.study.spec.user_code import users_modules


def pickled(value: Any, code: Iterable[Any]) -> bytes:
    """`value`, with a copy of whatever code of the user's the objects in `code` reach."""
    names = {name for own in code for name in users_modules(own)}
    names -= cloudpickle.list_registry_pickle_by_value()
    loose = [sys.modules[name] for name in names if name in sys.modules]
    for module in loose:
        cloudpickle.register_pickle_by_value(module)
    try:
        content: bytes = cloudpickle.dumps(value)
    except Exception as error:
        raise InputError(
            f"a strategy, a hand or a metric holds something that cannot be copied ({error}); "
            "open files and the like inside its methods instead"
        ) from error
    finally:
        for module in loose:
            cloudpickle.unregister_pickle_by_value(module)
    return content
