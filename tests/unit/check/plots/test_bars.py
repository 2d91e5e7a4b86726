import numpy as np
import pandas as pd
import pytest

from tests.unit.check.plots.drawing import data, drawn

NAMES, HEIGHTS, MORE, COUNTS = ["b", "c", "a"], [3, 1, 2], [4, 6, 5], [3, 1, 0, 2]


@pytest.mark.parametrize(
    "code",
    [
        "plt.bar(names, heights)",
        "plt.barh(names, heights)",
        "plt.bar(x, heights, tick_label=names, color=['r', 'g', 'r'], yerr=0.1, log=True)",
        "plt.bar(x[::-1], heights[::-1], align='edge'); plt.xticks(x, ['B', 'C ', 'A'])",
        "for name, height in zip(names, heights): plt.bar(name, height)",
        "for name, height in zip(names, heights): plt.barh(name, height, color='r' if height > 2 else 'b')",
        "plt.bar(names, heights); plt.bar('b', 3, color='r')",
        "for i in x: plt.bar(names[i], heights[i])\nplt.fill_between([-1, 4], 1, 2.5)",
        "wide.one.plot.bar()",
        "wide.one.plot.barh()",
        "sns.barplot(x=names, y=heights)",
        "sns.barplot(x=heights, y=names, hue=names, legend=True)",
        "sns.countplot(kinds[:6], x='name')",
        "sns.histplot(kinds[:6], x='name', shrink=0.8)",
        "sns.catplot(kinds[:6], y='name', kind='count')",
    ],
)
def test_a_bar_chart(code):
    plot = drawn(code)
    assert plot.shows_bars(HEIGHTS)
    assert [label.strip().lower() for label in plot.shows_bars([2, 3, 1], ["a", "b", "c"]).labels] == NAMES
    for wrong in ([3, 1], [3], [1, 2], [2, 1, 3], [3, 1, 2, 0], [3, 1, 0, 2], [3, 1, 2.001], [6, 2, 4], []):
        assert not plot.shows_bars(wrong)
    for wrong in (["a", "b", "c"], ["b", "c", "d"], [0, 1, 2]):
        assert not plot.shows_bars(HEIGHTS, wrong)
    assert not plot.shows_bars([3, 1], ["b", "c"])
    assert not plot.shows_bars([3], ["b"])
    assert not plot.shows_bars([3, 1, 2, 1], [*NAMES, "d"])


@pytest.mark.parametrize(
    "code",
    [
        *(f"plt.hist(values, 4, histtype={kind!r})" for kind in ("bar", "barstacked", "step", "stepfilled")),
        "plt.hist(values, 4, histtype='step', orientation='horizontal')",
        "plt.hist(values, 4, histtype='stepfilled', orientation='horizontal', log=True)",
        "plt.hist(values, 4, rwidth=0.5, log=True)",
        "plt.stairs(counts, edges)",
        "plt.stairs(counts, edges, fill=True, orientation='horizontal')",
        "plt.step(edges, [*counts, 0], where='post')",
        "plt.fill_between(edges, [*counts, 2], step='post')",
        "plt.bar(edges[:-1], counts, width=1, align='edge')",
        "plt.bar([0.5, 1.5, 3.5], [3, 1, 2])",
        "pd.Series(values).plot.hist(bins=4)",
        "pd.Series(values).hist(bins=4)",
        "sns.histplot(values, bins=4, kde=True)",
        "sns.histplot(values, bins=4, element='step')",
        "sns.histplot(values, bins=4, element='step', fill=False)",
        "sns.histplot(y=values, bins=4, element='step')",
        "sns.histplot(y=values, bins=4, element='step', fill=False)",
        "sns.displot(values, bins=4)",
    ],
)
def test_a_histogram(code):
    plot = drawn(code)
    assert plot.shows_bars(COUNTS)
    assert plot.shows_bars(COUNTS, labels=[0.5, 1.5, 2.5, 3.5])
    assert not plot.shows_bars(COUNTS, labels=[1.5, 2.5, 3.5, 4.5])
    for wrong in ([2, 0, 1, 3], [3, 0, 1, 2], [3, 1, 0, 2, 0], [3, 4, 4, 6], np.divide(COUNTS, 6)):
        assert not plot.shows_bars(wrong)


@pytest.mark.parametrize("counts", [[1, 2, 3], [1, 2, 1], [0, 2, 2, 0], [2, 2]])
@pytest.mark.parametrize("style", ["histtype='step'", "histtype='stepfilled', orientation='horizontal'"])
def test_an_outline_is_not_read_sideways(counts, style):
    plot = drawn(f"plt.hist(range({len(counts)}), range({len(counts) + 1}), weights={counts}, {style})")
    assert [list(bars.heights) for bars in plot.bars] == [counts]


@pytest.mark.parametrize(
    ("code", "is_stacked"),
    [
        ("plt.bar(x - 0.2, heights, 0.35, label='one'); plt.bar(x + 0.2, more, 0.35, label='two'); plt.xticks(x, names)", False),
        ("plt.bar(x, heights, 0.3, label='one'); plt.bar(x + 0.6, more, 0.3, label='two'); plt.xticks(x, names)", False),
        ("for i in x: plt.bar([i - 0.2, i + 0.2], wide.iloc[i], 0.4, color=['r', 'b'], label=['one', 'two'])\nplt.xticks(x, names)", False),
        ("wide.plot.bar()", False),
        ("sns.barplot(long, x='name', y='height', hue='group')", False),
        ("plt.bar(names, heights, label='one'); plt.bar(names, more, bottom=heights, label='two')", True),
        ("for n, a, b in zip(names, heights, more): plt.bar(n, a, color='r', label='one'); plt.bar(n, b, bottom=a, color='b', label='two')", True),
        ("wide.plot.barh(stacked=True)", True),
    ],
)  # fmt: skip
def test_groups_and_stacks(code, is_stacked):
    plot = drawn(f"{code}\nplt.legend()")
    for heights, name in ((HEIGHTS, "one"), (MORE, "two")):
        assert set(plot.shows_bars(heights).names) == set(plot.shows_bars(heights, NAMES).names) == {name}
    assert bool(plot.shows_bars([7, 7, 7])) == bool(plot.shows_bars([7, 7, 7], NAMES)) == is_stacked
    assert not plot.shows_bars([3, 6, 2], NAMES)


