"""Writes what a release stores and offers, as fixtures. Install it, and run `python pin.py FOLDER`."""

import inspect
import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import typer

PACKAGES = ("splash_sim", "splash_sim.plots", "lighthouse")
# Named in the manual by their modules.
BY_MODULE = (
    "splash_sim.game.env.env",
    "splash_sim.game.engine.step",
    "splash_sim.game.match.Match",
    "splash_sim.plots.balance.plot_win_rates",
    "lighthouse.env.env",
)
INPUTS = {
    "mine.py": """from splash_sim import Careful, Placement


class Offset(Careful):
    def place(self, view):
        aim = super().place(view)
        return Placement(aim.piece, aim.pose, aim.x_mm + 0.5, aim.y_mm, aim.yaw_deg)
""",
    "splash.toml": """seed = 5
games = 6
players = 2
strategies = ["careful", "trapper"]
hand = ["adult", "child"]
[sweep]
"rules.preset" = ["leaflet", "boxed"]
""",
    "own.toml": """seed = 6
games = 4
players = 2
strategies = ["careful(foresight=0.2)", "mine.py:Offset"]
hand = "child"
pieces = "workshop"
[rules]
drops_to_end = 1
""",
    "lighthouse.toml": """game = "lighthouse"
seed = 7
games = 20
players = 3
strategies = ["greedy", "random"]
[sweep]
"rules.mode" = ["coop", "competitive"]
""",
    "tune.toml": """seed = 8
games = 20
players = 2
strategies = ["careful"]
hand = "child"
[rules]
draft = "random"
drops_to_end = 1
[tune]
trials = 3
finalists = 1
confirm_games = 20
[tune.ranges]
"pieces.small_cube.scale" = { low = 1.0, high = 2.0, step = 0.5 }
[tune.targets]
equal_seats = true
""",
    "heights.csv": "height\n3\n5\n4\n6\n2\n4\n7\n3\n5\n4\n",
}
COMMANDS = (
    "sweep splash.toml --out splash --workers 1",
    "sweep own.toml --out own --workers 1",
    "sweep lighthouse.toml --out lighthouse --workers 1",
    "tune tune.toml --out tuning --workers 1",
    "play --players 3 --seed 1 --hand child --save leaflet.json",
    "play --players 3 --seed 2 --rules boxed --strategies careful,trapper --save boxed.json",
    "play --players 2 --seed 3 --pieces workshop --strategies careful,random --save workshop.json",
    "calibrate heights.csv --out hand.toml --samples 2000 --engine-samples 0",
    "pieces workshop --export pieces",
)


def parameters(value):
    """Each parameter's name and kind, with its default where that is a plain value."""
    try:
        listed = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    plain = (str, int, float, type(None))
    return [
        [one.name, one.kind.name, repr(one.default) if isinstance(one.default, plain) else None]
        for one in listed
    ]


def describe(value):
    entry = {"parameters": parameters(value) if callable(value) else None}
    if isinstance(value, type):
        own = [kind for kind in value.__mro__ if kind.__module__.startswith(("splash_sim", "lighthouse"))]
        names = {name for kind in own for name in (*vars(kind), *getattr(kind, "__annotations__", ()))}
        entry["members"] = {
            name: parameters(member) if inspect.isfunction(member := getattr(value, name, None)) else None
            for name in sorted(names)
            if not name.startswith(("_", "model_"))
        }
    return entry


def flags(command, prefix=""):
    found = {prefix.strip(): {flag: repr(one.default) for one in command.params for flag in one.opts}}
    for name, inner in getattr(command, "commands", {}).items():
        found |= flags(inner, f"{prefix} {name}")
    return found


def lookup(dotted):
    module, _, name = dotted.rpartition(".")
    return getattr(import_module(module), name)


def interface():
    from splash_sim.cli import build_app

    names = [f"{package}.{name}" for package in PACKAGES for name in import_module(package).__all__]
    return {
        "names": {name: describe(lookup(name)) for name in (*names, *BY_MODULE)},
        "commands": flags(typer.main.get_command(build_app())),
    }


def main(folder):
    Path(folder).mkdir(parents=True)
    os.chdir(folder)
    for name, text in INPUTS.items():
        Path(name).write_text(text)
    for command in COMMANDS:
        subprocess.run(["splash-sim", *command.split()], check=True)
    # A pickled class names its file. The stand-in is as long, so the pickle stays valid.
    pickled, here = Path("own/cells.pickle"), bytes(Path.cwd())
    pickled.write_bytes(pickled.read_bytes().replace(here, b"_" * len(here)))
    for game in ("leaflet", "boxed", "workshop"):
        with Path(f"{game}.txt").open("w") as told:
            subprocess.run(["splash-sim", "play", "--replay", f"{game}.json"], check=True, stdout=told)
    sections = (
        f'"{title}": {{\n' + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in part.items()) + "\n}"
        for title, part in interface().items()
    )
    Path("interface.json").write_text("{" + ",\n".join(sections) + "}\n")


if __name__ == "__main__":
    main(sys.argv[1])
