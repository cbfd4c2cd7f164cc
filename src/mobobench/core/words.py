"""Counts and lists in a sentence."""

from collections.abc import Collection
from itertools import islice

_MAX_NAMED = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith("ly") else f"{noun}s"


def some(items: Collection[object]) -> str:
    return ", ".join(map(str, islice(items, _MAX_NAMED))) + (", …" if len(items) > _MAX_NAMED else "")


def listed(names: list[str]) -> str:
    """
    >>> listed(["a"]), listed(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
