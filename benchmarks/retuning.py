"""A forest is tuned on 40% of a file's rows. Then the file grows, and the same call learns from its own log.

Run `python -m benchmarks.retuning FILE.csv`, where the file's last column is the class.
"""

import contextlib
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import mobobench
from benchmarks.measure import print_header, print_row
from publication.claims.evidence import ratio_from_logs

SEEDS, EVALUATIONS, REFITS, TOLERANCE = 12, 60, 10, 0.01
WHOLE = "Whole, without hints"
PARAMETERS = [
    {"name": "n_estimators", "low": 1, "high": 100, "type": "int", "scale": "log"},
    {"name": "min_samples_leaf", "low": 1, "high": 30, "type": "int", "scale": "log"},
    {"name": "max_leaf_nodes", "low": 4, "high": 1000, "type": "int", "scale": "log"},
    {"name": "max_features", "low": 0.05, "high": 1.0},
]
OBJECTIVES = [{"name": "accuracy", "goal": "max", "tolerance": TOLERANCE}, {"name": "nodes", "scale": "log"}]
START = {"n_estimators": 100, "min_samples_leaf": 1, "max_leaf_nodes": 1000, "max_features": 0.25}


def evaluate(parameters: dict[str, Any], seed: int) -> dict[str, float]:
    rows = np.load("rows.npy")
    x, x_valid, y, y_valid = train_test_split(rows[:, :-1], rows[:, -1], test_size=0.3, random_state=seed)
    forest = RandomForestClassifier(**parameters, random_state=seed).fit(x, y)
    return {"accuracy": forest.score(x_valid, y_valid), "nodes": sum(tree.tree_.node_count for tree in forest)}


def refitted(parameters: dict[str, Any]) -> pd.Series:
    """On seeds that no search or check has seen."""
    return pd.DataFrame([evaluate(parameters, 10_000 + refit) for refit in range(REFITS)]).mean()


def cheapest(trials: pd.DataFrame) -> dict[str, Any]:
    """The parameters of the smallest that scored within the tolerance of the first, which is the start."""
    good = trials[trials["objective_accuracy"] >= trials["objective_accuracy"].iloc[0] - TOLERANCE]
    (row,) = good.nsmallest(1, "objective_nodes").to_dict("records")
    return {name: row[f"param_{name}"] for name in START}


def retuned(rows: np.ndarray, seed: int) -> dict[str, pd.Series]:
    """Every call is the same, but for `fresh`."""
    given = {"start": START, "evaluations": EVALUATIONS, "seed": seed, "folder": "results"}
    np.save("rows.npy", rows[: int(0.4 * len(rows))])
    mobobench.tune(evaluate, PARAMETERS, OBJECTIVES, **given)
    np.save("rows.npy", rows)
    hinted, plain = (mobobench.tune(evaluate, PARAMETERS, OBJECTIVES, fresh=fresh, **given) for fresh in (False, True))
    half = len(plain.trials) // 2
    parts = {WHOLE: plain.trials, "Half, without hints": plain.trials[:half], "Half, with hints": hinted.trials[:half]}
    return {name: refitted(cheapest(trials)) for name, trials in parts.items()}


def main(path: Path) -> None:
    table = pd.read_csv(path, sep=None, engine="python")
    rows = np.column_stack([pd.get_dummies(table.iloc[:, :-1]).to_numpy(float), table.iloc[:, -1].factorize()[0]])
    runs = []
    for seed in range(SEEDS):
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            runs.append(retuned(np.random.default_rng(seed).permutation(rows), seed))
    title = f"The smallest forest that scored within the tolerance on all of {path.name}, over {SEEDS} seeds"
    print_header(title, "Search", "Nodes", "Against the whole search", "Accuracy on other splits")
    found = {name: pd.DataFrame([run[name] for run in runs]) for name in runs[0]}
    for name, models in found.items():
        sizes = np.log(models["nodes"])
        share = "" if name == WHOLE else f"{ratio_from_logs(sizes - np.log(found[WHOLE]['nodes'])):.2f}"
        print_row(name, round(np.exp(sizes.mean())), share, f"{models['accuracy'].mean():.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
