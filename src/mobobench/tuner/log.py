"""A log of trials on disk: a header, and then a line of JSON for each record, with its checksum.

A record of a resumed training leaves out the steps and pauses that its last record had, and says how many it `kept`.
"""

import json
import os
import weakref
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import to_json

from mobobench.core import files
from mobobench.core.errors import InputError
from mobobench.core.trial import Trial

LOG_FORMAT = 2
_TRIAL = TypeAdapter(Trial)
_LINE = b'{"crc32":"%08x","trial":%s}'
_RECORD_START = len(_LINE % (0, b"")) - 1

_open_here: "weakref.WeakValueDictionary[Path, TrialFile]" = weakref.WeakValueDictionary()


@dataclass(frozen=True)
class Log:
    objectives: list[str]
    """Those that it began with."""
    records: list[Trial]
    length: int
    """In bytes, up to the end of its last whole record and without the line break there."""


def _record(trial: Trial, earlier: Trial | None) -> bytes:
    steps = pauses = 0
    if earlier and trial.max_step is not None:
        steps, pauses = _shared(trial.steps, earlier.steps), _shared(trial.pauses, earlier.pauses)
    news = replace(trial, reports=trial.reports[steps:], pauses=trial.pauses[pauses:])
    fields = _TRIAL.dump_python(news, exclude_defaults=True) | ({"kept": [steps, pauses]} if steps or pauses else {})
    return to_json(fields, inf_nan_mode="constants")  # `dump_json` would write an infinite choice as null.


def _shared(now: Sequence[object], before: Sequence[object]) -> int:
    """How many at their beginnings."""
    differing = (place for place, (a, b) in enumerate(zip(now, before, strict=False)) if a is not b and a != b)
    return next(differing, min(len(now), len(before)))


def _trial(record: bytes, latest: dict[int, Trial]) -> Trial:
    trial = _TRIAL.validate_json(record)
    if trial.max_step is None or trial.number not in latest:
        return trial
    earlier, (steps, pauses) = latest[trial.number], json.loads(record).get("kept", (0, 0))
    return replace(trial, reports=earlier.steps[:steps] + trial.reports, pauses=earlier.pauses[:pauses] + trial.pauses)


def _line(record: bytes) -> bytes:
    return _LINE % (zlib.crc32(record), record)


def write_log(path: Path, objectives: Sequence[str], records: Sequence[Trial] = ()) -> None:
    header = json.dumps({"mobobench_trials": LOG_FORMAT, "objectives": list(objectives)}).encode()
    lines = [_line(_record(trial, None)) for trial in records]
    files.write(path, b"\n".join([header, *lines, b""]))


def read_log(path: Path) -> Log:
    """It takes no lock. A last record that a kill or a full disk cut short is left out."""
    first, *lines = path.read_bytes().split(b"\n")
    try:
        header = json.loads(first)
        is_newer, objectives = header["mobobench_trials"] > LOG_FORMAT, header["objectives"]
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{path} is no log of trials, or its first line is damaged. Nothing was changed.") from None
    if is_newer:
        raise InputError(f"{path} was written by a later release of mobobench. Upgrade this one.")
    records, length, end = [], len(first), len(first)
    latest: dict[int, Trial] = {}
    for number, line in enumerate(lines, start=2):
        end += 1 + len(line)
        record = line.rstrip()[_RECORD_START:-1]
        if line.rstrip() == _line(record):
            records.append(_trial(record, latest))
            latest[records[-1].number] = records[-1]
            length = end
        elif line.strip() and number <= len(lines):
            raise InputError(
                f"{path}, line {number}, is damaged. Nothing was changed. "
                "Restore the file from a copy, or delete that line to go on without its record."
            )
    return Log(objectives, records, length)


class TrialFile:
    """A log that this process alone may add to, until it is closed or the process ends."""

    def __init__(self, path: Path, objectives: Sequence[str]) -> None:
        from filelock import FileLock, Timeout  # A search without storage starts sooner.

        self.path = path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        if earlier := _open_here.get(path):  # As when a notebook's cell runs again.
            earlier.close()
        self._lock = FileLock(f"{path}.lock", thread_local=False)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another process is adding to {path}. Wait for it, or stop it.") from None
        _open_here[path] = self
        try:
            if not path.exists() or not path.stat().st_size:
                write_log(path, objectives)
            self.log = read_log(path)
        except BaseException:
            self.close()
            raise
        self._length = self.log.length
        self._latest = {trial.number: trial for trial in self.log.records}

    def append(self, trial: Trial) -> None:
        if not self._lock.is_locked:
            raise InputError(f"{self.path} was opened again since. Use the newer Optimizer.")
        line = b"\n" + _line(_record(trial, self._latest.get(trial.number)))
        with self.path.open("r+b") as file:
            file.seek(self._length)
            file.write(line + b"\n")
            file.truncate()  # What is left of a record that was cut short.
            file.flush()
            os.fsync(file.fileno())
        self._length += len(line)
        self._latest[trial.number] = trial

    def close(self) -> None:
        self._lock.release()
