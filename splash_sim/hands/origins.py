"""Where a hand's numbers come from, in the words that every report uses."""

from typing import Literal

from splash_sim.hands import ages
from splash_sim.hands.hand import PRESETS, Hand, load_hand

Origin = Literal["fitted", "extrapolated", "assumed", "given"]

EXTRAPOLATED = f"Hands of children over {ages.OLDEST_MEASURED:g} years are extrapolated"
_SENTENCES: dict[Origin, str] = {
    "fitted": "The {} hand is fitted to real children's towers. The proportions of its errors are assumed.",
    "extrapolated": (
        f"The {{}} hand is extrapolated: it lies between measured children of up to {ages.OLDEST_MEASURED:g} "
        "years and the assumed adult."
    ),
    "assumed": "The steadiness of the {} hand is assumed, not measured.",
    "given": "The {} hand's values come from the study: they are assumed unless calibrated.",
}


def origin(hand: Hand) -> Origin:
    if hand.extrapolated:
        return "extrapolated"
    if hand.age is not None and hand == load_hand({"name": hand.name, "age": hand.age}):
        return "fitted"
    return "assumed" if hand == PRESETS.get(hand.name) else "given"


def origin_sentence(hand: Hand) -> str:
    return _SENTENCES[origin(hand)].format(hand.name)


def caption(hand: Hand) -> str:
    """Such as "adult hand (assumed)"."""
    return f"{hand.name} hand" + ("" if (found := origin(hand)) == "given" else f" ({found})")


def mention(hand: Hand) -> str:
    """Such as "adult hand", for running text, where only an extrapolated hand is marked."""
    return caption(hand) if hand.extrapolated else f"{hand.name} hand"
