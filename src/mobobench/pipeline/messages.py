"""What the user reads when a study starts, ends or fails."""

import logging
import shutil
import time
from pathlib import Path

from mobobench.jobs import FINISHED
from mobobench.pipeline.plan import Plan
from mobobench.report.numbers import counted

_MAX_FAILURES_SHOWN = 10
# Snakemake has no setting that hides these and keeps its count of finished steps.
_CHATTER = ("Select jobs to execute", "Execute ", "Finished jobid")


class Messages:
    def __init__(self, plan: Plan) -> None:
        self._study, self._results = plan.study, Path(plan.results)
        self._started = time.time()

    def start(self) -> None:
        for handler in logging.getLogger("snakemake.logging").handlers:
            if type(handler).__name__ == "ColorizingTextHandler":
                handler.addFilter(lambda record: not str(record.msg).startswith(_CHATTER))
        study = self._study
        runs = len(study.seeds) * sum(len(study.methods_for(problem)) for problem in study.problems)
        print(f"Study {study.name}: {counted(runs, 'run')} of {study.budget.evaluations:,} evaluations.", flush=True)
        for problem in study.problems:
            for method in study.methods:
                if reason := method.declines(problem.targets, problem.cost_objective):
                    print(f"{method.name} declines {problem.name}: {reason}.", flush=True)

    def success(self) -> None:
        if (summary := self._results / "summary.txt").exists():
            print(f"\n{summary.read_text('utf-8')}\nResults: {self._results}/ (open report.html)", flush=True)

    def failure(self) -> None:
        """Name each job whose log from this invocation does not end as a finished job's does."""
        logs = [log for log in sorted(self._results.glob("logs/**/*.log")) if log.stat().st_mtime >= self._started]
        endings = {log: log.read_text("utf-8", "replace").strip().rpartition("\n")[2] for log in logs}
        failed = [log for log in logs if endings[log] != FINISHED]
        # Jobs that fail for one and the same reason give one message.
        by_reason: dict[str, Path] = {}
        for log in failed:
            by_reason.setdefault(endings[log] or str(log), log)
        distinct = list(by_reason.values())[:_MAX_FAILURES_SHOWN]
        for log in distinct:
            job = " ".join(log.relative_to(self._results / "logs").with_suffix("").parts)
            print(f"\nThe job '{job}' failed. {endings[log]}\n  Its log: {log}")
        if len(failed) > len(distinct):
            print(
                f"\n{counted(len(failed) - len(distinct), 'more job')} failed; their logs are in {self._results}/logs/."
            )
        if shutil.disk_usage(self._results).free < 1_000_000:
            print("\nThe disk is full. Make room on it.")
        print("\nFinished runs are kept. Repeat the command to go on from them.", flush=True)
