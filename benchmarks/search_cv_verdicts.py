"""How often `OccamSearchCV` says `holds`, and how often wrongly, on generated rows where each model's score is known.

Run `python -m benchmarks.search_cv_verdicts [SEARCHES [FIRST_SEED]]`.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import binomtest, loguniform, norm, randint
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.model_selection import GroupKFold

from benchmarks.measure import print_header, print_row
from mobobench import OccamSearchCV

TOLERANCE, FEATURES, OWN_SIZE = 0.01, 40, 1000
PAST = 1.001 * TOLERANCE


class Centroids(ClassifierMixin, BaseEstimator):
    """The nearest centroid in the features that differ most."""

    def __init__(self, size: int = FEATURES, shrinkage: float = 0.0) -> None:
        self.size, self.shrinkage = size, shrinkage

    def fit(self, x: np.ndarray, y: np.ndarray) -> "Centroids":
        means = (2 * y - 1) @ x / len(y)
        is_kept = np.abs(means) >= np.sort(np.abs(means))[-self.size]
        self.weights_ = is_kept * means * np.abs(means) / (np.abs(means) + self.shrinkage)
        return self

    def score(self, x: np.ndarray, y: np.ndarray) -> float:
        return np.mean((x @ self.weights_ > 0) == y)


class Flawed(BaseEstimator):
    """The worst case for a check. Any other size than its own errs on rows of its own, and so has its own luck."""

    def __init__(self, size: int = OWN_SIZE, share: float = 0.0) -> None:
        self.size, self.share = size, share

    def fit(self, x: np.ndarray, y: np.ndarray) -> "Flawed":
        return self

    def errs(self, x: np.ndarray) -> np.ndarray:
        """The second feature is uniform."""
        return (x[:, 1] * (OWN_SIZE + self.size) ** 2 % 1 < self.share) & (self.size != OWN_SIZE)


class FlawedClassifier(ClassifierMixin, Flawed):
    def score(self, x: np.ndarray, y: np.ndarray) -> float:
        return np.mean(((x[:, 0] > 0) ^ self.errs(x)) == y)


class FlawedRegressor(RegressorMixin, Flawed):
    def score(self, x: np.ndarray, y: np.ndarray) -> float:
        return -np.mean((np.where(self.errs(x), 0, x[:, 0]) - y) ** 2)


@dataclass(frozen=True)
class Case:
    model: Any
    distributions: dict[str, Any]
    x: np.ndarray
    y: np.ndarray
    truth: Callable[[Any], float]
    """A fitted model's score on new rows."""
    n_iter: int = 20
    groups: np.ndarray | None = None


def features(rng: np.random.Generator, rows: int = 20_000) -> Case:
    """Each further feature adds a little, so that many sizes lie just outside the tolerance."""
    means, y = 0.9 / np.arange(1, FEATURES + 1), rng.integers(2, size=rows)
    x = rng.normal(size=(rows, FEATURES)) + np.outer(2 * y - 1, means)
    distributions = {"size": randint(1, FEATURES), "shrinkage": loguniform(0.001, 1)}

    def truth(model: Centroids) -> float:
        return norm.cdf(model.weights_ @ means / np.linalg.norm(model.weights_))

    return Case(Centroids(), distributions, x, y, truth, n_iter=40)


def just_past(rng: np.random.Generator, rows: int, noise: float | None, group_size: int = 1) -> Case:
    """`noise` is the share of wrong labels, or None for a regression. The rows of a group are copies."""
    x = np.column_stack([rng.normal(size=rows // group_size), rng.random(rows // group_size)])
    if noise is None:
        model, y = FlawedRegressor(share=PAST), x[:, 0] + rng.normal(0, 0.5, len(x))
    else:
        model, y = FlawedClassifier(share=PAST / (1 - 2 * noise)), (x[:, 0] > 0) ^ (rng.random(len(x)) < noise)
    groups = rng.permutation(np.arange(rows) // group_size)
    distributions = {"size": randint(1, OWN_SIZE)}

    def truth(model: Flawed) -> float:
        return -PAST * (model.size != OWN_SIZE)

    return Case(model, distributions, x[groups], y[groups], truth, groups=groups if group_size > 1 else None)


CASES = {
    "Fewer features, 20,000 rows": features,
    "All just past, 1,000 rows, no wrong label": partial(just_past, rows=1000, noise=0.0),
    "All just past, 3,000 rows, 20% wrong labels": partial(just_past, rows=3000, noise=0.2),
    "All just past, 1,000 groups of 5 copies": partial(just_past, rows=5000, noise=0.2, group_size=5),
    "All just past, regression, 3,000 rows": partial(just_past, rows=3000, noise=None),
}


def ending(case: Case, seed: int) -> tuple[str, bool, float]:
    """The verdict, whether the refitted pick is within the tolerance, and how many times smaller it is."""
    cv = 5 if case.groups is None else GroupKFold(5)
    settings = {"tolerance": TOLERANCE, "cost": lambda model: model.size, "n_iter": case.n_iter, "cv": cv}
    search = OccamSearchCV(case.model, case.distributions, random_state=seed, **settings)
    pick, own = search.fit(case.x, case.y, groups=case.groups).best_estimator_, clone(case.model).fit(case.x, case.y)
    return search.verdict_, case.truth(own) - case.truth(pick) <= TOLERANCE, own.size / pick.size


def main(searches: int = 200, first_seed: int = 0) -> None:
    columns = ["False `holds` (95% interval)", "True `holds`, and cheaper", "`unsure`", "Within the tolerance"]
    print_header(f"{searches} searches with a tolerance of {TOLERANCE}", "Data", *columns, "Median times smaller")
    for name, make in CASES.items():
        seeds = range(first_seed, first_seed + searches)
        endings = [ending(make(np.random.default_rng([1, seed])), seed) for seed in seeds]
        verdicts, is_within, factors = map(np.array, zip(*endings, strict=True))
        holds = verdicts == "holds"
        false = binomtest(int((holds & ~is_within).sum()), searches)
        low, high = false.proportion_ci()
        shares = [f"{mask.mean():.1%}" for mask in (holds & is_within & (factors > 1), verdicts == "unsure", is_within)]
        print_row(name, f"{false.statistic:.1%} ({low:.1%} to {high:.1%})", *shares, float(np.median(factors)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
