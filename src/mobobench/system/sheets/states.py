"""Which rows of an export are finished evaluations. The others may have values too, but from part of a training."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from mobobench.core.errors import InputError
from mobobench.system.sheets.cells import as_numbers, comparable
from mobobench.system.text import TEXT

# Of Optuna, Ax, Ray Tune, Syne Tune, SMAC, W&B, MLflow, Hyperopt and mobobench, in lower case and letters alone.
_TITLES = {"state", "status", "trialstate", "trialstatus", "ststatus"}
_FINISHED = {"complete", "completed", "finished", "terminated", "success", "succeeded", "successful", "done", "ok"}
_FAILED = {"fail", "failed", "error", "crashed", "timeout", "memoryout"}
_UNFINISHED = {
    *("pruned", "stopped", "earlystopped", "stopping", "paused", "killed", "abandoned", "stale", "preempted"),
    *("running", "inprogress", "pending", "waiting", "scheduled", "candidate", "staged", "new", "suspended"),
}
_SMAC_CODES = {1: "SUCCESS", 2: "CRASHED", 3: "TIMEOUT", 4: "MEMORYOUT"}


def _letters(text: object) -> str:
    """An enum may be written with its class, as `TrialState.PRUNED` or `<StatusType.SUCCESS: 1>`."""
    return re.sub(r"[\W\d_]", "", comparable(text).rstrip(".").rpartition(".")[2])


def is_state_title(title: str) -> bool:
    return "." not in title and _letters(title) in _TITLES


def is_failure(state: str) -> bool:
    return _letters(state) in _FAILED


def unfinished_states(frame: pd.DataFrame, used: Collection[str], outputs: Sequence[str]) -> dict[int, str]:
    """By row, each state that is not that of a finished evaluation. The `used` columns hold none."""
    unfinished: dict[int, str] = {}
    for title in frame:
        if title in used or not is_state_title(title):
            continue
        states = frame[title].astype(TEXT).fillna("")
        states = states[states != ""]
        codes = as_numbers(states, ".")
        if codes.notna().all():
            has_values = ~(frame[list(outputs)].isna() | frame[list(outputs)].isin([""])).any(axis=1)
            states = _decoded(codes[has_values[codes.index]], title)
        words = {state: _letters(state) for state in states.unique()}
        if set(words.values()) & (_FINISHED | _FAILED | _UNFINISHED):  # Or the column is about something else.
            unfinished |= {row: state for row, state in states.items() if words[state] not in _FINISHED}
    return unfinished


def _decoded(codes: pd.Series, title: str) -> pd.Series:
    """SMAC numbers its states. Its 0 is a running trial, but as an exit status, 0 is a success."""
    distinct = set(codes)
    if len(distinct) < 2:
        return pd.Series(dtype=TEXT)
    if 1 not in distinct or not distinct <= set(_SMAC_CODES):
        raise InputError(
            f"column {title!r} has numbers that do not tell which rows are finished. "
            "Write 'ok' and 'failed' in their place, or delete the column."
        )
    return codes.map(_SMAC_CODES)
