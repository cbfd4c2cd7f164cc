"""The error that users see without a traceback."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user can mend. The message says what, and how."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines, in place of our frames."""
        return [f"InputError: {self}", *getattr(self, "__notes__", [])]


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put `place`, such as a file or a key, before the message of any `InputError` in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def nearest_name(name: object, known: Iterable[str]) -> str:
    """A sentence that offers it, after a space, or nothing."""
    names = {candidate.lower(): candidate for candidate in known}
    given = str(name).lower()
    nearest = difflib.get_close_matches(given, names, n=1) or [n for n in names if len(given) > 2 and given in n]
    return f" Did you mean {names[nearest[0]]!r}?" if nearest else ""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error for a name that does not exist, with the nearest one that does.

    >>> print(unknown("method", "qehiv", ["qei", "qehvi"]))
    unknown method 'qehiv'. Did you mean 'qehvi'? Choose from: qei, qehvi.
    """
    names = list(dict.fromkeys(known))
    choices = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 30 else ""
    return InputError(f"unknown {kind} {name!r}.{nearest_name(name, names)}{choices}")
