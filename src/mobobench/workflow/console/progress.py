"""Showing a study's status: live on a terminal or in a notebook, and as plain lines in a log."""

import atexit
import threading
import time
from contextlib import suppress

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from mobobench.core.errors import InputError
from mobobench.core.words import counted
from mobobench.report.numbers import duration, number
from mobobench.workflow.console.notebook_bar import NotebookBar
from mobobench.workflow.console.status import ProblemStatus, Status

_MAX_PROBLEMS_SHOWN = 6
_MAX_TRADE_OFFS_SHOWN = 8


def _counts(problems: list[ProblemStatus]) -> str:
    done, failed, left = (sum(getattr(problem, name) for problem in problems) for name in ("done", "failed", "left"))
    text = f"{done - failed:,} done, {failed:,} failed, {left:,} left"
    if checks := sum(problem.checks for problem in problems):
        text += f" ({counted(checks, 'check')} on fresh seeds)"
    known = [problem for problem in problems if problem.left and problem.seconds_left is not None]
    if not known:
        return text
    # Live problems that have not begun are taken to be like the others.
    seconds = sum(problem.seconds_left or 0.0 for problem in known) * left / sum(problem.left for problem in known)
    return f"{text}, about {duration(seconds)}"


def _ends_of_front(problem: ProblemStatus) -> str:
    if not problem.front:
        return "No front yet."
    first, last = (
        ", ".join(f"{objective.name} {number(trial.values[objective.name], 4)}" for objective in problem.objectives)
        for trial in (problem.front[0], problem.front[-1])
    )
    if len(problem.front) == 1:
        return f"Best: {first}."
    return f"Front: {counted(len(problem.front), 'trade-off')}, from {first} to {last}."


def plain_lines(problems: list[ProblemStatus]) -> list[str]:
    lines = [f"{problem.name}: {_counts([problem])}. {_ends_of_front(problem)}" for problem in problems]
    return lines if len(problems) == 1 else [*lines, f"In all: {_counts(problems)}."]


def front_table(problem: ProblemStatus, most: int | None = None) -> Table:
    """Users' text goes in as `Text`, which Rich does not read as markup."""
    front = problem.front
    if most and len(front) > most:
        front = [front[round(place * (len(front) - 1) / (most - 1))] for place in range(most)]
    table = Table(box=None, pad_edge=False, header_style="bold")
    for objective in problem.objectives:
        table.add_column(Text(objective.label), justify="right", no_wrap=True)
    table.add_column("configuration", no_wrap=bool(most), overflow="ellipsis" if most else "fold", ratio=1)
    table.expand = True
    for trial in front:
        settings = [f"{k}={number(v, 4) if isinstance(v, float) else v}" for k, v in trial.configuration.items()]
        settings += [] if trial.step is None else [f"(at step {trial.step:g})"]
        table.add_row(*(number(trial.values[o.name], 4) for o in problem.objectives), Text(" ".join(settings)))
    return table


def _display(problems: list[ProblemStatus]) -> RenderableType:
    done, left = sum(problem.done for problem in problems), sum(problem.left for problem in problems)
    headline = Table.grid(padding=(0, 1))
    headline.add_row(ProgressBar(done + left, done, width=24), _counts(problems))
    if len(problems) == 1:
        return Group(headline, *([front_table(problems[0], _MAX_TRADE_OFFS_SHOWN)] if problems[0].front else []))
    under_way_first = sorted(problems, key=lambda problem: (not problem.left, not problem.done))
    lines = plain_lines(under_way_first)[:-1][:_MAX_PROBLEMS_SHOWN]
    return Group(headline, *(Text(line, no_wrap=True, overflow="ellipsis") for line in lines))


class _OnTerminal:
    def __init__(self, console: Console) -> None:
        self._live = Live(console=console, auto_refresh=False, transient=True)
        self.start, self.stop = self._live.start, self._live.stop

    def show(self, problems: list[ProblemStatus]) -> None:
        self._live.update(_display(problems), refresh=True)


class _InNotebook:
    def __init__(self) -> None:
        self._bar = NotebookBar()
        self.start, self.stop = self._bar.start, self._bar.stop

    def show(self, problems: list[ProblemStatus]) -> None:
        done, left = sum(problem.done for problem in problems), sum(problem.left for problem in problems)
        self._bar.show(done, done + left, [_counts(problems), *map(_ends_of_front, problems)])


class Progress:
    def __init__(self, status: Status) -> None:
        self._status, self._stopped = status, threading.Event()
        console = Console(stderr=True)
        self._live = _InNotebook() if console.is_jupyter else _OnTerminal(console) if console.is_interactive else None
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._printed: set[tuple[str, int]] = set()

    @property
    def is_live(self) -> bool:
        return self._live is not None

    def start(self) -> None:
        if self._live:
            self._live.start()
        self._thread.start()
        atexit.register(self.stop)  # After Ctrl-C, the terminal must get its cursor back.

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()
        if self._live:
            self._live.stop()
        atexit.unregister(self.stop)

    def _follow(self) -> None:
        began, pause = time.monotonic(), 0.0
        while not self._stopped.wait(pause):
            reading = time.thread_time()
            with suppress(InputError, OSError):  # The job that it concerns will say so.
                self._show(self._status.problems())
            # Lines in a log come ever more rarely, and looking never takes more than 2% of a core.
            usual = 1.0 if self._live else min(60.0, max(2.0, (time.monotonic() - began) / 5))
            pause = max(usual, min(30.0, 50 * (time.thread_time() - reading)))

    def _show(self, problems: list[ProblemStatus]) -> None:
        if self._live:
            self._live.show(problems)
            return
        news = [bool(problem.done) and (problem.name, problem.done) not in self._printed for problem in problems]
        self._printed |= {(problem.name, problem.done) for problem in problems}
        if any(news):
            lines = zip(plain_lines(problems), [*news, True], strict=False)
            print("\n".join(line for line, is_new in lines if is_new), flush=True)
