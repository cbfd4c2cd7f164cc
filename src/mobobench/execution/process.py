"""A worker on this machine, seen from outside."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from mobobench.execution.curves.resuming import go_on
from mobobench.execution.launch import Launch
from mobobench.execution.observations import Observation, ObservationLog
from mobobench.execution.worker import Worker
from mobobench.system.processes import CallFailed, Child
from mobobench.tuner import cpu

# Importing a framework may take long, and is no part of an evaluation's time limit.
IMPORT_SECONDS = 600

Message = dict[str, Any]


class LocalWorker:
    """It starts its process when first asked, and a new one after each that died or raised."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._child: Child | None = None
        self._held = ExitStack()
        self._is_killed = False
        self._has_raised = False
        """It may then have leaked, or left a GPU in a broken state."""

    def ask(self, request: Message, timeout: float | None, should_stop: Callable[[Message], bool]) -> Message:
        """`should_stop` gets each step of a curve."""
        observations: list[Observation] = []
        evaluate = partial(self._evaluate, request, timeout, observations)
        answer = go_on(evaluate, request, timeout, should_stop) if request["step_file"] else evaluate(0, should_stop)
        return {"started": time.time() - request["clock_zero"], "observations": observations} | answer

    def _evaluate(
        self,
        request: Message,
        timeout: float | None,
        observations: list[Observation],
        resume_from: float,
        should_stop: Callable[[Message], bool],
    ) -> Message:
        """One call of the user's code. It adds what that has used to `observations`."""
        program, steps = self._launch.program, []
        request = request | program.request(
            request["parameters"], request["seed"], Path(request["folder"]), resume_from
        )

        def on_step(step: Message) -> bool:
            steps.append(step)
            return bool(should_stop(step))

        is_fit = self._child and self._child.is_alive and not self._has_raised
        error = None if is_fit else self._restart()
        started = {"started": time.time() - request["clock_zero"]}
        if error:
            answer: Message = {"seconds": 0.0, "error": error}
        else:
            answer = self._call("evaluate", request | started, answer=on_step, timeout=timeout)
        observations += self._observations.new()
        return started | {"steps": steps} | answer

    def _restart(self) -> str | None:
        """The reason, if it fails."""
        self.close()
        launch = self._launch
        self._observations = self._held.enter_context(closing(ObservationLog()))
        log = self._observations.path
        self._child = Child(launch.python(log), Worker, launch.variables(), launch.folder, temporary=[log])
        cpu.evaluating.add(self._child.pid)
        self._held.callback(cpu.evaluating.discard, self._child.pid)
        self._held.callback(self._child.close)
        if self._is_killed:  # By another thread, before it could see this process.
            self._child.kill()
        return self._call("load", str(log), launch.program.reference, timeout=IMPORT_SECONDS).get("error")

    def _call(self, method: str, *arguments: Any, **options: Any) -> Message:
        assert self._child
        try:
            answer = self._child.call(method, *arguments, **options)
        except CallFailed as failure:
            answer = {"seconds": failure.seconds, "error": str(failure), "raised": True, "status": failure.status}
        if not 0 <= (answer.get("status") or 0) <= 128:
            # If the whole job is being stopped, its own signal comes now, and nothing is recorded as a failure.
            time.sleep(0.5)
        self._has_raised = "raised" in answer
        return answer

    def kill(self) -> None:
        self._is_killed = True
        if self._child:
            self._child.kill()

    def close(self) -> None:
        self._held.close()
