"""Streams of random numbers that depend on a seed and a purpose alone."""

import hashlib

import numpy as np

from splash_sim.core.checks import whole_number

# Of SplitMix64, which has a plain form and a compiled one.
GAMMA, FIRST_MULTIPLIER, SECOND_MULTIPLIER = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


def stream(seed: int, purpose: str, seat: int = 0) -> np.random.Generator:
    """Random numbers for one purpose. They are keyed by a hash, so one stream says nothing of another."""
    name = f"{whole_number('seed', seed, 0)}/{purpose}/{seat}"
    return np.random.default_rng(int.from_bytes(hashlib.blake2b(name.encode(), digest_size=16).digest()))
