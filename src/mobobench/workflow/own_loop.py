"""The trials of a search from Python, as the results of a study with one run."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mobobench.analysis.result_files import score_and_compare
from mobobench.archive.rebuild import write_report
from mobobench.core import files
from mobobench.core.budget import Budget
from mobobench.core.errors import InputError
from mobobench.core.spaces.parameters import describe
from mobobench.core.spaces.space import Space
from mobobench.core.values import Configuration
from mobobench.problems.base import Problem
from mobobench.problems.live import LiveProblem
from mobobench.problems.user_code import UserFunction
from mobobench.store import provenance
from mobobench.store.description import budget_record, entry_record
from mobobench.store.folder import ProblemResults, Results
from mobobench.store.manifest import write_manifest
from mobobench.store.records import OPTIMIZER, TUNE, EntryRecord, StudyRecord
from mobobench.store.run_store import RunStore
from mobobench.store.runs import Run
from mobobench.tuner.search import TrialOptimizer
from mobobench.workflow.collect import write_problem
from mobobench.workflow.job import Job

NAME = "model"
"""The problem's."""
_FOLDERS = ("evaluations", "reports", "steps", "curves", "problems", "tables", "figures")
_FILES = ("scores.csv", "choices.csv", "tests.csv", "friedman.csv", "summary.txt", "report.html", "manifest.json")


@dataclass
class _Given(Problem):
    given: Space

    @property
    def space(self) -> Space:
        return self.given


def _clear(folder: Path) -> None:
    """Of an earlier report. Other files stay, so the folder may hold the user's own."""
    study = folder / "study.json"
    text = study.read_text("utf-8", "replace") if study.is_file() else ""
    is_ours = f'"{OPTIMIZER}"' in text or f'"{TUNE}"' in text
    if not is_ours and (taken := [name for name in (study.name, *_FILES, *_FOLDERS) if (folder / name).exists()]):
        raise InputError(f"{folder} has {taken[0]!r}, which the report would replace. Name another folder.")
    for part in _FOLDERS:
        shutil.rmtree(folder / part / NAME, ignore_errors=True)


@dataclass(frozen=True)
class OneRun:
    study: StudyRecord
    spec: UserFunction
    problem: Problem
    run: Run

    def write(self, folder: Path) -> None:
        """The result files that a pick needs."""
        study = self.study.model_copy(update={"name": folder.absolute().name})
        files.write(folder / "study.json", study.model_dump_json(indent=1))
        runs, is_aimed = [(study.methods[0].name, self.run)], bool(self.spec.resolved_aim(is_tuned=True))
        write_problem(folder, self.spec, self.problem, runs, study.budget, is_aimed)

    @contextmanager
    def as_results(self) -> Iterator[ProblemResults]:
        """They can be read within the block."""
        with tempfile.TemporaryDirectory() as scratch:
            self.write(Path(scratch, NAME))
            yield ProblemResults(Results(Path(scratch, NAME)), NAME)

    def report(self, folder: Path) -> Path:
        """Returns the page."""
        if not self.run.trials:
            raise InputError("There is nothing to report before the first evaluation has ended.")
        with files.writing_to(folder):
            _clear(folder)
            self.write(folder)
        score_and_compare(folder)
        write_report(folder)
        write_manifest(folder)
        return folder / "report.html"


def is_of_tune(folder: Path) -> bool:
    """Whether it is the `folder` of a call of `tune`. A study has a job for all its problems too."""
    return Job.path(folder, NAME).exists() and not Job.path(folder).exists()


def one_run_in(folder: Path) -> OneRun:
    """Of a call of `tune`, which may be running in another process."""
    job = Job.read(folder, NAME)
    (block,), (settings,) = job.blocks, job.settings["problems"]
    spec = UserFunction.model_validate(settings, context=Path(job.folder))
    problem = LiveProblem(spec)
    run = RunStore(folder, folder / block.store).read(problem, block.seeds[0])
    if run is None or not any(trial.is_own for trial in run.trials):
        raise InputError(f"No evaluation in {folder} has ended yet.")
    done = sum(trial.is_own for trial in run.trials) + sum(trial.origin != "confirm" for trial in run.confirmations)
    planned = job.record.budget_of(NAME).evaluations
    so_far = f"This search is unfinished: it has made {done:,} of up to {planned:,} evaluations."
    study = job.record.model_copy(update={"unfinished": None if block.is_done(folder) else so_far})
    return OneRun(study, spec, problem, run)


def one_run_of(optimizer: TrialOptimizer, start: Sequence[Configuration]) -> OneRun:
    task, method, trials = optimizer.task, optimizer.method, optimizer.trials
    spec = UserFunction.model_validate(
        {
            "name": NAME,
            "use": OPTIMIZER,
            "parameters": describe(task.space),
            "objectives": [objective.model_dump() for objective in task.objectives],
            "constraints": task.constraints,
            "curve": task.curve,
            "start": start,
            "aim": "cheapest" if task.aim else "front",
        }
    )
    count = max(1, trials.ended_count)  # A loop has no budget but what it has spent.
    options = spec.model_dump(mode="json", include={"parameters", "start"}, exclude_defaults=True)
    study = StudyRecord(
        name=NAME,
        seeds=[task.seed],
        budget=budget_record(Budget(count, min(count, task.budget.initial))),
        design=task.design,
        problems=[EntryRecord(name=NAME, use=OPTIMIZER, summary="Your own loop.", options=options)],
        methods=[entry_record(method)],
        declined=[],
        level=0.05,
        measures=["hv_regret"],
        baseline=None,
        pairs=None,
    )
    ended = list(map(trials.as_given, trials.ended))
    run = Run(seed=task.seed, trials=ended, method_version=method.version, environment=provenance.environment(Path()))
    return OneRun(study, spec, _Given(task.space), run)
