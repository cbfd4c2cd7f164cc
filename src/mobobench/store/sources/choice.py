"""Which of the stored sources today's program is. Each has a folder of its own, and none is ever deleted."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import count
from operator import or_
from pathlib import Path
from typing import Any

from mobobench.core.files import digest, files_in
from mobobench.core.settings import Entry
from mobobench.problems.live import LiveSpec
from mobobench.store.sources.changes import Changes, changes_since
from mobobench.store.sources.files import MAX_UNUSED_BYTES, own_output_files, stamp_of, state_of
from mobobench.store.sources.packages import interpreter_of, package_digest
from mobobench.store.sources.source import FILE, Source, Used, hashed_variables, is_outside, name_in
from mobobench.study.study import Study
from mobobench.system.bundled import PACKAGE, ROOT


def described(entry: Entry, settings: dict[str, Any], ignored: Iterable[Path]) -> Source:
    """What the study says of a plug-in or a problem. It has no file's state yet."""
    folder, data = entry.folder.absolute(), entry.data_paths()
    return Source(
        settings=settings,
        named={os.path.relpath(path, folder) for path in [*entry.code_files(), *files_in(data)]},
        named_folders={os.path.relpath(path, folder) for path in data if path.is_dir()},
        ignored={name_in(folder, path.absolute()) for path in ignored},
    )


def described_problem(spec: LiveSpec, study: Study, results: Path) -> Source:
    of_methods = [path for method in study.methods for path in method.user_files()]
    history = [spec.folder / name for name in spec.history]
    ours = [results, results.with_name(f"{results.name}.tar.gz"), *filter(None, [study.file]), *history, *of_methods]
    for place in (spec.folder / os.path.expanduser(name) for name in spec.learn_from):  # noqa: PTH111  # It never raises.
        ours += [place / "journal", place / "work"] if place.is_dir() else [place]  # A folder may hold data too.
    ours += [PACKAGE, ROOT / "workflow", ROOT / "profiles"]
    source = described(spec, spec.evaluation_settings(), [*ours, *own_output_files()])
    source.version = None if spec.version is None else str(spec.version)
    source.folder, source.interpreter = str(spec.folder.absolute()), interpreter_of(spec.host_python())
    return source


@dataclass(frozen=True)
class Choice:
    """The folder that serves today's program, unless one of its doubts turns out to matter."""

    home: Path
    stored: Source
    today: Source
    folder: Path
    """The study file's."""
    changes: Changes = field(default_factory=Changes)
    """Since `left` was in use, or else since `home` was."""
    left: Path | None = None
    """The folder that was in use before, if this one is new."""
    is_overridden: bool = False
    """Whether the user has said that the changes do not matter."""

    @property
    def doubts(self) -> list[str]:
        return [] if self.left or self.is_overridden else self.changes.doubts

    @cached_property
    def has_rewritten_files(self) -> bool:
        """Whether one that was used has other bytes, though it may mean the same."""
        used = {name: state for name, state in self.stored.files.items() if name in self.stored.used.files}
        now = {name: state_of(self.stored.locate(name, self.folder), state) for name, state in used.items()}
        return any(state and state.sha256 != used[name].sha256 for name, state in now.items())

    def settled(self) -> "Choice":
        """Its doubts have turned out not to matter."""
        return replace(self, changes=Changes()) if self.doubts else self

    def afresh(self) -> "Choice":
        return _new(self.home.parent, self.today, self.folder, left=self.home, changes=self.changes)

    def save(self) -> None:
        """It takes today's state of all things for that of its evaluations."""
        stored = Source.read(self.home) if (self.home / FILE).exists() else self.stored
        source = _as_of_today(stored, self.today, self.folder)
        if self.is_overridden:
            found = {name: package_digest(source.locate(name, self.folder)) for name in source.packages}
            source.packages = {name: now for name, now in found.items() if now}
        source.last_used = time.time()
        source.write(self.home)


