"""The two ways to evaluate a configuration: call a function in a worker process, or run a command."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import psutil

from mobobench.space import Configuration

PLACEHOLDER = r"\{([^{}\s\"':]+)\}"
# Importing a framework may take long, and is no part of an evaluation's time limit.
_IMPORT_SECONDS = 600
_TAIL_BYTES = 65_536


@dataclass(frozen=True)
class Reply:
    seconds: float
    returned: dict[str, Any] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class Launcher:
    folder: Path
    threads: int
    timeout: float | None

    @staticmethod
    def search_path() -> str:
        """Where there is no other `python`, ours serves."""
        return os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])

    def start(self, arguments: list[str], **options: Any) -> subprocess.Popen[bytes]:
        """The process stays in the job's group, so that Ctrl-C and a scheduler's signals reach it too."""
        limits = {f"{library}_NUM_THREADS": str(self.threads) for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")}
        environment = os.environ | limits | {"PATH": self.search_path()}
        return subprocess.Popen(arguments, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, **options)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With all that it has started."""
    if process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        process.kill()
    process.wait()


def _ending(status: int) -> str:
    if status < 0 or status > 128:
        # If the whole job is being stopped, its own signal comes now, and nothing is recorded as a failure.
        time.sleep(0.5)
    return f"it exited with status {status}" if status >= 0 else f"it crashed: {signal.strsignal(-status)}"


class FunctionCaller:
    """Keeps its worker between evaluations, and replaces one that has crashed or hung."""

    def __init__(self, reference: str, launcher: Launcher, options: dict[str, Any] | None = None) -> None:
        self._reference, self._launcher, self._options = reference, launcher, options or {}
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(self, configuration: Configuration, seed: int) -> Reply:
        if self._process is None or self._process.poll() is not None:
            self._start()
            if error := self._receive(_IMPORT_SECONDS).get("error"):
                self.close()
                return Reply(0.0, error=error)
        started = time.perf_counter()
        with suppress(BrokenPipeError):  # The answer then says how the worker ended.
            self._requests.write(json.dumps([configuration, seed, self._options]).encode() + b"\n")
        answer = self._receive(self._launcher.timeout)
        return Reply(**{"seconds": time.perf_counter() - started, **answer})

    def _start(self) -> None:
        self.close()
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        theirs = [their_requests, their_replies]
        command = [sys.executable, "-B", "-P", "-u", "-m", "mobobench.live.worker", self._reference, *map(str, theirs)]
        self._process = self._launcher.start(command, pass_fds=theirs)
        for pipe in theirs:
            os.close(pipe)
        self._requests, self._replies = os.fdopen(requests, "wb", 0), os.fdopen(replies, "rb")

    def _receive(self, timeout: float | None) -> dict[str, Any]:
        assert self._process
        deadline = time.monotonic() + (timeout or float("inf"))
        # A forked child of a dead worker can hold the pipe open, so the worker itself is watched too.
        while not (ready := select.select([self._replies], [], [], min(1, max(0, deadline - time.monotonic())))[0]):
            if self._process.poll() is not None:
                break
            if time.monotonic() >= deadline:
                self.close()
                return {"error": f"it timed out after {timeout:g} s"}
        if ready and (line := self._replies.readline()):
            return json.loads(line)
        return {"error": _ending(self._process.wait())}

    def close(self) -> None:
        if self._process:
            _kill(self._process)
            self._requests.close()
            self._replies.close()
            self._process = None


class CommandCaller:
    def __init__(self, command: list[str], launcher: Launcher) -> None:
        self._command, self._launcher = command, launcher

    def __call__(self, configuration: Configuration, seed: int) -> Reply:
        values = {"seed": seed, **configuration}
        arguments = [re.sub(PLACEHOLDER, lambda found: str(values.get(found[1], found[0])), a) for a in self._command]
        # Files, not pipes: a chatty program then neither blocks nor fills our memory.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            started = time.perf_counter()
            try:
                process = self._launcher.start(arguments, stdout=output, stderr=errors)
            except OSError as error:
                return Reply(0.0, error=f"{arguments[0]!r} could not start: {error.strerror}")
            # Given a timeout, Popen.wait polls, which would round measured times up to steps of 50 ms.
            (waiter := threading.Thread(target=process.wait, daemon=True)).start()
            waiter.join(timeout := self._launcher.timeout)
            if waiter.is_alive():
                _kill(process)
                return Reply(time.perf_counter() - started, error=f"it timed out after {timeout:g} s")
            seconds, last_line, complaint = time.perf_counter() - started, _last_line(_tail(output)), _tail(errors)
        print(complaint, end="", file=sys.stderr)
        if process.returncode:
            return Reply(seconds, error=": ".join(filter(None, [_ending(process.returncode), _last_line(complaint)])))
        with suppress(ValueError):
            if isinstance(returned := json.loads(last_line or "{}"), dict):
                return Reply(seconds, returned)
        return Reply(seconds, error=f"its last line is not a JSON object: {last_line[:80]!r}")

    def close(self) -> None:
        pass


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return file.read().decode(errors="replace")


def _last_line(text: str) -> str:
    return (text.strip().splitlines() or [""])[-1]
