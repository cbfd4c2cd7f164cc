"""What a place in `learn_from` holds: results of ours, a log, or another tool's table."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mobobench.core.errors import InputError, naming, nearest_name
from mobobench.core.hints import Hint, is_sampled_step, most_telling
from mobobench.core.trial import Trial
from mobobench.core.words import listed
from mobobench.tuner.earlier.search import EarlierSearch, Today
from mobobench.tuner.log import read_log

MAX_HINTS = 1000
"""Of a longer search, the best are kept, and a part of the others."""


def read_search(folder: Path, name: str, today: Today) -> EarlierSearch:
    """`name` starts at `folder`."""
    with naming(f"learn_from: {name}"):
        try:
            paths = _files(folder / Path(name).expanduser(), today.name)
            if _is_log(paths[0]):
                search = EarlierSearch(name=name, rows=_logged(paths, today))
            else:
                from mobobench.tuner.earlier.tables import read_table  # It loads pandas.

                search = read_table(paths[0], name, today)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror or error}.") from None
        except RuntimeError:
            raise InputError("there is no such home folder.") from None
        return _checked(search, today)


def own_search(home: Path, name: str, today: Today) -> EarlierSearch | None:
    """From the logs of one state of the program, if they are of any use. Nobody asked for them, so nothing raises."""
    with suppress(InputError, OSError):
        return _checked(EarlierSearch(name=name, rows=_logged(_logs_in(home), today), is_own=True), today)
    return None


def _is_log(path: Path) -> bool:
    """An `Optimizer`'s may have any name."""
    with path.open("rb") as file:
        return b'"mobobench_trials"' in file.readline(100)


def _checked(search: EarlierSearch, today: Today) -> EarlierSearch:
    hints = [hint for _, hint in search.rows]
    if not hints:
        raise InputError("it holds no finished evaluation.")
    if not any(hint.configuration for hint in hints):
        raise today.has_none_of("parameters")
    if not any(objective.name in hint.values for hint in hints for objective in today.objectives):
        raise today.has_none_of("objectives")
    rows = [search.rows[row] for row in most_telling(hints, today.objectives, MAX_HINTS)]
    return search.model_copy(update={"rows": rows})


def _files(path: Path, problem: str) -> list[Path]:
    """One table, or logs. In a folder of results, a last part that is no file may name a problem."""
    if path.is_file():
        return [path]
    if problems := _problems(path):
        if len(problems) > 1 and problem not in problems:
            raise InputError(f"it has the problems {listed(list(problems))}. Add one to the path, after a slash.")
        return problems.get(problem) or next(iter(problems.values()))
    results = path.parents[1] if path.parent.name in ("problems", "journal") else path.parent
    if found := _problems(results).get(path.name) or _logs_in(path):
        return found
    if path.is_dir():
        raise InputError("this folder holds no results of mobobench. Name a study's results, a log or a table.")
    beside = [*_problems(results), *(other.name for other in path.parent.glob("*"))]
    raise InputError(f"there is no such file or folder.{nearest_name(path.name, beside)}")


def _problems(results: Path) -> dict[str, list[Path]]:
    """Result files, or where a search has none yet, the logs of its latest program."""
    homes = sorted((file.parent for file in results.glob("journal/[!.]*/*/source.json")), key=_last_used)
    logs = {home.parent.name: _logs_in(home) for home in homes if _logs_in(home)}
    return logs | {table.stem: [table] for table in sorted(results.glob("evaluations/*.parquet"))}


def _last_used(home: Path) -> float:
    with suppress(ValueError, KeyError, TypeError):
        return float(json.loads((home / "source.json").read_bytes())["last_used"])
    return 0.0


def _logs_in(folder: Path) -> list[Path]:
    """Of a run, a method or a program. Not those of checks, whose seeds must stay unseen."""
    logs = (log for depth in range(3) for log in folder.glob("*/" * depth + "trials.jsonl"))
    return sorted(log for log in logs if log.parent.name != "confirm")


def _logged(logs: Sequence[Path], today: Today) -> list[tuple[int, Hint]]:
    """The trials of further logs are numbered on."""
    rows, before = list[tuple[int, Hint]](), 0
    for log in logs:
        latest = {trial.number: trial for trial in read_log(log).records}
        rows += [(before + number, hint) for number, trial in latest.items() for hint in _hints_in(trial, today)]
        before += max(latest, default=0)
    return rows


def _hints_in(trial: Trial, today: Today) -> Iterator[Hint]:
    def renamed(then: dict[str, Any], names: list[str]) -> dict[str, Any]:
        titles = {name: name if name in then else today.columns.get(name.lower(), name) for name in names}
        return {name: then[title] for name, title in titles.items() if title in then}

    configuration = renamed(trial.configuration, today.space.names)
    reports = trial.outcomes if today.curve else trial.reports[-1:] if trial.state == "ok" else ()
    for place, report in enumerate(reports, start=1):
        if is_sampled_step(place, len(reports)):
            yield Hint(configuration, renamed(report.values, [output.name for output in today.outputs]), report.step)
