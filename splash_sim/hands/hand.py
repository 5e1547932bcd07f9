"""Hands: how an intended placement becomes a real one. Their keys, presets and files."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from splash_sim.core.errors import InputError, located, match_name, plain_name
from splash_sim.core.files import PathLike, read_toml
from splash_sim.core.settings import Settings
from splash_sim.geometry.arrays import Floats
from splash_sim.hands import ages
from splash_sim.hands.calls import is_call, read_call
from splash_sim.hands.class_files import class_in_file
from splash_sim.hands.deviation import DROP_MM
from splash_sim.hands.errors import ERRORS, aim, drop, speed, tilt, yaw
from splash_sim.hands.model import ErrorModel, changed_keys
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower

MOST_SCALE = 100.0
Factor = Annotated[float, Field(ge=0, le=MOST_SCALE)]
_UNSCALED = {"scale": 1.0, "scale_interval": None}
# What `child` was while presets dropped. Files that make it drop keep that meaning.
_DROPPING_CHILD = {
    "aim_sd_mm": 2.5,
    "judgement_sd_mm": 2.5,
    "yaw_sd_deg": 8,
    "speed_sd_mm_s": 6,
    "drop_mm": 0.4,
}
_CLASS_IN_FILE = re.compile(r"(?P<file>.+\.py)(:\w+)?", re.IGNORECASE | re.DOTALL)


class Hand(Settings):
    """How unsteady a player is. These errors are independent, and are standard deviations along each axis.

    It also takes the keys of any other error in `splash_sim.hands.errors.ERRORS`, and keeps those that are
    not at their defaults. So a new error changes the stored form of no hand that lacks it.

    A subclass may override `errors` or `release`. Games, odds and risks obey it.

    Attributes:
        name: What results call it.
        age: A child's years, from 1.5 to 12, or None. It supplies the keys that are left out.
        aim_sd_mm: The error of aim.
        yaw_sd_deg: The error of yaw.
        release: "set_down" guides each piece to its perch. "drop", the default, lets go from `drop_mm`.
            It is a key, and `sets_down` reads it: the attribute of that name is the method.
        drop_mm: The height from which it lets go, if it drops.
        speed_sd_mm_s: The sideways speed as it lets go.
        judgement_sd_mm: The error in judging the balance point, for each 100 mm of tower.
        tilt_sd_deg: The tilt at which it holds a piece.
        aim_noise: The shape of the errors of aim and judgement: "normal" or "uniform".
        aim_axes: The table's axes along which those two act: "xy" or "x".
        scale: A factor on all of its errors, and on the drop.
        scale_interval: A 95% interval of that factor, as a calibration gives it; or None.

    Raises:
        InputError: A key is unknown, or a value is out of range.

    Example:
        >>> from splash_sim import Hand
        >>> Hand(aim_sd_mm=3, judgement_sd_mm=8).spread_mm(50)
        5.0
    """

    __slots__ = ("_model",)  # a slot is neither compared, copied nor pickled
    model_config = ConfigDict(extra="allow")

    name: str = "custom"
    aim_sd_mm: aim.Size = 0.0
    yaw_sd_deg: yaw.Size = 0.0
    drop_mm: drop.Size = 0.0
    speed_sd_mm_s: speed.Size = 0.0
    judgement_sd_mm: aim.Size = 0.0
    tilt_sd_deg: tilt.Size = 0.0
    aim_noise: aim.Noise = "normal"
    aim_axes: aim.Axes = "xy"
    scale: Factor = 1.0
    scale_interval: tuple[Factor, Factor] | None = None

    @field_validator("scale_interval")
    @classmethod
    def _in_order(cls, ends: tuple[float, float] | None) -> tuple[float, float] | None:
        if ends is not None and not 0 < ends[0] <= ends[1]:
            raise InputError(f"should be [low, high], both above 0 (got {list(ends)})")
        return ends

    @model_serializer(mode="wrap")
    def _without_idle_scale(self, dump: SerializerFunctionWrapHandler) -> Any:
        # Users' stored classes refer to this method, and to the validators, by name.
        keys = {key: value for key, value in dump(self).items() if (key, value) not in _UNSCALED.items()}
        return keys | ({"extrapolated": True} if self.extrapolated else {})

    @model_validator(mode="wrap")
    @classmethod
    def _with_other_errors(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(data, Mapping):
            return validate(data)
        data = {key: value for key, value in data.items() if key != "extrapolated"}  # the age decides it
        given = {plain_name(str(key)): value for key, value in data.items()}
        if (age := _Aged(age=given.get("age")).age) is not None:
            data = {key: value for key, value in _keys_at(age, given).items() if key not in given} | data
        others = [kind for kind in ERRORS if not kind.model_fields.keys() <= cls.model_fields.keys()]
        known = [*cls.model_fields, "age", *(key for kind in others for key in kind.model_fields)]
        keys = {typed: match_name("key", str(typed), known) for typed in data}
        hand = validate({typed: data[typed] for typed, key in keys.items() if key in cls.model_fields})
        extra: dict[str, Any] = {} if age is None else {"age": age}
        for kind in others:
            given = {typed: data[typed] for typed, key in keys.items() if key in kind.model_fields}
            extra |= changed_keys(kind, kind.model_validate(given).model_dump())
        hand.__pydantic_extra__ = extra
        hand.__pydantic_fields_set__.update(extra)
        return hand

    @property
    def model(self) -> ErrorModel:
        """Its errors, composed."""
        try:
            model: ErrorModel = self._model  # type: ignore[attr-defined]
        except AttributeError:
            object.__setattr__(self, "_model", model := ErrorModel(dict(self)))
        return model

    @property
    def sets_down(self) -> bool:
        return (self.model_extra or {}).get("release") == "set_down"

    @property
    def age(self) -> float | None:
        return (self.model_extra or {}).get("age")

    @property
    def extrapolated(self) -> bool:
        """Whether it is of a child older than any whose towers were measured."""
        return self.age is not None and self.age > ages.OLDEST_MEASURED

    @property
    def has_own_errors(self) -> bool:
        """Whether it is of a user's class, whose errors its keys need not describe."""
        return type(self) is not Hand

    @property
    def has_own_release(self) -> bool:
        """Whether its errors can be learnt only from `release`, one placement at a time."""
        return type(self).release is not Hand.release

    def deviations(self, normals: Floats, tower_heights_mm: Floats) -> Floats:
        """(..., pieces, 8): the seven `errors`, and the height from which each piece is let go."""
        deviations = self.model.deviations(normals, tower_heights_mm)
        if self.has_own_errors:
            deviations[..., :DROP_MM] = self.errors(normals, tower_heights_mm)
        return deviations

    def release(self, intended: Placement, tower: Tower, rng: np.random.Generator) -> Placement:
        """How the piece is really let go over `tower`.

        A subclass that must see the tower overrides this, and returns a `Placement` of the same piece and
        pose. That is far slower, so its odds use a twentieth of the usual samples and no importance sampling.
        """
        normals = rng.standard_normal(self.model.draws)
        if self.has_own_errors:
            deviation = self.deviations(normals[None], np.array([tower.height_mm]))[0].tolist()
        else:  # for one placement, floats are quicker than arrays
            deviation = self.model.deviation(normals.tolist(), tower.height_mm).columns()
        return deviated(intended, deviation, self.sets_down)

    def spread_mm(self, tower_height_mm: float) -> float:
        """The error of aim and of judgement together."""
        return self.scale * math.hypot(self.aim_sd_mm, self.judgement_sd_mm * tower_height_mm / 100)

    def errors(self, normals: Floats, tower_heights_mm: Floats) -> Floats:
        """Turn (..., pieces, `model.draws`) standard normal numbers into errors, in place.

        The seven errors are x, y, yaw, two speeds and two tilts.
        """
        normals[..., :DROP_MM] = self.model.deviations(normals, tower_heights_mm)[..., :DROP_MM]
        return normals[..., :DROP_MM]

    def with_keys(self, changes: Mapping[str, Any], source: object = "hand") -> Self:
        """A `drop_mm` with no `release` makes it drop. A hand that is made to drop holds its pieces level.

        A new `age` replaces every size but those that a child's hand already had of its own.

        `child` with no stated age also takes other, assumed errors when it is made to drop, so that stored
        files keep their meaning. To compare the two releases in one child, start from `child(age=6)`.
        """
        typed, keys = self.parse(changes, source), self.model_dump()
        given = {plain_name(key): value for key, value in changes.items()}
        if not typed.sets_down and {"drop_mm", "release"} & given.keys():
            given = {"release": "drop", **({"tilt_sd_deg": 0.0} if self.sets_down else {}), **given}
            if self.sets_down and (self.name, self.age, typed.age) == ("child", ages.PRESET_AGE, None):
                keys |= self._unless_own(_DROPPING_CHILD) | {"age": None}
        if typed.age is not None:
            keys |= self._unless_own(ages.sizes_at(typed.age))
            keys |= {"release": "set_down", "scale_interval": None} if self.age is None else {}
            keys.setdefault("release", "drop")
            if self.name in PRESETS or (self.age and self.name == ages.name_at(self.age)):
                keys["name"] = ages.name_at(typed.age)
        return self.parse(keys | given, source)

    def _unless_own(self, sizes: Mapping[str, float]) -> dict[str, Any]:
        """`sizes`, less those in which this hand departs from its age."""
        usual = ages.sizes_at(self.age) if self.age else dict(self)
        return {key: size for key, size in sizes.items() if getattr(self, key) == usual[key]}

    def scaled(self, factor: float, name: str) -> Self:
        """A hand of no age, with every error `factor` times as large, as far as their limits allow."""
        keys = self.model_dump() | {"name": name, "age": None}
        for error in self.model.errors:
            keys |= error.scaled(factor).model_dump()
        return self.model_validate(keys)


