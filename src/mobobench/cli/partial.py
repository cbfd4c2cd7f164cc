"""A report on a study that has not finished, from the runs and trials that it has."""

import itertools
import shutil
from collections import Counter
from pathlib import Path

from mobobench.analysis.result_files import score_and_compare
from mobobench.archive.rebuild import new_folder, write_report
from mobobench.core import files
from mobobench.core.errors import InputError
from mobobench.store.records import Declined, StudyRecord
from mobobench.store.runs import Run
from mobobench.workflow.collect import runs_so_far, write_problem
from mobobench.workflow.job import Job

Runs = dict[tuple[str, str], dict[int, Run]]
"""By problem and method, and then by seed."""


def is_unfinished(results: Path) -> bool:
    """Whether jobs were planned that the manifest does not cover."""
    try:
        blocks = Job.read(results).blocks
    except InputError:
        return False
    return not (results / "manifest.json").exists() or not all(block.is_done(results) for block in blocks)


def report_so_far(results: Path, output: Path | None) -> Path:
    """By default in `so-far/` among the results, which it replaces."""
    if output is None:
        shutil.rmtree(output := results / "so-far", ignore_errors=True)
    with new_folder(output) as folder:
        write_so_far(results, folder)
        score_and_compare(folder)
        write_report(folder)
    return output


def write_so_far(results: Path, folder: Path) -> None:
    """The result files that all others follow from."""
    job = Job.read(results)
    begun = {block.problem for block in job.blocks if (results / block.store).exists()}
    begun |= {entry.name for entry in job.record.problems if (results / "steps" / f"{entry.name}.parquet").exists()}
    specs = {name: job.problem(results, name) for name in begun if job.data(results, name).exists()}
    loaded = {name: spec.load(job.data(results, name)) for name, spec in specs.items()}
    runs: Runs = {}
    for name, method in itertools.product(loaded, (entry.name for entry in job.record.methods)):
        for seed, run in runs_so_far(results, job, name, loaded[name], method).items():
            if any(trial.is_own for trial in run.trials):
                runs.setdefault((name, method), {})[seed] = run
    if not runs:
        raise InputError(f"No evaluation in {results} has ended yet.")
    record = _comparable_part(job.record, runs)
    files.write(folder / "study.json", record.model_dump_json(indent=1))
    for name in (entry.name for entry in record.problems):
        absent = {entry.method for entry in record.declined if entry.problem == name}
        methods = [entry.name for entry in record.methods if entry.name not in absent]
        own = ((method, runs[name, method][seed]) for method in methods for seed in record.seeds)
        write_problem(folder, specs[name], loaded[name], own, record.budget_of(name), bool(job.aim_of(specs[name])))


def _comparable_part(study: StudyRecord, runs: Runs) -> StudyRecord:
    """Tests pair runs by seed, so this takes the seeds and pairs that leave no gap and keep the most runs."""
    ranked = [seed for seed, _ in Counter(seed for own in runs.values() for seed in own).most_common()]
    options, complete = [], list(runs)
    for count, seed in enumerate(ranked, start=1):
        complete = [pair for pair in complete if seed in runs[pair]]
        options.append((count * len(complete), len(complete), ranked[:count], complete))
    *_, seeds, pairs = max(options)
    problems = [entry for entry in study.problems if entry.name in {problem for problem, _ in pairs}]
    methods = [entry for entry in study.methods if entry.name in {method for _, method in pairs}]
    reasons = {(entry.problem, entry.method): entry.reason for entry in study.declined}
    gaps = [(p.name, m.name) for p in problems for m in methods if (p.name, m.name) not in pairs]
    kept = [runs[pair][seed] for pair in pairs for seed in seeds]
    ended = [trial for run in kept for trial in (*run.trials, *run.confirmations)]
    shown = sum(trial.is_own and trial.origin != "confirm" for trial in ended)
    caution = " Its runs may differ in length, and so any comparison is provisional." if study.compares else ""
    served = [p.name for p in study.problems for m in study.methods if (p.name, m.name) not in reasons]
    planned = len(study.seeds) * sum(study.budget_of(name).evaluations for name in served)
    names = {entry.name for entry in methods}
    changes = {
        "seeds": sorted(seeds, key=study.seeds.index),
        "problems": problems,
        "methods": methods,
        "declined": [Declined(problem=p, method=m, reason=reasons.get((p, m), "it has not run yet")) for p, m in gaps],
        "baseline": study.baseline if study.baseline in names else None,
        "pairs": [pair for pair in study.pairs or [] if set(pair) <= names] or None,
        "unfinished": f"This study is unfinished: these results have {shown:,} of up to {planned:,} evaluations."
        f"{caution}",
    }
    return study.model_copy(update=changes)
