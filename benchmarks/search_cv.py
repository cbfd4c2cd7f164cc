"""`OccamSearchCV` beside `RandomizedSearchCV` and `OptunaSearchCV`, judged on rows that none of them saw.

Run `python -m benchmarks.search_cv FOLDER [SEED ...]`. The folder has `segment.csv`, `credit-g.csv` and
`winequality-red.csv` from OpenML or UCI, each with its target in the last column.

All get the same number of fits. The rivals search all training rows, and their pick is the smallest model whose
cross-validated score is within the tolerance of the estimator's own. "Occam, same rule" applies that to our trials.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from optuna_integration import OptunaSearchCV
from scipy.stats import loguniform, randint
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import RandomizedSearchCV, cross_validate, train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from benchmarks.measure import print_header, print_row
from mobobench import OccamSearchCV
from mobobench.api.search_cv.costs import size

TOLERANCE, N_ITER, SPLITS, REFITS = 0.01, 40, 3, 5
Ranges = dict[str, tuple[float, float]]
Data = tuple[str, np.ndarray, np.ndarray]

KINDS: dict[str, tuple[Any, Any, Ranges]] = {
    "forest": (
        RandomForestClassifier(),
        RandomForestRegressor(),
        {"n_estimators": (2, 100), "min_samples_leaf": (1, 30), "max_features": (0.1, 1.0)},
    ),
    "LightGBM": (
        LGBMClassifier(n_jobs=1, verbose=-1),
        LGBMRegressor(n_jobs=1, verbose=-1),
        {"n_estimators": (2, 100), "num_leaves": (2, 32), "learning_rate": (0.05, 1.0)},
    ),
    "MLP": (
        MLPClassifier(max_iter=100),
        MLPRegressor(max_iter=100),
        {"hidden_layer_sizes": (2, 100), "learning_rate_init": (0.001, 0.1), "alpha": (0.0001, 10.0)},
    ),
}
"""A classifier, a regressor, and ranges that every search takes on a log scale."""


class LogInteger(type(randint)):
    """`randint`, but even on a log scale, so that a random search meets small models too."""

    def _rvs(self, low: int, high: int, size: Any = None, random_state: Any = None) -> Any:
        return loguniform.rvs(low, high, size=size, random_state=random_state).astype(int)


def distributions(ranges: Ranges) -> dict[str, Any]:
    return {
        name: LogInteger(name="log_integer")(low, high + 1) if isinstance(low, int) else loguniform(low, high)
        for name, (low, high) in ranges.items()
    }


def data_sets(folder: Path) -> Iterator[Data]:
    """A target of floats makes a regression."""
    for name in ("segment", "credit-g", "winequality-red"):
        table = pd.read_csv(folder / f"{name}.csv", sep=None, engine="python")
        x, y = pd.get_dummies(table.iloc[:, :-1]).to_numpy(float), table.iloc[:, -1]
        yield name, x, ((y - y.mean()) / y.std()).to_numpy() if name == "winequality-red" else y.factorize()[0]
    yield "breast cancer", *load_breast_cancer(return_X_y=True)
    yield "digits", *load_digits(return_X_y=True)


class Recorder:
    """A scorer that keeps each fit's score and size."""

    def __init__(self, ranges: Ranges) -> None:
        self._names, self.fits = list(ranges), []

    def __call__(self, model: Any, x: np.ndarray, y: np.ndarray) -> float:
        self.fits.append(({name: model.get_params()[name] for name in self._names}, model.score(x, y), size(model)))
        return self.fits[-1][1]

    def pick(self) -> dict[str, Any]:
        assert len(self.fits) == N_ITER * SPLITS
        parameters, scores, sizes = zip(*self.fits, strict=True)
        return smallest(parameters[::SPLITS], *(np.reshape(v, (-1, SPLITS)).mean(axis=1) for v in (scores, sizes)))


def smallest(parameters: Any, scores: np.ndarray, sizes: np.ndarray) -> dict[str, Any]:
    """The first are the estimator's own."""
    return parameters[np.where(scores >= scores[0] - TOLERANCE, sizes, np.inf).argmin()]


def randomized(model: Any, ranges: Ranges, **settings: Any) -> Any:
    return RandomizedSearchCV(model, distributions(ranges), n_iter=N_ITER - 1, **settings)


