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

SEEDS, EVALUATIONS, REFITS = 4, 60, 10
PARAMETERS = [
    {"name": "n_estimators", "low": 1, "high": 100, "type": "int", "scale": "log"},
    {"name": "min_samples_leaf", "low": 1, "high": 30, "type": "int", "scale": "log"},
    {"name": "max_leaf_nodes", "low": 4, "high": 1000, "type": "int", "scale": "log"},
    {"name": "max_features", "low": 0.05, "high": 1.0},
]
OBJECTIVES = [{"name": "accuracy", "goal": "max", "tolerance": 0.01}, {"name": "nodes", "scale": "log"}]
START = {"n_estimators": 100, "min_samples_leaf": 1, "max_leaf_nodes": 1000, "max_features": 0.25}


def evaluate(parameters: dict[str, Any], seed: int) -> dict[str, float]:
    rows = np.load("rows.npy")
    x, x_valid, y, y_valid = train_test_split(rows[:, :-1], rows[:, -1], test_size=0.3, random_state=seed)
    forest = RandomForestClassifier(**parameters, random_state=seed).fit(x, y)
    return {"accuracy": forest.score(x_valid, y_valid), "nodes": sum(tree.tree_.node_count for tree in forest)}


def refitted(parameters: dict[str, Any]) -> pd.Series:
    """On seeds that no search or check has seen."""
    return pd.DataFrame([evaluate(parameters, 10_000 + refit) for refit in range(REFITS)]).mean()


def main(path: Path) -> None:
    table = pd.read_csv(path, sep=None, engine="python")
    rows = np.column_stack([pd.get_dummies(table.iloc[:, :-1]).to_numpy(float), table.iloc[:, -1].factorize()[0]])
    rows = np.random.default_rng(0).permutation(rows)
    print_header(f"Picks on all of {path.name}", "Seed", "Hints", "Evaluations", "Nodes", "Accuracy lost", "Verdict")
    for seed in range(SEEDS):
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            given = {"start": START, "seed": seed, "folder": "results"}
            np.save("rows.npy", rows[: int(0.4 * len(rows))])
            mobobench.tune(evaluate, PARAMETERS, OBJECTIVES, evaluations=EVALUATIONS, **given)
            np.save("rows.npy", rows)
            start = refitted(START)
            for count, fresh in ((EVALUATIONS // 2, False), (EVALUATIONS // 2, True), (EVALUATIONS, True)):
                pick = mobobench.tune(evaluate, PARAMETERS, OBJECTIVES, evaluations=count, fresh=fresh, **given).pick
                found = refitted(pick.parameters)
                lost = f"{start['accuracy'] - found['accuracy']:.4f}"
                print_row(seed, "no" if fresh else "yes", count, round(found["nodes"]), lost, pick.verdict)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
