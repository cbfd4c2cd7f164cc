"""Taking up the journals of format 1: `journal/<problem>/<digest>/<method>/<seed>.jsonl`. They stay as they are."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mobobench.core.budget import Budget
from mobobench.core.files import digest, file_digest, files_digest
from mobobench.core.trial import Origin, Trial
from mobobench.execution.answers import judged
from mobobench.problems.live import LiveSpec
from mobobench.problems.registry import PROBLEMS
from mobobench.problems.user_code import UserCommand, UserFunction
from mobobench.store.live.log import LiveLog, RunState, search_settings
from mobobench.store.provenance import USAGES, Environment
from mobobench.store.records import EntryRecord, StudyRecord
from mobobench.store.sources.files import state_of
from mobobench.store.sources.source import FILE, Source, Used, name_in
from mobobench.study.portable import original_path, portable_files
from mobobench.tuner.log import write_log


def _is_alike(today: UserCommand, then: UserCommand) -> bool:
    """Format 1 passed the argument 1e-4 on as 0.0001."""

    def meaning(argument: str) -> str | float:
        with suppress(ValueError):
            return float(argument)
        return argument

    return list(map(meaning, today.command)) == list(map(meaning, then.command))


@dataclass(frozen=True)
class Format1Logs:
    """Those of one problem."""

    results: Path
    spec: LiveSpec
    budget: Budget
    """Today's, for lack of the one that they ran with."""

    @cached_property
    def homes(self) -> list[Path]:
        """Those that were not taken up yet."""
        found = (self.results / "journal" / self.spec.name).glob("*/")
        return sorted(home for home in found if re.fullmatch(r"[0-9a-f]{20}", home.name) and not (home / FILE).exists())

    def sources(self, today: Source) -> dict[Path, Source]:
        """A folder's name is a digest of its code. Where that is not today's, nothing more can be said."""
        unknown = Source(settings={"use": None})
        written = {home: max(path.stat().st_mtime for path in [home, *home.rglob("*")]) for home in self.homes}
        current = self._current(written) if written else set()
        same = self._as_today(today) if current else unknown
        return {
            home: (same if home in current else unknown).model_copy(update={"key": home.name, "last_used": when})
            for home, when in written.items()
        }

    def _as_today(self, today: Source) -> Source:
        folder = self.spec.folder
        names = today.named | {name_in(folder, path) for path in self._files_then}
        states = {name: state for name in names if (state := state_of(folder / name))}
        used = Used(files=names - today.named, modules={name for name in names if name.endswith(".py")})
        return Source(settings=today.settings, files=states, named=today.named, used=used)

    @cached_property
    def _files_then(self) -> list[Path]:
        """Those that the study named, and the modules that they imported."""
        paths = [original_path(self.spec, name) for name in self._entry.checksums] if self._entry else []
        return [path for path in dict.fromkeys(paths) if path.is_file()]

    def _current(self, written: dict[Path, float]) -> set[Path]:
        if isinstance(self.spec, UserFunction | UserCommand):
            names = set(self._digests())
            return {home for home in written if home.name in names}
        # A built-in model's digest was of that release's own code. The results describe the folder last written.
        checksums = {name: file_digest(path) for name, path in portable_files(self.spec).items()}
        if not self._entry or self._spec_then.evaluation_settings() != self.spec.evaluation_settings():
            return set()
        is_same = all(checksums.get(name, checksum) == checksum for name, checksum in self._entry.checksums.items())
        return {max(written, key=written.__getitem__)} if is_same else set()

    def _digests(self) -> Iterator[str]:
        """With the settings of then or now that no longer matter, and with the files that were known then."""
        spec = self.spec
        timing = f"{spec.workers} {spec.runs_alone}" if spec.measured or spec.runs_alone else ""
        every = [path for path in spec.user_files() if path not in [spec.folder / name for name in spec.history]]
        for limits in (spec, self._spec_then):
            settings = spec.model_copy(update={"timeout": limits.timeout, "threads": limits.threads})
            if isinstance(spec, UserCommand) and isinstance(limits, UserCommand) and _is_alike(spec, limits):
                settings = settings.model_copy(update={"command": limits.command})
            text = settings.model_dump_json(include={"use", "command", "timeout", "threads"}) + timing
            for paths in (every, self._files_then):
                yield digest(text, files_digest(paths))

    @cached_property
    def _study(self) -> StudyRecord | None:
        with suppress(OSError, ValueError):
            return StudyRecord.model_validate_json((self.results / "study.json").read_bytes())
        return None

    @cached_property
    def _entry(self) -> EntryRecord | None:
        return next((e for e in self._study.problems if e.name == self.spec.name), None) if self._study else None

    @cached_property
    def _spec_then(self) -> LiveSpec:
        with suppress(ValueError):
            if self._entry:
                given = {"name": self._entry.name, "use": self._entry.use, **self._entry.options}
                if isinstance(spec := PROBLEMS.parse(given, self.spec.folder), LiveSpec):
                    return spec
        return self.spec

    @cached_property
    def _budget_then(self) -> Budget:
        return Budget(**self._study.budget.model_dump(exclude={"steps"})) if self._study else self.budget

    def trials(self, store: Path, seed: int) -> list[Trial]:
        """A journal has its evaluations in the order of ending, and no more about them."""
        path, budget, entries = store / f"{seed}.jsonl", self._budget_then, []
        for line in path.read_bytes().splitlines() if path.exists() else []:
            with suppress(ValueError):  # A kill or a full disk can cut a line short.
                entries.append(json.loads(line))
        return [self._trial(number, entry, budget) for number, entry in enumerate(entries, start=1)]

    def _trial(self, number: int, entry: dict[str, Any], budget: Budget) -> Trial:
        batch = max(0, -((budget.initial - number) // (budget.batch or 1)))
        origin: Origin = "method" if batch else "start" if entry["parameters"] in self._spec_then.start else "design"
        trial = Trial(number, entry["parameters"], origin, batch=batch, known_from=batch + 1)
        if entry["error"]:
            return trial.failed(entry["error"], entry["seconds"])
        return judged(trial, self._spec_then, entry["returned"], entry["seconds"])

    def migrate(self, today: Source) -> None:
        """Write each as a log of trials beside itself, before the results that describe it are replaced."""
        for home, source in self.sources(today).items():
            for path in home.glob("*/*.jsonl"):
                if path.stem.isdecimal():
                    self._convert(LiveLog(self.spec, self.results, path.parent, int(path.stem)))
            source.write(home)

    def _convert(self, journal: LiveLog) -> None:
        trials, budget = self.trials(journal.store, journal.seed), self._budget_then
        seconds = self._optimizer_seconds.get((journal.store.name, journal.seed), {})
        sizes = [trial.batch for trial in trials]
        trials = [replace(t, optimizer_seconds=seconds.get(t.batch, 0.0) / sizes.count(t.batch)) for t in trials]
        write_log(journal.log, [objective.name for objective in self._spec_then.full_objectives], trials)
        settings = search_settings(self._spec_then, budget, self._study.design if self._study else "sobol")
        is_in_doubt = len(trials) > budget.evaluations or self._study is None
        # No release can repeat its proposals, since its ranges were not rounded.
        state = RunState(settings=settings, method_version=0, extended=is_in_doubt, environment=self._environment)
        journal.save_state(state)

    @cached_property
    def _optimizer_seconds(self) -> dict[tuple[str, int], dict[int, float]]:
        import pyarrow.parquet as pq

        seconds: dict[tuple[str, int], dict[int, float]] = {}
        with suppress(OSError, ValueError):
            for row in pq.read_table(self.results / "steps" / f"{self.spec.name}.parquet").to_pylist():
                seconds.setdefault((row["method"], row["seed"]), {})[row["step"]] = row["optimizer_seconds"]
        return seconds

    @cached_property
    def _environment(self) -> Environment | None:
        with suppress(OSError, ValueError):
            content = (self.results / "problems" / self.spec.name / "environments.json").read_bytes()
            return USAGES.validate_json(content)[0].environment
        return None
