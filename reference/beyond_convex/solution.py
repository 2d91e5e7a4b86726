"""The reference solution."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Landscape = Callable[[Array], float]
Gradient = Callable[[Array], Array]


def descend(gradient: Gradient, start: Array, learning_rate: float, n_steps: int) -> Array:
    return momentum_descent(gradient, start, learning_rate, 0, n_steps)


def momentum_descent(gradient: Gradient, start: Array, learning_rate: float, momentum: float, n_steps: int) -> Array:
    path, velocity = [start], np.zeros(1)
    for _ in range(n_steps):
        velocity = momentum * velocity - learning_rate * np.ravel(gradient(path[-1]))
        path.append(path[-1] + velocity)
    return np.array(path)


def best_of_restarts(f: Landscape, gradient: Gradient, starts: Array, learning_rate: float, n_steps: int) -> Array:
    return min((descend(gradient, start, learning_rate, n_steps)[-1] for start in starts), key=f)


def decaying_descent(gradient: Gradient, start: Array, initial_rate: float, decay: float, n_steps: int) -> Array:
    path = [start]
    for k in range(n_steps):
        path.append(path[-1] - initial_rate / (1 + decay * k) * gradient(path[-1]))
    return np.array(path)


def numerical_gradient(f: Landscape, point: Array, h: float) -> Array:
    return np.array([(f(point + step) - f(point - step)) / (2 * h) for step in h * np.eye(len(point))])


def gradient_is_right(f: Landscape, gradient: Gradient, point: Array) -> bool:
    return bool(np.abs(gradient(point) - numerical_gradient(f, point, 1e-5)).max() <= 1e-4)


def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


def logistic_gradient(X: Array, y: Array, theta: Array) -> Array:
    return (sigmoid(X @ np.ravel(theta)) - np.ravel(y)) @ X / len(y)


def fit_logistic(X: Array, y: Array, learning_rate: float, n_steps: int) -> Array:
    return descend(lambda theta: logistic_gradient(X, y, theta), np.zeros(X.shape[1]), learning_rate, n_steps)[-1]


def chain_gradient(weights: Array, x: float) -> float:
    slope = 1.0
    for weight in weights:
        x = np.tanh(weight * x)
        slope *= weight * (1 - x**2)
    return slope
