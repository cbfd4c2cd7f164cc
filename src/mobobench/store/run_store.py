"""One method's runs on one problem, by seed: a file for each on a benchmark, and a log for each on a live problem."""

from dataclasses import dataclass, replace
from pathlib import Path

from mobobench.problems.base import Problem
from mobobench.problems.live import LiveProblem
from mobobench.store import provenance
from mobobench.store.live.log import LiveLog
from mobobench.store.runs import Run, read_run, write_run
from mobobench.tuner.checking.confirmation import matched


@dataclass(frozen=True)
class RunStore:
    results: Path
    folder: Path

    def path(self, seed: int) -> Path:
        return self.folder / f"{seed}.json.gz"

    def write(self, run: Run) -> None:
        write_run(self.path(run.seed), run)

    def read(self, problem: Problem, seed: int) -> Run | None:
        """A live one as far as it has come. None if it is missing or damaged."""
        if not isinstance(problem, LiveProblem):
            return read_run(self.path(seed))
        log = LiveLog(problem.spec, self.results, self.folder, seed)
        state = log.state()
        if state is None:
            return None
        ended = [trial.last_ended for trial in [*problem.history, *log.trials()] if trial.last_ended]
        ended.sort(key=lambda trial: trial.number)
        trials = [replace(trial, configuration=problem.as_given(trial.configuration)) for trial in ended]
        state.environment = state.environment or provenance.environment(self.results)
        confirmations = matched(log.confirmations.trials(), trials)
        confirmations = [trial for trial in confirmations if trial.origin != "confirm" or problem.spec.confirm]
        return Run(seed=seed, trials=trials, confirmations=confirmations, **dict(state))
