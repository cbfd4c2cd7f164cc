"""Run one method on one problem for a block of seeds. What is stored already is not repeated."""

import sys
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from filelock import FileLock

from mobobench.core import files
from mobobench.core.errors import InputError
from mobobench.core.files import file_digest
from mobobench.execution.launch import Launch
from mobobench.execution.simulation import simulate
from mobobench.methods.base import MethodSpec
from mobobench.problems.aimed import AimedJob, with_aimed_job
from mobobench.problems.base import Benchmark, ProblemSpec
from mobobench.problems.live import LiveProblem, LiveSpec
from mobobench.store import provenance
from mobobench.store.run_store import RunStore
from mobobench.store.runs import Run
from mobobench.store.sources.packages import interpreter_of
from mobobench.store.sources.plug_in import watching_plug_in
from mobobench.workflow.job import Job
from mobobench.workflow.live_run import LiveRun
from mobobench.workflow.snapshots import snapshots


def optimize(results: Path, problem_name: str, method_name: str, name: str) -> None:
    job = Job.read(results, problem_name)
    block = next((block for block in job.blocks if (block.method, block.name) == (method_name, name)), None)
    if block is None:
        raise InputError("The study has changed since this job was planned.")
    study, data = job.pair(results, problem_name, method_name), job.data(results, problem_name)
    (spec,), (method,) = study.problems, study.methods
    problem, store = spec.load(data), RunStore(results, results / block.store)
    aimed_job = AimedJob.of(spec, problem)
    environment = cache(partial(_environment, results, spec, method, data))
    with watching_plug_in(results / block.method_source if block.method_source else None, method) as note_its_reads:
        for seed in block.seeds:
            task = replace(study.task(spec, method, problem.space, seed), aim=job.aim_of(spec))
            task = with_aimed_job(task, aimed_job)
            # A job on a cluster can outlive a killed Snakemake. Its successor then waits here, and finds the run done.
            with FileLock(store.folder / f"{seed}.lock"):
                if isinstance(problem, LiveProblem):
                    task = block.with_hints(task, problem, results)
                    live = LiveRun(results, block, problem, method, task, data, job.record.level)
                    kept, ran = live.resume(environment)
                    print(f"Seed {seed}: kept {kept} evaluations, and ran {ran}.", flush=True)
                elif isinstance(problem, Benchmark) and not store.read(problem, seed):
                    trials = simulate(problem, method, task, spec.at_once)
                    note_its_reads()
                    run = Run(seed=seed, trials=trials, method_version=method.version, environment=environment())
                    store.write(run.model_copy(update={"snapshots": snapshots(method, task, trials)}))
                    print(f"Seed {seed}: ran {len(trials)} evaluations.", flush=True)
    files.write(results / block.output, f"{time.time()}\n")


def _environment(results: Path, spec: ProblemSpec, method: MethodSpec, data: Path) -> provenance.Environment:
    method.import_libraries()  # It lists those that are loaded.
    found = provenance.environment(results, method.environment())
    if isinstance(spec, LiveSpec):
        container, python = Launch.of(spec, data, results).container, spec.host_python()
        if container and container.image.is_file():
            found.evaluation_image_sha256 = file_digest(container.image)
        theirs = None if python == sys.executable else interpreter_of(python)
        found.evaluation_packages = provenance.packages_in(spec.own_environment(data))
        if theirs:
            found.evaluation_packages = provenance.packages_at(map(Path, theirs.sites))
    return found
