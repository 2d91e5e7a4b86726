"""The derivative along a chain of tanh links."""

import numpy as np
import solution
from credit import IDEA_OR_SLIP, UNDONE_OR_SLIP
from selfcheck import HINTS
from solution import Array

from autograder.check import Mistakes, Student, expect

# weights, x
THREE_LINKS = (np.array([1.3, -0.7, 2.1]), 0.4)
TWO_LINKS = (np.array([0.9, 1.6]), -0.8)
FIVE_LINKS = (np.array([-1.1, 0.6, 1.8, 1.2, 0.8]), 0.2)
ONE_LINK = (np.array([1.7]), 0.3)
EXPLODES = (np.full(20, 1.5), 1e-6)
VANISHES = (np.full(12, -0.5), 0.9)
SHORT_CHAINS = [THREE_LINKS, TWO_LINKS, FIVE_LINKS]

MISTAKES = Mistakes("chain_gradient", on=SHORT_CHAINS)


def values_along(weights: Array, x: float) -> Array:
    """Return x, and then what comes out of each link."""
    values = [x]
    for weight in weights:
        values.append(np.tanh(weight * values[-1]))
    return np.array(values)


@MISTAKES.add("weight-left-out", HINTS["weight-left-out"], **IDEA_OR_SLIP)
def weight_left_out(weights: Array, x: float) -> float:
    return float(np.prod(1 - values_along(weights, x)[1:] ** 2))


@MISTAKES.add("tanh-left-out", HINTS["tanh-left-out"], **UNDONE_OR_SLIP)
def tanh_left_out(weights: Array, x: float) -> float:
    return np.prod(weights)


@MISTAKES.add("slopes-added", HINTS["slopes-added"], **IDEA_OR_SLIP)
def slopes_added(weights: Array, x: float) -> float:
    return np.sum(weights * (1 - values_along(weights, x)[1:] ** 2))


@MISTAKES.add("slope-at-input", HINTS["slope-at-input"], **IDEA_OR_SLIP)
def slope_at_input(weights: Array, x: float) -> float:
    return np.prod(weights * (1 - values_along(weights, x)[:-1] ** 2))


@MISTAKES.add("output-returned", HINTS["output-returned"], **UNDONE_OR_SLIP)
def output_returned(weights: Array, x: float) -> float:
    return values_along(weights, x)[-1]


def test_chain_gradient(student: Student) -> None:
    """chain_gradient gives the derivative of the chain's output by its input, for chains of any length."""
    probes = [*SHORT_CHAINS, ONE_LINK, EXPLODES, VANISHES]
    expect(student.chain_gradient, like=solution.chain_gradient, on=probes, mistakes=MISTAKES)
