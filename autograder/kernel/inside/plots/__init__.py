"""Describes figures as plain data, without drawing them. `autograder.check.plots` reads the description."""
