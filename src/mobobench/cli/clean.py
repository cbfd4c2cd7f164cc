"""`mobobench clean`: removing the folders of trials that cannot be picked."""

import shutil
import tempfile
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pandas as pd
from rich.filesize import decimal

from mobobench.analysis.result_files import score_and_compare
from mobobench.archive.rebuild import write_report
from mobobench.cli.partial import is_unfinished, write_so_far
from mobobench.core.errors import InputError
from mobobench.core.trial import Trial
from mobobench.core.trials import front_of
from mobobench.core.values import identity
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import ProblemResults, Results, read_parquet, write_parquet
from mobobench.store.live.checkpoints import amount, folder_sizes, is_within, logs_in
from mobobench.store.lock import acquired_lock
from mobobench.store.manifest import write_manifest
from mobobench.store.records import ProblemRecord
from mobobench.tuner.log import TrialFile, read_log
from mobobench.workflow.job import Job
from mobobench.workflow.own_loop import NAME, is_of_tune, one_run_in


def clean(results: Path, may_remove: bool) -> None:
    job = Job.read(results, NAME) if is_of_tune(results) else Job.read(results)
    lock = acquired_lock(results)
    try:
        sizes = folder_sizes(results)
        needed = _needed(results, job) if sizes else set()
        spare = {folder: size for folder, size in sizes.items() if folder not in needed}
        kept = {folder: size for folder, size in sizes.items() if folder in needed}
        for run, own in groupby(spare, key=lambda folder: folder.parent):
            numbers = sorted(int(folder.name) for folder in own)
            size = decimal(sum(spare[run / str(number)] for number in numbers))
            print(f"{size:>9}  {run}: {', '.join(map(str, numbers))}")
        if may_remove:  # Before anything is written, since the disk may be full.
            for folder in spare:
                shutil.rmtree(folder)
            _strike_those_that_are_gone(results)
    finally:
        lock.release()
    if not spare:
        print(f"Nothing to remove. Kept: {amount(kept)}." if kept else f"{results} holds no checkpoints of its own.")
    elif may_remove:
        print(f"Removed {amount(spare)}. Kept: {amount(kept)}.")
    else:
        print(f"These cannot be picked: {amount(spare)}. To remove them, add --yes. It keeps {amount(kept)}.")


def _trials_in(log: Path) -> list[Trial]:
    return list({trial.number: trial for trial in read_log(log).records}.values()) if log.exists() else []


def _measurements_of(log: Path) -> list[Trial]:
    return _trials_in(log.parent / "confirm" / log.name)


def _needed(results: Path, job: Job) -> set[Path]:
    """The folders of the models on offer and their baselines, of trainings under way, and of what may yet be picked."""
    with tempfile.TemporaryDirectory() as scratch:
        problems = {problem.name: problem for problem in _current(results, Path(scratch, NAME)).problems()}
        answers = [answer for problem in problems.values() for answer in TradeOffs.of(problem).answers]
        names = {model.folder for answer in answers for model in (answer.pick, answer.baseline) if model}
        runs = {results / block.store / str(seed): (block.method, seed) for block in job.blocks for seed in block.seeds}
        needed = set()
        for log in logs_in(results):
            trials, problem = _trials_in(log), problems.get(log.relative_to(results).parts[1])
            needed |= {log.parent / str(trial.number) for trial in trials if trial.state == "pending"}
            is_settled = problem and log.parent in runs and _is_settled(log, problem, *runs[log.parent])
            if log.parent.name != "confirm" and not is_settled:
                names |= {trial.folder for trial in _still_open(trials, log, problem.record if problem else None)}
    return needed | {results / name for name in names if name}


def _current(results: Path, scratch: Path) -> Results:
    """What `mobobench pick` or `tune` picks from."""
    if is_of_tune(results):
        one_run_in(results).write(scratch)
    elif is_unfinished(results):
        write_so_far(results, scratch)
    return Results(scratch if scratch.exists() else results)


def _is_settled(log: Path, problem: ProblemResults, method: str, seed: int) -> bool:
    """Whether the results have all of this run. A kill can leave those of a smaller budget in place."""

    def own(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[(frame["method"] == method) & (frame["seed"] == seed) & (frame["origin"] != "history")]

    rows, trials = own(problem.evaluations), _trials_in(log)
    steps = rows["curve_step"].dropna().tolist() if "curve_step" in rows else []
    measurements = 0 if problem.confirmations is None else len(own(problem.confirmations))
    return (
        not problem.results.study.unfinished
        and (len(rows), measurements) == (len(trials), len(_measurements_of(log)))
        and steps == [trial.step for trial in trials if trial.steps]
    )


def _still_open(trials: list[Trial], log: Path, record: ProblemRecord | None) -> list[Trial]:
    """Of a run that is unfinished, or that counts again once an edit is undone: what a pick may yet name."""
    if record is None or read_log(log).objectives != [objective.name for objective in record.objectives]:
        return trials
    names = {output.name for output in (*record.objectives, *record.constraints)}
    if not all(names <= report.values.keys() for trial in trials for report in trial.outcomes):
        return trials
    checked = {identity(trial.configuration) for trial in _measurements_of(log)}
    named = [trial for trial in trials if trial.origin == "start" or identity(trial.configuration) in checked]
    return named + front_of(trials, record.objectives, record.constraints)


def _strike_those_that_are_gone(results: Path) -> None:
    """The logs come last, so that the same command completes this after a kill."""
    stale = {
        log: [trial for trial in _trials_in(log) if trial.folder and not (results / trial.folder).exists()]
        for log in logs_in(results)
        if is_within(log, results)
    }
    gone = {trial.folder for trials in stale.values() for trial in trials}
    for folder in (results, results / "so-far") if gone else ():
        try:
            _strike_from_result_files(folder, gone)
        except InputError:
            if not is_unfinished(results):  # Otherwise a kill left them half made, and the next run replaces them.
                raise
    for log in (log for log, trials in stale.items() if trials):
        with closing(TrialFile(log, [])) as file:
            for trial in stale[log]:
                file.append(replace(trial, folder=None))


def _strike_from_result_files(results: Path, gone: set[str | None]) -> None:
    for path in [*results.glob("evaluations/*.parquet"), *results.glob("problems/*/confirmations.parquet")]:
        frame = read_parquet(path)
        if "folder" in frame and frame["folder"].isin(gone).any():
            write_parquet(frame.assign(folder=frame["folder"].mask(frame["folder"].isin(gone))), path)
    if (results / "choices.csv").exists():
        score_and_compare(results)
    if (results / "report.html").exists():
        write_report(results)
    if (results / "manifest.json").exists():
        write_manifest(results)
