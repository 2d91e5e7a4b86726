import numpy as np
import pytest
import solution

from autograder.check import expect, forbid, same

X = np.random.default_rng(1).normal(size=(20, 3))
y = X @ [1, 2, 3] + 4


def test_LinearRegressionGD(student):
    """fit learns coef_ and intercept_ by descent, and predict uses them."""
    forbid(student.LinearRegressionGD, "numpy.linalg", "sklearn")
    got = student.LinearRegressionGD(lr=0.05, n_iter=50).fit(X, y)
    wanted = solution.LinearRegressionGD(lr=0.05, n_iter=50).fit(X, y)
    assert same(got.coef_, wanted.coef_), "coef_ is not right."
    assert same(got.predict(X), wanted.predict(X)), "predict is not right."


def test_mse(student):
    """mse gives the root if squared is False, and refuses unequal lengths."""
    assert same(student.mse(y, y + 2, squared=False), 2), "With squared=False, give the root."
    with pytest.raises(ValueError):
        student.mse(y, y[:1])


def test_batches(student):
    """batches yields the rows in slices."""
    expect(student.batches, like=solution.batches, on=[(X, 6)])


def test_make_schedule(student):
    """make_schedule returns a function of the step."""
    expect(student.make_schedule(0.5, 2), like=solution.make_schedule(0.5, 2), on=[(0,), (3,)])


def test_pairwise(student):
    """pairwise gives the squared distances, with no loop."""
    expect(student.pairwise, like=solution.pairwise, on=[(X, X[:4])])
    forbid(student.pairwise, loops=True)
