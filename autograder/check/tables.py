"""Compares a result with a pandas Series or DataFrame, by label."""

import sys
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autograder.check.columns import FLAGS, cells_of, kinds_of, labels_of
from autograder.check.descriptions import counted, describe
from autograder.check.differences import Compare, Difference, Rules
from autograder.check.expected import APPROX, AnyOf
from autograder.check.pairing import first_unpaired
from autograder.check.values import Array, is_frame, is_number, is_series, is_sparse, items_of, number_array


@dataclass(frozen=True)
class Column:
    """A column of the result, beside the expected column of the same name."""

    place: tuple[str, ...]  # such as ("column 'city'",); empty for a Series
    got: Array
    expected: Array


def table_difference(got: Any, expected: Any, rules: Rules, compare: Compare) -> Difference | None:
    """Compare a result with a Series or a DataFrame. The names of a Series and of an index do not count.

    For a Series, these count too: a DataFrame of one column; a dict, whose keys are its labels; and a list or an
    array, whose labels are 0, 1, 2 and so on. For a DataFrame of one column, so does a Series of that name.
    """
    table = _as_series(got, expected, rules) if is_series(expected) else _as_frame(got, expected)
    if table is None:
        wanted = "a Series, with its labels" if is_series(expected) else "a DataFrame"
        return Difference(got, expected, f"should be {wanted}", "wrong-type")
    if is_series(expected):
        columns = [Column((), cells_of(table), cells_of(expected))]
    else:
        names, wanted_names = labels_of(table.columns), labels_of(expected.columns)
        problem = _label_problem(names, wanted_names, "column")
        if problem:
            return Difference(got, expected, problem, "wrong-labels")
        columns = [
            Column((f"column {describe(names[i])}",), cells_of(table.iloc[:, i]), cells_of(expected.iloc[:, j]))
            for j, i in enumerate(_positions(names, wanted_names))
        ]
    rows = Rows(labels_of(table.index), labels_of(expected.index), columns, rules, compare)
    wrong = rows.difference()
    if wrong is None:
        return None
    return replace(_wrong_kind(columns) or wrong, got=got, expected=expected)


def _as_series(got: Any, expected: Any, rules: Rules) -> Any:
    """Return the result as a Series, or None if it cannot stand for the expected one."""
    pandas = sys.modules["pandas"]
    if is_series(got):
        return got
    if is_frame(got):
        return got.iloc[:, 0] if got.shape[1] == 1 else None
    if is_sparse(got):
        return None
    if isinstance(got, Mapping):
        return pandas.Series(_objects(got.values()), pandas.Index(_objects(got), dtype=object), dtype=object)
    if not rules.ignore_index and labels_of(expected.index) != list(range(len(expected))):
        return None
    array = number_array(got)
    items = list(array.flat) if array is not None and array.ndim <= 1 and expected.dtype != object else items_of(got)
    return None if items is None else pandas.Series(_objects(items), dtype=object)


def _objects(items: Any) -> Array:
    """Return the items as they are, in an array. From a list, pandas would round integers that stand among floats."""
    return np.fromiter(items, object, len(items))


def _as_frame(got: Any, expected: Any) -> Any:
    if is_series(got) and expected.shape[1] == 1:
        return got.to_frame()
    return got if is_frame(got) else None


def _label_problem(labels: list[Hashable], wanted: list[Hashable], noun: str) -> str:
    """Say which label is missing, extra or repeated. Return "" if the labels differ at most in order."""
    counts, wanted_counts = Counter(labels), Counter(wanted)
    missing = [label for label in wanted_counts if label not in counts]
    extra = [label for label in counts if label not in wanted_counts]
    problems = []
    if missing:
        problems.append(f"has no {noun} {describe(missing[0])}")
    if extra:
        problems.append(f"should not have the {noun} {describe(extra[0])}")
    if problems:
        return ", and ".join(problems)
    for label, count in counts.items():
        if count != wanted_counts[label]:
            return f"has the {noun} {describe(label)} too {'often' if count > wanted_counts[label] else 'seldom'}"
    return ""


def _positions(labels: list[Hashable], wanted: list[Hashable]) -> list[int]:
    """Return where each wanted label stands. A label that is repeated is taken in the order in which it occurs."""
    positions: dict[Hashable, deque[int]] = defaultdict(deque)
    for i, label in enumerate(labels):
        positions[label].append(i)
    return [positions[label].popleft() for label in wanted]


