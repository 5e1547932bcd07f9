"""Hands: how an intended placement becomes a real one."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tomli_w
from pydantic import Field

from splash_sim.core.errors import InputError, match_name, plain_name
from splash_sim.core.files import FORMAT_VERSION, PathLike, read_toml
from splash_sim.core.settings import Settings
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower

DRAWS = 7  # random numbers a placement: x, y, yaw, two speeds and two tilts


class Hand(Settings):
    """Errors are independent, have mean zero, and are given as standard deviations along each axis."""

    name: str = "custom"
    aim_sd_mm: float = Field(default=0.0, ge=0, le=100)
    yaw_sd_deg: float = Field(default=0.0, ge=0, le=360)
    drop_mm: float = Field(default=0.0, ge=0, le=100)  # the height from which it lets go
    speed_sd_mm_s: float = Field(default=0.0, ge=0, le=500)  # sideways, as it lets go
    judgement_sd_mm: float = Field(default=0.0, ge=0, le=100)  # of the balance point, per 100 mm of tower
    tilt_sd_deg: float = Field(default=0.0, ge=0, le=15)
    aim_noise: Literal["normal", "uniform"] = "normal"
    aim_axes: Literal["xy", "x"] = "xy"

    def spread_mm(self, tower_height_mm: float) -> float:
        """The error of aim and of judgement together."""
        return math.hypot(self.aim_sd_mm, self.judgement_sd_mm * tower_height_mm / 100)

    def errors(self, normals: Floats, tower_heights_mm: Floats) -> Floats:
        """Turn (..., pieces, DRAWS) standard normal numbers into errors, in place."""
        if self.aim_noise == "uniform":
            from scipy.special import erf

            normals[..., :2] = math.sqrt(3) * erf(normals[..., :2] / math.sqrt(2))
        speed, tilt = self.speed_sd_mm_s, self.tilt_sd_deg
        normals *= [
            [spread, spread * (self.aim_axes == "xy"), self.yaw_sd_deg, speed, speed, tilt, tilt]
            for spread in map(self.spread_mm, tower_heights_mm.tolist())
        ]
        return normals

    def with_error(self, intended: Placement, error: Floats) -> Placement:
        """`intended`, let go with one row of `errors`."""
        x, y, yaw, speed_x, speed_y, tilt_x, tilt_y = (error + 0.0).tolist()
        place = intended.x_mm + x, intended.y_mm + y, intended.yaw_deg + yaw
        return Placement(
            intended.piece, intended.pose, *place, self.drop_mm, (speed_x, speed_y), (tilt_x, tilt_y)
        )

    def release(self, intended: Placement, tower: Tower, rng: np.random.Generator) -> Placement:
        """How the piece is really let go. Every hand draws the same count of random numbers."""
        return self.with_error(
            intended, self.errors(rng.standard_normal((1, DRAWS)), np.array([tower.height_mm]))[0]
        )


# Every number here is assumed: no source measures a player's hand.
PRESETS = {
    hand.name: hand
    for hand in (
        Hand(name="child", aim_sd_mm=2.5, yaw_sd_deg=8, drop_mm=0.4, speed_sd_mm_s=6, judgement_sd_mm=2.5),
        Hand(name="adult", aim_sd_mm=1.5, yaw_sd_deg=4, drop_mm=0.2, speed_sd_mm_s=3, judgement_sd_mm=1.3),
        Hand(name="expert", aim_sd_mm=0.8, yaw_sd_deg=2, drop_mm=0.1, speed_sd_mm_s=1.5, judgement_sd_mm=0.8),
        Hand(name="perfect"),
    )
}

HandSource = Hand | Mapping[str, Any] | PathLike


def load_hand(source: HandSource = "adult") -> Hand:
    """A hand from a preset's name, a TOML file, or a table. A `preset` key supplies what is left out."""
    if isinstance(source, Hand):
        return source
    if isinstance(source, Mapping):
        return _from_table(source, "hand", "custom")
    path = Path(source)
    if isinstance(source, str) and (plain_name(source) in PRESETS or not (path.suffix or path.is_file())):
        return PRESETS[match_name("hand", source, PRESETS)]
    table = read_toml(path)
    if [plain_name(key) for key in table] == ["hand"] and isinstance(
        inner := next(iter(table.values())), dict
    ):
        table = inner
    if not table:
        raise InputError(f"{path}: holds no hand; start with aim_sd_mm = 1.0")
    return _from_table(table, path, path.stem)


def save_hand(hand: Hand, path: PathLike) -> None:
    """Write a file that `load_hand` and studies read."""
    Path(path).write_text(
        tomli_w.dumps({"format_version": FORMAT_VERSION, **hand.model_dump()}), encoding="utf-8"
    )


def _from_table(table: Mapping[str, Any], source: object, name: str) -> Hand:
    values = {key: value for key, value in table.items() if plain_name(key) != "preset"}
    given = Hand.parse(values, source).model_dump(exclude_unset=True)
    preset = next((str(table[key]) for key in table if key not in values), "perfect")
    try:
        base = PRESETS[match_name("preset", preset, PRESETS)]
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return base.model_copy(update={"name": name, **given}) if given else base
