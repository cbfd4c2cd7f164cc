"""One `.tar.gz` that is an RO-Crate: the results, the study with the user's files, and how to run it again."""

import io
import os
import shlex
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate
from ruamel.yaml import YAML

from mobobench.core import files
from mobobench.core.errors import InputError
from mobobench.core.files import file_digest
from mobobench.store.manifest import Manifest, read_manifest
from mobobench.study.portable import portable_files, portable_options
from mobobench.study.study import Study
from mobobench.system.bundled import ROOT
from mobobench.system.privacy import HIDDEN, holds_secrets, secrets_in_file

CRATE = "ro-crate-metadata.json"
STUDY_FILE = "mobobench-study.yaml"

_README = """\
# {name}

The results of a mobobench study. Open `report.html`. `manifest.json` says what computed them.

To check them, install mobobench {version}{commit} from its repository, with the versions pinned here:

    pip install -c environment/constraints.txt "path/to/mobobench[botorch,optuna,problems]"

Then:

    mobobench verify {name}.tar.gz              # checksums, scores and tests; runs no code from the archive
    mobobench verify {name}.tar.gz --rerun 3    # also repeats three runs, with the code in study/
    mobobench run {study}    # repeats the whole study; add --profile apptainer for the container
"""


def _study_yaml(study: Study) -> str:
    content = study.model_dump(mode="json", exclude={"problems", "methods", "container", "include"}, exclude_none=True)
    content |= {key: list(map(portable_options, getattr(study, key))) for key in ("problems", "methods")}
    for problem in content["problems"]:
        problem.pop("learn_from", None)
    writer = YAML(typ="safe", pure=True)
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    text = io.StringIO()
    writer.dump(content, text)
    return text.getvalue()


def _has_secrets(name: str, path: Path) -> bool:
    return holds_secrets(Path(name)) or bool(secrets_in_file(path))


def _omissions(study: Study, users: dict[str, Path]) -> Iterator[str]:
    left_out = {_secret_part(Path(name)) for name, path in users.items() if _has_secrets(name, path)}
    if left_out:
        yield f"Left out, since they may hold secrets: {', '.join(sorted(left_out))}."
    if any(getattr(problem, "learn_from", None) for problem in study.problems):
        yield "The earlier searches in learn_from are left out, so the packed study runs without hints."
    if HIDDEN in _study_yaml(study):
        yield f"The study file has {HIDDEN} in place of what looks like a secret. Fill these in before you run it."


def _secret_part(path: Path) -> str:
    """The file, or the folder that is left out as a whole."""
    return str(next((place for place in reversed(path.parents) if holds_secrets(place)), path))


def _members(
    folder: Path, study: Study, modules: dict[str, Path], manifest: Manifest, scratch: Path
) -> dict[str, Path]:
    users = {name: path for entry in [*study.problems, *study.methods] for name, path in portable_files(entry).items()}
    omissions = "".join(f"{line}\n" for line in _omissions(study, users | modules))
    print(omissions, end="")
    users = {name: path for name, path in (users | modules).items() if not _has_secrets(name, path)}
    # The study file lies as deep as its relative paths reach up, so that they all stay inside the archive.
    home = "study" + "/up" * max((Path(name).parts.count("..") for name in users), default=0)
    commit = f" (commit {manifest.analysis.commit})" if manifest.analysis.commit else ""
    about = {"name": study.name, "version": manifest.analysis.mobobench, "commit": commit}
    readme = _README.format(**about, study=shlex.quote(f"{home}/{STUDY_FILE}"))
    (scratch / "README.md").write_text(f"{readme}\n{omissions}", "utf-8")
    (scratch / STUDY_FILE).write_text(_study_yaml(study), "utf-8")
    return {
        "README.md": scratch / "README.md",
        **{name: folder / name for name in manifest.files},
        **{os.path.normpath(f"{home}/{name}"): path for name, path in users.items()},
        f"{home}/{STUDY_FILE}": scratch / STUDY_FILE,
        "environment/constraints.txt": ROOT / "constraints.txt",
        "environment/mobobench.def": ROOT / "containers" / "mobobench.def",
    }


def _describe(members: dict[str, Path], manifest: Manifest, scratch: Path) -> Path:
    crate = ROCrate()
    crate.name = f"mobobench study {manifest.study.name}"
    crate.description = "Evaluations, scores, tests and figures of a comparison of multi-objective optimizers."
    crate.license = "Not stated. Ask whoever made this archive."
    entities = {}
    for name, path in members.items():
        checksum = file_digest(path)
        if manifest.files.get(name, checksum) != checksum:
            raise InputError(f"{name} was changed after the study ran. Delete it and run the study again.")
        properties = {"name": name, "sha256": checksum, "contentSize": str(path.stat().st_size)}
        entities[name] = crate.add_file(path, name, properties=properties)
    version = manifest.analysis.mobobench
    # The specification requires a URL. A package URL names the software, wherever it was installed from.
    software = {"@type": "SoftwareApplication", "name": "mobobench", "version": version}
    software["url"] = f"pkg:generic/mobobench@{version}"
    action = crate.add(ContextEntity(crate, "#run", {"@type": "CreateAction", "name": "Run the study"}))
    action["instrument"] = crate.add(ContextEntity(crate, "#mobobench", software))
    action["object"] = [entity for name, entity in entities.items() if name.startswith("study/")]
    action["result"] = [entities[name] for name in manifest.files]
    crate.root_dataset["mentions"] = action
    crate.metadata.write(scratch)
    return scratch / CRATE


def pack(folder: Path, study: Study, modules: dict[str, Path], output: Path) -> None:
    """`modules` are those that the user's code imported, by their portable names."""
    manifest = read_manifest(folder)
    with tempfile.TemporaryDirectory() as scratch, files.atomic(output) as partial:
        members = _members(folder, study, modules, manifest, Path(scratch))
        manifest.packed = {name: file_digest(path) for name, path in members.items() if name not in manifest.files}
        members["manifest.json"] = Path(scratch, "manifest.json")
        members["manifest.json"].write_text(manifest.model_dump_json(indent=1), "utf-8")
        members[CRATE] = _describe(members, manifest, Path(scratch))
        # Made by hand, a member carries no owner and is never a link. The empty name keeps ours out of gzip's header.
        with partial.open("wb") as raw, tarfile.open("", "w|gz", raw) as archive:
            for name, path in members.items():
                member, status = tarfile.TarInfo(f"{study.name}/{name}"), path.stat()
                member.size, member.mtime = status.st_size, int(status.st_mtime)
                member.mode = 0o755 if status.st_mode & 0o100 else 0o644
                with path.open("rb") as content:
                    archive.addfile(member, content)
