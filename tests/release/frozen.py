"""Seeded games, verdicts and odds, as digests. `python frozen.py` prints them."""

import hashlib
import json

import numpy as np

import lighthouse
import splash_sim

OUTCOME = ("type", "seat", "piece", "pose", "placement", "fallen", "margin_mm", "decided_by", "standing_mm")


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def games():
    for seed in range(48):
        record = splash_sim.play(
            players=2 + seed % 3,
            strategies=[
                "careful",
                ("careful", "random", "trapper", "saboteur", "planner(budget=32)")[seed % 5],
            ],
            rules={"preset": ("leaflet", "boxed")[seed % 2], "max_turns": 25},
            hand=("adult", "child", {"preset": "expert", "tilt_sd_deg": 1, "aim_noise": "normal"})[seed % 3],
            pieces="workshop" if seed % 8 > 5 else None,
            seed=seed,
        )
        yield f"game {seed}", digest([[event.get(key) for key in OUTCOME] for event in record.events])


def verdicts():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        box = splash_sim.load_pieces("workshop" if seed % 5 == 0 else None).pieces()
        judge, tower, seen = splash_sim.Judge("bullet" if seed % 25 == 1 else "auto"), splash_sim.Tower(), []
        for index in rng.permutation(len(box))[:4]:
            pose = int(rng.integers(len(box[index].shape.poses)))
            held = splash_sim.Placement(box[index], pose, *rng.normal(0, (2, 2, 30)).tolist(), drop_mm=0.2)
            try:
                whole = judge.settle(splash_sim.stacked(tower, held))
                verdict = judge.place(tower, held, top_only=seed % 2 == 0)
            except RuntimeError:
                break
            tower = verdict.tower
            seen.append([whole.to_dict(), verdict.to_dict(), [b.position.tolist() for b in tower.bodies]])
        yield f"tower {seed}", digest(seen)


def others():
    for hand in ("adult", "child", {"aim_sd_mm": 2, "aim_noise": "uniform", "aim_axes": "x"}):
        odds = splash_sim.stack_odds("large_cube,plate,stick", hand=hand, samples=5000, engine_samples=10)
        yield f"odds {hand}", digest([odds.p_collapse, odds.ci_low, odds.ci_high])
    for seed in range(100):
        record = lighthouse.play(seed=seed)
        yield f"lighthouse {seed}", digest([list(record.winners), record.turns])


def everything():
    return dict([*games(), *verdicts(), *others()])


if __name__ == "__main__":
    print(json.dumps(everything(), indent=0))
