"""The ways in which a hand errs, one to a file."""

from splash_sim.hands.errors import aim, drop, release, speed, tilt, yaw
from splash_sim.hands.errors.base import HandError

# They are applied, and take their random numbers, in this order. A new one goes last, so seeds hold.
ERRORS: list[type[HandError]] = [
    aim.Aim,
    yaw.Yaw,
    speed.Speed,
    tilt.Tilt,
    drop.Drop,
    release.LettingGo,
]
