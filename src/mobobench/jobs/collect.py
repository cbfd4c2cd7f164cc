"""Turn one problem's runs into result files. Nothing after this job needs a problem or a method."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from mobobench import files
from mobobench.analysis.records import ProblemRecord
from mobobench.analysis.results import write_parquet
from mobobench.analysis.scale import fit_scale, on_front, true_values
from mobobench.arrays import Array
from mobobench.errors import InputError
from mobobench.pipeline.runs import Run, read_runs
from mobobench.problems.base import Problem, ProblemSpec
from mobobench.registry import PROBLEMS
from mobobench.space import Levels, Parameter, Space

# More rows than this would add nothing to a figure's grey cloud.
_MAX_ROWS_TO_PLOT = 100_000


def main(folder: Path, settings: str, study_folder: str, data: str, *blocks: str) -> None:
    spec = PROBLEMS.parse(json.loads(settings), Path(study_folder))
    problem = spec.load(Path(data))
    evaluations, steps = [], []
    for block in map(Path, blocks):
        if (runs := read_runs(block)) is None:
            block.unlink()
            raise InputError(f"{block} was damaged, and has been removed.")
        evaluations.append(_evaluations(block.parent.name, runs, spec, problem.space))
        steps += [
            (block.parent.name, run.seed, number, step.optimizer_seconds, step.fallbacks)
            for run in runs
            for number, step in enumerate(run.steps)
        ]
    everything = pd.concat(evaluations, ignore_index=True)
    write_parquet(everything, folder / "evaluations" / f"{spec.name}.parquet")
    columns = ["method", "seed", "step", "optimizer_seconds", "fallbacks"]
    write_parquet(pd.DataFrame(steps, columns=columns), folder / "steps" / f"{spec.name}.parquet")
    _describe(spec, problem, everything, folder / "problems" / spec.name)
    for outdated in set(Path(blocks[0]).parents[1].glob("*/*.json.gz")) - set(map(Path, blocks)):
        outdated.unlink()


def _evaluations(method: str, runs: list[Run], spec: ProblemSpec, space: Space) -> pd.DataFrame:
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
        _parameters(space, np.array(points)),
        _objectives(spec, [o.values or missing for o in outcomes]),
    ]
    if any(outcome.true_values for outcome in outcomes):
        parts.append(_objectives(spec, [outcome.true_values or missing for outcome in outcomes], "true"))
    return pd.concat(parts, axis=1)


def _objectives(spec: ProblemSpec, values: object, prefix: str = "objective") -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"{prefix}_{objective.name}" for objective in spec.targets], dtype=float)


def _is_mixed(parameter: Parameter) -> bool:
    """Whether its values fit no one type of column, and so are stored as text."""
    kinds = {type(value) for value in parameter.values} if isinstance(parameter, Levels) else set()
    return not (kinds <= {int, float} or kinds in ({str}, {bool}))


def _parameters(space: Space, points: Array) -> pd.DataFrame:
    columns = {}
    for parameter, codes in zip(space.parameters, points.T, strict=True):
        if isinstance(parameter, Levels):
            values = [str(value) for value in parameter.values] if _is_mixed(parameter) else parameter.values
            columns[f"param_{parameter.name}"] = np.array(values)[codes.astype(int)]
        else:
            columns[f"param_{parameter.name}"] = codes.astype(int) if parameter.integer else codes
    return pd.DataFrame(columns)


def _describe(spec: ProblemSpec, problem: Problem, evaluations: pd.DataFrame, folder: Path) -> None:
    """Write the problem's scale, its front and the rows to plot."""
    space, known = problem.space, problem.true_values
    values = true_values(evaluations, spec.targets) if known is None else known
    best = on_front(values, spec.targets)
    if known is not None and space.rows is not None:
        configurations = _parameters(space, space.rows[best])
    else:
        configurations = evaluations.loc[best].filter(regex="^param_").reset_index(drop=True)
    record = ProblemRecord(
        objectives=spec.targets,
        parameters=space.names,
        mixed_values={p.name: p.values for p in space.parameters if isinstance(p, Levels) and _is_mixed(p)},
        size=int(space.size) if space.size < 2**53 else None,
        front="pooled" if known is None else "true",
        scale=fit_scale(values, spec.targets),
    )
    files.write(folder / "problem.json", record.model_dump_json(indent=1))
    write_parquet(pd.concat([configurations, _objectives(spec, values[best])], axis=1), folder / "front.parquet")
    shown = np.random.default_rng(0).permutation(values[np.isfinite(values).all(axis=1)])[:_MAX_ROWS_TO_PLOT]
    write_parquet(_objectives(spec, shown[np.argsort(shown[:, 0])]).astype(np.float32), folder / "rows.parquet")
