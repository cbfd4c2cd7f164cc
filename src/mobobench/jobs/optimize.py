"""Run one method on one problem for a block of seeds. Runs that are stored already are not repeated."""

import json
from functools import cache
from pathlib import Path

from filelock import FileLock

from mobobench import provenance
from mobobench.loop import Step, optimize
from mobobench.methods.base import MethodSpec
from mobobench.pipeline.fingerprint import code_digest, digest, entry_digest, files_digest
from mobobench.pipeline.runs import Run, Snapshot, read_runs, write_runs
from mobobench.study import parse_study
from mobobench.task import Task


def _snapshots(method: MethodSpec, task: Task, steps: list[Step]) -> list[Snapshot]:
    if len(task.space.parameters) > 1:
        return []
    from mobobench.pipeline.snapshots import snapshots

    return snapshots(method, task, steps)


def main(folder: Path, settings: str, study_folder: str, data: str, output: str) -> None:
    study = parse_study(json.loads(settings), Path(study_folder))
    (spec,), (method,) = study.problems, study.methods
    problem, environment = spec.load(Path(data)), cache(lambda: provenance.environment(folder))
    # The digest is of the code that runs here, which in a container need not be the host's.
    version = digest(
        entry_digest(spec), entry_digest(method), study.budget, study.design, code_digest("mobobench.loop")
    )
    store = folder / "work" / "runs" / spec.name / version
    store.mkdir(parents=True, exist_ok=True)
    # A journal outlives a change of the budget, the method's options or our own code.
    evaluator = digest(spec.evaluation_settings(), files_digest(spec.user_files()))
    journals = folder / "journal" / spec.name / evaluator / method.name
    runs = []
    # A job can outlive a killed Snakemake. Its successor then waits here, and finds its runs done.
    with FileLock(store / f"{study.seeds[0]}.lock"):
        for seed in study.seeds:
            if stored := read_runs(path := store / f"{seed}.json.gz"):
                print(f"Seed {seed}: finished earlier.", flush=True)
            else:
                with problem.running(journals / f"{seed}.jsonl"):
                    task = study.task(spec, problem.space, seed)
                    steps = optimize(problem, method, task, spec.start_points(problem.space))
                write_runs(path, stored := [Run.of(seed, steps, environment(), _snapshots(method, task, steps))])
                print(f"Seed {seed}: ran {sum(len(step.points) for step in steps)} evaluations.", flush=True)
            runs += stored
    write_runs(Path(output), runs)