def _as_of_today(stored: Source, today: Source, folder: Path) -> Source:
    def renamed(names: Iterable[str]) -> dict[str, str]:
        return {name: name_in(folder, stored.locate(name, folder)) for name in names}

    used, moves = stored.used.model_copy(), renamed([*stored.files, *stored.used.folders, *stored.used.files])
    used.files, used.modules = {moves[name] for name in used.files}, {moves[name] for name in used.modules}
    used.folders = {moves[name] for name in used.folders}
    kept = stored.model_dump(include={"key", "is_observed", "written", "noisy"})
    source = today.model_copy(update=kept | {"used": used, "ignored": today.ignored | _ignored_for_good(stored)})
    source.variables = hashed_variables(source.key)
    source.packages = _packages_here(stored, today, folder)
    earlier, allowance = {moves[name]: state for name, state in stored.files.items()}, MAX_UNUSED_BYTES
    source.files, elsewhere = {}, list(filter(is_outside, earlier))
    for name in dict.fromkeys([*sorted(source.named | used.files), *source.surroundings(folder), *elsewhere]):
        path, is_used = source.locate(name, folder), name in source.named or name in used.files
        size = (stamp_of(path) or [0])[0]
        is_hashed = is_used or size <= allowance
        allowance -= size if is_hashed and not is_used else 0
        state = None if source.is_left_out(name) else state_of(path, earlier.get(name), is_hashed)
        if state:
            source.files[name] = state
    return source


def _ignored_for_good(stored: Source) -> set[str]:
    """An earlier session's log is still no input."""
    return stored.ignored - stored.named


def _packages_here(stored: Source, today: Source, folder: Path) -> dict[str, str]:
    """Under their names in today's environment, where that has the same."""
    packages = {}
    for name, earlier in stored.packages.items():
        place = stored.locate(name, folder)
        others = [Path(site, place.name) for site in today.interpreter.sites] if today.interpreter else []
        if today.interpreter != stored.interpreter:
            place = next((other for other in others if package_digest(other)), place)
        packages[name_in(folder, place)] = earlier
    return packages


def stored_sources(parent: Path) -> dict[Path, Source]:
    return {path.parent: Source.read(path.parent) for path in sorted(parent.glob(f"*/{FILE}"))}


def choose_source(
    parent: Path, known: dict[Path, Source], today: Source, folder: Path, fresh: bool = False, keep: bool = False
) -> Choice:
    """`known` are the folders in `parent`, and `folder` is the study file's."""
    homes = sorted(known, key=lambda home: -known[home].last_used)
    if not homes:
        return _new(parent, today, folder)
    changes = {home: _changes(known[home], known, today, folder, is_latest=home == homes[0]) for home in homes}
    if fresh:
        return _new(parent, today, folder, homes[0], changes[homes[0]])
    possible = sorted((home for home in homes if not changes[home].certain), key=lambda h: len(changes[h].edited))
    if today.version is not None:
        home = _of_version(today.version, homes, known, possible)
    else:
        home = homes[0] if keep else next(iter(possible), None)
    if home:
        return Choice(home, known[home], today, folder, changes[home], is_overridden=keep or today.version is not None)
    has_other_version = today.version is not None and known[homes[0]].version not in (None, today.version)
    return _new(parent, today, folder, homes[0], Changes(["'version'"]) if has_other_version else changes[homes[0]])


def _changes(source: Source, known: dict[Path, Source], today: Source, folder: Path, is_latest: bool) -> Changes:
    """What the others were seen to use counts too, so that no older source is taken up for lack of knowledge."""
    used: Used = source.used
    if not (is_latest and source.is_observed):
        used = reduce(or_, (other.used for other in known.values()))
    written = reduce(or_, (other.written for other in known.values()))
    update = {"ignored": source.ignored | today.ignored, "written": source.written if is_latest else written}
    changes = changes_since(source.model_copy(update=update), today, folder, used)
    if source.variables is None and not is_latest:  # An earlier release recorded too little to compare.
        latest = max(known.values(), key=lambda other: other.last_used)
        if latest.variables is not None:
            return replace(changes, edited=[*changes.edited, "what the evaluations read"])
    return changes


def _of_version(version: str, homes: list[Path], known: dict[Path, Source], possible: list[Path]) -> Path | None:
    if named := [home for home in homes if version in (known[home].version, home.name)]:
        return named[0]
    if known[homes[0]].version is None:  # The key is new, so it names what there is.
        return next((home for home in possible if known[home].version is None), homes[0])
    return None


def _new(parent: Path, today: Source, folder: Path, left: Path | None = None, changes: Changes | None = None) -> Choice:
    number = next(number for number in count(1) if not (parent / f"auto-{number}").exists())
    meanings = [(name, getattr(state_of(folder / name), "meaning", None)) for name in sorted(today.named)]
    stored = Source(settings=today.settings, key=digest(number, today.settings, meanings))
    return Choice(parent / f"auto-{number}", stored, today, folder, changes or Changes(), left)
