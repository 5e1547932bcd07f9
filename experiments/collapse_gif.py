"""Make the README's animation: `python experiments/collapse_gif.py`."""

from itertools import count
from pathlib import Path

import splash_sim

TARGET = Path(__file__).resolve().parents[1] / "docs" / "images" / "collapse.gif"


def main() -> None:
    """Film the first collapse, seed by seed, that takes the top off a tower of middling height."""
    for seed in count():
        game = splash_sim.play(strategies=["careful", "trapper"], players=4, rules="boxed", seed=seed)
        for step in game.steps:
            if len(step.tower) <= 12 and len(step.verdict.fallen) >= 4 and len(step.verdict.tower) >= 3:
                splash_sim.save_gif(game, TARGET, turn=step.turn, size=(520, 380))
                print(f"{TARGET}: seed {seed}, turn {step.turn}, {TARGET.stat().st_size // 1000} kB")
                return


if __name__ == "__main__":
    main()
