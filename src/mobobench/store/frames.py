"""Runs as the data frames of the result files, and one run's rows as trials again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mobobench.core.constraints import Constraint
from mobobench.core.objectives import Objective
from mobobench.core.spaces.space import Space
from mobobench.core.trial import Pause, Report, Trial
from mobobench.core.values import Configuration, identity
from mobobench.store.columns import configurations_in, parameter_frame
from mobobench.store.records import RUN, TRIAL, BudgetRecord, ProblemRecord
from mobobench.store.runs import IMPORTED, Run, Snapshot
from mobobench.system.text import TEXT

Output = Objective | Constraint


def trial_frame(method: str, run: Run, outputs: Sequence[Output], space: Space, is_live: bool) -> pd.DataFrame:
    """All of a run's rows in `evaluations`, but for the parameters, whose types depend on the other runs too."""
    trials, names = run.trials, [output.name for output in outputs]
    good = [trial.values if trial.has_result else {} for trial in trials]
    columns = {
        "method": method,
        "seed": run.seed,
        "evaluation": [trial.number for trial in trials],
        "step": [trial.batch for trial in trials],
        "origin": [trial.origin for trial in trials],
        "status": [trial.state for trial in trials],
        "reason": pd.array([trial.reason for trial in trials], dtype=TEXT),
        "repeat": _repeats(trials),
        "in_space": [_is_inside(space, trial) for trial in trials] if is_live else True,
        "in_budget": True,
        "feasible": True,
        "cost": np.array([trial.cost and trial.spent for trial in trials], float),
        "started": np.array([trial.first_started for trial in trials], float),
        "ended": np.array([trial.ended for trial in trials], float),
        **_output_columns(good, outputs),
    }
    if any(trial.steps for trial in trials):
        columns["curve_step"] = np.array([trial.step for trial in trials], float)
    if any(trial.pauses for trial in trials):
        columns["resumptions"] = [len(trial.pauses) for trial in trials]
    columns |= _further_columns([trial.reports[-1] for trial in trials], good, names)
    if is_live:
        columns["known_from"] = [trial.known_from for trial in trials]
        columns["folder"] = pd.array([trial.folder for trial in trials], dtype=TEXT)
    return pd.DataFrame(columns)


def _column(output: Output) -> str:
    return f"{'objective' if isinstance(output, Objective) else 'constraint'}_{output.name}"


def _output_columns(results: list[dict[str, float]], outputs: Sequence[Output]) -> dict[str, list[float]]:
    return {_column(output): [result.get(output.name, np.nan) for result in results] for output in outputs}


def _further_columns(
    reports: list[Report], results: list[dict[str, float]], names: list[str]
) -> dict[str, list[float]]:
    columns, truths = {}, [report.true_values or {} for report in reports]
    if any(truths):
        columns = {f"true_{name}": [values.get(name, np.nan) for values in truths] for name in names}
    for name in dict.fromkeys(name for values in results for name in values if name not in names):
        columns[f"detail_{name}"] = [values.get(name, np.nan) for values in results]
    return columns


def report_frame(method: str, run: Run, outputs: Sequence[Output]) -> pd.DataFrame:
    """A run's rows in `reports`. A trial without a curve, as from a history, has one with no step."""
    trials = [trial for trial in run.trials for _ in trial.outcomes]
    reports = [report for trial in run.trials for report in trial.outcomes]
    results, costs = [report.values for report in reports], np.array([report.cost for report in reports], float)
    started, ended = np.reshape([times for trial in run.trials for times in trial.timed_outcomes()], (-1, 2)).T
    columns = {
        "method": method,
        "seed": run.seed,
        "evaluation": np.array([trial.number for trial in trials], int),
        "curve_step": np.array([report.step for report in reports], float),
        "cost": costs + [trial.lost_cost for trial in trials],
        "ended": ended,
    }
    if any(trial.pauses for trial in run.trials):
        columns["started"] = started
    further = _further_columns(reports, results, [output.name for output in outputs])
    return pd.DataFrame(columns | _output_columns(results, outputs) | further)


