"""What earlier searches say of where to look. A hint is never a measurement."""

from dataclasses import dataclass

from mobobench.core.values import Configuration


@dataclass(frozen=True)
class Hint:
    configuration: Configuration
    values: dict[str, float]
    """What it scored then, in the user's units."""
