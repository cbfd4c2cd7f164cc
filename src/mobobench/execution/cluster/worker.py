"""A worker whose evaluations are jobs. It takes up one that an earlier driver left, and submits a lost one again."""

import math
import threading
import time
from collections.abc import Callable
from pathlib import Path

from mobobench.core.errors import InputError
from mobobench.execution.cluster.job import Attempt, evaluate, read_receipt
from mobobench.execution.cluster.queue import Queue, Status
from mobobench.execution.curves.steps import number_of
from mobobench.execution.launch import Launch
from mobobench.execution.process import Message

ATTEMPTS = 4
_LOOK_SECONDS = 0.25
_LATENCY_SECONDS = 60
"""How long a shared file system may take to show what a node wrote."""
_OWN_FAULTS = {"OUT_OF_MEMORY": "its job ran out of memory", "TIMEOUT": "its job ran out of time"}


class ClusterWorker:
    def __init__(self, launch: Launch, queue: Queue) -> None:
        self._launch, self._queue, self._killed = launch, queue, threading.Event()

    def is_at_work_on(self, receipt: Path) -> bool:
        """Whether a job may still be there, or has ended in a way that settles its trial."""
        attempt = Attempt.latest(receipt)
        if not attempt:
            return False
        status = self._queue.status(attempt)
        return not status or not status.has_ended or status.state in ("COMPLETED", *_OWN_FAULTS)

    def ask(self, request: Message, timeout: float | None, should_stop: Callable[[Message], bool]) -> Message:
        receipt = Path(request["receipt"])
        left = Attempt.latest(receipt) if self.is_at_work_on(receipt) else None
        losses, furthest = 0, 0.0
        while losses < ATTEMPTS:
            if answer := read_receipt(receipt):
                return answer
            if left:
                attempt, job, since, left = left, None, -math.inf, None
            else:
                attempt, job = self._submit(request, timeout)
                since = time.monotonic()
            ending = self._follow(attempt, since, receipt, should_stop)
            if isinstance(ending, dict):
                return ending
            if ending.state in _OWN_FAULTS:
                return _failed(attempt, request, ending)
            if job and ending.state == "UNLISTED":  # A site that rewrites names or comments hides it from us.
                self._queue.cancel(job)
            print(f"The job of trial {receipt.stem} ended as {ending}, without a result.", flush=True)
            message = _lost(attempt, ending, receipt)
            steps = attempt.steps(0) if request.get("step_file") else []
            reached = max((number_of(step, request["curve"]) or 0.0 for step in steps), default=0.0)
            losses = 1 if reached > furthest else losses + 1  # A queue that preempts is no fault while it gets on.
            furthest = max(furthest, reached)
        raise InputError(message)

    def _submit(self, request: Message, timeout: float | None) -> tuple[Attempt, str]:
        if self._killed.is_set():
            raise InterruptedError
        receipt = Path(request["receipt"])
        attempt = Attempt.new(receipt)
        job = self._queue.submit(attempt, evaluate, self._launch, request, timeout, attempt)
        print(f"Trial {receipt.stem} is job {job}. Its log is in {attempt.folder}.", flush=True)
        return attempt, job

    def _follow(
        self, attempt: Attempt, since: float, receipt: Path, should_stop: Callable[[Message], bool]
    ) -> Message | Status:
        """Its answer, or how it ended without one."""
        judged, stop = attempt.verdict()
        seen, deadline = 0, math.inf
        while not self._killed.wait(_LOOK_SECONDS):
            status = self._queue.status(attempt, since)
            if answer := read_receipt(receipt):
                return answer
            for step in attempt.steps(seen):
                stop = stop or should_stop(step | {"was_judged": seen < judged})
                seen += 1
                if seen > judged and not self._killed.is_set():
                    attempt.judge(seen, stop)
            if status and status.is_hopeless:
                self._queue.cancel(status.job)
                raise InputError(f"Slurm can never start job {status.job}, which is {status}. Change 'sbatch'.")
            if status and status.has_ended:
                may_have_answered = status.state in ("COMPLETED", "UNLISTED")
                deadline = min(deadline, time.monotonic() + (_LATENCY_SECONDS if may_have_answered else 1))
                if time.monotonic() > deadline:
                    return status
        raise InterruptedError

    def kill(self) -> None:
        self._killed.set()

    def close(self) -> None:
        """The queue cancels all workers' jobs at once."""


def _failed(attempt: Attempt, request: Message, ending: Status) -> Message:
    steps = attempt.steps(0)
    seconds = max([ending.seconds, *(step["seconds"] for step in steps)])
    started = max(0.0, time.time() - request["clock_zero"] - seconds)
    return {"started": started, "seconds": seconds, "steps": steps, "error": _OWN_FAULTS[ending.state]}


def _lost(attempt: Attempt, ending: Status, receipt: Path) -> str:
    log = attempt.log()
    if log is not None:
        cause = f"Its log ends with {log.strip().rpartition(chr(10))[2][:200]!r}."
    elif ending.state == "FAILED":
        cause = f"It wrote no log, so the nodes probably cannot see {receipt.parent}. Run in a folder that they share."
    else:
        cause = "It never started."
    return f"Trial {receipt.stem} lost {ATTEMPTS} jobs, and uses no budget. The last one is {ending}. {cause}"
