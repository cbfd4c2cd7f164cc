import shutil

import pytest

from mobobench.pipeline import fingerprint


@pytest.fixture
def changes_after(tmp_path, monkeypatch):
    """Whether appending text to a file of the package changes the digest of qEI's code."""
    package = shutil.copytree(fingerprint.PACKAGE, tmp_path / "mobobench")
    monkeypatch.setattr(fingerprint, "PACKAGE", package)

    def current():
        fingerprint.code_digest.cache_clear()
        fingerprint._module.cache_clear()
        return fingerprint.code_digest("mobobench.loop", "mobobench.methods.monte_carlo")

    def changes_after(file, text):
        before = current()
        (package / file).write_text((package / file).read_text() + text)
        return current() != before

    yield changes_after
    monkeypatch.undo()
    current()


def test_only_code_that_a_run_can_reach_counts(changes_after):
    assert changes_after("surrogate/kernel.py", "\nX = 1\n")
    assert changes_after("acquisition/monte_carlo.py", "\nX = 1\n")
    assert not changes_after("surrogate/kernel.py", '\n# A comment.\n"""A docstring."""\n')
    assert not changes_after("methods/model_free.py", "\nX = 1\n")
    assert not changes_after("report/figures/paths.py", "\nX = 1\n")
