"""A user's class, named as "file.py:Class"."""

import hashlib
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from splash_sim.core.errors import InputError, located, match_name
from splash_sim.core.files import read_text

Base = TypeVar("Base")


def class_in_file(name: str, folder: Path, base: type[Base]) -> type[Base]:
    """The subclass of `base` that "file.py:Class" names."""
    role = base.__name__.lower()
    if name.lower().endswith(".py"):
        raise InputError(f"{role} {name!r}: name the class too, as in {name}:My{base.__name__}")
    file, _, wanted = name.rpartition(":")
    members = vars(_run_file(folder / file, role))
    classes = {
        key: value
        for key, value in members.items()
        if isinstance(value, type) and issubclass(value, base) and value is not base
    }
    with located(str(folder / file)):
        if wanted in members and wanted not in classes:
            package = base.__module__.partition(".")[0]
            raise InputError(f"{wanted} should be a subclass of {package}.{base.__name__}")
        return classes[match_name(f"{role} class", wanted, classes)]


def _run_file(path: Path, role: str) -> ModuleType:
    """The file as a module. It is named for its text, so an edited file is run afresh."""
    text = read_text(path)
    name = f"_{role}_file_" + hashlib.sha256(f"{path.resolve()}\n{text}".encode()).hexdigest()[:12]
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path.resolve())
        # As for a script, the modules beside it can be imported.
        sys.path.insert(0, home := str(path.resolve().parent))
        try:
            exec(compile(text, module.__file__, "exec"), vars(module))
        except Exception as error:
            del sys.modules[name]
            frames = traceback.extract_tb(error.__traceback__)
            place = "".join([f", line {at.lineno}" for at in frames if at.filename == module.__file__][-1:])
            raise InputError(f"{path}{place}: {type(error).__name__}: {error}") from error
        finally:
            sys.path.remove(home)
    return sys.modules[name]
