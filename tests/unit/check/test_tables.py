"""pandas objects, which are compared by label."""

import datetime as dt
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.check import AnyOf, number, numbers, same
from autograder.check.compare import difference
from autograder.check.differences import Rules
from autograder.check.tolerance import Tolerance

PRICES = pd.Series([1.5, 2.5, np.nan], ["oslo", "paris", "rome"])
SALES = pd.DataFrame(
    {"city": ["Oslo", None], "date": pd.to_datetime(["2026-01-03", None]), "n": [10**9, 2], "price": [0.5, np.nan]},
    index=[4, 7],
)


def message(got, expected, **options):
    return difference(got, expected, Rules(Tolerance(), **options)).sentence()


@pytest.mark.parametrize(
    "got",
    [
        SALES[["price", "n", "date", "city"]],
        SALES.astype(object),
        SALES.convert_dtypes(),
        SALES.astype("category"),
        SALES.astype({"n": "int32", "date": "datetime64[s]", "price": "float32"}),
        SALES.astype({"n": float}),
        SALES.assign(date=[dt.date(2026, 1, 3), None], city=["Oslo", pd.NA]),
        SALES.rename_axis("id").set_axis([4.0, 7.0]),
    ],
)
def test_storage_does_not_matter(got):
    assert same(got, SALES)
    assert same(SALES, got)
    assert same(got[::-1], SALES, any_order=True, ignore_index=True)


@pytest.mark.parametrize(
    ("got", "words"),
    [
        (SALES.assign(date=["2026-01-03", None]), "Column 'date' holds text, not dates."),
        (SALES.assign(date=SALES.date.dt.tz_localize("UTC")), "holds dates with a time zone, not dates."),
        (SALES.astype({"n": str}), "Column 'n' holds text, not numbers."),
        (SALES.assign(n=[10**9 + 1, 2]), "at column 'n', row 4, where it has 1000000001."),
        (SALES.assign(n=[ANY, 2]), "Column 'n' holds"),
        (SALES.assign(n=[[10**9], [2]]), "Column 'n' holds list values, not numbers."),
        (SALES.fillna({"price": 0}), "at column 'price', row 7, where it has 0."),
        (SALES.rename(columns={"n": "count"}), "has no column 'n', and should not have the column 'count'."),
        (SALES.reset_index(drop=True), "has no row 4, and should not have the row 0."),
        (SALES.loc[[4, 7, 7]], "has the row 7 too often."),
        (SALES[::-1], "has its rows in the wrong order: row 7 comes too early."),
        (SALES.to_numpy(), "should be a DataFrame."),
    ],
)
def test_a_message_names_the_column_or_label(got, words):
    assert words in message(got, SALES)


def test_order_and_labels_count_unless_they_are_waived():
    reordered, relabelled = PRICES[::-1], PRICES.set_axis(PRICES.index[::-1])
    assert not same(reordered, PRICES)
    assert same(reordered, PRICES, any_order=True)
    assert not same(reordered, PRICES, ignore_index=True)
    assert not same(relabelled, PRICES)
    assert not same(relabelled, PRICES, any_order=True)
    assert same(relabelled, PRICES, ignore_index=True)
    assert same(reordered.reset_index(drop=True), PRICES, any_order=True, ignore_index=True)


def test_rows_stay_whole_in_any_order():
    expected = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    assert "has (1, 4) in row 0" in message(expected.assign(b=[4, 3]), expected, any_order=True, ignore_index=True)


def test_repeated_labels():
    expected = pd.Series([1, 2, 3], ["a", "a", "b"])
    assert same(expected.iloc[[2, 1, 0]], expected, any_order=True)
    assert "row 'a' (position 0)" in message(expected.iloc[[1, 0, 2]], expected)
    assert not same(pd.Series([1, 3, 2], ["a", "a", "b"]), expected, any_order=True)
    twice = pd.DataFrame([[1, 2]], columns=["a", "a"])
    assert same(twice.copy(), twice)
    assert not same(twice.iloc[:, ::-1], twice)


def test_labels_of_several_levels_and_missing_ones():
    expected = SALES.groupby(["city", "date"], dropna=False).agg({"n": ["min", "max"]})
    assert same(expected.iloc[::-1, ::-1], expected, any_order=True)
    assert not same(expected.swaplevel(), expected, any_order=True)


def test_empty_tables_still_have_columns():
    assert same(pd.DataFrame(columns=SALES.columns), SALES[:0])
    assert not same(pd.DataFrame(), SALES[:0])
    assert not same(SALES[:0], SALES, ignore_index=True)


def test_integers_beside_missing_values_are_exact():
    expected = pd.Series([2**62, None], dtype="Int64")
    assert not same(expected + 1, expected)
    assert same([2**62, None], expected)


def test_what_can_stand_for_a_series():
    assert same(PRICES.to_dict(), PRICES)
    assert same(PRICES.to_frame("price"), PRICES)
    assert not same(PRICES.to_numpy(), PRICES)
    assert same(PRICES.to_numpy()[:, None], PRICES, ignore_index=True)
    assert same([1, 2], pd.Series([1, 2]))
    assert same(pd.Series({("a", 1): 2}).to_dict(), pd.Series({("a", 1): 2}))
    assert same(pd.Series([2]), pd.Series([AnyOf(1, 2)]))


def test_what_a_pandas_result_can_stand_for():
    assert same(PRICES, PRICES.to_numpy())
    assert same(PRICES, PRICES.tolist())
    assert same(PRICES, tuple(PRICES))
    assert same(PRICES[::-1], PRICES.to_dict())
    assert same(PRICES[:1], 1.5)
    assert same(PRICES.index, ["oslo", "paris", "rome"])
    assert same(["oslo", "paris", "rome"], PRICES.index)
    assert same(SALES.date[:1], [dt.datetime(2026, 1, 3)])
    assert same(SALES["n"], SALES[["n"]])
    assert not same(SALES["n"].rename("count"), SALES[["n"]])
    assert numbers(SALES[["n", "price"]]).shape == (2, 2)
    assert (number(PRICES[:1].astype(object)), numbers(SALES)) == (1.5, None)


ROWS = st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 2), st.sampled_from([0.5, 1.5, None])), max_size=3)


@settings(max_examples=60)
@given(ROWS, st.data(), st.booleans(), st.booleans())
def test_tables_are_the_same_exactly_if_their_rows_are(rows, data, any_order, ignore_index):
    others = data.draw(st.permutations(rows) | ROWS)

    def table(rows):
        return pd.DataFrame(rows, columns=["label", "n", "x"]).set_index("label")

    def what_counts(rows):
        texts = [repr(row[1:] if ignore_index else row) for row in rows]
        return sorted(texts) if any_order else texts

    is_same = same(table(others), table(rows), any_order=any_order, ignore_index=ignore_index)
    assert is_same is (what_counts(others) == what_counts(rows))
