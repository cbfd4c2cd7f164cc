"""The answer, a plot and a table, as three outputs of a cell.

They have no script, and mean the same without their styles, which viewers strip. The text takes its theme's colors.
"""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mobobench.core.values import as_text
from mobobench.core.words import counted
from mobobench.report.figures.parts.layout import shorten
from mobobench.report.notebook.plot import SIZE, plot
from mobobench.report.page.answer import card_of
from mobobench.report.page.marks import Mark, about_scales, marks_of
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import ProblemResults
from mobobench.tuner.checking.wording import figure, shown

_MAX_ROWS = 10
_MAX_CELL = 60


def show(problem: ProblemResults, plain: str, warning: str = "") -> None:
    """`plain` stands in for the answer where there is no HTML."""
    from IPython.display import display

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    parts: Any = environment.get_template("outputs.html").module
    found, warnings = TradeOffs.of(problem), list(filter(None, [problem.results.study.unfinished, warning]))
    answer = parts.answer(card_of(problem, found), found.advice, warnings)
    display({"text/html": str(answer), "text/plain": plain}, raw=True)
    if found.answer is None:
        return
    marks = marks_of(problem, found)
    image = {"image/png": base64.b64encode(plot(problem, found, marks)).decode(), "text/plain": "<The trade-offs>"}
    display(image, metadata={"image/png": {"width": SIZE[0], "height": SIZE[1]}}, raw=True)
    listed = _listed(marks, found)
    header, rows = _header(problem), [_row(marks[place], place == found.default, problem) for place in listed]
    on_offer = sum(place < len(found.answers) for place in listed)
    share = f"The {on_offer} nearest to the pick, of {len(found.answers):,} best trade-offs."
    notes = [share if on_offer < len(found.answers) else "", about_scales(problem)]
    table = parts.table(header, rows, listed.index(found.default or 0), " ".join(filter(None, notes)))
    display({"text/html": str(table), "text/plain": "\n".join(map("\t".join, [header, *rows]))}, raw=True)


def _listed(marks: list[Mark], found: TradeOffs) -> list[int]:
    """The start, and the trade-offs nearest to the pick."""
    nearest = sorted(range(len(found.answers)), key=lambda place: abs(place - (found.default or 0)))[:_MAX_ROWS]
    start = [place for place, mark in enumerate(marks) if mark.is_start and place not in nearest]
    return [*start, *sorted(nearest)]


def _header(problem: ProblemResults) -> list[str]:
    record = problem.record
    outputs = [*(objective.label for objective in record.objectives), *(c.name for c in record.constraints)]
    return [
        "Trial",
        *outputs,
        "Measured",
        "Verdict",
        *([record.curve.name] if record.curve else []),
        *record.parameters,
    ]


def _row(mark: Mark, is_pick: bool, problem: ProblemResults) -> list[str]:
    model, record = mark.model, problem.record
    roles = [role for role, applies in (("the pick", is_pick), ("the start", mark.is_start)) if applies]
    settings = (model.parameters.get(name, "") for name in record.parameters)
    return [
        ", ".join([str(model.trial), *roles]),
        *map(shown, model.values, record.objectives),
        *(figure(model.constraints[constraint.name]) for constraint in record.constraints),
        f"on {counted(model.seeds, problem.results.study.basis.noun)}" if model.seeds else "once",
        mark.answer.verdict if mark.answer else "",
        *([figure(model.step) if model.step is not None else ""] if record.curve else []),
        *(figure(value) if isinstance(value, float) else shorten(as_text(value), _MAX_CELL) for value in settings),
    ]
