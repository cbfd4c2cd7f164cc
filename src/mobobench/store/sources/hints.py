"""The earlier searches that a live problem learns from: `journal/<problem>/<source>/hints.json`."""

from pathlib import Path

from mobobench.core.errors import naming
from mobobench.problems.live import LiveProblem
from mobobench.store.sources.choice import Choice
from mobobench.tuner.earlier.reading import own_search, read_search
from mobobench.tuner.earlier.search import EarlierSearch, kept_searches

_MAX_OWN = 2
"""The one before the last counts too, since the last may have been broken off after a few trials."""


def hint_file(home: Path) -> Path:
    return home / "hints.json"


def earlier_searches(problem: LiveProblem, choice: Choice, with_own: bool) -> list[EarlierSearch]:
    """Each is read once for a state of the program. It writes nothing."""
    spec, kept = problem.spec, kept_searches(hint_file(choice.home))
    with naming(spec.name):
        names = dict.fromkeys(spec.learn_from)
        given = [kept.get(name) or read_search(spec.folder, name, problem.today) for name in names]
    if not with_own:
        return given
    own = list(kept.values())
    if choice.left:
        last = own_search(choice.left, "/".join(choice.left.parts[-3:]), problem.today)
        own = [*filter(None, [last]), *kept_searches(hint_file(choice.left)).values()]
    return [search for search in own if search.is_own][:_MAX_OWN] + given
