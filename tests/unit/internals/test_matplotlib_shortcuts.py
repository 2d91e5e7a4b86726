"""The shortcuts stay in a process once they are installed, so they are installed only in a fork."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from autograder.internals import matplotlib_shortcuts


def logarithmic(figure):
    axes = figure.add_subplot(title="$x^2$", xlabel="step", ylabel="cost")
    axes.semilogy([0.1, 50, 3], label="rate")
    axes.grid(which="both")
    axes.legend()


def ticks_changed_one_by_one(figure):
    axes = figure.add_subplot(xlabel="step")
    axes.bar(list("abcde"), range(5))
    axes.tick_params(direction="in", length=9, top=True, labelrotation=30)
    axes.get_xticklabels()[2].set(color="red", fontweight="bold", fontsize=15)
    axes.get_ygridlines()[2].set(visible=True, linestyle=":")
    axes.get_yticklines()[4].set(marker="o", fillstyle="left")


def shared_and_polar(figure):
    left = figure.add_subplot(131, ylabel="cost")
    figure.add_subplot(132, sharey=left, ylabel="cost").twinx().plot([1e7, 3e7])
    figure.add_subplot(133, polar=True).plot([0, 1], [1, 2])
    figure.align_labels()
    figure.set_layout_engine("tight")


def one_text_in_many_looks(figure):
    looks = [{}, {"ha": "right"}, {"va": "top"}, {"ma": "right"}, {"linespacing": 2}, {"size": 6}, {"rotation": 40}]
    looks += [{"rotation": 40, "rotation_mode": "anchor"}, {"parse_math": False, "ha": "right"}, {"wrap": True}]
    for place, look in enumerate(looks):
        figure.text(place / 10, 0.5, "one $x$\nor two", **look)


def pixels_of(plot, settings):
    with matplotlib.rc_context(settings):
        figure = Figure(figsize=(4, 2), dpi=60)
        plot(figure)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return bytes(canvas.buffer_rgba())


def gallery():
    other_fonts = {"font.sans-serif": ["STIXGeneral"], "mathtext.fontset": "cm"}
    plots = [(logarithmic, {}), (logarithmic, other_fonts), (ticks_changed_one_by_one, {}), (shared_and_polar, {})]
    return [pixels_of(*each) for each in [*plots, (one_text_in_many_looks, {})]]


def in_a_fork(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function).result()


def gallery_in_a_fork_of_a_warm_parent():
    matplotlib_shortcuts.install()
    pixels_of(logarithmic, {})
    return in_a_fork(gallery_without_the_parents_fonts)


def gallery_without_the_parents_fonts():
    for entry in os.scandir("/proc/self/fd"):
        if entry.is_file() and os.path.realpath(entry).endswith(".ttf"):
            os.dup2(os.open(os.devnull, os.O_RDONLY), int(entry.name))
    return gallery()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_no_pixel_changes():
    assert in_a_fork(gallery_in_a_fork_of_a_warm_parent) == gallery()


def test_a_copied_tick_shares_nothing_that_changes_in_place():
    model = Figure().add_subplot().xaxis.get_major_ticks(2)[1]
    duplicate = matplotlib_shortcuts._copy_of_tick(model)
    parts = [(getattr(model, name), getattr(duplicate, name)) for name in matplotlib_shortcuts.PARTS_OF_A_TICK]
    shared = {
        name
        for old, new in [(model, duplicate), *parts]
        for name, value in vars(old).items()
        if value is vars(new)[name] and not isinstance(value, str | int | float | tuple | np.generic | None)
    }
    owners = {"_axes", "figure", "_parent_figure", "stale_callback"}
    only_replaced = {"_transform", "clipbox", "_clippath", "_path_effects", "_marker", "_path", "_xorig", "_yorig"}
    assert shared <= owners | only_replaced | {"_x", "_y", "_xy"}
