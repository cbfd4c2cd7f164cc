"""A problem that is evaluated by running something."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from queue import LifoQueue

from mobobench.arrays import Array
from mobobench.errors import InputError
from mobobench.live.journal import Journal
from mobobench.live.processes import CommandCaller, FunctionCaller, Reply
from mobobench.objective import LiveObjective, read_values
from mobobench.problems.base import Outcome, Problem
from mobobench.space import Configuration, Space

Caller = FunctionCaller | CommandCaller

# Results are passed on, so a reason keeps only the last part of an absolute path. The log has it in full.
_FOLDERS = re.compile(r"(?<![\w./:])(?:/[^/\s'\"]+)+/")


class LiveProblem(Problem):
    def __init__(
        self, space: Space, objectives: Sequence[LiveObjective], new_caller: Callable[[], Caller], workers: int
    ) -> None:
        self._space, self._objectives, self._new_caller, self.workers = space, objectives, new_caller, workers

    @property
    def space(self) -> Space:
        return self._space

    @contextmanager
    def running(self, journal: Path) -> Iterator[None]:
        """Each run gets fresh processes, so that no state passes from one seed to the next."""
        self._journal, callers = Journal(journal), [self._new_caller() for _ in range(self.workers)]
        self._idle: LifoQueue[Caller] = LifoQueue()
        for caller in callers:
            self._idle.put(caller)
        try:
            yield
        finally:
            for caller in callers:
                caller.close()

    def evaluate(self, points: Array, seed: int) -> list[Outcome]:
        configurations = [self._space.decode(point) for point in points]
        replies = {i: reply for i, entry in enumerate(configurations) if (reply := self._journal.claim(entry))}
        with ThreadPoolExecutor(self.workers) as pool:
            due = {
                pool.submit(self._call, entry, seed): i for i, entry in enumerate(configurations) if i not in replies
            }
            replies |= {due[future]: future.result() for future in as_completed(due)}
        return [self._outcome(replies[i]) for i in range(len(points))]

    def _call(self, configuration: Configuration, seed: int) -> Reply:
        caller = self._idle.get()
        try:
            self._journal.record(configuration, reply := caller(configuration, seed))
            return reply
        finally:
            self._idle.put(caller)

    def _outcome(self, reply: Reply) -> Outcome:
        if reply.error:
            return Outcome(None, reply.seconds, reason=_FOLDERS.sub("", reply.error)[:400])
        timed = {objective.name: reply.seconds for objective in self._objectives if objective.measured}
        try:
            values = read_values(reply.returned | timed, self._objectives)
        except (ValueError, ArithmeticError) as error:
            return Outcome(None, reply.seconds, reason=str(error))
        names = {objective.name for objective in self._objectives}
        others = {key: value for key, value in reply.returned.items() if key not in names}
        details = {
            key: value for key, value in others.items() if isinstance(value, int | float) and math.isfinite(value)
        }
        return Outcome(values, reply.seconds, details=details or None)

    def check_design(self, points: Array, outcomes: list[Outcome]) -> None:
        if not any(outcome.values for outcome in outcomes):
            self._journal.set_aside()
            first = f"{self._space.decode(points[0])}: {' '.join(str(outcomes[0].reason).split())}"
            raise InputError(f"All {len(outcomes)} evaluations of the initial design failed. The first, {first}")
