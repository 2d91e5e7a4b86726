"""The best of several descents."""

from collections.abc import Callable

import numpy as np
import solution
from credit import IDEA_OR_SLIP, SLIP
from problems import land, land_gradient
from selfcheck import HINTS
from solution import Array, Gradient, Landscape
from streams import stream

from autograder.check import Mistakes, Student, expect

STARTS = np.array([[2.2, -0.8], [0.5, 0.4], [2.5, 2.4], [-3.6, -0.9]])  # the lowest start does not end the lowest

# f, gradient, starts, learning_rate, n_steps
BEST_IN_THE_MIDDLE = (land, land_gradient, STARTS, 0.15, 9)
BEST_FIRST = (land, land_gradient, np.roll(STARTS, -1, axis=0), 0.15, 9)
BEST_LAST = (land, land_gradient, np.roll(STARTS, 2, axis=0), 0.15, 9)
BELOW_ZERO = (lambda point: land(point) - 50, land_gradient, stream("sunken starts").uniform(-3, 3, (5, 3)), 0.1, 3)
ONE_START = (land, land_gradient, STARTS[1:2], 0.1, 2)
BOUNCES = (land, land_gradient, STARTS[:3], 0.75, 5)
PROBES = [BEST_IN_THE_MIDDLE, BEST_FIRST, BEST_LAST, BELOW_ZERO, ONE_START, BOUNCES]


def choosing(choose: Callable[[Landscape, Array, list[Array]], Array]) -> Callable[..., Array]:
    """Make a function that descends rightly from each start, and returns `choose(f, starts, ends)`."""

    def restarts(f: Landscape, gradient: Gradient, starts: Array, rate: float, n_steps: int) -> Array:
        return choose(f, starts, [solution.descend(gradient, start, rate, n_steps)[-1] for start in starts])

    return restarts


MISTAKES = Mistakes("best_of_restarts", on=PROBES)
MISTAKES.add("highest-end", HINTS["highest-end"], choosing(lambda f, starts, ends: max(ends, key=f)), **SLIP)
MISTAKES.add("one-end", HINTS["one-end"], choosing(lambda f, starts, ends: ends[0]), **IDEA_OR_SLIP)
MISTAKES.add("one-end", HINTS["one-end"], choosing(lambda f, starts, ends: ends[-1]), **IDEA_OR_SLIP)
MISTAKES.add(
    "judged-by-start",
    HINTS["judged-by-start"],
    choosing(lambda f, starts, ends: ends[np.argmin([f(start) for start in starts])]),
    **IDEA_OR_SLIP,
)
MISTAKES.add(
    "start-returned",
    HINTS["start-returned"],
    choosing(lambda f, starts, ends: starts[np.argmin([f(end) for end in ends])]),
    **SLIP,
)


def test_best_of_restarts(student: Student) -> None:
    """best_of_restarts returns the lowest end point, wherever its start stands in the list."""
    expect(student.best_of_restarts, like=solution.best_of_restarts, on=PROBES, mistakes=MISTAKES)
