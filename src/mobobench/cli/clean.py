"""`mobobench clean`: removing the folders of trials that cannot be picked."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rich.filesize import decimal

from mobobench.analysis.result_files import score_and_compare
from mobobench.archive.rebuild import write_report
from mobobench.cli.partial import is_unfinished, write_so_far
from mobobench.core.trial import Trial
from mobobench.core.trials import front_of
from mobobench.core.values import identity
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.checkpoints import amount, folder_sizes, logs_in
from mobobench.store.folder import Results, read_parquet, write_parquet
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
        kept = _needed(results, job) if sizes else set()
        spare = {folder: size for folder, size in sizes.items() if folder not in kept}
        staying = amount({folder: size for folder, size in sizes.items() if folder in kept})
        for run in dict.fromkeys(folder.parent for folder in spare):
            own = {int(folder.name): size for folder, size in spare.items() if folder.parent == run}
            print(f"{decimal(sum(own.values())):>9}  {run}: {', '.join(map(str, sorted(own)))}")
        if not sizes:
            print(f"{results} holds no checkpoints.")
        elif not spare:
            print(f"Nothing can be removed. {staying} may be needed.")
        elif not may_remove:
            print(f"{amount(spare)} cannot be picked, and {staying} would stay. To remove the former, add --yes.")
        else:
            _remove(results, list(spare))
            print(f"Removed {amount(spare)}. {staying} stay.")
    finally:
        lock.release()


def _trials_in(log: Path) -> list[Trial]:
    return list({trial.number: trial for trial in read_log(log).records}.values()) if log.exists() else []


def _needed(results: Path, job: Job) -> set[Path]:
    """The folders of the models on offer and their baselines, of trainings under way, and of open runs' fronts."""
    names: set[str | None] = set()
    records: dict[str, ProblemRecord] = {}
    with tempfile.TemporaryDirectory() as scratch:
        current = _current(results, Path(scratch, NAME))
        for problem in current.problems():
            records[problem.name] = problem.record
            answers = TradeOffs.of(problem).answers
            names |= {model.folder for answer in answers for model in (answer.pick, answer.baseline) if model}
        is_over = not current.study.unfinished
    settled = {results / block.store / str(seed) for block in job.blocks for seed in block.seeds if is_over}
    needed = set()
    for log in logs_in(results):
        trials = _trials_in(log)
        needed |= {log.parent / str(trial.number) for trial in trials if trial.state == "pending"}
        if log.parent.name != "confirm" and log.parent not in settled:
            record = records.get(log.relative_to(results).parts[1])
            names |= {trial.folder for trial in _still_open(trials, log, record)}
    return needed | {results / name for name in names if name}


def _current(results: Path, scratch: Path) -> Results:
    """What `mobobench pick` or `tune` picks from."""
    if is_of_tune(results):
        one_run_in(results).write(scratch)
    elif is_unfinished(results):
        write_so_far(results, scratch)
    return Results(scratch if scratch.exists() else results)


def _still_open(trials: list[Trial], log: Path, record: ProblemRecord | None) -> Iterator[Trial]:
    """Of a run that is unfinished, or that counts again once an edit is undone: what a pick may yet name."""
    outputs = [*record.objectives, *record.constraints] if record else []
    reports = (report for trial in trials for report in trial.outcomes)
    is_same = record and read_log(log).objectives == [objective.name for objective in record.objectives]
    if not (record and is_same and all(output.name in report.values for report in reports for output in outputs)):
        yield from trials
        return
    checked = {identity(trial.configuration) for trial in _trials_in(log.parent / "confirm" / log.name)}
    yield from (trial for trial in trials if trial.origin == "start" or identity(trial.configuration) in checked)
    yield from front_of(trials, record.objectives, record.constraints)


def _remove(results: Path, folders: list[Path]) -> None:
    """The folders go last, so that after a kill nothing names one that is gone."""
    names = {folder.relative_to(results).as_posix() for folder in folders}
    for log in logs_in(results):
        if naming := [trial for trial in _trials_in(log) if trial.folder in names]:
            with closing(TrialFile(log, [])) as file:
                for trial in naming:
                    file.append(replace(trial, folder=None))
    for report in (results, results / "so-far"):
        _strike_from_result_files(report, names)
    for folder in folders:
        shutil.rmtree(folder)


def _strike_from_result_files(results: Path, names: set[str]) -> None:
    tables = [*results.glob("evaluations/*.parquet"), *results.glob("problems/*/confirmations.parquet")]
    for path in tables:
        frame = read_parquet(path)
        if "folder" in frame and frame["folder"].isin(names).any():
            write_parquet(frame.assign(folder=frame["folder"].mask(frame["folder"].isin(names))), path)
    if (results / "choices.csv").exists():
        score_and_compare(results)
    if (results / "report.html").exists():
        write_report(results)
    if (results / "manifest.json").exists():
        write_manifest(results)
