"""The hands that the page offers."""

from splash_sim.hands.hand import PRESETS, load_hand

_CHILDREN = [load_hand({"age": age}) for age in (2, 3, 4, 5, 6, 8, 10, 12)]
HANDS = PRESETS | {hand.name: hand for hand in _CHILDREN}
