"""Turn one problem's runs into result files. Nothing after this job needs a problem or a method."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from mobobench import files
from mobobench.analysis.choice import TEST_ERROR, picked_rows
from mobobench.analysis.records import ProblemRecord, Scale
from mobobench.analysis.results import write_parquet
from mobobench.analysis.scale import fit_scale, on_front, true_values
from mobobench.archive.manifest import USAGES, Usage, tally
from mobobench.errors import InputError
from mobobench.pipeline.frames import evaluation_frame, is_mixed, objective_frame, parameter_frame, snapshot_frame
from mobobench.pipeline.runs import read_runs
from mobobench.problems.base import Problem, ProblemSpec
from mobobench.registry import PROBLEMS
from mobobench.space import Levels

# More rows than this would add nothing to a figure's grey cloud.
_MAX_ROWS_TO_PLOT = 100_000


def main(folder: Path, settings: str, study_folder: str, data: str, *blocks: str) -> None:
    spec = PROBLEMS.parse(json.loads(settings), Path(study_folder))
    problem = spec.load(Path(data))
    evaluations, steps, usages = [], [], []
    snapshots: dict[str, list[pd.DataFrame]] = {}
    for block in map(Path, blocks):
        if (runs := read_runs(block)) is None:
            block.unlink()
            raise InputError(f"{block} was damaged, and has been removed.")
        evaluations.append(evaluation_frame(block.parent.name, runs, spec, problem.space))
        snapshots.setdefault(
            block.parent.name, [snapshot_frame(block.parent.name, s, problem) for s in runs[0].snapshots]
        )
        usages += tally([Usage(runs=1, environment=run.environment) for run in runs])
        steps += [
            (block.parent.name, run.seed, number, step.optimizer_seconds, step.fallbacks)
            for run in runs
            for number, step in enumerate(run.steps)
        ]
    everything = pd.concat(evaluations, ignore_index=True)
    if TEST_ERROR in everything:
        # Whoever could see every test error could pick by it, and it would be a test no more.
        everything[TEST_ERROR] = everything[TEST_ERROR].where(
            everything.index.isin(picked_rows(everything, spec.targets))
        )
    write_parquet(everything, folder / "evaluations" / f"{spec.name}.parquet")
    columns = ["method", "seed", "step", "optimizer_seconds", "fallbacks"]
    write_parquet(pd.DataFrame(steps, columns=columns), folder / "steps" / f"{spec.name}.parquet")
    _describe(spec, problem, everything, folder / "problems" / spec.name)
    files.write(folder / "problems" / spec.name / "environments.json", USAGES.dump_json(tally(usages), indent=1))
    if pictured := [frame for frames in snapshots.values() for frame in frames]:
        write_parquet(pd.concat(pictured), folder / "problems" / spec.name / "snapshots.parquet")
    for outdated in set(Path(blocks[0]).parents[1].glob("*/*.json.gz")) - set(map(Path, blocks)):
        outdated.unlink()


def _describe(spec: ProblemSpec, problem: Problem, evaluations: pd.DataFrame, folder: Path) -> None:
    """Write the problem's scale, its front and the rows to plot."""
    space, known = problem.space, problem.true_values
    values = true_values(evaluations, spec.targets) if known is None else known
    best = on_front(values, spec.targets)
    if known is not None and space.rows is not None:
        configurations = parameter_frame(space, space.rows[best])
    elif known is not None:
        configurations = pd.DataFrame()
    else:
        configurations = evaluations.loc[best].filter(regex="^param_").reset_index(drop=True)
    bounds = spec.fixed_bounds()
    record = ProblemRecord(
        objectives=spec.targets,
        parameters=space.names,
        mixed_values={p.name: p.values for p in space.parameters if isinstance(p, Levels) and is_mixed(p)},
        size=int(space.size) if space.size < 2**53 else None,
        front="pooled" if known is None else "true",
        scale=fit_scale(values, spec.targets) if bounds is None else Scale(ideal=bounds[0], nadir=bounds[1]),
        bounds_are_fixed=bounds is not None,
    )
    files.write(folder / "problem.json", record.model_dump_json(indent=1))
    write_parquet(pd.concat([configurations, objective_frame(spec, values[best])], axis=1), folder / "front.parquet")
    shown = np.random.default_rng(0).permutation(values[np.isfinite(values).all(axis=1)])[:_MAX_ROWS_TO_PLOT]
    write_parquet(objective_frame(spec, shown[np.argsort(shown[:, 0])]), folder / "rows.parquet")
