"""The error that users see without a traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something that the user can mend. The message says what, and how."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error for a name that does not exist, with the nearest one that does.

    >>> print(unknown("method", "qehiv", ["qei", "qehvi"]))
    unknown method 'qehiv'. Did you mean 'qehvi'? Choose from: qei, qehvi.
    """
    names = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.4)
    hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(names.values())}." if 0 < len(names) <= 30 else ""
    return InputError(f"unknown {kind} {name!r}.{hint}{choices}")
