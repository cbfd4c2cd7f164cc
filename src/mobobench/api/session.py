"""One call of `tune` in its folder: whether the evaluations there are of today's program, and going on from them."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from mobobench.api import temporary
from mobobench.api.callbacks import Callbacks, Evaluation
from mobobench.api.fingerprint import Fingerprint
from mobobench.api.function import PickledFunction
from mobobench.api.result import Result
from mobobench.core import files
from mobobench.core.errors import InputError
from mobobench.core.trial import MEASURED_AGAIN, Trial
from mobobench.core.words import counted
from mobobench.execution.cluster.queue import check_scheduler
from mobobench.problems.live import LiveProblem
from mobobench.store import provenance
from mobobench.store.live.log import LiveLog, search_settings
from mobobench.store.lock import acquired_lock
from mobobench.store.run_store import RunStore
from mobobench.store.sources.choice import Choice, choose_source, described_problem, stored_sources
from mobobench.store.sources.files import FileState, stamp_of
from mobobench.store.sources.mentions import files_elsewhere_in, mentions
from mobobench.store.sources.repeat import named
from mobobench.store.sources.source import name_in
from mobobench.store.sources.watch import updating
from mobobench.study.study import Study
from mobobench.tuner.checking.confirmation import matched
from mobobench.tuner.log import read_log
from mobobench.workflow.console.messages import notices
from mobobench.workflow.console.progress import Progress
from mobobench.workflow.console.status import Status
from mobobench.workflow.doubts import settle_doubts
from mobobench.workflow.job import Job
from mobobench.workflow.live_run import LiveRun
from mobobench.workflow.own_loop import OneRun
from mobobench.workflow.plan import Plan

_TWO_WAYS = "To keep the scores, run with --keep. To begin afresh, run with --fresh. Either way, the log is kept."
_NOTEBOOK_EDITS = ".jupyter_ystore.db"
"""Where JupyterLab may record each key that is pressed."""
_CLOCK_TICK = 10_000_000
"""By so many nanoseconds, the time of a file may lag behind the clock."""


class Session:
    def __init__(
        self, study: Study, spec: PickledFunction, results: Path, is_temporary: bool, fresh: bool, keep: bool
    ) -> None:
        self._study, self._spec, self._problem, self._results = study, spec, LiveProblem(spec), results
        self._is_temporary, self._fresh, self._keep = is_temporary, fresh, keep
        self._plan = Plan(study, spec.folder, fresh, keep)
        self._plan.results = results

    @contextmanager
    def begun(self, evaluate: Callable[..., Any], retry_failed: bool) -> Iterator[list[str]]:
        """Gives what the user should know of the evaluations so far."""
        if self._results.is_file():
            raise InputError(f"folder: {self._results} is a file.")
        lock = acquired_lock(self._results)
        try:
            with self._spec.sending(evaluate, self._results / "work") as fingerprint:
                self._fingerprint = fingerprint
                yield self._begin(fingerprint, retry_failed)
        finally:
            lock.release()

    def _begin(self, fingerprint: Fingerprint, retry_failed: bool) -> list[str]:
        spec, plan = self._spec, self._plan
        choice = self._choose_source()
        unsure = {f"'{name}'" for name in fingerprint.opaque}
        if choice.left and not self._fresh and choice.changes.certain and unsure.issuperset(choice.changes.certain):
            raise InputError(
                f"{named(choice.changes.certain)} changed since the evaluations in {self._results}. "
                f"Whether that matters is unknown. {_TWO_WAYS}"
            )
        plan.problem_sources = {spec.name: choice}
        settle_doubts(plan, may_evaluate=spec.on == "local")
        choice = plan.problem_sources[spec.name]
        if not choice.is_overridden:
            self._check_space()
        news = list(notices(plan))
        if retry_failed:
            self._log.retry_failed()
            self._log.confirmations.retry_failed()
        plan.save_sources()
        self._describe_job()
        if not self._is_temporary:
            temporary.withdraw(self._results)
            self._watch_files_named_in(fingerprint.texts, choice.home)
            return news
        temporary.offer(self._results, fingerprint)
        if kept := sum(trial.state != "pending" for trial in [*self._log.trials(), *self._log.confirmations.trials()]):
            news.append(
                f"Going on from {counted(kept, 'evaluation')} of an unfinished call. To begin anew, use --fresh."
            )
        return news

    def _describe_job(self) -> None:
        """For `mobobench watch`, which may be started anywhere."""
        job = self._plan.job.model_copy(update={"folder": str(self._spec.folder)})
        (self._results / job.blocks[0].output).unlink(missing_ok=True)
        files.write(Job.path(self._results, self._spec.name), job.model_dump_json())

    def _choose_source(self) -> Choice:
        folder, journal = self._spec.folder, self._results / "journal"
        today = described_problem(self._spec, self._study, journal)
        # The script holds the budget too. What matters of it is in the fingerprint.
        script = getattr(sys.modules["__main__"], "__file__", None)
        ours = (self._results / "work", script, _NOTEBOOK_EDITS)
        today.ignored |= {name_in(folder, Path(path).absolute()) for path in ours if path}
        if self._is_temporary:  # The working folder may be large and busy, and no later call is expected.
            today.folder = None
        parent = journal / self._spec.name
        choice = choose_source(parent, stored_sources(parent), today, folder, self._fresh, self._keep)
        if choice.stored.is_observed and choice.stored.folder is None:
            choice.changes.edited.append("a file that was not watched")
        return choice

    def _watch_files_named_in(self, texts: list[str], home: Path) -> None:
        """A native reader hides what it opens, and the function has no file in which their names would be found."""
        with updating(home) as source:
            for path in files_elsewhere_in("\n".join(texts), self._spec.folder):
                name = name_in(self._spec.folder, path)
                if not source.is_left_out(name):
                    source.files.setdefault(name, FileState(stamp=stamp_of(path)))

    def _note_the_files_around(self) -> None:
        """A later call is expected after all. Without their states, it would have to repeat an evaluation."""
        folder, home = self._spec.folder, self._plan.problem_sources[self._spec.name].home
        with updating(home) as source:
            source.folder = str(folder)
            for name in source.surroundings(folder):
                source.files.setdefault(name, FileState(stamp=stamp_of(folder / name)))
        self._watch_files_named_in(self._fingerprint.texts, home)

    def _check_space(self) -> None:
        """A wider one keeps all. A narrower one would leave models on offer that are not wanted any more."""
        state, trials = self._log.state(), self._log.trials()
        today = search_settings(self._spec, self._study.budget_of(self._spec), self._study.design)
        if state is None or all(state.settings.get(key) == today[key] for key in ("parameters", "rules")):
            return
        outside = 0
        for trial in (trial for trial in trials if trial.outcomes):
            try:
                self._problem.space.encode(trial.configuration)
            except ValueError:
                outside += 1
        if outside:
            raise InputError(
                f"{self._results} has {counted(outside, 'evaluation')} outside today's parameters or rules, "
                f"which could be picked. {_TWO_WAYS}"
            )

    @property
    def _log(self) -> LiveLog:
        (block,) = self._plan.job.blocks
        return LiveLog(self._spec, self._results, self._results / block.store, block.seeds[0])

    def search(self, callbacks: Callbacks) -> None:
        study, spec, results = self._study, self._spec, self._results
        (block,), (method,) = self._plan.job.blocks, study.methods
        if spec.on == "cluster":
            check_scheduler()
        task = block.with_hints(study.task(spec, method, self._problem.space, block.seeds[0]), self._problem, results)
        on_end = partial(self._tell, callbacks)
        run = LiveRun(results, block, self._problem, method, task, results / "work", study.level, on_end=on_end)
        try:
            with self._showing_progress():
                run.resume(partial(provenance.environment, results, method.environment()))
        except KeyboardInterrupt:
            if self._is_temporary:
                self._note_the_files_around()
            raise
        files.write(results / block.output, "")

    def _tell(self, callbacks: Callbacks, trial: Trial) -> None:
        if not callbacks:
            return
        if trial.origin in MEASURED_AGAIN:
            trial = next(iter(matched([trial], [*self._problem.history, *self._log.trials()])), trial)
        folder = trial.folder and str(self._results / trial.folder)
        evaluation = Evaluation.of(trial, self._problem.as_given(trial.configuration), self._log.seed, folder)
        began = time.time_ns()
        try:
            callbacks(evaluation)
        finally:
            self._excuse_files_written_since(began)

    def _excuse_files_written_since(self, began: int) -> None:
        """A callback's log is no input, but would be taken for one that keeps changing."""
        folder, texts = self._spec.folder, "\n".join(self._fingerprint.texts)
        with updating(self._plan.problem_sources[self._spec.name].home) as source:
            stamps = {name: stamp_of(source.locate(name, folder)) for name in source.surroundings(folder)}
            written = [name for name, stamp in stamps.items() if stamp and stamp[2] > began - _CLOCK_TICK]
            source.add_written(name for name in written if name not in source.used.files and not mentions(texts, name))

    @contextmanager
    def _showing_progress(self) -> Iterator[None]:
        progress = Progress(Status(self._results, self._study, self._plan.job.blocks))
        if progress.is_live:
            progress.start()
        try:
            yield
        finally:
            progress.stop()

    @property
    def has_scores(self) -> bool:
        journal = self._results / "journal"
        records = (trial for log in journal.glob("*/*/*/*/trials.jsonl") for trial in read_log(log).records)
        return any(trial.outcomes for trial in records)

    def result(self, is_finished: bool) -> Result:
        run = RunStore(self._results, self._log.store).read(self._problem, self._log.seed)
        assert run
        unfinished = {"unfinished": None if is_finished else "This search was interrupted."}
        study = self._plan.job.record.model_copy(update=unfinished)
        result = Result(OneRun(study, self._spec, self._problem, run), self._results)
        if is_finished:
            temporary.withdraw(self._results)
        return result