def meets(frame: pd.DataFrame, constraints: Sequence[Constraint]) -> pd.Series:
    """Which rows succeeded and meet every constraint."""
    feasible = frame["status"] != "failed"
    for constraint in constraints:
        feasible &= frame[_column(constraint)].between(*constraint.interval)
    return feasible


def confirmation_frame(method: str, run: Run, outputs: Sequence[Output]) -> pd.DataFrame:
    trials = run.confirmations
    columns = {
        "method": method,
        "seed": run.seed,
        "evaluation": [trial.number for trial in trials],
        "evaluation_seed": [trial.seed for trial in trials],
        "origin": [trial.origin for trial in trials],
        "check": [trial.batch for trial in trials],
        "check_size": [trial.known_from for trial in trials],
        "curve_step": np.array([trial.until for trial in trials], float),
        "status": [trial.state for trial in trials],
        **{name: pd.array([getattr(trial, name) for trial in trials], dtype=TEXT) for name in ("reason", "folder")},
        "cost": np.array([trial.cost for trial in trials], float),
    }
    results, names = [trial.values if trial.has_result else {} for trial in trials], [o.name for o in outputs]
    return pd.DataFrame(columns | _output_columns(results, outputs) | _further_columns([], results, names))


def _repeats(trials: list[Trial]) -> list[bool]:
    first: dict[str, int] = {}
    keys = [identity(trial.configuration) for trial in trials]
    return [first.setdefault(key, t.number) != t.number and t.is_own for key, t in zip(keys, trials, strict=True)]


def _is_inside(space: Space, trial: Trial) -> bool:
    try:
        space.encode(trial.configuration)
    except ValueError:
        return False
    return True


def in_order_of_ending(evaluations: pd.DataFrame) -> pd.DataFrame:
    """Within each run. Rows without a time, such as those of `history`, come first."""
    runs = evaluations.groupby(RUN, sort=False).ngroup()
    return evaluations.iloc[np.lexsort([evaluations["ended"].fillna(-np.inf), runs])]


def begins_own_trial(rows: pd.DataFrame) -> pd.Series:
    """Which rows use one of the budget's evaluations. A curve has several rows."""
    return (rows["origin"] != "history") & ~rows.duplicated(TRIAL)


def within_budget(evaluations: pd.DataFrame, budget: BudgetRecord) -> pd.Series:
    """Which rows had ended when the budget ran out, be it of evaluations, cost or hours."""
    ordered = in_order_of_ending(evaluations)
    spent = ordered.assign(own=begins_own_trial(ordered), cost=ordered["cost"].fillna(0))
    spent = spent.groupby(RUN, sort=False)[["own", "cost"]].cumsum()
    late = (spent["own"] > budget.evaluations) | (spent["cost"] > (budget.cost or np.inf))
    return ~(late | (ordered["ended"] > 3600 * (budget.hours or np.inf))).reindex(evaluations.index)


def step_rows(method: str, run: Run) -> Iterable[tuple[str, int, int, float, int]]:
    batches: dict[int, list[Trial]] = {}
    for trial in run.trials:
        batches.setdefault(trial.batch, []).append(trial)
    for batch, trials in sorted(batches.items()):
        seconds = np.nan if run.source == IMPORTED else sum(trial.optimizer_seconds for trial in trials)
        yield method, run.seed, batch, seconds, sum(trial.origin == "fallback" for trial in trials)


def objective_frame(objectives: Sequence[Objective], values: object) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"objective_{objective.name}" for objective in objectives], dtype=float)


def snapshot_frame(method: str, snapshot: Snapshot, space: Space, truth: dict[float, Sequence[float]]) -> pd.DataFrame:
    """`truth` has the objectives at each code, where they are known."""
    frame = pd.DataFrame({"method": method, **snapshot.model_dump(exclude={"codes"})})
    frame["truth"] = [truth[code][snapshot.objective] if code in truth else np.nan for code in snapshot.codes]
    configurations = [space.decode(np.array([code])) for code in snapshot.codes]
    return pd.concat([frame, parameter_frame(space, configurations)[0]], axis=1)


