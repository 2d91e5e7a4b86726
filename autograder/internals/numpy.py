"""What we rely on in NumPy beyond its documented interface."""

import ctypes
import random

import numpy as np

TWISTER_BYTES = 4 * 624 + 4  # its words, and its position among them


def seed_new_generators(seed: int) -> None:
    """Make generators that are given no seed, such as `np.random.default_rng()`, repeat from run to run."""
    np.random.bit_generator.randbits = random.Random(seed).getrandbits  # type: ignore[attr-defined]


def global_twister_bytes() -> bytes | None:
    """Read the state behind `np.random`, but for a spare normal number. `get_state` takes thirty times as long."""
    bits = np.random.get_bit_generator()  # type: ignore[attr-defined]
    return ctypes.string_at(bits.ctypes.state_address, TWISTER_BYTES) if type(bits) is np.random.MT19937 else None
