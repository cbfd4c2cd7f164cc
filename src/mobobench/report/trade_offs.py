"""The best trade-offs that all runs on a problem found together, for someone who wants a model."""

from dataclasses import dataclass

from mobobench.analysis.choice import TEST_ERROR, overall_pick
from mobobench.analysis.results import ProblemResults
from mobobench.analysis.scale import on_front, true_values
from mobobench.objective import Objective
from mobobench.report.numbers import counted, listed, number
from mobobench.space import Configuration


@dataclass(frozen=True)
class TradeOffs:
    problem: str
    objectives: tuple[Objective, ...]
    values: list[list[float]]
    """A row per trade-off, from the best first objective to the worst."""
    configurations: list[Configuration]
    knee: int | None
    test_error: float | None

    @classmethod
    def of(cls, problem: ProblemResults) -> "TradeOffs":
        objectives, record = problem.objectives, problem.record
        values = true_values(problem.evaluations, objectives)
        rows = on_front(values, objectives).nonzero()[0]
        rows = rows[(objectives[0].sign * values[rows, 0]).argsort(kind="stable")]
        stored = problem.evaluations.iloc[rows][[f"param_{name}" for name in record.parameters]]
        configurations = stored.set_axis(record.parameters, axis=1).to_dict("records")
        for name, levels in record.mixed_values.items():
            for configuration in configurations:
                configuration[name] = next(level for level in levels if configuration[name] in (level, str(level)))
        if (row := overall_pick(problem.evaluations, objectives)) is None:
            return cls(problem.name, objectives, [], [], None, None)
        test_error = problem.evaluations.iloc[row].get(TEST_ERROR)
        return cls(
            problem.name, objectives, values[rows].tolist(), configurations, rows.tolist().index(row), test_error
        )

    @property
    def advice(self) -> str:
        if self.knee is None:
            return f"On {self.problem}, no evaluation succeeded within the limits."
        pairs = zip(self.objectives, self.values[self.knee], strict=True)
        figures = listed(
            [f"{objective.name} {number(value, 4)} {objective.unit or ''}".strip() for objective, value in pairs]
        )
        figures += "" if self.test_error is None else f". Its test error is {number(self.test_error, 4)}"
        if len(self.values) == 1:
            return f"On {self.problem}, the best model has {figures}."
        return (
            f"On {self.problem}, the most balanced of the {counted(len(self.values), 'trade-off')} found has {figures}."
        )
