"""A search's progress: lines for `verbose`, and a bar in a notebook."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from mobobench.api.callbacks import Callback, Evaluation
from mobobench.api.search_cv.progress import Progress
from mobobench.core.words import counted, listed
from mobobench.tuner.checking.wording import figure
from mobobench.workflow.console.notebook_bar import NotebookBar


@contextmanager
def showing(progress: Progress, verbose: int) -> Iterator[Callback]:
    """From a `verbose` of 2 on, the check's fits have lines too."""
    bar = NotebookBar() if Console().is_jupyter else None
    total = progress.trials * len(progress.division.search) + progress.checked * len(progress.division.check)

    def show(evaluation: Evaluation) -> None:
        if verbose > evaluation.is_check:
            print(_line(evaluation, progress.trials), flush=True)
        if bar:
            bar.show(len(progress.fits), total, [f"{len(progress.fits):,} of up to {counted(total, 'fit')}"])

    if verbose > 0:
        print(_plan(progress), flush=True)
    if bar:
        bar.start()
    try:
        yield show
    finally:
        if bar:
            bar.stop()


def _plan(progress: Progress) -> str:
    division = progress.division
    search = f"Searching up to {counted(progress.trials, 'candidate')} on {counted(len(division.search), 'split')}"
    if not division.check:
        return f"{search}. {division.why_unchecked}"
    return f"{search}, and then checking the best on {division.held_out:,} held-out rows."


def _line(evaluation: Evaluation, trials: int) -> str:
    place = f"check of {evaluation.trial}" if evaluation.is_check else f"{evaluation.trial}/{trials}"
    values = listed([f"{name} {figure(value)}" for name, value in evaluation.values.items()])
    return f"[{place}] {f'failed: {evaluation.reason}' if evaluation.reason else values} with {evaluation.parameters}"