def trials_in(rows: pd.DataFrame, record: ProblemRecord) -> list[Trial]:
    """One run's, with all that a method could see of them."""
    outputs: list[Output] = [*record.objectives, *record.constraints]
    names, values = [output.name for output in outputs], rows[list(map(_column, outputs))].to_numpy().tolist()
    configurations = configurations_in(rows, record.parameters, record.mixed_values)
    return [
        Trial(
            row["evaluation"],
            configuration,
            row["origin"],
            row["status"],
            reports=(_report(row, dict(zip(names, found, strict=True))),),
            ended=row["ended"] if pd.notna(row["ended"]) else None,
            batch=row["step"],
            known_from=row.get("known_from", row["step"] + 1),
        )
        for row, configuration, found in zip(rows.to_dict("records"), configurations, values, strict=True)
    ]


def _report(row: dict[Any, Any], values: dict[str, float]) -> Report:
    if row["status"] == "failed":
        return Report({})
    step = row.get("curve_step")
    return Report(values, step=step if pd.notna(step) else None)


def steps_in(reports: pd.DataFrame, record: ProblemRecord) -> dict[int, tuple[Report, ...]]:
    """One run's, by the trial's number."""
    steps: dict[int, list[Report]] = {}
    for row in reports.to_dict("records"):
        values = {o.name: row[f"objective_{o.name}"] for o in record.objectives}
        truth = {name: row[f"true_{name}"] for name in values if f"true_{name}" in row}
        steps.setdefault(row["evaluation"], []).append(Report(values, row["cost"], truth or None, row["curve_step"]))
    return {number: tuple(own) for number, own in steps.items()}


def with_pauses(trial: Trial, rows: pd.DataFrame) -> Trial:
    """`rows` are its own in `reports`, where each part of a resumed training has another `started`."""
    *paused, last = rows.drop_duplicates("started", keep="last").to_dict("records")
    pauses = tuple(Pause(row["curve_step"], row["cost"], row["started"], row["ended"]) for row in paused)
    return replace(trial, pauses=pauses, started=last["started"])


def models_in(rows: pd.DataFrame, record: ProblemRecord) -> list[Trial]:
    """Each row of evaluations or outcomes as a trial with one report, which has its test error too."""
    configurations = configurations_in(rows, record.parameters, record.mixed_values)
    return [
        _row_as_trial(row, configuration, record)
        for row, configuration in zip(rows.to_dict("records"), configurations, strict=True)
    ]


def whole_trials_in(evaluations: pd.DataFrame, outcomes: pd.DataFrame, record: ProblemRecord) -> list[Trial]:
    """One run's, each with all the steps of its curve."""
    steps: dict[int, list[Report]] = {}
    for row in outcomes.to_dict("records") if record.curve else ():
        steps.setdefault(row["evaluation"], []).extend(_row_as_trial(row, {}, record).steps)
    trials = models_in(evaluations, record)
    return [replace(trial, reports=tuple(steps.get(trial.number) or trial.reports)) for trial in trials]


def measurements_in(rows: pd.DataFrame, trials: Sequence[Trial], record: ProblemRecord) -> list[Trial]:
    """One run's rows of `confirmations`, each under the number of the trial that it repeats."""
    configurations = {trial.number: trial.configuration for trial in trials}
    return [
        replace(
            _row_as_trial(row, configurations[row["evaluation"]], record),
            seed=row["evaluation_seed"],
            until=_cell(row, "curve_step"),
            batch=row["check"],
            known_from=row["check_size"],
        )
        for row in rows.to_dict("records")
    ]


def _row_as_trial(row: dict[Any, Any], configuration: Configuration, record: ProblemRecord) -> Trial:
    outputs: list[Output] = [*record.objectives, *record.constraints]
    values = {output.name: row[_column(output)] for output in outputs}
    if record.test_detail and _cell(row, record.test_column) is not None:
        values[record.test_detail] = row[record.test_column]
    reports, reason, folder = (_report(row, values),), _cell(row, "reason"), _cell(row, "folder")
    return Trial(row["evaluation"], configuration, row["origin"], row["status"], reports, reason, folder=folder)


def _cell(row: dict[Any, Any], column: str | None) -> Any:
    return row[column] if pd.notna(row.get(column)) else None
