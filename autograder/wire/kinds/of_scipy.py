"""SciPy's sparse matrices."""

from typing import Any

from scipy import sparse

from autograder.wire.kinds.base import LARGEST, Kind, Parts, require
from autograder.wire.kinds.of_numpy import build_array, split_array
from autograder.wire.kinds.of_python import typed

FORMATS = ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
TYPES = {name: getattr(sparse, name) for each in FORMATS for name in (f"{each}_array", f"{each}_matrix")}
MOST_DIAGONAL_CELLS = LARGEST // 8


def _split(matrix: Any) -> Parts:
    entries = matrix.tocoo()
    shape = tuple(map(int, matrix.shape))
    return type(matrix).__name__, shape, split_array(entries.data), *map(split_array, entries.coords)


def _build(name: str, shape: tuple[int, ...], values: Any, *places: Any) -> Any:
    """Coordinates are the one format whose indices SciPy checks in full."""
    require(0 < len(shape) <= 2 and all(0 <= typed(size, int) <= LARGEST // 8 for size in shape))
    entries = sparse.coo_array((build_array(*values), tuple(build_array(*each) for each in places)), shape)
    if name.startswith("dia"):  # each diagonal that holds an entry is stored whole
        require(len(set((entries.col - entries.row).tolist())) * max(shape) <= MOST_DIAGONAL_CELLS)
    return TYPES[name](entries)


KINDS = (Kind("scipy sparse", tuple(TYPES.values()), _split, _build),)
