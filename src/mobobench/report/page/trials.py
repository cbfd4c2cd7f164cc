"""Every trial of a tuning study, with its state and the reason for it."""

import math
from collections import Counter
from typing import Any

import pandas as pd

from mobobench.analysis.candidates import model_keys
from mobobench.core.objectives import PENALTY
from mobobench.core.values import as_text
from mobobench.core.words import counted, listed
from mobobench.report.tables.table import Table
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.columns import configurations_in
from mobobench.store.folder import ProblemResults
from mobobench.store.records import TRIAL, ProblemRecord
from mobobench.tuner.checking.wording import against, figure, shown

_MAX_CELLS = 200_000
"""More would stall a browser."""
_BROKE, _PAST = "broke a constraint", "past a limit"
_ORIGINS = {
    "history": "from the history",
    "repeat": "from the history, measured again",
    "hint": "suggested by an earlier search, and evaluated anew",
    "fallback": "a random point, as the method could not choose",
}

Row = dict[Any, Any]


def _miss(name: str, value: float, low: float, high: float) -> str:
    if low <= value <= high or math.isnan(value):
        return ""
    side, bound = ("below", low) if value < low else ("above", high)
    return f"{name} {against(value, [(low, high)])} is {side} {against(bound, [(bound, bound)])}"


def _misses(row: Row | pd.Series, record: ProblemRecord) -> dict[str, str]:
    """By the state that they mean."""
    broken = [_miss(c.name, row[f"constraint_{c.name}"], *c.interval) for c in record.constraints]
    passed = [
        _miss(o.name, row[f"objective_{o.name}"], *sorted([o.limit, -o.sign * math.inf]))
        for o in record.objectives
        if o.limit is not None
    ]
    misses = {_BROKE: list(filter(None, broken)), _PAST: list(filter(None, passed))}
    return {state: listed(texts) for state, texts in misses.items() if texts}


def _state(row: Row, record: ProblemRecord) -> tuple[str, str]:
    if row["status"] == "failed":
        return "failed", " ".join(row["reason"].split())[:300] if pd.notna(row["reason"]) else ""
    if any(abs(row[f"objective_{objective.name}"]) >= PENALTY for objective in record.objectives):
        return "gave a penalty", ""
    misses = _misses(row, record)
    state = "stopped early" if row["status"] == "stopped" else next(iter(misses), "ok")
    return state, "; ".join(misses.values())


def _again(measurements: pd.DataFrame, record: ProblemRecord, unit: str) -> str:
    """Of one model."""
    good, failed = (measurements[(measurements["status"] == "failed") == flag] for flag in (False, True))
    parts, step = [], measurements["curve_step"].iloc[0]
    if len(good):
        means, first = good.filter(regex="^(objective|constraint)_").mean(), record.objectives[0]
        score = f"{first.name} {shown(means[f'objective_{first.name}'], first)}"
        parts.append(f"on {counted(len(good), unit)}, {listed([score, *_misses(means, record).values()])}")
    if len(failed):
        parts.append(f"{counted(len(failed), 'check')} failed: {' '.join(str(failed['reason'].iloc[0]).split())[:300]}")
    at = f"at {record.curve.name} {figure(step)}, " if record.curve and pd.notna(step) else ""
    return at + "; ".join(parts)


def _notes(problem: ProblemResults, found: TradeOffs) -> dict[tuple[Any, ...], list[str]]:
    """By trial."""
    place, notes = found.pick(), dict[tuple[Any, ...], list[str]]()
    roles = {"the start": found.pool.start_trials, "the pick": found.rows.iloc[[] if place is None else [place]]}
    for role, rows in roles.items():
        for key in rows[TRIAL].itertuples(index=False, name=None):
            notes.setdefault(key, []).append(role)
    if (again := problem.confirmations) is not None:
        keys, unit = model_keys(again), problem.results.study.basis.unit
        for key in keys.unique():
            notes.setdefault(key[: len(TRIAL)], []).append(_again(again[keys.isin([key])], problem.record, unit))
    return notes


def trials_table(problem: ProblemResults, found: TradeOffs) -> Table:
    record, evaluations, notes = problem.record, problem.evaluations, _notes(problem, found)
    numbers = {f"objective_{objective.name}": objective.label for objective in record.objectives}
    numbers |= {f"constraint_{constraint.name}": constraint.name for constraint in record.constraints}
    numbers |= {"curve_step": record.curve.name} if record.curve else {}
    has_seeds = len(problem.results.study.seeds) > 1
    header = ["Trial", "State", "Reason and notes", *numbers.values(), *record.parameters]
    listed_rows = evaluations[: _MAX_CELLS // len(header)]
    configurations = configurations_in(listed_rows, record.parameters, record.mixed_values)
    rows, strong = list[list[str]](), set[tuple[int, int]]()
    for row, configuration in zip(listed_rows.to_dict("records"), configurations, strict=True):
        state, reason = _state(row, record)
        own = notes.get(tuple(row[name] for name in TRIAL), [])
        strong |= {(len(rows), 0), (len(rows), 2)} if "the pick" in own else set()
        rows.append(
            [
                f"{row['evaluation']}, seed {row['seed']}" if has_seeds else str(row["evaluation"]),
                state,
                "; ".join(filter(None, [reason, _ORIGINS.get(row["origin"]), *own])),
                *(figure(row[column]) if pd.notna(row.get(column)) else "" for column in numbers),
                *(as_text(configuration.get(name, "")) for name in record.parameters),
            ]
        )
    states = ", ".join(f"{count:,} {state}" for state, count in Counter(row[1] for row in rows).most_common())
    share = f"The first {len(rows):,} of" if len(rows) < len(evaluations) else "All"
    last = f", at the last {record.curve.name}" if record.curve else ""
    history = " A history's are not plotted, and cannot be picked." if found.pool.is_unmeasured.any() else ""
    return Table(
        name="trials",
        title=f"{share} {counted(len(evaluations), 'trial')}: {states}",
        caption=f"Values are the search's one measurement{last}.{history} "
        f"evaluations/{problem.name}.parquet has them in full.",
        data=listed_rows,
        header=header,
        rows=rows,
        strong=strong,
        text_columns=3,
    )
