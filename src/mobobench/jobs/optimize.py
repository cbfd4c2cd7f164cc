"""Run one method on one problem for a block of seeds. Runs that are stored already are not repeated."""

import json
from pathlib import Path

from mobobench.loop import optimize
from mobobench.pipeline.fingerprint import code_digest, digest, entry_digest
from mobobench.pipeline.runs import Run, read_runs, write_runs
from mobobench.study import parse_study
from mobobench.task import Task


def main(folder: Path, settings: str, study_folder: str, data: str, output: str) -> None:
    study = parse_study(json.loads(settings), Path(study_folder))
    (spec,), (method,) = study.problems, study.methods
    problem = spec.load(Path(data))
    # The digest is of the code that runs here, which in a container need not be the host's.
    code = code_digest("mobobench.loop")
    version = digest(entry_digest(spec), entry_digest(method), study.budget, study.design, code)
    runs = []
    for seed in study.seeds:
        path = folder / "work" / "runs" / spec.name / version / f"{seed}.json.gz"
        if stored := read_runs(path):
            print(f"Seed {seed}: finished earlier.", flush=True)
        else:
            task = Task(problem.space, spec.targets, study.budget, seed, spec.name, study.design, spec.cost_objective)
            steps = optimize(problem, method, task)
            write_runs(path, stored := [Run.of(seed, steps)])
            print(f"Seed {seed}: ran {sum(len(step.points) for step in steps)} evaluations.", flush=True)
        runs += stored
    write_runs(Path(output), runs)
