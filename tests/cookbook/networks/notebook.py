import seaborn as sns
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn


def softmax(z):
    powers = torch.exp(z - z.max(dim=1, keepdim=True).values)
    return powers / powers.sum(dim=1, keepdim=True)


def make_mlp(inputs, hidden, outputs):
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def train_line(x, y, steps):
    x, y = torch.as_tensor(x), torch.as_tensor(y)
    slope = torch.zeros(1, dtype=x.dtype, requires_grad=True)
    adam = torch.optim.Adam([slope], lr=0.1)
    for _ in range(steps):
        adam.zero_grad()
        ((slope * x - y) ** 2).mean().backward()
        adam.step()
    return slope.detach()


def fit_model(X, y):
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)


def plot_hist(values):
    sns.histplot(values, bins=5)


def plot_confusion(y, predicted):
    sns.heatmap(confusion_matrix(y, predicted), annot=True)
