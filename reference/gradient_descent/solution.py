"""The reference solution. It also stands in for a student's wrong helper, so it takes rows and columns alike."""

from typing import Any

import edition
import numpy as np
from lab import with_ones

Array = Any  # a student's code may pass a list or a column, where the checks pass a flat array
Run = tuple[Array, list[float]]


def _errors(X: Array, y: Array, theta: Array) -> Array:
    return np.atleast_2d(X) @ np.ravel(theta) - np.ravel(y)


def compute_cost(X: Array, y: Array, theta: Array) -> float:
    errors = _errors(X, y, theta)
    return edition.COST_FACTOR * (errors @ errors) / len(errors)


def compute_gradient(X: Array, y: Array, theta: Array) -> Array:
    errors = _errors(X, y, theta)
    return edition.GRADIENT_FACTOR / len(errors) * (errors @ np.atleast_2d(X))


def normal_equation(X: Array, y: Array) -> Array:
    return np.linalg.solve(X.T @ X, X.T @ np.ravel(y))


def batch_gradient_descent(X: Array, y: Array, theta: Array, learning_rate: float, n_iterations: int) -> Run:
    theta, cost_history = np.ravel(theta), []
    for _ in range(n_iterations):
        theta = theta - learning_rate * compute_gradient(X, y, theta)
        cost_history.append(compute_cost(X, y, theta))
    return theta, cost_history


def descend_until_converged(
    X: Array, y: Array, theta: Array, learning_rate: float, tolerance: float, max_iterations: int
) -> tuple[Array, int]:
    theta = np.ravel(theta)
    for n_steps in range(1, max_iterations + 1):
        move = learning_rate * compute_gradient(X, y, theta)
        theta = theta - move
        if np.abs(move).max() < tolerance:
            return theta, n_steps
    return theta, max_iterations


def stochastic_gradient_descent(
    X: Array, y: Array, theta: Array, learning_rate: float, n_epochs: int, rng: np.random.Generator
) -> Run:
    return minibatch_gradient_descent(X, y, theta, learning_rate, n_epochs, 1, rng)


def minibatch_gradient_descent(
    X: Array, y: Array, theta: Array, learning_rate: float, n_epochs: int, batch_size: int, rng: np.random.Generator
) -> Run:
    theta, cost_history = np.ravel(theta), []
    for _ in range(n_epochs):
        order = rng.permutation(len(y))
        for start in range(0, len(y), batch_size):
            rows = order[start : start + batch_size]
            theta = theta - learning_rate * compute_gradient(X[rows], y[rows], theta)
        cost_history.append(compute_cost(X, y, theta))
    return theta, cost_history


def standardize(features: Array) -> tuple[Array, Array, Array]:
    mean, std = features.mean(axis=0), features.std(axis=0)
    return (features - mean) / std, mean, std


def predict(new_features: Array, mean: Array, std: Array, theta: Array) -> Array:
    return with_ones((new_features - mean) / std) @ np.ravel(theta)