def _wrong_kind(columns: list[Column]) -> Difference | None:
    """Find a column that holds another kind of value, which says more than any one wrong cell."""
    for column in columns:
        if any(isinstance(cell, AnyOf | APPROX) for cell in column.expected):
            continue
        kinds, wanted = kinds_of(column.got), kinds_of(column.expected)
        if wanted == {FLAGS} and kinds <= {FLAGS, "numbers"}:  # 1 and 0 may stand for them
            continue
        if len(wanted) == 1 and kinds - wanted:
            problem = f"holds {min(kinds - wanted)}, not {min(wanted)}"
            return Difference(None, None, problem, "wrong-type", column.place)
    return None


@dataclass(frozen=True)
class Rows:
    """The rows of two tables that have the same columns."""

    labels: list[Hashable]
    wanted_labels: list[Hashable]
    columns: list[Column]
    rules: Rules
    compare: Compare

    def difference(self) -> Difference | None:
        """Find the first row that is missing, extra, wrong or out of order. The caller fills in the two tables."""
        count, wanted_count = len(self.labels), len(self.wanted_labels)
        if not self.rules.ignore_index:
            problem = _label_problem(self.labels, self.wanted_labels, "row")
            if problem:
                return Difference(None, None, problem, "wrong-labels")
        if count != wanted_count:
            problem = f"has {counted(count, 'row')}, and should have {wanted_count} here"
            return Difference(None, None, problem, "wrong-shape")
        order = list(range(count)) if self.rules.ignore_index else _positions(self.labels, self.wanted_labels)
        wrong = self._wrong_cell(order)
        if wrong is None:
            return None if self.rules.any_order else self._wrong_order(order)
        labels_fix_the_pairs = not self.rules.ignore_index and len(set(self.labels)) == count
        if self.rules.any_order and not labels_fix_the_pairs:
            return self._row_without_match()
        return wrong

    def _wrong_cell(self, order: list[int]) -> Difference | None:
        """Compare each expected row with the row of the result whose position `order` gives."""
        for column in self.columns:
            cells = column.got[order]
            miss = self._first_miss(cells, column.expected)
            if miss is not None:
                return Difference(None, None, place=(*column.place, self._row_name(order[miss])), found=cells[miss])
        return None

    def _first_miss(self, cells: Array, expected: Array) -> int | None:
        if cells.dtype != object and expected.dtype != object:
            return self.rules.tolerance.first_miss(cells, expected)
        for i, (cell, wanted) in enumerate(zip(cells, expected, strict=True)):
            if not self._fits(cell, wanted):
                return i
        return None

    def _fits(self, cell: Any, expected: Any) -> bool:
        if type(cell) is str and type(expected) is str:
            return cell == expected
        if is_number(expected):  # even where it is stored as NumPy's, a list of one number is not that number
            return is_number(cell) and self.rules.tolerance.accepts(cell, expected)
        return self.compare(cell, expected, self.rules.for_items()) is None

    def _wrong_order(self, order: list[int]) -> Difference | None:
        for position, actual in enumerate(order):
            if position != actual:
                problem = f"has its rows in the wrong order: {self._row_name(position)} comes too early"
                return Difference(None, None, problem, "wrong-row-order")
        return None

    def _row_without_match(self) -> Difference | None:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, labels in enumerate((self.labels, self.wanted_labels)):
            for i, label in enumerate(labels):
                groups[None if self.rules.ignore_index else label][side].append(i)
        for positions, wanted_positions in groups.values():
            rows = [tuple(column.got[i] for column in self.columns) for i in positions]
            wanted = [tuple(column.expected[i] for column in self.columns) for i in wanted_positions]
            left = first_unpaired(rows, wanted, lambda row, other: all(map(self._fits, row, other)))
            if left is not None:
                shown = describe(rows[left][0] if len(self.columns) == 1 else rows[left])
                problem = f"has {shown} in {self._row_name(positions[left])}, which is wrong or there too often"
                return Difference(None, None, problem)
        return None

    def _row_name(self, position: int) -> str:
        name = f"row {describe(self.labels[position])}"
        return name if self.labels.count(self.labels[position]) == 1 else f"{name} (position {position})"
