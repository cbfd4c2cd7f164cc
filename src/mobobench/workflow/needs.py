"""What an optimization job asks of the machine. The estimates are generous, and double with each retry."""

import math
from typing import Any

from mobobench.problems.base import ProblemSpec
from mobobench.workflow.plan import Plan

# Snakemake caps a job's threads at what it was given, so this many run the job alone.
WHOLE_MACHINE = 4096
_START_UP_MINUTES = 5
_SLOW_NODE = 4


def default_resource(workflow: Any, name: str) -> str | None:
    """As `--default-resources` gives it."""
    defaults = workflow.resource_settings.default_resources
    if defaults is None or (resource := defaults.get(name)).raw is None:
        return None
    return str(
        resource.evaluate(wildcards=None, input=[], attempt=1, threads=1, rulename="optimize", async_run=None).value
    )


class Needs:
    def __init__(self, plan: Plan, workflow: Any) -> None:
        self._plan, self._workflow = plan, workflow

    def _problem(self, wildcards: Any) -> ProblemSpec:
        return self._plan.problems[wildcards.problem]

    def cores(self, wildcards: Any) -> int:
        problem = self._problem(wildcards)
        on_cluster = self._workflow.non_local_exec or self._workflow.remote_exec
        return WHOLE_MACHINE if problem.runs_alone and not on_cluster else problem.cores

    def slurm_flags(self, wildcards: Any) -> str:
        """A rule's own value takes the place of a default, so the user's is repeated here."""
        given = default_resource(self._workflow, "slurm_extra")
        return " ".join(filter(None, [given, "--exclusive" if self._problem(wildcards).runs_alone else ""]))

    def gpus(self, wildcards: Any) -> int | None:
        problem = self._plan.live.get(wildcards.problem)
        return (problem.workers * problem.gpus or None) if problem else None

    def priority(self, wildcards: Any) -> int:
        """Timed runs go seed by seed, and each seed begins with another method, so that a drift hits all alike."""
        problem, methods = self._problem(wildcards), list(self._plan.methods)
        if not problem.runs_alone:
            return 0
        turn = self._plan.study.seeds.index(self._plan.block(wildcards).seeds[0])
        return -(turn * len(methods) + (methods.index(wildcards.method) - turn) % len(methods))

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        method, budget = self._plan.methods[wildcards.method], self._plan.budgets[wildcards.problem]
        return (self._problem(wildcards).megabytes + method.megabytes(budget)) * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        problem, method = self._problem(wildcards), self._plan.methods[wildcards.method]
        budget, each = self._plan.budgets[problem.name], problem.seconds_per_evaluation
        seconds = each * budget.evaluations + _SLOW_NODE * method.seconds(budget, len(problem.full_objectives))
        if problem.name in self._plan.live:
            seconds = min(seconds, budget.deadline + each)
        seconds *= len(self._plan.block(wildcards).seeds)
        return (_START_UP_MINUTES + math.ceil(seconds / 60)) * 2 ** (attempt - 1)
