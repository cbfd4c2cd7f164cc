"""What `tune` returns."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from mobobench.core.errors import InputError
from mobobench.core.trial import Trial
from mobobench.core.words import counted
from mobobench.problems.live import LiveProblem
from mobobench.report.ending import out_of_patience, unmeasured_history
from mobobench.report.trade_offs import TradeOffs
from mobobench.tuner.checking.answer import Answer, Model
from mobobench.workflow.own_loop import OneRun


class Result:
    def __init__(self, run: OneRun, home: Path) -> None:
        """The trials' folders start from `home`."""
        self._run = run
        # All comes from result files, so that it is what the page and `mobobench pick` say.
        with run.as_results() as problem:
            found = TradeOffs.of(problem)
            self.trials = problem.evaluations
            """The search's evaluations, with the columns of the result files."""
            self.checks = pd.DataFrame() if problem.confirmations is None else problem.confirmations
            """The further measurements. `evaluation` is the trial that each repeats."""
            self.front = _front(found)
            """The best trade-offs, from the best first objective to the worst. Each has its `verdict`."""
            self._answer = found.answer and _as_given(found.answer, LiveProblem(run.spec), home)
            self._advice = found.advice_lines
            self._ending = [*out_of_patience(problem), *unmeasured_history(problem, found)]

    @property
    def pick(self) -> Answer:
        """Raises `InputError`, with the nearest miss, if no model meets the limits and constraints."""
        if self._answer is None:
            raise InputError(self._advice[0])
        return self._answer

    @property
    def is_finished(self) -> bool:
        """False after Ctrl-C."""
        return not self._run.study.unfinished

    @property
    def failed(self) -> int:
        """How many evaluations, those of the check included."""
        return sum(trial.state == "failed" for trial in self._evaluated)

    @property
    def about_failures(self) -> str:
        reasons = [trial.reason for trial in self._evaluated if trial.state == "failed"]
        if not reasons:
            return ""
        return f"{len(reasons):,} of {counted(len(self._evaluated), 'evaluation')} failed. The first: {reasons[0]}"

    @property
    def _evaluated(self) -> list[Trial]:
        run = self._run.run
        return [trial for trial in [*run.trials, *run.confirmations] if trial.is_own]

    @property
    def _step(self) -> str:
        curve, step = self._run.spec.full_curve, self.pick.pick.step
        return f", after {curve.name} {step:g}" if curve and step is not None else ""

    def report(self, folder: str | PathLike[str]) -> Path:
        """Write the tuning report and its result files, and return the page. An earlier one there is replaced."""
        return self._run.report(Path(folder))

    def _ipython_display_(self) -> None:
        from mobobench.report.notebook.outputs import show  # It loads Matplotlib.

        with self._run.as_results() as problem:
            show(problem, repr(self), " ".join(filter(None, [*self._ending, self.about_failures])))

    def __repr__(self) -> str:
        lines = [self._run.study.unfinished, self._advice[0]]
        if self._answer:
            lines += [f"{self._answer.parameters}{self._step}", self._answer.evidence]
        return "\n".join(filter(None, [*lines, *self._ending, self.about_failures]))


def _front(found: TradeOffs) -> pd.DataFrame:
    """A model that was measured again has its means over that many `seeds`, and not the score that it was chosen by."""
    measured = [
        {f"objective_{name}": value for name, value in answer.objectives.items()}
        | {f"constraint_{name}": value for name, value in answer.pick.constraints.items()}
        | {"seeds": answer.pick.seeds, "verdict": answer.verdict}
        for answer in found.answers
    ]
    models = found.rows.filter(regex="^(evaluation$|curve_step$|param_)").reset_index(drop=True)
    return pd.concat([models, pd.DataFrame(measured)], axis=1)


def _as_given(answer: Answer, problem: LiveProblem, home: Path) -> Answer:
    """With the values that the function was called with: the result files have a list for a tuple."""

    def restored(model: Model) -> Model:
        folder = model.folder and str(home / model.folder)
        return replace(model, parameters=problem.as_given(model.parameters), folder=folder)

    failures = tuple(replace(trial, configuration=problem.as_given(trial.configuration)) for trial in answer.failures)
    baseline = answer.baseline and restored(answer.baseline)
    return replace(answer, pick=restored(answer.pick), baseline=baseline, failures=failures)