class _Aged(Settings):
    age: float | None


def _keys_at(age: float, given: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that an age supplies to a hand that was `given` these."""
    ages.check_age(age)
    usual = {"name": ages.name_at(age), "release": "set_down", **ages.sizes_at(age)}
    if plain_name(str(given.get("release", "drop" if "drop_mm" in given else ""))) == "drop":
        usual |= {"release": "drop", "tilt_sd_deg": 0.0}
    return usual


def deviated(intended: Placement, deviation: Sequence[float], sets_down: bool) -> Placement:
    """`intended`, let go with the columns of one deviation."""
    x, y, turn, speed_x, speed_y, tilt_x, tilt_y, height = map(float, deviation)
    place = intended.x_mm + x, intended.y_mm + y, intended.yaw_deg + turn
    held = max(height, 0.0), (speed_x, speed_y), (tilt_x, tilt_y)
    return Placement(intended.piece, intended.pose, *place, *held, "set_down" if sets_down else "drop")


def deviation_between(intended: Placement, real: Placement) -> tuple[float, ...]:
    """The columns of the deviation that turns `intended` into what a hand's `release` gave."""
    if not isinstance(real, Placement) or (real.piece.id, real.pose) != (intended.piece.id, intended.pose):
        raise InputError("hand: release should return a Placement of the same piece, in the same pose")
    miss = real.x_mm - intended.x_mm, real.y_mm - intended.y_mm, real.yaw_deg - intended.yaw_deg
    return *miss, *real.velocity_mm_s, *real.tilt_deg, real.drop_mm


# The adult's and the expert's numbers are assumed: no source measures a grown-up's hand.
_EXPERT = {
    "aim_sd_mm": 0.8, "judgement_sd_mm": 0.8, "yaw_sd_deg": 2, "tilt_sd_deg": 1, "speed_sd_mm_s": 1.5,
    "drop_mm": 0.1,
}  # fmt: skip
PRESETS = {
    name: Hand.parse({"name": name, "release": "set_down", **keys}, name)
    for name, keys in (
        ("child", {"age": ages.PRESET_AGE}),
        ("adult", ages.error_sizes(1)),
        ("expert", _EXPERT),
        ("perfect", {}),
    )
}

HandSource = Hand | Mapping[str, Any] | PathLike


def load_hand(source: HandSource = "adult") -> Hand:
    """Read a hand.

    Args:
        source: A preset's name, "child(age=5)", a TOML file, a table, a `Hand`, or "file.py:Class" for a
            subclass of it. Naming a Python file runs it. In a table, `preset` or `age` supplies what is
            left out.

    Raises:
        InputError: The preset or a key is unknown, a value is out of range, or the file cannot be read.

    Example:
        >>> from splash_sim import load_hand
        >>> load_hand({"preset": "adult", "aim_sd_mm": 2}).yaw_sd_deg
        4.0
        >>> load_hand("child(age=2.5)").extrapolated, load_hand({"age": 5}).extrapolated
        (False, True)
    """
    if isinstance(source, Hand):
        return source
    if isinstance(source, Mapping):
        return _from_table(source, "hand")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"hand: should be a preset's name, a file or a table (got {source!r:.60})")
    if (path := hand_file(source)) is None:
        return _named(str(source), "hand")
    if _CLASS_IN_FILE.fullmatch(str(source)):
        kind = class_in_file(str(source), Path(), Hand)
        named = kind.model_fields["name"].default != Hand.model_fields["name"].default
        return kind.parse({} if named else {"name": kind.__name__}, source)
    table = read_toml(path)
    if [plain_name(key) for key in table] == ["hand"] and isinstance(
        inner := next(iter(table.values())), dict
    ):
        table = inner
    if not table:
        raise InputError(f"{path}: holds no hand; start with aim_sd_mm = 1.0")
    return _from_table(table, path, path.stem)


