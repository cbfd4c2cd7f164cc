"""Each live evaluation, on disk as soon as it ends. A resumed run proposes the same points, and finds them here."""

import json
import os
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from mobobench.live.processes import Reply
from mobobench.space import Configuration


class Journal:
    """One run's evaluations, as JSON lines. Nothing in it is ever deleted."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._unclaimed: dict[str, list[Reply]] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        content = path.read_bytes() if path.exists() else b""
        self._is_cut = bool(content) and not content.endswith(b"\n")
        for line in content.splitlines():
            with suppress(ValueError, TypeError, KeyError):  # A kill or a full disk can cut a line short.
                entry = json.loads(line)
                key, reply = _key(entry.pop("parameters")), Reply(**entry)
                self._unclaimed.setdefault(key, []).append(reply)

    def claim(self, configuration: Configuration) -> Reply | None:
        """The next recorded evaluation of this configuration, if there is one."""
        replies = self._unclaimed.get(_key(configuration))
        return replies.pop(0) if replies else None

    def record(self, configuration: Configuration, reply: Reply) -> None:
        with self._lock, self._path.open("a") as file:
            file.write("\n" * self._is_cut + json.dumps({"parameters": configuration, **asdict(reply)}) + "\n")
            file.flush()
            os.fsync(file.fileno())
            self._is_cut = False

    def set_aside(self) -> None:
        """So that the next attempt evaluates afresh."""
        self._path.rename(self._path.with_suffix(f".failed-{time.time_ns()}.jsonl"))


def _key(configuration: Configuration) -> str:
    return json.dumps(configuration, sort_keys=True)
