"""Failures that are the machine's fault, and so use no budget."""

import errno
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mobobench.core.errors import InputError

_DISK_FAULTS = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ESTALE)]
_FULL_BYTES = 1_000_000
_ATTEMPTS, _PATIENCE_SECONDS = 10, 60


class Outage(InputError):
    """Evaluations fail whatever their configuration."""


def _is_full(disks: list[Path]) -> bool:
    return any(shutil.disk_usage(disk).free < _FULL_BYTES for disk in disks)


def is_disk_fault(error: str, disks: list[Path]) -> bool:
    return _is_full(disks) or any(fault in error for fault in _DISK_FAULTS)


def retried_on_disk_faults(
    attempt: Callable[[], dict[str, Any]], forget: Callable[[], None], disks: list[Path]
) -> dict[str, Any]:
    """A passing fault is waited out, unless each attempt costs a long training."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for number in range(_ATTEMPTS):
        answer = attempt()
        if "error" not in answer or not is_disk_fault(answer["error"], disks):
            return answer
        forget()
        if _is_full(disks) or time.monotonic() > deadline:
            break
        time.sleep(0.05 * number)
    raise Outage(
        f"An evaluation failed since a disk is full or broken: {' '.join(answer['error'].split())}. "
        "It uses no budget, and is tried again once you have made room."
    )
