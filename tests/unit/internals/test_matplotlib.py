import matplotlib
import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib_inline import backend_inline

from autograder.internals.matplotlib import (
    INLINE,
    counts_periods,
    is_colour_bar,
    mesh_values,
    only_new_figures,
    period_starts,
    replace_windows_by_inline,
    twins,
)
from tests.unit.internals.shell import kernel_shell


def test_figures_stay_inline_and_can_be_kept_open(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(backend_inline, "display", lambda figure, **_: shown.append(figure))
    with monkeypatch.context() as patch, matplotlib.rc_context(), kernel_shell(tmp_path) as shell:
        patch.setattr(matplotlib, "use", matplotlib.use)  # to put them back
        patch.setattr(pyplot, "switch_backend", pyplot.switch_backend)
        patch.setenv("MPLBACKEND", "agg")
        magic = replace_windows_by_inline(shell)
        matplotlib.use("pdf")
        assert matplotlib.get_backend() == "pdf"
        pyplot.switch_backend("TkAgg")
        assert matplotlib.get_backend() == INLINE
        figure = pyplot.figure()
        handed = []
        with only_new_figures(handed.append) as opened:
            first = pyplot.gcf()
            pyplot.show()
            second = pyplot.gcf()
            pyplot.close()
            assert (opened, handed, pyplot.get_fignums()) == ([first, second], [first], [])
            assert figure not in opened
        assert (shown, pyplot.gcf()) == ([], figure)
        magic("widget")
        with only_new_figures(handed.append):
            window = pyplot.gcf()
            pyplot.show()
            assert pyplot.gcf() is window
        shell.events.trigger("post_execute")  # as at the end of a cell
        assert (shown, pyplot.get_fignums()) == ([figure], [figure.number])
        magic("inline")
        pyplot.show()
        assert pyplot.get_fignums() == []
    pyplot.switch_backend("agg")


def test_colour_bars_and_twins_are_told_from_other_axes():
    figure = Figure()
    left, right = figure.subplots(1, 2, sharex=True)
    twin = left.twinx()
    bar = figure.colorbar(right.imshow([[1]])).ax
    assert [axes for axes in figure.axes if is_colour_bar(axes)] == [bar]
    assert (set(twins(left)), twins(right)) == ({left, twin}, [right])


def test_a_mesh_keeps_its_masked_cells():
    mesh = Figure().subplots().pcolor([[1, np.nan], [3, 4]])
    assert mesh_values(mesh).tolist() == [[1, None], [3, 4]]


def test_pandas_counts_regular_dates_in_periods():
    axes = Figure().subplots()
    pd.Series([1, 2], pd.date_range("2024-01-31", periods=2, freq="ME")).plot(ax=axes)
    assert (counts_periods(axes.xaxis), counts_periods(axes.yaxis)) == (True, False)
    starts = period_starts(axes.xaxis, axes.lines[0].get_xydata()[:, 0])
    assert np.array_equal(starts, np.array(["2024-01-01", "2024-02-01"], "datetime64[D]"))
