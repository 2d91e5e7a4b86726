"""The reference solution."""

import numpy as np


def descend(gradient, start, learning_rate, n_steps):
    return momentum_descent(gradient, start, learning_rate, 0, n_steps)


def momentum_descent(gradient, start, learning_rate, momentum, n_steps):
    path, velocity = [start], 0
    for _ in range(n_steps):
        velocity = momentum * velocity - learning_rate * np.ravel(gradient(path[-1]))
        path.append(path[-1] + velocity)
    return np.array(path)


def best_of_restarts(f, gradient, starts, learning_rate, n_steps):
    return min((descend(gradient, start, learning_rate, n_steps)[-1] for start in starts), key=f)


def decaying_descent(gradient, start, initial_rate, decay, n_steps):
    path = [start]
    for k in range(n_steps):
        path.append(path[-1] - initial_rate / (1 + decay * k) * gradient(path[-1]))
    return np.array(path)


def numerical_gradient(f, point, h):
    return np.array([(f(point + step) - f(point - step)) / (2 * h) for step in h * np.eye(len(point))])


def gradient_is_right(f, gradient, point):
    return bool(np.abs(gradient(point) - numerical_gradient(f, point, 1e-5)).max() <= 1e-4)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def logistic_gradient(X, y, theta):
    return (sigmoid(X @ np.ravel(theta)) - np.ravel(y)) @ X / len(y)


def fit_logistic(X, y, learning_rate, n_steps):
    return descend(lambda theta: logistic_gradient(X, y, theta), np.zeros(X.shape[1]), learning_rate, n_steps)[-1]


def chain_gradient(weights, x):
    slope = 1.0
    for weight in weights:
        x = np.tanh(weight * x)
        slope *= weight * (1 - x**2)
    return slope
