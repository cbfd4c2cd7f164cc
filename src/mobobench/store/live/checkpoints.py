"""The folders in which live evaluations keep their checkpoints and models, and how much they hold."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from rich.filesize import decimal

from mobobench.core.words import counted
from mobobench.execution.curves.resuming import RESTARTS


def logs_in(results: Path) -> list[Path]:
    """Of every live run and its further measurements, also under earlier programs."""
    return sorted(log for part in ("", "confirm/") for log in results.glob(f"journal/*/*/*/*/{part}trials.jsonl"))


def is_within(path: Path, results: Path) -> bool:
    """False if a link leads it out of them."""
    return path.resolve().is_relative_to(results.resolve())


def folder_sizes(results: Path) -> dict[Path, int]:
    """In bytes. It follows no link, and leaves out a folder that lies behind one to somewhere else."""
    runs = [log.parent for log in logs_in(results) if is_within(log.parent, results)]
    folders = [path for run in runs for path in sorted(run.iterdir()) if re.fullmatch("[1-9][0-9]*", path.name)]
    return {folder: _size(folder) for folder in folders if folder.is_dir() and not folder.is_symlink()}


def _size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # A training under way may remove its own.
                size += Path(parent, name).lstat().st_size
    return size


def amount(sizes: dict[Path, int]) -> str:
    return f"{decimal(sum(sizes.values()))} in {counted(len(sizes), 'folder')}"


def about_checkpoints(results: Path) -> list[str]:
    """For the terminal. A result file could not say this, since it changes as folders are removed."""
    lines = []
    restarts = [path for log in logs_in(results) for path in log.parent.glob(f"*{RESTARTS}")]
    if restarts:
        latest = max(restarts, key=lambda path: path.stat().st_mtime_ns)
        note = latest.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        lines.append(f"{counted(len(restarts), 'training')} had to repeat steps. The latest: {note}")
    sizes = {folder: size for folder, size in folder_sizes(results).items() if size}
    if sizes:
        command = shlex.join(["mobobench", "clean", str(results)])
        lines.append(f"Checkpoints take {amount(sizes)}. To see which can go: {command}")
    return lines
