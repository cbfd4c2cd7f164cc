"""A model is tuned on 40% of a file's rows. Then the file grows, and the same call learns from its own log.

Run `python -m benchmarks.retuning FILE.csv [forest] [boosting]`, where the file's last column is the class.
"""

import contextlib
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_validate, train_test_split

import mobobench
from benchmarks.measure import print_header, print_row
from publication.claims.evidence import ratio_from_logs

SEEDS, EVALUATIONS, REFITS, TOLERANCE = 12, 60, 10, 0.01
OBJECTIVES = [{"name": "accuracy", "goal": "max", "tolerance": TOLERANCE}, {"name": "nodes", "scale": "log"}]
WHOLE = "Whole, without hints"


def forest(parameters: dict[str, Any], seed: int) -> dict[str, float]:
    """On one split, whose luck is nearly as large as the tolerance."""
    rows = np.load("rows.npy")
    x, x_valid, y, y_valid = train_test_split(rows[:, :-1], rows[:, -1], test_size=0.3, random_state=seed)
    model = RandomForestClassifier(**parameters, random_state=seed).fit(x, y)
    return {"accuracy": model.score(x_valid, y_valid), "nodes": sum(tree.tree_.node_count for tree in model)}


def boosting(parameters: dict[str, Any], seed: int) -> dict[str, float]:
    """Every row is scored once."""
    rows, model = np.load("rows.npy"), LGBMClassifier(**parameters, random_state=seed, n_jobs=1, verbose=-1)
    folds = KFold(2, shuffle=True, random_state=seed)
    found = cross_validate(model, rows[:, :-1], rows[:, -1], cv=folds, return_estimator=True)
    nodes = [fitted.booster_.feature_importance().sum() + 1 for fitted in found["estimator"]]
    return {"accuracy": found["test_score"].mean(), "nodes": np.mean(nodes)}


def _count(name: str, low: int, high: int) -> dict[str, Any]:
    return {"name": name, "low": low, "high": high, "type": "int", "scale": "log"}


@dataclass(frozen=True)
class Model:
    evaluate: Callable[..., dict[str, float]]
    parameters: list[dict[str, Any]]
    start: tuple[float, ...]

    @property
    def names(self) -> list[str]:
        return [parameter["name"] for parameter in self.parameters]


MODELS = {
    "forest": Model(
        forest,
        [
            _count("n_estimators", 1, 100),
            _count("min_samples_leaf", 1, 30),
            _count("max_leaf_nodes", 4, 1000),
            {"name": "max_features", "low": 0.05, "high": 1.0},
        ],
        start=(100, 1, 1000, 0.25),
    ),
    "boosting": Model(
        boosting,
        [
            _count("n_estimators", 1, 100),
            _count("num_leaves", 2, 31),
            _count("min_child_samples", 2, 100),
            {"name": "learning_rate", "low": 0.01, "high": 1.0, "scale": "log"},
            {"name": "colsample_bytree", "low": 0.1, "high": 1.0},
            {"name": "reg_lambda", "low": 0.001, "high": 30.0, "scale": "log"},
            {"name": "min_split_gain", "low": 0.001, "high": 10.0, "scale": "log"},
        ],
        start=(100, 31, 20, 0.1, 1.0, 0.001, 0.001),
    ),
}


def cheapest(model: Model, trials: pd.DataFrame) -> pd.Series:
    """The smallest that scored within the tolerance of the start, on seeds that no search or check has seen."""
    good = trials[trials["objective_accuracy"] >= trials["objective_accuracy"].iloc[0] - TOLERANCE]
    (row,) = good.nsmallest(1, "objective_nodes").to_dict("records")
    parameters = {name: row[f"param_{name}"] for name in model.names}
    return pd.DataFrame([model.evaluate(parameters, 10_000 + refit) for refit in range(REFITS)]).mean()


def retuned(model: Model, rows: np.ndarray, seed: int) -> dict[str, pd.Series]:
    def tune(fresh: bool = False) -> pd.DataFrame:
        given = {"start": dict(zip(model.names, model.start, strict=True)), "evaluations": EVALUATIONS, "seed": seed}
        return mobobench.tune(model.evaluate, model.parameters, OBJECTIVES, folder="kept", fresh=fresh, **given).trials

    np.save("rows.npy", rows[: int(0.4 * len(rows))])
    tune()
    np.save("rows.npy", rows)
    hinted, plain = tune(), tune(fresh=True)
    half = len(plain) // 2
    parts = {WHOLE: plain, "Half, without hints": plain[:half], "Half, with hints": hinted[:half]}
    return {name: cheapest(model, trials) for name, trials in parts.items()}


def compare(name: str, rows: np.ndarray) -> None:
    model, runs = MODELS[name], []
    for seed in range(SEEDS):
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            runs.append(retuned(model, np.random.default_rng(seed).permutation(rows), seed))
    title = f"The smallest {name} that scored within the tolerance on all rows, over {SEEDS} seeds"
    print_header(title, "Search", "Nodes", "Against the whole search", "Accuracy on other splits")
    found = {search: pd.DataFrame([run[search] for run in runs]) for search in runs[0]}
    for search, models in found.items():
        sizes = np.log(models["nodes"])
        share = "" if search == WHOLE else f"{ratio_from_logs(sizes - np.log(found[WHOLE]['nodes'])):.2f}"
        print_row(search, round(np.exp(sizes.mean())), share, f"{models['accuracy'].mean():.4f}")


def main(path: Path, names: list[str]) -> None:
    table = pd.read_csv(path, sep=None, engine="python")
    rows = np.column_stack([pd.get_dummies(table.iloc[:, :-1]).to_numpy(float), table.iloc[:, -1].factorize()[0]])
    for name in names:
        compare(name, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(MODELS))
