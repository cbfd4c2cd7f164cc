"""What an optimization job asks of the machine. The estimates are generous, and double with each retry."""

import math
from typing import Any

from mobobench.pipeline.plan import Plan

# Snakemake caps a job's threads at what it was given, so this many run the job alone.
_WHOLE_MACHINE = 4096
_START_UP_MINUTES = 5
_SLOW_NODE = 4


class Needs:
    def __init__(self, plan: Plan, workflow: Any) -> None:
        self._plan, self._workflow = plan, workflow

    def cores(self, wildcards: Any) -> int:
        problem = self._plan.block(wildcards).problem
        on_cluster = self._workflow.non_local_exec or self._workflow.remote_exec
        return _WHOLE_MACHINE if problem.runs_alone and not on_cluster else problem.cores

    def slurm_flags(self, wildcards: Any) -> str:
        return "--exclusive" if self._plan.block(wildcards).problem.runs_alone else ""

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        block = self._plan.block(wildcards)
        return (block.problem.megabytes + block.method.megabytes(self._plan.study.budget)) * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        block, budget = self._plan.block(wildcards), self._plan.study.budget
        evaluating = block.problem.seconds_per_evaluation * budget.evaluations
        seconds = len(block.seeds) * (evaluating + _SLOW_NODE * block.method.seconds(budget))
        return (_START_UP_MINUTES + math.ceil(seconds / 60)) * 2 ** (attempt - 1)
