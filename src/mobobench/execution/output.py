"""Results, as numbers and in what a command prints. It runs in the worker: see `worker.py` for what it may use."""

from __future__ import annotations

import json
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any

_MAX_LINE = 1_000_000
_MAX_MISSES = 1000


def _plain(value: Any) -> Any:
    """NumPy's and torch's numbers too."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return str(value)[:80]


def numbers(returned: Mapping[Any, Any]) -> dict[str, Any]:
    return {"returned": {str(key): _plain(value) for key, value in returned.items()}}


def _parts(text: str) -> Iterator[str | dict[str, Any]]:
    """The outermost JSON objects, wherever they stand, and the text between them."""
    decoder, end, misses = json.JSONDecoder(), 0, 0
    for start in (opening.start() for opening in re.finditer(r'\{\s*["}]', text)):
        if start < end or misses >= _MAX_MISSES:
            continue
        try:
            found, stop = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            misses += 1
            continue
        yield from (text[end:start], found)
        end = stop
    yield text[end:]


class Output(threading.Thread):
    """Passes one stream of a command on to the log, and keeps its last line and its last result."""

    def __init__(
        self,
        stream: IO[bytes],
        names: Iterable[str] = (),
        curve: str | None = None,
        on_step: Callable[[dict[str, Any]], None] = lambda found: None,
    ) -> None:
        """A result is a JSON object with one of `names`. `on_step` gets each that has the curve's name, at once."""
        super().__init__(daemon=True)
        self._stream, self._names, self._curve, self._on_step, self.last_line = stream, set(names), curve, on_step, ""
        self._last: dict[str, Any] | None = None
        self._tail, self._tail_length = deque([""]), 0
        self.start()

    def run(self) -> None:
        for chunk in iter(lambda: self._stream.readline(_MAX_LINE), b""):
            with suppress(OSError):  # A full disk must not block the command.
                os.write(sys.stdout.fileno(), chunk)
            for line in filter(None, map(str.strip, re.split("[\r\n]", chunk.decode(errors="replace")))):
                self._read(line)

    def _read(self, line: str) -> None:
        self.last_line = line
        self._tail.append(line)
        self._tail_length += len(line)
        while self._tail_length > _MAX_LINE and len(self._tail) > 1:
            self._tail_length -= len(self._tail.popleft())
        for part in _parts(line):
            if isinstance(part, dict):
                self._offer(part)
                if self._curve in part:
                    self._on_step(part)

    def _offer(self, found: dict[str, Any]) -> None:
        if self._names & set(found) or not self._names & set(self._last or ()):
            self._last = found

    def result(self) -> dict[str, Any] | None:
        """Raises `ValueError` if the last one is not JSON, so that no earlier one is taken for it."""
        after = ""
        for part in _parts("\n".join(self._tail.copy())):  # An object may span lines.
            if isinstance(part, str):
                after += part
            else:
                self._offer(part)
                after = "" if self._names & set(part) else after
        for name in self._names:
            unread = re.search(rf"""\{{[^{{}}]*["']{re.escape(name)}["']\s*:[^}}]*""", after)
            if unread:
                raise ValueError(f"its last result is not valid JSON: {unread[0][:80]}")
        return self._last
