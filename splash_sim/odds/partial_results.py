"""The finished parts of a matrix, kept in the cache so that a run that is stopped can go on."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from splash_sim.aiming.fits import EDITION
from splash_sim.core.cache_files import read_cached, write_cached
from splash_sim.core.caches import cache_folder
from splash_sim.hands.hand import Hand
from splash_sim.odds.effort import Plan
from splash_sim.physics.identity import physics_identity
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower


class PartialResults:
    """Nothing is kept for a hand of a user's class, whose code may have changed since."""

    def __init__(self, table: Tower, steps: Sequence[Placement], hand: Hand, plan: Plan) -> None:
        pieces = [
            (one.shape.digest, one.mass_g, one.friction, one.restitution, one.rolling_resistance_mm)
            for one in (step.piece for step in steps)
        ]
        code = version("splash-sim"), EDITION, physics_identity(plan.engine)
        asked = table.table, pieces, [step.pose for step in steps], dict(hand), replace(plan, workers=1)
        self._folder = cache_folder("odds") / hashlib.sha256(repr((code, asked)).encode()).hexdigest()[:32]
        self._is_on = not hand.has_own_errors

    def read(self, name: str) -> Any:
        stored = read_cached(self._folder / name) if self._is_on else None
        return None if stored is None else json.loads(stored)

    def write(self, name: str, value: object) -> None:
        if self._is_on:
            write_cached(self._folder / name, json.dumps(value).encode())

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
