"""A student's plot as data and words. Pixels are never looked at."""

from autograder.check.plots.plot import Plot
from autograder.check.plots.reading import read_plot

__all__ = ["Plot", "read_plot"]
