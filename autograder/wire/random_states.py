"""Keeps the global random generators of a test and of the code that it calls in step."""

import random
import sys
from typing import Any

import numpy as np


class RandomStates:
    """Watches the global generators of Python, NumPy and PyTorch."""

    def __init__(self) -> None:
        self._known = _random_states()

    def changes(self) -> tuple[tuple[str, Any], ...]:
        """Return the states that have changed since the last look."""
        old, self._known = self._known, _random_states()
        return tuple((name, state) for name, state in self._known.items() if old.get(name, state) != state)

    def move_on(self) -> None:
        """Leave the present states unnoticed, so that a seed that leads to them again is seen as a change."""
        random.random()
        np.random.random()
        if torch := sys.modules.get("torch"):
            torch.rand(1)
        self.changes()

    def set(self, name: str, state: Any) -> None:
        if name == "python":
            random.setstate(state)
        elif name == "numpy":
            words, position, has_normal, normal = state
            np.random.set_state(("MT19937", np.frombuffer(words, np.uint32), position, has_normal, normal))
        elif torch := sys.modules.get("torch"):
            torch.set_rng_state(torch.frombuffer(bytearray(state), dtype=torch.uint8))
        self.changes()


def _random_states() -> dict[str, Any]:
    numpy_state: Any = np.random.get_state()
    states = {"python": random.getstate(), "numpy": (numpy_state[1].tobytes(), *numpy_state[2:])}
    if torch := sys.modules.get("torch"):
        states["torch"] = torch.get_rng_state().numpy().tobytes()
    return states