def with_optuna(model: Any, ranges: Ranges, **settings: Any) -> Any:
    kinds = {int: optuna.distributions.IntDistribution, float: optuna.distributions.FloatDistribution}
    space = {name: kinds[type(low)](low, high, log=True) for name, (low, high) in ranges.items()}
    return OptunaSearchCV(model, space, n_trials=N_ITER - 1, **settings)


RIVALS: dict[str, Callable[..., Any]] = {"RandomizedSearchCV": randomized, "OptunaSearchCV": with_optuna}


def compared(data: Data, kind: str, seed: int, rivals: dict[str, Callable[..., Any]]) -> Iterator[tuple]:
    """For each search: its verdict, how many times smaller its pick is, and the loss on unseen rows."""
    _, features, target = data
    classifier, regressor, ranges = KINDS[kind]
    model = clone(regressor if target.dtype == float else classifier).set_params(random_state=seed)
    x, x_unseen, y, y_unseen = train_test_split(features, target, test_size=0.3, random_state=seed)
    scaler = StandardScaler().fit(x)
    x, x_unseen = scaler.transform(x), scaler.transform(x_unseen)

    def judged(parameters: dict[str, Any]) -> np.ndarray:
        refits = [clone(model).set_params(**parameters, random_state=1000 + i).fit(x, y) for i in range(REFITS)]
        return np.mean([[refit.score(x_unseen, y_unseen), size(refit)] for refit in refits], axis=0)

    own_score, own_size = judged({})

    def row(name: str, parameters: dict[str, Any], verdict: str = "") -> tuple:
        score, cost = judged(parameters)
        return name, verdict, own_size / cost, own_score - score

    ours = OccamSearchCV(model, distributions(ranges), tolerance=TOLERANCE, n_iter=N_ITER, cv=SPLITS, random_state=seed)
    results = ours.fit(x, y).cv_results_
    yield row("OccamSearchCV", ours.best_params_, "the start" if ours.pick_.is_baseline else ours.verdict_)
    yield row("Occam, same rule", smallest(results["params"], results["mean_test_score"], results["mean_cost"]))
    for name, make in rivals.items():
        recorder = Recorder(ranges)
        cross_validate(model, x, y, cv=SPLITS, scoring=recorder)
        make(model, ranges, cv=SPLITS, scoring=recorder, refit=False, random_state=seed).fit(x, y)
        yield row(name, recorder.pick())


def median_with_interval(values: pd.Series, form: str) -> str:
    medians = np.median(np.random.default_rng(0).choice(values, (2000, len(values))), axis=1)
    low, high = np.quantile(medians, [0.025, 0.975])
    return f"{values.median():{form}} ({low:{form}} to {high:{form}})"


def summarize(rows: list[tuple]) -> None:
    columns = ("Median times smaller", "Median loss", "Mean loss", "Within the tolerance")
    print_header("With 95% bootstrap intervals over the picks", "Search", *columns)
    for name, own in pd.DataFrame(rows, columns=["search", "verdict", "factor", "loss"]).groupby("search", sort=False):
        medians = median_with_interval(own["factor"], ".1f"), median_with_interval(own["loss"], "+.4f")
        within = (own["loss"].round(9) <= TOLERANCE).sum()
        print_row(name, *medians, f"{own['loss'].mean():+.4f}", f"{within} of {len(own)}")


def main(sets: list[Data], seeds: list[int], rivals: dict[str, Callable[..., Any]] = RIVALS) -> None:
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    columns = ("Data", "Model", "Seed", "Search", "Verdict", "Times smaller", "Loss on unseen rows")
    print_header(f"Picks with a tolerance of {TOLERANCE} in accuracy or R², after {N_ITER * SPLITS} fits", *columns)
    rows = []
    for seed in seeds:
        for data in sets:
            for kind in KINDS:
                for row in compared(data, kind, seed, rivals):
                    rows.append(row)
                    print_row(data[0], kind, seed, *row[:2], f"{row[2]:.2f}", f"{row[3]:+.4f}")
    summarize(rows)


if __name__ == "__main__":
    main(list(data_sets(Path(sys.argv[1]))), list(map(int, sys.argv[2:])) or [0])
