"""Make the manual's animation: `python experiments/collapse_gif.py`."""

import math
from itertools import count
from pathlib import Path

import splash_sim
from splash_sim.game.match import Step

TARGET = Path(__file__).resolve().parents[1] / "docs" / "images" / "collapse.gif"


def shows_well(step: Step) -> bool:
    """Whether several pieces fall off a varied tower of middling height, and all stay in the picture."""
    kinds = {body.piece.name for body in step.verdict.tower.bodies}
    if len(step.tower) > 15 or len(step.verdict.fallen) < 4 or len(kinds) < 3:
        return False
    _, motion = splash_sim.Judge().film(step.tower, step.placement, top_only=step.top_only)
    return all(math.hypot(*body.position[:2]) < 0.7 * step.tower.height_mm for body in motion.frames[-1])


def main() -> None:
    for seed in count():
        game = splash_sim.play(rules="boxed", hand="child", seed=seed)
        for step in filter(shows_well, game.steps):
            splash_sim.save_gif(step, TARGET, size=(520, 400), overwrite=True)
            print(f"{TARGET}: seed {seed}, turn {step.turn}, {TARGET.stat().st_size // 1000} kB")
            return


if __name__ == "__main__":
    main()
