import numpy as np
import solution
import torch

from autograder.check import expect, points, same

X = np.random.default_rng(1).normal(size=(40, 2)) * [1, 100]
y = (X[:, 0] + X[:, 1] / 100 > 0).astype(int)


def test_softmax(student):
    """softmax works row by row."""
    expect(student.softmax, like=solution.softmax, on=[(torch.tensor([[1.0, 2, 3], [0, 5, 1]]),)])


def test_make_mlp(student):
    """With the same weights, make_mlp computes what the reference does."""
    net, wanted, inputs = student.make_mlp(4, 8, 3), solution.make_mlp(4, 8, 3), torch.randn(5, 4)
    net.load_state_dict(dict(zip(net.state_dict(), wanted.state_dict().values())))  # its layers may have any names
    assert isinstance(net, torch.nn.Module)
    assert same(net(inputs), wanted(inputs)), "The output is not right."


@points(seconds=30)
def test_train_line(student):
    """train_line takes steps with Adam."""
    expect(student.train_line, like=solution.train_line, on=[(np.array([1.0, 2]), np.array([3.0, 5]), 30)])


def test_fit_model(student):
    """fit_model returns a fitted classifier."""
    assert student.fit_model(X[:30], y[:30]).score(X[30:], y[30:]) >= 0.8, "It is not accurate enough."


def test_plot_hist(student):
    """The histogram has five bins."""
    assert student.plot_hist.draw(X[:, 0]).shows_bars(np.histogram(X[:, 0], 5)[0]), "The bars are not right."


def test_plot_confusion(student):
    """The heatmap shows the confusion matrix."""
    plot = student.plot_confusion.draw([0, 0, 0, 1, 1, 1], [0, 1, 1, 1, 1, 1])
    assert plot.shows_matrix([[1, 2], [0, 3]]), "The matrix is not right."
