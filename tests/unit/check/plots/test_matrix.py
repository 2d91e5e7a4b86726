import numpy as np
import pandas as pd
import pytest

from tests.unit.check.plots.drawing import data, drawn

MATRIX, PHOTO = data["matrix"], data["photo"]


@pytest.mark.parametrize(
    "code",
    [
        "plt.imshow(matrix); plt.colorbar()",
        "plt.imshow(matrix.astype('float32'), origin='lower', norm='log')",
        "plt.imshow(matrix[::-1], extent=(0, 1, 0, 1))",
        "plt.matshow(matrix)",
        "plt.pcolormesh(matrix)",
        "plt.pcolormesh(x, x, matrix, shading='gouraud')",
        "plt.pcolormesh(matrix[::-1]); plt.yticks(x + 0.5, names[::-1])",
        "plt.pcolor(matrix)",
        "plt.gca().pcolorfast([0, 1, 2, 5], [0, 1, 2, 5], matrix)",
        "sns.heatmap(matrix, annot=True)",
        "from sklearn.metrics import ConfusionMatrixDisplay; ConfusionMatrixDisplay(matrix).plot()",
    ],
)
def test_a_matrix(code):
    plot = drawn(code)
    assert (len(plot.matrices), plot.panel_count, plot.series, plot.bars) == (1, 1, [], [])
    for right in (MATRIX, MATRIX.tolist(), pd.DataFrame(MATRIX), pd.DataFrame(MATRIX, dtype="Int64")):
        assert plot.shows_matrix(right)
    for wrong in (MATRIX.T, MATRIX[:, ::-1], MATRIX[:2], MATRIX.reshape(1, 9), MATRIX / 8, MATRIX + 0.001):
        assert not plot.shows_matrix(wrong)


@pytest.mark.parametrize(
    "code",
    [
        "plt.imshow(matrix[::-1])",
        "plt.pcolormesh(matrix[::-1])",
        "sns.heatmap(matrix[::-1])",
        "plt.imshow(matrix, visible=False)",
        "plt.imshow(np.dstack([matrix] * 3))",
        "plt.contourf(matrix); plt.colorbar()",
    ],
)
def test_other_drawings_are_not_the_matrix(code):
    assert not drawn(code).shows_matrix(MATRIX)


@pytest.mark.parametrize(
    "code",
    [
        "sns.heatmap(matrix, mask=matrix > 6)",
        "plt.pcolor(np.ma.masked_greater(matrix, 6))",
        "plt.imshow(np.where(matrix > 6, np.nan, matrix))",
    ],
)
def test_masked_cells_are_nan(code):
    plot = drawn(code)
    assert plot.shows_matrix(np.where(MATRIX > 6, np.nan, MATRIX))
    assert plot.shows_matrix(np.ma.masked_greater(MATRIX, 6))
    assert not plot.shows_matrix(MATRIX)
    assert not plot.shows_matrix(np.where(MATRIX > 6, 0, MATRIX))


@pytest.mark.parametrize("image", ["photo", "photo / 255", "np.dstack([photo / 255, np.ones((2, 3))])"])
def test_colours_run_up_to_1_or_to_255(image):
    plot = drawn(f"plt.imshow({image})")
    assert plot.shows_matrix(PHOTO)
    assert plot.shows_matrix(PHOTO / 255)
    for wrong in (PHOTO[:, :, ::-1], PHOTO[:, :, 0], PHOTO + 1, PHOTO.transpose(1, 0, 2)):
        assert not plot.shows_matrix(wrong)


def test_the_data_of_a_heatmap():
    [matrix] = drawn("sns.heatmap(wide)").matrices
    assert np.array_equal(matrix.values, data["wide"])
    assert (matrix.row_labels, matrix.column_labels, matrix.origin) == (["b", "c", "a"], ["one", "two"], "upper")


def test_large_images_fit_into_a_message_and_one_wrong_cell_is_seen():
    large = np.random.default_rng(0).normal(size=(1201, 1000))
    plot = drawn(
        "large = np.random.default_rng(0).normal(size=(1201, 1000)).astype('float32')\n"
        "for image in (large, -large, matrix): plt.imshow(image); plt.show()"
    )
    assert [each.block for each in plot.matrices] == [2, 2, 1]
    assert plot.shows_matrix(large).size == (1201, 1000)
    large[1200, 999] += 0.01
    assert not plot.shows_matrix(large)
