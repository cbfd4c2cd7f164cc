"""While a run goes on: recording what its evaluations use, and stopping before two programs share its log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from filelock import FileLock

from mobobench.core.errors import InputError
from mobobench.core.trial import Trial
from mobobench.execution.live import LiveEvaluator
from mobobench.problems.live import LiveSpec
from mobobench.store.sources.changes import Changes, file_changes, merged, package_changes
from mobobench.store.sources.files import stamp_of, state_of
from mobobench.store.sources.repeat import cannot_tell, logged_trials, named, settle
from mobobench.store.sources.source import FILE, Source

# A look at a large folder takes long. It may use a tenth of the time.
_QUICK_SECONDS, _PAUSE_FACTOR = 0.1, 10


@contextmanager
def updating(home: Path) -> Iterator[Source]:
    """Jobs that run side by side share a source. What was learned is kept, also before an error."""
    with FileLock(home / f"{FILE}.lock"):
        source = Source.read(home)
        before = source.model_dump()
        try:
            yield source
        finally:
            if source.model_dump() != before:
                source.write(home)


def edited_meanwhile(changes: list[str]) -> InputError:
    return InputError(
        f"{named(changes)} was edited while the study ran, so it stops before results of two programs are mixed. "
        "Undo the edit to go on, or run the study again to start afresh. If the scores still hold, run with --keep."
    )


class Watch:
    def __init__(self, spec: LiveSpec, results: Path, home: Path, evaluator: LiveEvaluator) -> None:
        self._spec, self._results, self._home, self._evaluator = spec, results, home, evaluator
        self._next_look, self._is_behind = 0.0, False
        self._suspected_at: int | None = None
        """How many evaluations had ended when it first saw suspects."""
        self._quiet_until = 0.0
        """On the run's clock: when the folder was last seen as it should be."""

    def check(self) -> None:
        """Before each evaluation."""
        started = time.monotonic()
        self._is_behind = started < self._next_look
        if self._is_behind:
            return
        with updating(self._home) as source:
            changes = self._look(source)
            seconds = time.monotonic() - started
            may_pause = seconds > _QUICK_SECONDS and source.is_observed  # First it must learn what evaluations use.
            self._next_look = started + _PAUSE_FACTOR * seconds if may_pause else 0.0
            if source.version is not None:
                return
            if changes.certain:
                raise edited_meanwhile(changes.certain)
            if changes.doubts:
                self._settle(source, changes)
            elif not source.suspects:
                self._quiet_until = self._evaluator.now

    def catch_up(self) -> None:
        """After the last evaluation, if that began without a look."""
        if self._is_behind:
            self._next_look = 0.0
            self.check()

    def finish(self) -> None:
        """An edit during the last evaluation is for the next session to find."""
        with updating(self._home) as source:
            self._look(source)

    def _look(self, source: Source) -> Changes:
        """The changes that evaluations did not make themselves."""
        folder, is_first = self._spec.folder, not source.is_observed
        if self._evaluator.answered:
            source.absorb(self._evaluator.take_observations(), folder)
        changes = merged([file_changes(source, folder, source.used, source.named), package_changes(source, folder)])
        code = source.named | source.used.modules
        data = [name for name in changes.all if name not in code and not name.startswith("the ")]
        if not source.is_observed:  # Another job's first evaluation may be writing.
            return _without(changes, set(data))
        new = [*changes.unrelated, *(data if is_first else changes.added)]
        source.add_written(name for name in new if name not in source.files)
        for name in (name for name in data if name in source.files):
            stamp = stamp_of(source.locate(name, folder))
            if source.suspects.get(name, stamp) != stamp:
                source.written.add(name)
            elif is_first:
                source.suspects[name] = stamp
        source.suspects = {name: stamp for name, stamp in source.suspects.items() if name not in source.written}
        changes = _without(changes, set(filter(source.is_left_out, data)))
        if not self._has_tested_the_suspects(source):
            return _without(changes, set(source.suspects))
        source.suspects = {name: stamp for name, stamp in source.suspects.items() if name in data}
        return changes

    def _has_tested_the_suspects(self, source: Source) -> bool:
        """Whether a whole evaluation has run since they changed."""
        if source.suspects and self._suspected_at is None:
            self._suspected_at = self._evaluator.answered
        return self._evaluator.answered >= (self._suspected_at or 0) + self._spec.workers

    def _settle(self, source: Source, changes: Changes) -> None:
        folder = self._spec.folder
        stamps = {name: stamp_of(source.locate(name, folder)) for name in changes.doubts}
        repeat = partial(self._evaluator.try_again, anew=True)
        verdict = settle(self._spec, source, changes, self._made_before_the_change(), repeat)
        if verdict == "changed":
            source.used.files |= set(changes.doubts)
            raise edited_meanwhile(changes.doubts)
        if verdict != "same":
            raise cannot_tell(self._spec.name, changes, verdict)
        source.suspects = {}
        for name, stamp in stamps.items():
            path = source.locate(name, folder)
            if stamp_of(path) != stamp:
                source.written.add(name)
            elif state := state_of(path):
                source.files[name] = state
            else:
                source.files.pop(name, None)
        source.packages = {
            name: x for name, x in source.packages.items() if f"the package {Path(name).name}" not in stamps
        }

    def _made_before_the_change(self) -> list[Trial]:
        trials = [trial for trial in logged_trials(self._spec, self._results, self._home) if trial.has_result]
        earlier = [trial for trial in trials if (trial.ended or 0.0) <= self._quiet_until]
        return earlier or sorted(trials, key=lambda trial: trial.started or 0.0)[:1]


def _without(changes: Changes, names: set[str]) -> Changes:
    kinds = {kind: [name for name in found if name not in names] for kind, found in vars(changes).items()}
    return replace(changes, **kinds)
