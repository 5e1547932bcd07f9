"""Writes a release's fixtures. Install that release, and run `python write_fixtures.py FOLDER`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import splash_sim

PAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="30mm" height="30mm" viewBox="0 0 30 30">{}</svg>\n'
INPUTS = {
    "dog.svg": PAGE.format('<path d="M2 28V14H19V9H27V15H23V28H18V22H7V28Z"/>'),
    "boat.svg": PAGE.format('<path d="M7 28L1 18H6L9 21H21L24 18H29L23 28Z"/>'),
    "figures.toml": """friction = 0.45
[[pieces]]
name = "dog"
file = "dog.svg"
thickness = 8
count = 4
poses = ["standing"]
[[pieces]]
name = "boat"
file = "boat.svg"
thickness = 8
count = 4
[[pieces]]
name = "disc"
shape = "cylinder"
diameter = 20
height = 5
count = 2
""",
    "mine.py": """from splash_sim import Careful, Hand, Placement


class Offset(Careful):
    def place(self, view):
        aim = super().place(view)
        return Placement(aim.piece, aim.pose, aim.x_mm + 0.5, aim.y_mm, aim.yaw_deg)


class Lefty(Hand):
    aim_sd_mm: float = 2.0

    def errors(self, normals, tower_heights_mm):
        errors = super().errors(normals, tower_heights_mm)
        errors[..., 0] -= 0.8
        return errors
""",
    "splash.toml": """seed = 5
games = 4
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
hand = ["child", "mine.py:Lefty"]
pieces = "figures.toml"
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
    "doubts.toml": """game = "lighthouse"
seed = 9
games = 25
strategies = ["optimal"]
[rules]
islands_per_player = 1
sea_cards = 2
[uncertain]
draws = 3
"strategies.optimal.memory_gb" = [1, 2]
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
    "short.toml": "max_turns = 14\n",
    "heights.csv": "height\n3\n5\n4\n6\n2\n4\n7\n3\n5\n4\n",
}
COMMANDS = (
    "sweep splash.toml --out splash --workers 1",
    "sweep own.toml --out own --workers 1",
    "sweep lighthouse.toml --out lighthouse --workers 1",
    "sweep doubts.toml --out doubts --workers 1",
    "tune tune.toml --out tuning --workers 1 --review-minutes 0",
    "play --players 3 --seed 2 --rules boxed --strategies careful,trapper --hand child --save boxed.json",
    "play --players 2 --seed 3 --rules short.toml --pieces figures.toml --hand child --save figures.json",
    "calibrate heights.csv --out calibrated.toml --samples 2000 --engine-samples 0",
    "pieces figures.toml --export pieces",
)


def run(command, **options):
    subprocess.run([sys.executable, "-m", "splash_sim", *command.split()], check=True, **options)


def main(folder):
    Path(folder).mkdir(parents=True)
    os.chdir(folder)
    for name, text in INPUTS.items():
        Path(name).write_text(text)
    for command in COMMANDS:
        run(command)
    for game in ("boxed", "figures"):
        with Path(f"{game}.txt").open("w") as told:
            run(f"play --replay {game}.json", stdout=told)
    splash_sim.save_hand(splash_sim.load_hand("adult"), "adult.toml")
    tower = max((step.tower for step in splash_sim.replay_game("figures.json").steps), key=len)
    splash_sim.save_tower(tower, "tower/tower.json")
    facts = {
        "tower": {body.piece.id: [body.piece.mass_g, *body.bounds.ravel().tolist()] for body in tower.bodies},
        "pieces": {
            kind.name: [kind.count, kind.friction, kind.shape.volume_mm3]
            for kind in splash_sim.load_pieces("figures.toml").kinds
        },
    }
    Path("measures.json").write_text(json.dumps(facts) + "\n")
    shutil.rmtree("tuning/review")  # large, and made again from the rest
    for lock in list(Path().rglob(".lock")):
        lock.unlink()
    # Pickled code names its files. Each stand-in is as long, so the pickle stays valid.
    pickled = Path("own/strategies.pickle")
    for home in (Path.cwd(), Path(sys.prefix), Path(splash_sim.__file__).parents[1]):
        pickled.write_bytes(pickled.read_bytes().replace(bytes(home), b"_" * len(bytes(home))))


if __name__ == "__main__":
    main(sys.argv[1])
