"""What a tuning page opens with. The sentences are the answer's own, in the order in which a reader needs them."""

import math
from dataclasses import dataclass

import numpy as np

from mobobench.core.constraints import Constraint
from mobobench.core.objectives import Objective, minimized
from mobobench.report.numbers import MISSING
from mobobench.report.page.marks import to_copy
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import ProblemResults
from mobobench.tuner.checking.answer import Model
from mobobench.tuner.checking.wording import against, figure, shown


@dataclass(frozen=True)
class Card:
    title: str
    headline: str
    verdict: str
    certainty: tuple[str, str, str]
    """Around the verdict's word."""
    loss: str
    warnings: list[str]
    basis: list[str]
    header: list[str]
    rows: list[list[str]]
    configuration: str
    notes: list[str]


def bars_of(found: TradeOffs) -> dict[int, float]:
    """The worst acceptable value of each objective that has one, by its position."""
    answer, objectives = found.answer, found.objectives
    bars = np.array([objective.bound for objective in objectives])
    if answer and answer.baseline:
        bars = answer.aim.bars(minimized(np.array(answer.baseline.values), objectives))
    return {j: bar for j, bar in enumerate(minimized(bars, objectives).tolist()) if math.isfinite(bar)}


def _bounds(low: float, high: float, value: float) -> list[str]:
    """With enough digits to show on which side the value lies."""
    sides = [("≥", low, (-math.inf, value)), ("≤", high, (value, math.inf))]
    texts = [f"{sign} {against(bound, [met])}" for sign, bound, met in sides if math.isfinite(bound)]
    margin = round(min(value - low, high - value), 12) + 0.0
    return [", ".join(texts), figure(margin, 2)] if texts else ["", ""]


def _objective_row(objective: Objective, bar: float | None, models: list[Model]) -> list[str]:
    values = [model.objectives[objective.name] for model in models]
    low, high = -math.inf, math.inf
    if bar is not None:
        low, high = (low, bar) if objective.goal == "min" else (bar, high)
    bound, margin = _bounds(low, high, values[-1])
    # It was chosen by its one measurement, so that margin would read as a gain that is not there.
    return [objective.label, *(shown(value, objective) for value in values), bound, margin if models[-1].seeds else ""]


def _constraint_row(constraint: Constraint, models: list[Model]) -> list[str]:
    values = [model.constraints[constraint.name] for model in models]
    texts = [against(value, [constraint.interval]) for value in values]
    bound, margin = _bounds(*constraint.interval, values[-1])
    if deviation := models[-1].deviations.get(constraint.name):
        margin += f" (SD\N{NO-BREAK SPACE}{figure(deviation, 2)})"
    return [constraint.name, *texts, bound, margin]


def card_of(problem: ProblemResults, found: TradeOffs) -> Card | None:
    """None if there is no pick."""
    answer, place, bars = found.answer, found.pick(), bars_of(found)
    if answer is None or place is None:
        return None
    header, models = ["", "Pick", "Bar", "Margin"], [answer.pick]
    if answer.baseline and not answer.is_baseline:
        header.insert(1, "Start" if answer.start else "Best found")
        models.insert(0, answer.baseline)
    rows = [_objective_row(objective, bars.get(j), models) for j, objective in enumerate(found.objectives)]
    rows += [_constraint_row(constraint, models) for constraint in problem.record.constraints]
    if any(model.test_error is not None for model in models):
        errors = [MISSING if model.test_error is None else figure(model.test_error) for model in models]
        rows.append(["test error", *errors, "", ""])
    filled = [j for j in range(len(header)) if any(row[j] for row in rows)]
    notes = [answer.about_baseline, answer.about_test_error, found.remarks[place]]
    placed = [answer.saved, answer.certainty, answer.lost, answer.about_failures, *notes]
    warnings = [answer.about_failures]
    if answer.start_fault or (answer.baseline and answer.baseline.fault):
        notes.remove(answer.about_baseline)
        warnings.append(answer.about_baseline)
    return Card(
        title=f"The pick is the {found.title.removesuffix(',')}." if answer.saved else "The pick",
        headline=answer.saved or found.advice_lines[0],
        verdict=answer.verdict,
        certainty=answer.certainty.partition(answer.verdict),
        loss=answer.lost,
        warnings=list(filter(None, warnings)),
        basis=[sentence for sentence in answer.sentences if sentence not in placed],
        header=[header[j] for j in filled],
        rows=[[row[j] for j in filled] for row in rows],
        configuration=to_copy(answer.pick, problem),
        notes=list(filter(None, notes)),
    )
