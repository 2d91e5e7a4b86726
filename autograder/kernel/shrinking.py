"""Makes a large matrix small enough to be sent. The kernel and the checks do it alike, so that they can compare."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_floats(values: Any) -> NDArray[np.float64]:
    """Return an array of floats, with NaN in the cells that a plot leaves blank: the masked and the infinite."""
    floats: NDArray[np.float64] = np.ma.filled(np.ma.asarray(values, float), np.nan)
    return np.where(np.isfinite(floats), floats, np.nan)


def block_means(values: NDArray[Any], side: int) -> NDArray[np.float64]:
    """Return the mean of each block of `side` rows and columns. Blank cells are left out, and a blank block is NaN."""
    if side == 1:
        return as_floats(values)
    columns = np.arange(0, values.shape[1], side)
    means = []
    for row in range(0, len(values), side):  # a band at a time, since floats take eight times the memory of a photo
        band = as_floats(values[row : row + side])
        with np.errstate(all="ignore"):
            sums = np.add.reduceat(np.nansum(band, axis=0), columns)
            means.append(sums / np.add.reduceat(np.isfinite(band).sum(axis=0), columns))
    return np.array(means)
