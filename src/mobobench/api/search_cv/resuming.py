"""Whether a `fit` has the data and settings of one that was interrupted."""

import hashlib
import uuid
from typing import Any

import cloudpickle
import joblib
import numpy as np


class _Digester(cloudpickle.Pickler):
    """It takes a notebook's functions and classes by their code."""

    def persistent_id(self, value: Any) -> str | None:
        """Each SciPy distribution holds NumPy's global generator, which any draw changes."""
        return "generator" if isinstance(value, np.random.RandomState) else None


class _Digest:
    def __init__(self) -> None:
        self.sha256 = hashlib.sha256()

    def write(self, data: Any) -> None:
        self.sha256.update(data.raw() if hasattr(data, "raw") else data)


def fingerprint(settings: Any, data: Any) -> str:
    """What cannot be pickled matches nothing."""
    digest = _Digest()
    try:
        _Digester(digest).dump(settings)
        return f"{digest.sha256.hexdigest()} {joblib.hash(data, 'sha1')}"
    except Exception:
        return uuid.uuid4().hex
