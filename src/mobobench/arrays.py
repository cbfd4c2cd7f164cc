"""Names for the two kinds of array that the library passes around."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
"""Floats: float32 in a sweep over all candidates, float64 everywhere else."""

Indices = NDArray[Any]
"""Integer positions, or a boolean mask."""
