"""Runs as the data frames of the result files."""

import numpy as np
import pandas as pd

from mobobench.arrays import Array
from mobobench.pipeline.runs import Run, Snapshot
from mobobench.problems.base import Problem, ProblemSpec
from mobobench.space import Levels, Space


def evaluation_frame(method: str, runs: list[Run], spec: ProblemSpec, space: Space) -> pd.DataFrame:
    listed = [
        (run.seed, number, point, outcome)
        for run in runs
        for number, step in enumerate(run.steps)
        for point, outcome in zip(step.points, step.outcomes, strict=True)
    ]
    seeds, steps, points, outcomes = zip(*listed, strict=True)
    frame = pd.DataFrame({"method": method, "seed": seeds})
    frame["evaluation"] = frame.groupby("seed").cumcount() + 1
    frame["step"] = steps
    frame["status"] = ["ok" if outcome.values else "failed" for outcome in outcomes]
    frame["reason"] = pd.array([outcome.reason for outcome in outcomes], dtype="str")
    frame["repeat"] = pd.DataFrame(np.column_stack([seeds, points])).duplicated()
    frame["cost"] = np.array([outcome.cost for outcome in outcomes], dtype=float)
    missing = [np.nan] * len(spec.targets)
    parts = [
        frame,
        parameter_frame(space, np.array(points)),
        objective_frame(spec, [o.values or missing for o in outcomes]),
    ]
    if any(outcome.true_values for outcome in outcomes):
        parts.append(objective_frame(spec, [outcome.true_values or missing for outcome in outcomes], "true"))
    if any(outcome.details for outcome in outcomes):
        parts.append(pd.DataFrame([outcome.details or {} for outcome in outcomes], dtype=float).add_prefix("detail_"))
    return pd.concat(parts, axis=1)


def objective_frame(spec: ProblemSpec, values: object, prefix: str = "objective") -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"{prefix}_{objective.name}" for objective in spec.targets], dtype=float)


def is_mixed(parameter: Levels) -> bool:
    """Whether no column keeps its values' types. They are stored as floats if all are numbers, and else as text."""
    return set(map(type, parameter.values)) not in ({int}, {float}, {str}, {bool})


def parameter_frame(space: Space, points: Array) -> pd.DataFrame:
    columns = {}
    for parameter, codes in zip(space.parameters, points.T, strict=True):
        if isinstance(parameter, Levels):
            as_text = is_mixed(parameter) and set(map(type, parameter.values)) != {int, float}
            values = [str(value) for value in parameter.values] if as_text else parameter.values
            columns[f"param_{parameter.name}"] = np.array(values)[codes.astype(int)]
        else:
            columns[f"param_{parameter.name}"] = codes.astype(int) if parameter.integer else codes
    return pd.DataFrame(columns)


def snapshot_frame(method: str, snapshot: Snapshot, problem: Problem) -> pd.DataFrame:
    space, known, points = problem.space, problem.true_values, np.array(snapshot.codes)[:, None]
    frame = pd.DataFrame({"method": method, **snapshot.model_dump(exclude={"codes"}), "truth": np.nan})
    if known is not None and space.rows is not None:
        frame["truth"] = np.where((rows := space.locate(points)) >= 0, known[rows, snapshot.objective], np.nan)
    return pd.concat([frame, parameter_frame(space, points)], axis=1)
