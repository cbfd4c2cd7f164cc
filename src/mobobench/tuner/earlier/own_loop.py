"""The hints of an `Optimizer`."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mobobench.core.task import Task
from mobobench.core.values import Configuration
from mobobench.tuner.earlier.reading import read_search
from mobobench.tuner.earlier.search import Today, hints_of, keep_searches, kept_searches


def with_hints(task: Task, start: Sequence[Configuration], places: Sequence[str], storage: Path | None) -> Task:
    """With a `storage`, what was read is kept beside it for as long as that file lasts."""
    if not places:
        return task
    file = storage and storage.with_name(f"{storage.name}.hints.json")
    if file and storage and not storage.exists():
        file.unlink(missing_ok=True)
    kept = kept_searches(file) if file else {}
    today = Today(task.space, task.objectives, task.constraints, task.curve, start)
    searches = [kept.get(place) or read_search(Path(), place, today) for place in dict.fromkeys(places)]
    if file:
        keep_searches(file, searches)
    for search in searches:
        if remarks := search.fitted(today)[1]:
            warnings.warn(" ".join([f"learn_from: {search.name}:", *remarks]), stacklevel=3)
    return replace(task, hints=hints_of(searches, today))
