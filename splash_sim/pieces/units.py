"""Units of length, as people and exporters spell them."""

from lighthouse.support.errors import InputError, plain_name, unknown_name

UNIT_MM = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8, "um": 0.001}
_SPELLINGS = {
    "millimetre": "mm", "millimeter": "mm", "centimetre": "cm", "centimeter": "cm", "metre": "m", "meter": "m",
    "inch": "in", "inche": "in", '"': "in", "foot": "ft", "feet": "ft", "micron": "um", "μm": "um",
}  # fmt: skip


def unit_named(name: str) -> str:
    """The key of UNIT_MM that `name` means."""
    plain = plain_name(name).rstrip(".")
    unit = plain if plain in UNIT_MM else _SPELLINGS.get(plain.removesuffix("s"))
    if unit is None:
        raise InputError(unknown_name("unit", name, UNIT_MM))
    return unit