def hand_file(source: HandSource) -> Path | None:
    """The file that `source` names, if it names one."""
    if isinstance(source, Hand | Mapping) or is_call(source, PRESETS):
        return None
    if in_file := _CLASS_IN_FILE.fullmatch(str(source)):
        return Path(in_file["file"])
    path = Path(source)
    is_name = plain_name(str(source)) in PRESETS or not (path.suffix or os.path.isfile(path))  # noqa: PTH113
    return None if isinstance(source, str) and is_name else path


def _named(text: str, kind: str) -> Hand:
    """A preset, perhaps with keys in brackets."""
    if not is_call(text, PRESETS):
        return PRESETS[match_name(kind, text, PRESETS)]
    with located(source := f"{kind} {text!r}"):
        preset, keys = read_call(text)
    name = f"{plain_name(preset)}({', '.join(map('='.join, keys.items()))})"
    return _from_table({**keys, "preset": preset}, source, name if keys.keys() - {"age"} else None)


def _from_table(table: Mapping[str, Any], source: object, name: str | None = None) -> Hand:
    values = {key: value for key, value in table.items() if plain_name(key) != "preset"}
    preset = next((str(table[key]) for key in table if key not in values), None)
    given = set(map(plain_name, values))
    with located(source):
        base = Hand() if preset is None else _named(preset, "preset")
        if "age" in given and preset is not None and base.age is None:
            raise InputError(f"age: only the preset child has one, and not {base.name!r}")
    if not values:
        return base
    hand = base.with_keys(values, source)
    if "name" in given:
        return hand
    usual = ages.name_at(hand.age) if hand.age and given == {"age"} else "custom"
    return hand.model_copy(update={"name": name or usual})
