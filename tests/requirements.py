"""Programs that some tests need. CI must have them all; elsewhere, a test without its program is skipped."""

import os
import shutil

import pytest


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")
