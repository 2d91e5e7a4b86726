"""Random numbers for the arguments of the checks."""

import numpy as np


def stream(name: str) -> np.random.RandomState:
    """Return a generator that depends on the name alone, so that adding or changing one probe changes no other.

    It is a RandomState because NumPy promises to keep that one's numbers the same in every version.
    """
    return np.random.RandomState(list(name.encode()))
