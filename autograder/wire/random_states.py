"""Keeps the global random generators of a test and of the code that it calls in step."""

import random
import sys
from typing import Any

import numpy as np

from autograder.internals.numpy import global_twister_bytes


class RandomStates:
    """Watches the global generators of Python, NumPy and PyTorch."""

    def __init__(self) -> None:
        self._known = _random_states({})

    def changes(self) -> tuple[tuple[str, Any], ...]:
        """Return the states that have changed since the last look."""
        old, self._known = self._known, _random_states(self._known)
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


def _random_states(known: dict[str, Any]) -> dict[str, Any]:
    states = {"python": random.getstate(), "numpy": _numpy_state(known.get("numpy"))}
    if torch := sys.modules.get("torch"):
        states["torch"] = torch.get_rng_state().numpy().tobytes()
    return states


def _numpy_state(known: Any) -> Any:
    """Return NumPy's state. The quick look cannot see whether a spare normal number has been used up."""
    if known:
        words, position, has_normal, _ = known
        if not has_normal and global_twister_bytes() == words + position.to_bytes(4, sys.byteorder):
            return known
    state: Any = np.random.get_state()
    return state[1].tobytes(), *state[2:]
