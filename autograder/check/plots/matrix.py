"""Images and heatmaps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.check.compare import Numbers, close
from autograder.check.plots.drawn import Drawn
from autograder.kernel.shrinking import block_means

SHADES = 255


@dataclass(frozen=True, eq=False)
class Matrix(Drawn):
    """One image or heatmap."""

    values: Numbers  # NaN in masked cells; colours run from 0 to 1 along a third axis
    size: tuple[int, int]  # the rows and columns that were drawn
    block: int  # 1, unless the matrix is too large to send: then each value is the mean of so many rows and columns
    origin: str  # "upper" or "lower": where the first row is drawn
    row_labels: list[str]  # empty if the axis has no named ticks
    column_labels: list[str]
    may_be_flipped: bool  # read by its axis or from the top, its rows come in reverse

    def has_values(self, values: NDArray[Any], rtol: float, atol: float) -> bool:
        """Tell whether it shows this array of rows and columns, or of rows, columns and colours."""
        if values.shape[:2] != self.size:
            return False
        orders = [values, values[::-1]] if self.may_be_flipped else [values]
        return any(self._has_means(block_means(each, self.block), rtol, atol) for each in orders)

    def _has_means(self, wanted: Numbers, rtol: float, atol: float) -> bool:
        drawn = self.values
        largest = np.abs(np.nan_to_num(wanted)).max()
        if wanted.ndim == drawn.ndim == 3:
            drawn, wanted = _with_alpha(drawn), _with_alpha(wanted / SHADES if largest > 1 + rtol else wanted)
            atol = max(atol, 0.999 / SHADES)  # what is lost when colours are turned into whole numbers
        elif self.block > 1:
            atol += rtol * largest  # a mean near 0 carries the rounding of the larger values in its block
        if drawn.shape != wanted.shape or not np.array_equal(np.isnan(drawn), np.isnan(wanted)):
            return False
        return close(np.nan_to_num(drawn), np.nan_to_num(wanted), rtol, atol)


def _with_alpha(colours: Numbers) -> Numbers:
    if colours.shape[2] == 3:
        return np.dstack([colours, np.ones(colours.shape[:2])])
    return colours
