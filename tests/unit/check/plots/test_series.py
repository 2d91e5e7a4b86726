import numpy as np
import pandas as pd
import pytest

from tests.unit.check.plots.drawing import data, drawn

HEIGHTS, DAYS, MONTHS = [3, 1, 2], data["days"], data["months"]


def test_values_alone_must_come_in_order_over_increasing_x():
    plot = drawn("plt.plot([0, 5], [9, 4], label='line'); plt.plot([5, 0], [8, 3]); plt.legend()")
    assert plot.shows([9, 4]).names == ["line"]
    assert plot.shows([4, 9]) is None
    assert plot.shows([8, 3]) is None


def test_points_may_come_in_any_order():
    plot = drawn("plt.scatter([0, 5], [9, 4])")
    assert plot.shows([4, 9], x=[5, 0])
    assert plot.shows([4, 9], x=[0, 5]) is None


def test_a_line_needs_two_different_points_on_it():
    plot = drawn("plt.plot([0, 2], [1, 7]); plt.plot([0, 0], [2, 2]); plt.axline((0, 5), slope=2)")
    assert plot.shows_line(1, 3)
    assert plot.shows_line(5, 2)
    assert plot.shows_line(1, 3.5) is None
    assert plot.shows_line(2, 3) is None


def test_nan_is_a_gap():
    means = pd.Series([1.0, 3, 7]).rolling(2).mean()
    plot = drawn("plt.plot([np.nan, 2, 5])")
    assert plot.shows(means)
    assert plot.shows(means, means.index)


@pytest.mark.parametrize(
    ("code", "x", "wrong"),
    [
        ("plt.plot(names, heights)", data["names"], ["a", "b", "c"]),
        ("plt.scatter(names[::-1], heights[::-1])", pd.Series(data["names"]), ["b", "c", "d"]),
        ("wide.one.plot()", data["wide"].index, ["a", "b", "c"]),
        ("plt.plot(['10', '20', '50'], heights)", [10, 20, 50], [10, 20, 30]),
        ("plt.plot(days, heights)", DAYS, DAYS + pd.Timedelta(minutes=1)),
        ("plt.plot(days.tz_localize('Asia/Tokyo'), heights)", DAYS.tz_localize("Asia/Tokyo"), DAYS),
        ("plt.plot(days.astype(str), heights)", DAYS.to_numpy(), DAYS.shift(1)),
        ("sns.relplot(x=days, y=heights, kind='line')", list(DAYS.date), DAYS[::-1]),
        ("pd.Series(heights, days).plot()", ["2024-03-01", "2024-03-02", "2024-03-03"], DAYS.shift(-1)),
        ("pd.Series(heights, months).plot()", MONTHS, MONTHS.shift(1)),
        ("pd.Series(heights, months.to_period()).plot()", MONTHS.to_period(), DAYS),
    ],
)
def test_x_may_be_categories_or_dates(code, x, wrong):
    plot = drawn(code)
    assert plot.shows(HEIGHTS, x)
    assert not plot.shows(HEIGHTS, wrong)
    assert not plot.shows([3, 1, 2.1], x)


def test_positions_still_count_on_an_axis_with_names():
    assert drawn("plt.plot(names, heights)").shows(HEIGHTS, x=[[0], [1], [2]])
    assert drawn("plt.scatter(1, 2); plt.xticks(x, names)").shows(2, x=1)


def test_y_may_be_categories():
    assert drawn("plt.scatter(heights, names)").shows(["a", "b", "c"], x=[2, 3, 1])


def test_only_some_of_many_categories_need_a_tick():
    plot = drawn("pd.Series(range(12), list('abcdefghijkl')).plot()")
    assert plot.shows(np.arange(12), list("abcdefghijkl"))
    assert not plot.shows(np.arange(12), list("bcdefghijklm"))
