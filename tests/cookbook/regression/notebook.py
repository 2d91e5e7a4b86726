import numpy as np


class LinearRegressionGD:
    def __init__(self, lr=0.1, n_iter=100):
        self.lr, self.n_iter = lr, n_iter

    def fit(self, X, y):
        self.coef_, self.intercept_ = np.zeros(X.shape[1]), 0.0
        for _ in range(self.n_iter):
            errors = self.predict(X) - y
            self.coef_ = self.coef_ - self.lr * 2 * X.T @ errors / len(y)
            self.intercept_ -= self.lr * 2 * errors.mean()
        return self

    def predict(self, X):
        return X @ self.coef_ + self.intercept_


def mse(y, predicted, *, squared=True):
    if len(y) != len(predicted):
        raise ValueError("the lengths differ")
    return np.mean((y - predicted) ** 2) ** (1 if squared else 0.5)


def batches(X, size):
    for start in range(0, len(X), size):
        yield X[start : start + size]


def make_schedule(lr, decay):
    return lambda t: lr / (1 + decay * t)


def pairwise(A, B):
    return ((A[:, None] - B[None]) ** 2).sum(-1)
