"""Evaluations made elsewhere, as trials."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mobobench.core.constraints import Constraint
from mobobench.core.errors import InputError, naming
from mobobench.core.objectives import Objective
from mobobench.core.spaces.space import Space
from mobobench.core.trial import Trial
from mobobench.core.words import some
from mobobench.system.sheets.cells import Decimal, as_measurements, decimal_mark
from mobobench.system.sheets.configurations import as_values
from mobobench.system.sheets.sheet import read_sheet
from mobobench.system.sheets.states import is_failure, is_state_title, unfinished_states

MAX_HISTORY = 2500


def read_history(
    folder: Path,
    files: Sequence[str],
    space: Space,
    outputs: Sequence[Objective | Constraint],
    columns: Mapping[str, str],
    decimal: Decimal | None,
) -> tuple[list[Trial], list[str]]:
    """The ended rows that fit the space, and notes on the others. `columns` has its keys in lower case."""
    titles = {name: columns.get(name.lower(), name) for name in [*space.names, *(o.name for o in outputs)]}
    trials, notes = [], []
    for file in files:
        with naming(f"history: {file}"):
            found, misfits, unfinished = _read(folder / file, space, outputs, titles, decimal)
        trials += found
        total = len(found) + len(misfits) + len(unfinished)
        for fault, reasons in (("do not fit the space", misfits), ("are unfinished", unfinished)):
            if reasons:
                notes.append(_note(Path(file).name, fault, reasons, total))
    if len(trials) > MAX_HISTORY:
        raise InputError(f"history: it has {len(trials):,} rows, past the limit of {MAX_HISTORY:,}. Keep the best.")
    return [replace(trial, number=place - len(trials)) for place, trial in enumerate(trials)], notes


def _read(
    path: Path, space: Space, outputs: Sequence[Objective | Constraint], titles: dict[str, str], decimal: Decimal | None
) -> tuple[list[Trial], dict[int, str], dict[int, str]]:
    """The trials, and by row why others are left out: those outside the space, and the unfinished."""
    frame = read_sheet(path, list(dict.fromkeys(titles.values())), decimal or ".", is_state_title)
    if len(frame) > 40 * MAX_HISTORY:
        raise InputError(f"it has {len(frame):,} rows, and at most {MAX_HISTORY:,} can be used. Keep the best.")
    decimal = decimal or decimal_mark(frame)
    results = {o.name: as_measurements(frame[titles[o.name]], decimal).tolist() for o in outputs}
    settings = {p.name: as_values(frame[titles[p.name]], p, decimal) for p in space.parameters}
    states = unfinished_states(frame, titles.values(), [titles[o.name] for o in outputs])
    trials, misfits, unfinished = [], {}, {}
    for place, row in enumerate(frame.index):
        if row in states and not is_failure(states[row]):
            unfinished[row] = f"the state is {states[row][:40]!r}"
            continue
        try:
            point = space.encode({name: values[place] for name, values in settings.items()})
        except ValueError as error:
            misfits[row] = str(error)
        else:
            result = {name: values[place] for name, values in results.items()}
            trial = Trial(0, space.decode(point), "history")
            trials.append(
                trial.failed(f"its state is {states[row]!r}") if row in states else trial.returned(result, outputs)
            )
    return trials, misfits, unfinished


def _note(file: str, fault: str, reasons: dict[int, str], total: int) -> str:
    rows = some(reasons)
    first, reason = next(iter(reasons.items()))
    return (
        f"Rows of {file} that {fault} are left out: {len(reasons):,} of {total:,} ({rows}). In row {first}, {reason}."
    )
