import base64
import io

import numpy as np
import pytest
from IPython.core.pylabtools import print_figure
from matplotlib.figure import Figure
from PIL import Image

from autograder.kernel.inside.pictures import as_png


def pixels_of(png):
    Image.open(io.BytesIO(base64.b64decode(png))).verify()
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png))))


@pytest.mark.parametrize("background", ["white", "none"])
def test_a_figure_within_its_edges_is_kept_whole(background):
    figure = Figure(figsize=(1.51, 1), facecolor=background)
    figure.add_subplot(xticks=[], yticks=[]).imshow(np.random.default_rng(0).random((9, 9, 4)))
    assert np.array_equal(pixels_of(as_png(figure)), pixels_of(print_figure(figure, bbox_inches=None, base64=True)))


def test_a_figure_that_spills_over_is_cropped_as_ipython_crops_it():
    figure = Figure(figsize=(2, 2))
    axes = figure.add_subplot()
    axes.plot([1, 2], label="a long name")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    assert np.array_equal(pixels_of(as_png(figure)), pixels_of(print_figure(figure, base64=True)))


def test_an_empty_figure_has_no_picture():
    assert as_png(Figure()) is None
