"""Hints from a table: our own result files, or an export of Optuna, scikit-learn or another tool."""

import math
from pathlib import Path

import pandas as pd

from mobobench.core.errors import InputError
from mobobench.core.hints import Hint, is_sampled_step
from mobobench.core.objectives import Objective
from mobobench.system.sheets.cells import Decimal, as_measurements, decimal_mark
from mobobench.system.sheets.configurations import as_values
from mobobench.system.sheets.sheet import read_sheet
from mobobench.system.sheets.states import is_failure, is_state_title, unfinished_states
from mobobench.tuner.earlier.search import EarlierSearch, Today

MAX_ROWS = 200_000
_TRIAL, _STEP = ["method", "seed", "evaluation"], "curve_step"
_ROW = "\0row"
_SCORE = "mean_test_"
"""scikit-learn's, of which more is always better."""


def _titles(today: Today, is_ours: bool) -> dict[str, list[str]]:
    """For each name, the columns that may hold it, the likeliest first. Our own `cost` or `step` is none of them."""
    titles = {name: [f"param_{name}"] for name in today.space.names}
    for name in (output.name for output in today.outputs):
        titles[name] = [f"objective_{name}", f"constraint_{name}", f"detail_{name}", _SCORE + name]
    if today.curve:
        titles[today.curve.name] = [_STEP]
    if not is_ours:
        titles = {name: [*usual, name] for name, usual in titles.items()}
        for place, objective in enumerate(today.objectives):
            titles[objective.name] += _unnamed(place)
    return {name: [*filter(None, [today.columns.get(name.lower())]), *usual] for name, usual in titles.items()}


def _unnamed(place: int) -> list[str]:
    """What Optuna and scikit-learn call an objective that has no name."""
    return [f"values_{place}"] if place else ["values_0", "value", f"{_SCORE}score"]


def read_table(path: Path, name: str, today: Today) -> EarlierSearch:
    is_ours = path.match("evaluations/*.parquet")
    titles = _titles(today, is_ours)
    frame = _read(path, [title for usual in titles.values() for title in usual], today, is_ours)
    found = {key: title for key, usual in titles.items() for title in reversed(usual) if title in frame}
    parameters = [parameter for parameter in today.space.parameters if parameter.name in found]
    if not parameters:
        raise today.has_none_of("parameters")
    decimal = today.decimal or decimal_mark(frame[list(dict.fromkeys(found.values()))])
    scores = _scores(frame, found, today, decimal)
    settings = {p.name: as_values(frame[found[p.name]], p, decimal) for p in parameters}
    step_title = found.get(today.curve.name) if today.curve else None
    steps = as_measurements(frame[step_title], decimal).tolist() if step_title else [math.nan] * len(frame)
    states = unfinished_states(frame, found.values(), [found[key] for key in scores])
    numbers, rows = frame[_ROW].tolist() if _ROW in frame else frame.index.tolist(), []
    for place, row in enumerate(frame.index):
        step = None if math.isnan(steps[place]) else steps[place]
        if row in states and (step is None or is_failure(states[row])):  # Part of a training needs its step.
            continue
        cells = {key: values[place] for key, values in settings.items()}
        configuration = {key: cell for key, cell in cells.items() if cell != ""}
        values = {key: values[place] for key, values in scores.items()}
        if not any(map(math.isnan, values.values())):  # An empty cell marks a failure.
            rows.append((numbers[place], Hint(configuration, values, step)))
    guesses = [
        f"Its column {found[objective.name]!r} is taken for {objective.name!r}."
        for place, objective in enumerate(today.objectives)
        if found.get(objective.name) in _unnamed(place) and objective.name.lower() not in today.columns
    ]
    return EarlierSearch(name=name, rows=rows, row_name="row", guesses=guesses)


def _read(path: Path, titles: list[str], today: Today, is_ours: bool) -> pd.DataFrame:
    """Results of ours on a curve have a row for each of some steps, and that of its training in `_ROW`."""
    reports = path.parent.parent / "reports" / path.name
    has_steps = is_ours and today.curve and reports.is_file()
    titles = list(dict.fromkeys([*titles, *_TRIAL] if has_steps else titles))
    frame = read_sheet(path, titles, today.decimal or ".", is_state_title, optional=True)
    if len(frame) > MAX_ROWS:
        raise InputError(f"it has {len(frame):,} rows, past the limit of {MAX_ROWS:,}. Keep the best.")
    if not has_steps:
        return frame
    steps = read_sheet(reports, titles, optional=True)
    trainings = steps.groupby(_TRIAL)[_STEP]
    steps = steps[list(map(is_sampled_step, trainings.cumcount() + 1, trainings.transform("size")))]
    settings = frame[[*_TRIAL, *(title for title in frame if title not in steps and not is_state_title(title))]]
    return steps.merge(settings.assign(**{_ROW: frame.index}), on=_TRIAL)


def _scores(frame: pd.DataFrame, found: dict[str, str], today: Today, decimal: Decimal) -> dict[str, list[float]]:
    scores = {}
    for output in (output for output in today.outputs if output.name in found):
        values = as_measurements(frame[found[output.name]], decimal)
        if found[output.name].startswith(_SCORE) and isinstance(output, Objective) and output.goal == "min":
            values = -values if values.max() <= 0 else 1 - values  # A negated loss, or a share such as the accuracy.
        scores[output.name] = values.tolist()
    return scores
