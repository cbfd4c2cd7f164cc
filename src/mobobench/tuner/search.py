"""Ask and tell, in terms of trials. A study's loop drives this, and so does a user's, through `mobobench.Optimizer`."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from mobobench.bayes.search.sampling import design_sampler, uniform_sampler
from mobobench.core.arrays import Array
from mobobench.core.task import Task
from mobobench.core.trial import Origin, Trial
from mobobench.core.trials import Trials
from mobobench.core.values import Configuration
from mobobench.methods.base import Method, MethodSpec
from mobobench.methods.curves.stopping import RULES
from mobobench.tuner.cpu import Stopwatch
from mobobench.tuner.hints import worth_trying
from mobobench.tuner.log import TrialFile
from mobobench.tuner.patience import Patience
from mobobench.tuner.resuming import cut_short

# Up to this much CPU time is spent again so that a resumed search goes on exactly as an unbroken one would.
_REHEARSAL_SECONDS = 5


class TrialOptimizer:
    def __init__(
        self,
        task: Task,
        method: MethodSpec,
        records: Iterable[Trial] = (),
        start: Sequence[Configuration] = (),
        file: TrialFile | None = None,
    ) -> None:
        """It goes on from `records`, and adds each new one to `file`."""
        self.task, self.method, self.file = task, method, file
        self.trials = Trials(task, records)
        self.patience = Patience(task)
        self.on_end: Callable[[Trial], None] = lambda trial: None
        """It hears of each trial that ends, once that is logged."""
        self.interrupted = list(self.trials.pending)
        """The numbers of trials that an earlier session left pending. They are offered first."""
        self._start = [task.space.encode(configuration) for configuration in start]
        self.propose_for(task)
        self._unbilled_seconds = 0.0
        # Other people's code hears of each result at once. Ours starts, and loads SciPy, only when it must choose.
        self._search = self._begin_search() if method.is_foreign and not self.trials.last_batch else None

    def propose_for(self, task: Task) -> None:
        """From now on, in the space of `task`, which may hold some parameters. The method still sees all trials."""
        self._proposing, self._search = task, None
        self.trials.slice = task.space if task.space.held else None
        self._design = design_sampler(task.design, task)
        self._fallback = uniform_sampler(task.space, task.rng("fallback"))

    @property
    def design_left(self) -> int:
        given = len(self._untried_start()) + len(self._untried_hints())
        return max(given, self.method.design_size(self.task) - self.trials.inside_count)

    def ask(self, count: int) -> list[Trial]:
        """`count` pending trials, or fewer when a finite space runs out."""
        left = (self.trials[number] for number in self.interrupted)
        matching = [trial for trial in left if self._proposing.space.matches(self.trials.point(trial))]
        asked = [self.offer_again(trial) for trial in matching[:count]]
        asked += map(self._resume, cut_short(self.task, self.trials)[: count - len(asked)])
        asked += self._open(self._untried_start()[: count - len(asked)], "start")
        asked += self._open(self._untried_hints()[: count - len(asked)], "hint")
        missing = count - len(asked)
        wanted = min(missing, self.design_left) if self._knows_enough() else missing
        if wanted:
            asked += self._open(self._design.draw(wanted, self.trials.taken), "design")
        missing = int(min(count - len(asked), self._proposing.space.room(self.trials.taken)))
        if missing:
            asked += self._suggest(missing)
        return asked

    def ask_to_resume(self, count: int) -> list[Trial]:
        """Up to `count` paused trainings that the method wants to go on with, once no further one may start."""
        if not (count and self.trials.paused()):
            return []
        self._search = self._search or self._begin_search()
        watch = Stopwatch(self.method.is_foreign)
        chosen = self._search.suggest_resuming(self.trials, count)
        return [self._resume(trial, seconds=watch.seconds() / len(chosen)) for trial in chosen]

    def offer_again(self, trial: Trial) -> Trial:
        """An earlier session left it pending, and it is under way again."""
        goes_on = self.task.resumes and trial.steps
        self.trials.note_progress(replace(trial if goes_on else trial.reopened(), max_step=self._max_step))
        if trial.number in self.interrupted:
            self.interrupted.remove(trial.number)
        return self.trials.as_given(self.trials[trial.number])

    def repeat(self, row: Trial) -> None:
        """A row of the history becomes a trial of today's, which is offered first."""
        (trial,) = self._open([self.trials.point(row)], "repeat", self.trials.last_batch)
        self.interrupted.append(trial.number)

    def tell(self, trial: Trial) -> None:
        """`trial` has ended. Once no more are expected at this moment, call `inform`."""
        self._record(replace(trial, known_from=self.trials.last_batch + 1))
        if trial.number in self.interrupted:
            self.interrupted.remove(trial.number)
        self.on_end(trial)

    def should_stop(self, trial: Trial) -> bool:
        """`trial` is pending, and has reported a further step."""
        search = self._search = self._search or self._begin_search()
        self.trials.note_progress(trial)
        if not self.task.curve or trial.step == self.task.curve.max or not self.trials.is_inside(trial):
            return False
        if trial.origin in ("start", "repeat"):  # The baseline of the pick, or a row that stands for a whole training.
            return False
        watch, rule = Stopwatch(self.method.is_foreign), RULES.get(self.method.stopping)
        verdict = rule(self.task, self.trials, trial) if rule else search.should_stop(self.trials, trial)
        self._unbilled_seconds += watch.seconds()
        return verdict

    def inform(self) -> None:
        if self._search:
            watch = Stopwatch(self.method.is_foreign)
            self._search.notice(self.trials)
            self._unbilled_seconds += watch.seconds()

    def reopen(self, trial: Trial) -> None:
        """So that the next session evaluates it again, or goes on with it."""
        goes_on = self.task.resumes and trial.steps
        self._record(trial.with_steps(trial.steps, "pending") if goes_on else trial.reopened())

    def _record(self, trial: Trial) -> None:
        if self.file:
            self.file.append(trial)
        self.trials.add(trial)

    @property
    def _max_step(self) -> float | None:
        return self.task.curve.max if self.task.curve and self.task.resumes else None

    def _resume(self, trial: Trial, batch: int = 0, seconds: float = 0.0) -> Trial:
        seconds += trial.optimizer_seconds
        self._record(replace(trial.resumed(batch), optimizer_seconds=seconds, max_step=self._max_step))
        return self.trials.as_given(self.trials[trial.number])

    def _untried_start(self) -> list[Array]:
        return [point for point in filter(self._proposing.space.matches, self._start) if point not in self.trials.taken]

    def _untried_hints(self) -> list[Array]:
        return list(filter(self._proposing.space.matches, worth_trying(self.task, self.trials)))

    def _knows_enough(self) -> bool:
        """Until then, a free worker gets a further point of the design."""
        initial, ended = self.method.design_size(self.task), self.trials.inside_count - len(self.trials.pending)
        return ended >= (math.ceil(initial / 2) if self.method.takes_pending else initial)

    def _open(self, points: Iterable[Array], origin: Origin, batch: int = 0, seconds: float = 0.0) -> list[Trial]:
        opened = []
        for point in points:
            number, configuration = self.trials.last_number + 1, self.task.space.decode(point)
            trial = Trial(number, configuration, origin, batch=batch, optimizer_seconds=seconds)
            opened.append(replace(trial, max_step=self._max_step))
            self._record(opened[-1])
        return opened

    def _suggest(self, count: int) -> list[Trial]:
        self._search = self._search or self._begin_search()
        watch = Stopwatch(self.method.is_foreign)
        points = self._search.suggest(self.trials, count)
        share = (self._unbilled_seconds + watch.seconds()) / count
        batch, self._unbilled_seconds = self.trials.last_batch + 1, 0.0
        paused = self.trials.paused() if self._search.resumes else []
        by_point = {self.trials.point(trial).tobytes(): trial for trial in paused}
        chosen: list[Trial] = []
        for point in points:
            trial = by_point.pop(point.tobytes(), None)
            chosen += [self._resume(trial, batch, share)] if trial else self._open([point], "method", batch, share)
        rest = self._fallback.draw(count - len(chosen), self.trials.taken)
        return chosen + self._open(rest, "fallback", batch, share)

    def _begin_search(self) -> Method:
        self.method.import_libraries()
        watch = Stopwatch(self.method.is_foreign)
        search = self.method.start(self._proposing)
        self._unbilled_seconds += watch.seconds()
        spent = sum(trial.optimizer_seconds for trial in self.trials)
        is_worthwhile = self._proposing is self.task and (self.task.budget.batch or spent < _REHEARSAL_SECONDS)
        if self.method.is_foreign or (self.trials.last_batch and is_worthwhile):
            # Only the method's own state is wanted from this. Whatever it suggests, the trials stay as they are.
            past = Trials(self.task)
            for batch in replay(self.trials, past):
                search.suggest(past, len(batch))
            for trial in self.trials.pending.values():
                past.note_progress(trial)
            self.trials = past
        return search


def replay(trials: Iterable[Trial], past: Trials) -> Iterator[list[Trial]]:
    """Add `trials` to `past` as they came about. Before each of the method's batches, yield its part in the space."""
    asked: dict[int, list[Trial]] = defaultdict(list)
    told: dict[int, list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.is_own:
            asked[trial.batch].append(trial.reopened())
        *paused, last = trial.parts()
        for part, pause in zip(paused, trial.pauses, strict=True):
            told[part.known_from].append(part)
            if pause.resumed_in:
                asked[pause.resumed_in].append(part.resumed(pause.resumed_in))
            else:
                told[part.known_from].append(part.resumed())
        if last.state != "pending":
            told[last.known_from].append(last)
    for batch in sorted({*asked, *told}):
        for trial in told[batch]:
            past.add(trial)
        inside = [trial for trial in asked[batch] if trial.origin != "repeat" and past.would_be_inside(trial)]
        if batch and inside:
            yield inside
        for trial in asked[batch]:
            past.add(trial)