@pytest.mark.parametrize(
    ("code", "is_stacked"),
    [
        ("plt.hist([values, others], edges)", False),
        ("plt.hist(values, edges, alpha=0.5); plt.hist(others, edges, alpha=0.5)", False),
        *((f"plt.hist([values, others], edges, stacked=True, histtype={kind!r})", True) for kind in ("bar", "step", "stepfilled")),
        ("sns.histplot(samples, x='value', hue='group', bins=4)", False),
        ("sns.histplot(samples, x='value', hue='group', bins=4, multiple='stack', element='step')", True),
        ("sns.histplot(samples, x='value', hue='group', bins=4, multiple='stack', element='step', fill=False)", True),
    ],
)  # fmt: skip
def test_two_histograms(code, is_stacked):
    plot = drawn(code)
    assert plot.shows_bars(COUNTS)
    assert plot.shows_bars([0, 2, 1, 0])
    assert bool(plot.shows_bars([3, 3, 1, 2])) == is_stacked


def test_a_missing_bar_is_a_bar_of_nothing():
    plot = drawn("sns.countplot(kinds, x='name', hue='group')")
    assert plot.shows_bars([1, 0, 1]).names == ["two"]
    assert plot.shows_bars([1, np.nan, 1], NAMES)
    assert plot.shows_bars([1, 1, 0], ["a", "b", "z"])
    assert not plot.shows_bars([1, 1, 0], NAMES)
    assert not plot.shows_bars([4, 1, 3], NAMES)


@pytest.mark.parametrize(
    ("code", "labels", "wrong"),
    [
        ("plt.bar([2020, 2021, 2025], heights)", [2020, 2021, 2025], [2020, 2021, 2026]),
        ("plt.bar(x - 0.2, more, 0.35); plt.bar(x + 0.2, heights, 0.35)", [0, 1, 2], [1, 2, 3]),
        ("pd.Series(heights, [2.0, 0.0, 1.0]).plot.bar()", [2, 0, 1], [0, 1, 2]),
        ("plt.bar(['AA', 'Aa', 'aa'], heights)", ["AA", "Aa", "aa"], ["AA", "aa", "Aa"]),
        ("plt.bar(names, heights); plt.xticks([0, 2])", NAMES, NAMES[::-1]),
        ("pd.Series(heights, [list('aab'), [1, 2, 1]]).plot.bar()", [("a", 1), ("a", 2), ("b", 1)], NAMES),
        ("plt.bar(days, heights)", data["days"], data["days"].shift(1)),
        ("sns.barplot(x=days, y=heights)", data["days"].date, data["days"][::-1]),
        ("pd.Series(heights, months).plot.bar()", data["months"].to_numpy(), data["months"].shift(1)),
    ],
)
def test_labels_may_be_numbers_and_dates(code, labels, wrong):
    plot = drawn(code)
    assert plot.shows_bars(HEIGHTS, labels)
    assert not plot.shows_bars(HEIGHTS, wrong)


@pytest.mark.parametrize(
    "code",
    [
        "plt.plot(heights)",
        "plt.fill_between(x, heights)",
        "plt.bar(heights, x)",
        "plt.bar([0, 0, 0], heights)",
        "plt.bar(x, heights, visible=False)",
        "plt.bar(x, heights)[0].remove()",
        "plt.bar(x, heights); plt.cla(); plt.bar(x, more)",
        "for i in x: plt.bar(i, heights[i]); plt.show()",
        "for i, height in enumerate([3, 1, 2, 9]): plt.bar(i, height, color='r' if height > 5 else 'b')",
        "plt.hist(heights)",
        "plt.hist([]); plt.bar([], []); plt.stairs([], [0])",
    ],
)
def test_other_drawings_are_not_the_bars(code):
    assert not drawn(code).shows_bars(HEIGHTS)


def test_the_data_of_bars():
    plot = drawn("plt.barh([1, 5, 7], [2, -3, np.nan], height=0.5, left=1)")
    [bars] = plot.bars
    assert np.array_equal([bars.positions, bars.widths, bars.heights], [[1, 5, 7], [0.5] * 3, [2, -3, 0]])
    assert (list(bars.bases), bars.horizontal, bars.labels) == ([1, 1, 1], True, [])
    assert plot.shows_bars([2.004, -3, 0], atol=0.005) is bars


def test_expected_values_may_be_pandas_objects():
    plot = drawn("plt.bar(names, heights)")
    counts = pd.Series(HEIGHTS, pd.CategoricalIndex(NAMES), "Int64").sort_values()
    assert plot.shows_bars(counts, counts.index)
    assert plot.shows_bars(data["wide"][["one"]], np.array(NAMES))
    with pytest.raises(ValueError, match="one set of bars"):
        plot.shows_bars(data["wide"])
    with pytest.raises(ValueError, match="one label for each height"):
        plot.shows_bars(HEIGHTS, ["a"])
