"""What we rely on in NumPy beyond its documented interface."""

import random

import numpy as np


def seed_new_generators(seed: int) -> None:
    """Make generators that are given no seed, such as `np.random.default_rng()`, repeat from run to run."""
    np.random.bit_generator.randbits = random.Random(seed).getrandbits  # type: ignore[attr-defined]
