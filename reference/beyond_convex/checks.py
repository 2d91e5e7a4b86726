"""The hidden checks of beyond_convex. Each docstring is a sentence that the student reads."""

import lab
import mistakes
import numpy as np
import problems as p
import pytest
import solution
from purity import require_unchanged

from autograder.check import Option, choice, expect, finding, points, require


@points(8, cell="check_descend")
def test_descend(student):
    """descend returns the start and every point after it, for any function and any number of coordinates."""
    expect(student.descend, like=solution.descend, on=p.DESCENTS, mistakes=mistakes.DESCENT)


@points(4, cell="check_descend")
def test_descend_to_the_end(student):
    """It takes all the steps, whether it has settled or is bouncing about."""
    expect(student.descend, like=solution.descend, on=p.LONG_DESCENTS, mistakes=mistakes.DESCENT)


def ending(run, code):
    function, gradient, start = lab.RUNS[run]
    end = lab.flat(code.descend(gradient, np.array(start), 0.05, 200)[-1])
    if function is lab.crater:
        return "plateau" if function(end) > 0.99 else "global minimum"
    if function is lab.mountain_pass:
        return "saddle" if abs(end[1]) < 0.1 else "global minimum"
    return "local minimum" if end[0] > 0 else "global minimum"


@points(6, cell="check_endings")
@pytest.mark.parametrize("run", lab.RUNS)
def test_endings(student, run):
    """You recognise where a run ends."""

    def agrees(answer, kind):
        return isinstance(answer, dict) and " ".join(str(answer.get(run)).lower().split()).startswith(kind)

    hint = f"Look at run {run}: is the ground around its end higher on every side, and is there a deeper place?"
    finding(student, "endings", like=solution, measure=lambda code: ending(run, code), agrees=agrees, hint=hint)


@points(9, cell="check_momentum_descent")
def test_momentum(student):
    """Each move is the old velocity, shrunk by the momentum, plus a step against the gradient."""
    expect(student.momentum_descent, like=solution.momentum_descent, on=p.WITH_MOMENTUM, mistakes=mistakes.MOMENTUM)


@points(3, cell="check_momentum_descent")
def test_momentum_edges(student):
    """It starts at rest, is plain descent at momentum 0, and takes all the steps."""
    expect(student.momentum_descent, like=solution.momentum_descent, on=p.MOMENTUM_EDGES, mistakes=mistakes.MOMENTUM)


@points(10, cell="check_best_of_restarts")
def test_restarts(student):
    """best_of_restarts returns the lowest end point, wherever its start stands in the list."""
    expect(student.best_of_restarts, like=solution.best_of_restarts, on=p.RESTARTS, mistakes=mistakes.RESTARTS)


@points(8, cell="check_decaying_descent")
def test_decay(student):
    """Step k uses the initial rate divided by 1 + decay × k."""
    expect(student.decaying_descent, like=solution.decaying_descent, on=p.DECAYING, mistakes=mistakes.DECAY)


@points(2, cell="check_decaying_descent")
def test_decay_edges(student):
    """The first step has the full rate, so has every step at decay 0, and it takes all the steps."""
    expect(student.decaying_descent, like=solution.decaying_descent, on=p.DECAY_EDGES, mistakes=mistakes.DECAY)


@points(3, cell="check_why_decay")
def test_why_decay(student):
    """You know why a decaying rate lets SGD settle."""
    wrong = {
        "a": Option("noise-fades", "The noise in the gradient is the same to the end. What multiplies it?"),
        "c": Option("decay-is-always-faster", "Smaller steps are slower. Decay too fast, and you stop short."),
    }
    choice(student["why_decay"], right="b", wrong=wrong)


@points(9, cell="check_numerical_gradient")
def test_numerical_gradient(student):
    """numerical_gradient gives the central difference in each coordinate, for the given h."""
    expect(student.numerical_gradient, like=solution.numerical_gradient, on=p.SLOPES, mistakes=mistakes.SLOPE)


@points(5, cell="check_gradient_is_right")
def test_gradient_checker(student):
    """gradient_is_right accepts right gradients, and rejects one with any entry off by more than 1e-4."""
    expect(student.gradient_is_right, like=solution.gradient_is_right, on=p.SUSPECTS, mistakes=mistakes.CHECKER)


@points(8, cell="check_logistic_gradient")
def test_logistic_gradient(student):
    """logistic_gradient gives the slope of the mean cross-entropy."""
    expect(student.logistic_gradient, like=solution.logistic_gradient, on=p.LOGISTIC, mistakes=mistakes.LOGISTIC)


@points(5, cell="check_fit_logistic")
def test_fit_logistic(student):
    """fit_logistic descends from zeros, and returns the last theta."""
    expect(student.fit_logistic, like=solution.fit_logistic, on=p.FITS, mistakes=mistakes.FIT)


@points(8, cell="check_chain_gradient")
def test_chain_gradient(student):
    """chain_gradient gives the derivative of the chain's output by its input, for chains of any length."""
    probes = p.CHAINS + p.CHAIN_EDGES
    expect(student.chain_gradient, like=solution.chain_gradient, on=probes, mistakes=mistakes.CHAIN)


DEPTHS, SLOPES = np.array([2.0, 4, 7, 11]), np.array([-0.3, 0.02, -0.004, 0.0001])


@points(3, cell="check_plot_chain")
def test_plot_chain(student):
    """The plot shows the size of each gradient against its depth, on a logarithmic axis."""
    plot = student.plot_chain.recall_drawing(DEPTHS, SLOPES)
    require(not plot.shows(SLOPES, DEPTHS), "A logarithmic axis hides negative values: draw their sizes.", "signs-kept")
    require(plot.shows(abs(SLOPES), DEPTHS), "No curve holds the sizes of the given gradients against the depths.")
    require(plot.y_scale == "log", "The y axis is linear, so small gradients look like 0.", "linear-axis")


@points(1, cell="check_plot_chain")
def test_plot_chain_labels(student):
    """Both axes are labelled."""
    student.plot_chain.recall_drawing(DEPTHS, SLOPES).require_labels()


@points(2, cell="check_vanishing")
def test_vanishing(student):
    """You know why gradients vanish along a chain."""
    wrong = {
        "b": Option("vanishing-means-optimal", "A tiny gradient can also mean that the signal is lost on the way."),
        "c": Option("vanishing-is-rounding", "The exact derivative is that small. More digits would not change it."),
    }
    choice(student["vanishing"], right="a", wrong=wrong)


@points(2, cell="check_arguments", slips=(0,))
def test_arguments_are_left_alone(student):
    """None of your functions changes an array that it is given."""
    probes = {
        "descend": p.DESCENTS[0],
        "momentum_descent": p.WITH_MOMENTUM[0],
        "best_of_restarts": p.RESTARTS[0],
        "decaying_descent": p.DECAYING[0],
        "numerical_gradient": p.SLOPES[0],
        "gradient_is_right": p.SUSPECTS[0],
        "logistic_gradient": p.LOGISTIC[0],
        "fit_logistic": p.FITS[0],
        "chain_gradient": p.CHAINS[0],
    }
    require_unchanged(student, solution, probes)
