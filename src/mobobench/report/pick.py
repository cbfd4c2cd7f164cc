"""`mobobench pick`: the page's answer, for scripts."""

import json
from collections.abc import Sequence
from typing import Any

from mobobench.core.errors import InputError
from mobobench.core.settings import choose
from mobobench.report.picking import By, Limits, near_misses, read_limit
from mobobench.report.trade_offs import TradeOffs
from mobobench.store.folder import ProblemResults, Results
from mobobench.tuner.checking.wording import figures
from mobobench.tuner.pick import RULES


def _problem(results: Results, name: str | None) -> ProblemResults:
    entries = results.study.problems
    names = [entry.name for entry in entries]
    if name is None and len(names) > 1:
        raise InputError(f"The study has several problems. Name one with --problem: {', '.join(names)}.")
    return ProblemResults(results, choose("problem", name.replace("/", "-"), names) if name else names[0])


def _limits(given: Sequence[str], found: TradeOffs) -> Limits:
    """Of two on one objective, the stricter holds."""
    names, limits = [objective.name for objective in found.objectives], dict[int, float]()
    for entry in given:
        name, equals, text = entry.rpartition("=")
        if not equals:
            raise InputError(f"--limit takes NAME=VALUE, such as {names[-1]}=10, not {entry!r}.")
        j = names.index(choose("objective", name, names))
        limit = read_limit(text, found.objectives[j].unit, found.array[:, j].tolist())
        limits[j] = (min if found.objectives[j].goal == "min" else max)(limit, limits.get(j, limit))
    return limits


def _by(best: str | None, rule: str | None, names: list[str]) -> By:
    if best is not None and rule is not None:
        raise InputError("--best and --rule each choose the model. Give one of the two.")
    if best is not None:
        return names.index(choose("objective", best, names))
    return None if rule is None else choose("rule", rule, list(RULES))


def _nothing_within(found: TradeOffs, limits: Limits) -> InputError:
    lines = ["No configuration meets the limits. The nearest:"]
    for row, miss in near_misses(found.array, found.objectives, limits):
        configuration = json.dumps(found.configurations[row], ensure_ascii=False)
        lines.append(f"{figures(found.values[row], found.objectives, limits)}, which misses {miss}: {configuration}")
    return InputError("\n  ".join(lines))


def pick(
    results: Results, problem_name: str | None, given: Sequence[str], best: str | None, rule: str | None
) -> dict[str, Any]:
    problem = _problem(results, problem_name)
    found = TradeOffs.of(problem)
    names, limits = [objective.name for objective in problem.objectives], _limits(given, found)
    by = _by(best, rule, names)
    if not found.values:
        raise InputError(found.advice)
    place = found.pick(limits, by)
    if place is None:
        raise _nothing_within(found, limits)
    answer = found.answers[place].as_dict()
    if limits and answer["verdict"] == "holds":
        answer["evidence"] += " The check was of the study's own bounds. Those of --limit are met by the means alone."
    return answer
