"""The page of a folder of results as it is now. It is built elsewhere, and takes no lock."""

import tempfile
from contextlib import suppress
from pathlib import Path

from mobobench.analysis.result_files import score_and_compare
from mobobench.archive.rebuild import rescore
from mobobench.cli.partial import is_unfinished, write_so_far
from mobobench.core.errors import InputError
from mobobench.core.settings import ACROSS
from mobobench.report.figures.drawing import write_figures
from mobobench.report.page.render import render
from mobobench.store.folder import Results
from mobobench.study.fingerprint import code_digest
from mobobench.workflow.job import Job
from mobobench.workflow.own_loop import is_of_tune, one_run_in

# A folder's time changes with each run that is put there, so a large study takes few looks.
_WATCHED = (
    "manifest.json",
    "work/jobs/*",
    "work/data/*/*",
    "work/blocks/*/*",
    "work/runs/*/*",
    "journal/*/*/*/*/trials.jsonl",
    "journal/*/*/*/*/confirm/trials.jsonl",
)


def stamps_of(results: Path) -> dict[Path, tuple[int, int]]:
    """They change whenever the page may."""
    stamps = {}
    for path in (path for pattern in _WATCHED for path in results.glob(pattern)):
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_size, status.st_mtime_ns
    return stamps


def page_of(results: Path) -> str:
    """Raises `InputError` if there is nothing to show yet."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, results.resolve().name)
        if is_of_tune(results):
            one_run_in(results).write(folder)
            score_and_compare(folder)
        elif is_unfinished(results):
            write_so_far(results, folder)
            score_and_compare(folder)
        elif not (results / "manifest.json").exists():
            raise InputError(f"No study has started in {results} yet.")
        elif _has_todays_report(results):
            return render(Results(results), is_live=True)
        else:
            rescore(results, folder)
        for scope in [ACROSS, *(problem.name for problem in Results(folder).study.problems)]:
            write_figures(folder, scope, for_print=False)
        return render(Results(folder), is_live=True)


def _has_todays_report(results: Path) -> bool:
    """Then its scores and figures serve. Another release's may lack a column."""
    is_ours = Job.path(results).exists() and Job.read(results).code == code_digest()
    return is_ours and (results / "report.html").exists()
