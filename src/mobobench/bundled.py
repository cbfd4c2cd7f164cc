"""Where the workflow, profiles and other files that are not Python are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]
"""A wheel carries them inside the package. An editable install reads them from its checkout."""

BUNDLED = ("workflow", "profiles", "containers", "constraints.txt", "config/template.yaml")
