import pytest

from autograder.check import Failure
from tests.unit.check.plots.drawing import drawn


@pytest.mark.parametrize(
    ("code", "figures", "panels"),
    [
        ("plt.plot(heights); plt.plot(more); plt.show()", 1, 1),
        ("plt.plot(heights); plt.show(); plt.clf(); plt.close('all')", 1, 1),
        ("plt.figure(); wide.plot()", 1, 1),
        ("for y in (heights, more): plt.plot(y); plt.show()", 2, 2),
        ("for y in (heights, more): plt.plot(y); plt.close()", 2, 2),
        ("for y in (heights, more): plt.figure(); plt.plot(y)", 2, 2),
        ("for y in (heights, more): plt.figure(1); plt.plot(y)", 1, 1),
        ("for axes in plt.subplots(1, 3, sharey=True)[1][:2]: axes.plot(heights)", 1, 2),
        ("wide.plot(secondary_y='two')", 1, 1),
        ("plt.plot(heights); plt.colorbar(plt.cm.ScalarMappable(), ax=plt.gca())", 1, 1),
        ("sns.relplot(long, x='name', y='height', col='group')", 1, 2),
        ("figure = Figure(); figure.subplots().plot(heights); return figure", 1, 1),
        ("axes = Figure().subplots(2); axes[0].plot(heights); axes[1].plot(more); return axes", 1, 2),
        ("axes = Figure().subfigures(2)[0].subplots(); axes.plot(heights); return {'axes': axes}", 1, 1),
        ("figure, axes = plt.subplots(); axes.plot(heights); plt.close(); return figure, axes", 1, 1),
    ],
)
def test_figures_and_panels_are_counted(code, figures, panels):
    plot = drawn(code)
    assert (plot.figure_count, plot.panel_count) == (figures, panels)
    assert plot.shows([3, 1, 2])
    assert (plot.series[-1].figure, plot.series[-1].panel) == (figures - 1, panels - 1)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("plt.plot(x); plt.title('t'); plt.xlabel('x'); plt.ylabel('y'); plt.show()", ("t", "x", "y")),
        ("plt.plot(x); plt.title('t', loc='left'); plt.twinx().set_ylabel('y')", ("t", "", "y")),
        ("plt.plot(x); f = plt.gcf(); f.suptitle('t'); f.supxlabel('x'); f.supylabel('y')", ("t", "x", "y")),
        ("plt.plot(x); plt.show(); plt.title('t'); plt.xlabel('x'); plt.ylabel('y')", ("", "", "")),
        ("axes = plt.gca(); axes.plot(x); plt.show(); axes.set(title='t', xlabel='x', ylabel='y')", ("", "", "")),
        ("plt.imshow(matrix); plt.colorbar(label='y').ax.set(title='t', xlabel='x')", ("", "", "")),
    ],
)
def test_the_words_are_those_that_the_student_sees_on_the_plot(code, words):
    plot = drawn(code)
    assert (plot.title, plot.x_label, plot.y_label) == words


def test_scales_are_not_those_of_a_colour_bar():
    plot = drawn("plt.scatter(heights, more, c=more, norm='log'); plt.colorbar(); plt.xscale('symlog')")
    assert (plot.x_scale, plot.y_scale) == ("log", "linear")


def test_a_blank_label_is_no_label():
    with pytest.raises(Failure, match="The x axis has no label"):
        drawn("plt.plot(x); plt.xlabel(' '); plt.ylabel('y')").require_labels()


@pytest.mark.parametrize("code", ["plt.figure()", "plt.xlabel('x'); plt.show()", "Figure().subplots().plot(x)"])
def test_empty_and_lost_figures_are_no_plot(code):
    with pytest.raises(Failure, match="f drew nothing"):
        drawn(code)


@pytest.mark.parametrize(
    "code",
    [
        "plt.pie(heights)",
        "plt.boxplot(values, patch_artist=True); plt.violinplot(values)",
        "plt.hexbin(heights, more, gridsize=3); plt.quiver(x, x)",
        "axes = plt.subplot(projection='3d'); axes.bar(x, heights); axes.scatter(x, x, x); axes.plot(x, x, x)",
        "plt.subplot(projection='polar').bar(x, heights)",
        "plt.errorbar(x, heights, 1, label='a'); plt.stem(more, label='b'); plt.axhspan(0, 1, label='c'); plt.legend()",
    ],
)
def test_other_kinds_of_plot_have_their_words(code):
    assert drawn(f"{code}; plt.title('t')").title == "t"


def test_a_pyplot_function_that_was_overwritten_is_put_back():
    drawn("plt.plot([1, 2])\nplt.xlabel = 'step'")
    assert drawn("plt.plot([1, 2])\nplt.xlabel('step')").x_label == "step"
