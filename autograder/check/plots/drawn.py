"""What series, bars and matrices have in common."""

from dataclasses import dataclass, field

from autograder.check.plots.axis import Axis


@dataclass(frozen=True, eq=False)
class Drawn:
    """Something in a plot. Figures, panels and axes are each counted from 0, through the whole plot."""

    figure: int
    panel: int
    axes: int  # twin axes are one panel, but differ in this
    x_axis: Axis = field(repr=False)
    y_axis: Axis = field(repr=False)
