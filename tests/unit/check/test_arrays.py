"""Narrow floats, tensors and sparse matrices."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from autograder.check import number, numbers, same
from autograder.check.compare import difference
from autograder.check.descriptions import describe_argument
from autograder.check.differences import Rules
from autograder.check.tolerance import Tolerance


@settings(max_examples=30)
@given(st.integers(0, 1000), st.sampled_from([0.1, 1, 1000]))
def test_float32_in_another_order_is_right_and_float16_is_not(seed, scale):
    A, B = (scale * np.random.default_rng(seed).normal(size=(2, 20, 300))).astype(np.float32)
    expected = A @ B.T
    assert same(sum(np.outer(a, b) for a, b in zip(A.T[::-1], B.T[::-1], strict=True)), expected)
    assert not same(expected * 1.001, expected)
    with np.errstate(over="ignore"):
        assert not same(expected.astype(np.float16), expected)


def test_the_expected_precision_sets_the_tolerance():
    exact = np.array([0.1, 0.7, 1.3])
    assert same(exact, exact.astype(np.float16))
    assert same(exact.astype(np.float32), exact)
    assert not same(exact.astype(np.float16), exact)
    assert not same(np.float32(exact * 1.00005), exact)
    assert not same(exact * 1.00001, np.float32(exact), rtol=1e-7, atol=0)
    assert not same(np.float32([1e6, 1.01]), np.float32([1e6, 1]))


def test_sparse_matrices_are_compared_by_value_and_stay_sparse():
    def matrix(values, rows, columns):
        return sparse.coo_array((values, (rows, columns)), shape=(10**6, 10**6))

    expected = matrix([2.0, 3.0], [5, 9], [7, 1]).tocsr()
    assert same(matrix([3.0, 1.0, 1.0, 0.0], [9, 5, 5, 0], [1, 7, 7, 0]), expected)
    wrong = difference(matrix([2.0], [5], [7]), expected, Rules(Tolerance()))
    assert "at index (9, 1), where it has 0." in wrong.sentence()
    assert not same(expected, np.eye(2))
    assert not same(np.eye(2), expected)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.dok_array, sparse.lil_array])
def test_sparse_and_dense_are_alike(form):
    assert same(form(np.eye(2)), np.eye(2))
    assert same(form(np.eye(2)), [[1, 0], [0, 1]])
    assert same(np.eye(2), form(np.eye(2)))
    assert not same(form(np.ones((2, 2))), form(np.eye(2)))


@pytest.mark.long
def test_tensors():
    torch = pytest.importorskip("torch")
    z = torch.randn(8, 50, generator=torch.Generator().manual_seed(0), requires_grad=True)
    assert same(z.exp() / z.exp().sum(1, keepdim=True), z.softmax(1))
    assert not same(z.softmax(0), z.softmax(1))
    assert not same(z.half(), z)
    assert not same(z.bfloat16(), z)
    assert same(z, z.bfloat16())
    assert not same(z * 1.1, z.bfloat16())
    assert same(z.tolist(), z)
    assert same(z.detach().to_sparse(), z)
    assert same([z.sum(), z.mean()], [z.sum().item(), z.mean().item()])
    assert same(z.sum(), pytest.approx(z.sum().item()))
    assert not same(torch.tensor([10**9 + 1]), torch.tensor([10**9]))
    assert (number(z[0, 0]), numbers(z).shape) == (z[0, 0].item(), (8, 50))
    assert describe_argument(z) == "a tensor of shape (8, 50)"
