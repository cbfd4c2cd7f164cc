"""A model that fits in no time, and notes the rows that it meets."""

import numpy as np
from scipy.stats import randint
from sklearn.base import BaseEstimator, RegressorMixin

from mobobench import OccamSearchCV

EVENTS = []
"""Each is ("fit" or "score", the model's size, the rows, the model's training rows)."""


class Spy(RegressorMixin, BaseEstimator):
    """The first feature is the row's number. Sizes below 10 are poor, and those in `fails` fail."""

    def __init__(self, size=100, fails=(), random_state=None):
        self.size, self.fails, self.random_state = size, fails, random_state

    def fit(self, x, y):
        if self.size in self.fails:
            raise RuntimeError(f"{self.size} is unlucky")
        self.rows_ = x[:, 0].astype(int)
        EVENTS.append(("fit", self.size, self.rows_, self.rows_))
        return self

    def predict(self, x):
        return x[:, 1]

    def score(self, x, y):
        EVENTS.append(("score", self.size, x[:, 0].astype(int), self.rows_))
        return 0.9 - 0.02 * max(0, 10 - self.size) + 0.001 * np.sin(x[:, 0] * self.size).mean()


def rows(count=600):
    x = np.column_stack([np.arange(count), np.random.default_rng(0).normal(size=count)])
    return x, x[:, 1]


def size_of(model):
    return model.size


def spying(model=None, distributions=None, **settings):
    EVENTS.clear()
    settings = {"cost": size_of, "n_iter": 20, "random_state": 0} | settings
    return OccamSearchCV(model or Spy(), distributions or {"size": randint(1, 80)}, **settings)


def fits():
    return sum(event[0] == "fit" for event in EVENTS)
