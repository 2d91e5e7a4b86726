"""The reference solution. It also stands in for a student's wrong helper, so it takes rows and columns alike."""

import numpy as np
from lab import with_ones


def _errors(X, y, theta):
    return np.atleast_2d(X) @ np.ravel(theta) - np.ravel(y)


def compute_cost(X, y, theta):
    errors = _errors(X, y, theta)
    return errors @ errors / len(errors)


def compute_gradient(X, y, theta):
    errors = _errors(X, y, theta)
    return 2 / len(errors) * (errors @ np.atleast_2d(X))


def normal_equation(X, y):
    return np.linalg.solve(X.T @ X, X.T @ np.ravel(y))


def batch_gradient_descent(X, y, theta, learning_rate, n_iterations):
    theta, cost_history = np.ravel(theta), []
    for _ in range(n_iterations):
        theta = theta - learning_rate * compute_gradient(X, y, theta)
        cost_history.append(compute_cost(X, y, theta))
    return theta, cost_history


def descend_until_converged(X, y, theta, learning_rate, tolerance, max_iterations):
    theta = np.ravel(theta)
    for n_steps in range(1, max_iterations + 1):
        move = learning_rate * compute_gradient(X, y, theta)
        theta = theta - move
        if np.abs(move).max() < tolerance:
            return theta, n_steps
    return theta, max_iterations


def stochastic_gradient_descent(X, y, theta, learning_rate, n_epochs, rng):
    return minibatch_gradient_descent(X, y, theta, learning_rate, n_epochs, 1, rng)


def minibatch_gradient_descent(X, y, theta, learning_rate, n_epochs, batch_size, rng):
    theta, cost_history = np.ravel(theta), []
    for _ in range(n_epochs):
        order = rng.permutation(len(y))
        for start in range(0, len(y), batch_size):
            rows = order[start : start + batch_size]
            theta = theta - learning_rate * compute_gradient(X[rows], y[rows], theta)
        cost_history.append(compute_cost(X, y, theta))
    return theta, cost_history


def standardize(features):
    mean, std = features.mean(axis=0), features.std(axis=0)
    return (features - mean) / std, mean, std


def predict(new_features, mean, std, theta):
    return with_ones((new_features - mean) / std) @ np.ravel(theta)
