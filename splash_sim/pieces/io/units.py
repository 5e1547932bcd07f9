"""Units of length, as people and exporters spell them."""

from splash_sim.core.errors import InputError, NeedsKey, plain_name, unknown_name
from splash_sim.pieces.tolerances import PLAUSIBLE_MM

UNIT_MM = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8, "um": 0.001}

_WORDS = {
    "mm": "millimetres",
    "in": "inches",
    "cm": "centimetres",
    "m": "metres",
    "um": "microns",
    "ft": "feet",
}
_COMMON_FIRST = ("mm", "in", "m", "cm", "um")
_SPELLINGS = {
    "millimetre": "mm", "millimeter": "mm", "centimetre": "cm", "centimeter": "cm", "metre": "m",
    "meter": "m", "inch": "in", "inche": "in", '"': "in", "foot": "ft", "feet": "ft",
    "micron": "um", "μm": "um",
}  # fmt: skip


def unit_named(name: str) -> str:
    """The key of UNIT_MM that `name` means."""
    plain = plain_name(name).rstrip(".")
    unit = plain if plain in UNIT_MM else _SPELLINGS.get(plain.removesuffix("s"))
    if unit is None:
        raise InputError(unknown_name("unit", name, UNIT_MM))
    return unit


def check_plausible(length: float, unit: str, why: str) -> None:
    """Refuse a piece whose longest side, `length` in `unit`, is no size for a table game."""
    low, high = PLAUSIBLE_MM
    if low <= length * UNIT_MM[unit] <= high:
        return
    fitting = [name for name in _COMMON_FIRST if low <= length * UNIT_MM[name] <= high]
    options = ", or ".join(
        f'"{name}" ({_WORDS[name]}: {length * UNIT_MM[name]:.4g} mm)' for name in fitting[:2]
    )
    advice = f"the likely unit is {options}" if fitting else "no usual unit fits"
    raise NeedsKey(
        f"read in {_WORDS[unit]} ({why}), it is {length * UNIT_MM[unit]:.4g} mm long, which is implausible "
        f"for a piece; {advice}",
        "unit",
        f'declare it, as in unit = "{(fitting or [unit])[0]}"',
    )
