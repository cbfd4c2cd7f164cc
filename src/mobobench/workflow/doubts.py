"""Before any job: finding out whether each live problem's evaluations so far are those of today's program."""

import tempfile
from pathlib import Path

from mobobench.core.trial import Trial
from mobobench.execution.live import LiveEvaluator
from mobobench.execution.run_folder import RunFolder
from mobobench.problems.live import LiveSpec
from mobobench.store.sources.choice import Choice
from mobobench.store.sources.repeat import Verdict, cannot_tell, first_steps, logged_trials, settle
from mobobench.store.sources.watch import updating
from mobobench.workflow.plan import Plan


def settle_doubts(plan: Plan, may_evaluate: bool) -> None:
    """It may give a problem a new source, and so comes before the plan's blocks are read."""
    for name, choice in plan.problem_sources.items():
        spec = plan.live[name]
        plan.format1_logs[name].migrate(choice.today)
        verdict = _verdict(spec, plan.results, choice, may_evaluate) if choice.doubts else "same"
        if verdict not in ("same", "changed"):
            raise cannot_tell(name, choice.changes, verdict)
        plan.problem_sources[name] = choice.afresh() if verdict == "changed" else choice.settled()


def _verdict(spec: LiveSpec, results: Path, choice: Choice, may_evaluate: bool) -> Verdict:
    logged = logged_trials(spec, results, choice.home)
    if choice.doubts == choice.changes.added and any(trial.state == "pending" for trial in logged):
        return "same"  # An evaluation that was interrupted has had no chance to say what it wrote.
    trials = [trial for trial in logged if trial.has_result] or first_steps(spec, results, choice.home)
    if trials and not (may_evaluate or spec.on == "cluster"):
        return "elsewhere"

    def repeat(trial: Trial) -> Trial:
        with tempfile.TemporaryDirectory(dir=results / "work") as scratch:
            spec.prepare(Path(scratch))
            with LiveEvaluator(spec, Path(scratch), 0, RunFolder(results, Path(scratch))) as evaluator:
                return evaluator.try_again(trial)

    with updating(choice.home) as source:
        return settle(spec, source, choice.changes, trials, repeat)
