"""The `mobobench` command. Each imports what it needs, so that `--help` is quick."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from mobobench.core.errors import InputError
from mobobench.system.bundled import ROOT
from mobobench.workflow.process import FINISHED, collect_garbage_seldom, use_one_thread

app = typer.Typer(
    help="Compare multi-objective optimizers, and pick a model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

StudyFile = Annotated[Path, typer.Argument(help="The study file.", show_default=False)]
StudyOrResults = Annotated[Path, typer.Argument(help="A study file, or a folder of results.", show_default=False)]
PASS_FLAGS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.callback()
def _start() -> None:
    collect_garbage_seldom()


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


@app.command(context_settings=PASS_FLAGS_ON)
def run(
    study: StudyFile,
    context: typer.Context,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start live problems anew. Their logs are kept.")] = False,
    keep: Annotated[bool, typer.Option("--keep", help="Keep their evaluations, whatever has changed.")] = False,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Try failed live evaluations again.")] = False,
) -> None:
    """Run a study, or go on with it. Further flags go to Snakemake, such as --cores 4 or --dry-run."""
    from mobobench.study.file import load_study
    from mobobench.workflow.launch import launch

    with _plain_errors():
        load_study(study)
        if fresh and keep:
            raise InputError("Give --fresh or --keep, not both.")
        launch(study, context.args, fresh, keep, retry_failed)


@app.command()
def status(study: StudyOrResults) -> None:
    """Show the trials done, failed and left, and the front so far."""
    from mobobench.cli.inspection import print_status

    with _plain_errors():
        print_status(study)


@app.command()
def watch(
    study: StudyOrResults,
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default any free one.", show_default=False)] = 0,
) -> None:
    """Serve the report of a running study or search to this machine alone. The page keeps itself current."""
    use_one_thread()
    from mobobench.cli.inspection import watch_results

    with _plain_errors():
        watch_results(study, port)


@app.command()
def pick(
    study: StudyOrResults,
    limit: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An objective's worst acceptable value.")
    ] = None,
    best: Annotated[str | None, typer.Option(metavar="NAME", help="Take the best in this objective.")] = None,
    rule: Annotated[
        str | None, typer.Option(metavar="knee|mahalanobis", help="Balance the objectives, at a loss in the first.")
    ] = None,
    problem: Annotated[str | None, typer.Option(metavar="NAME", help="In a study of several.")] = None,
    old: Annotated[bool, typer.Option("--old", help="Though the code, data or study has changed since.")] = False,
) -> None:
    """Print the model to pick as JSON, with its verdict and evidence. By default, the cheapest within the tolerance."""
    from mobobench.cli.inspection import pick_from

    with _plain_errors():
        typer.echo(json.dumps(pick_from(study, problem, limit or [], best, rule, old), ensure_ascii=False))


@app.command()
def clean(
    study: StudyOrResults,
    yes: Annotated[bool, typer.Option("--yes", help="Remove them. Without this, they are only listed.")] = False,
) -> None:
    """List the checkpoints of trials that cannot be picked, or remove them. It takes the folder of `tune` too."""
    from mobobench.cli.inspection import clean_results

    with _plain_errors():
        clean_results(study, yes)


@app.command(context_settings=PASS_FLAGS_ON)
def archive(study: StudyFile, context: typer.Context) -> None:
    """Finish a study if need be, and pack it into one verifiable file. Further flags go to Snakemake."""
    from mobobench.study.file import load_study
    from mobobench.workflow.launch import launch

    with _plain_errors():
        named = [flag.removeprefix("name=") for flag in context.args if flag.startswith("name=")]
        loaded = load_study(study, {"name": named[-1]} if named else {})
        launch(study, ["archive", *context.args])
    with suppress(OSError):  # The job has said what it left out.
        log = Path("results", loaded.name, "logs", "archive.log")
        typer.echo(log.read_text("utf-8").removesuffix(f"{FINISHED}\n"), nl=False)
    typer.echo(Path("results", f"{loaded.name}.tar.gz").absolute())


@app.command()
def verify(
    path: Annotated[Path, typer.Argument(help="An archive, or a folder of results.", show_default=False)],
    rerun: Annotated[int, typer.Option(min=0, help="Also repeat this many runs. This runs the archive's code.")] = 0,
) -> None:
    """Check every checksum, and recompute the scores and tests from the evaluations."""
    from mobobench.archive.unpack import unpack
    from mobobench.archive.verify import check_checksums, check_scores
    from mobobench.store.manifest import read_manifest

    with _plain_errors(), tempfile.TemporaryDirectory() as scratch:
        folder = path if path.is_dir() else unpack(path, Path(scratch))
        manifest = read_manifest(folder)
        faults = [*check_checksums(folder, manifest, is_archive=not path.is_dir()), *check_scores(folder, manifest)]
        if rerun and not faults:
            faults = _rerun(folder, rerun)
        else:
            hint = "" if rerun else " That takes --rerun."
            typer.echo(f"No code from the archive was run.{hint}")
        if faults:
            raise InputError("\n  ".join(["The results are not what they claim to be.", *faults]))
    typer.echo(f"Verified: all {len(manifest.files)} result files match, and the scores and tests follow from them.")


def _rerun(folder: Path, count: int) -> list[str]:
    from threadpoolctl import threadpool_limits

    from mobobench.archive.rerun import rerun

    typer.echo("Repeating runs. This runs any code that the archive holds.")
    use_one_thread()
    faults = []
    with threadpool_limits(1):
        for matches, line in rerun(folder, count):
            if matches:
                typer.echo(f"  {line}")
            else:
                faults.append(line)
    return faults


@app.command()
def report(
    results: StudyOrResults,
    output: Annotated[Path | None, typer.Argument(help="A new folder for the report.", show_default=False)] = None,
) -> None:
    """Make the scores, figures and report from a study's evaluations, also while it runs. It evaluates nothing."""
    from mobobench.cli.inspection import make_report

    with _plain_errors():
        typer.echo(make_report(results, output))


@app.command()
def init(
    path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("study.yaml"),
    tune: Annotated[bool, typer.Option("--tune", help="Tune a model, with a train.py to start from.")] = False,
) -> None:
    """Write a commented study file to start from: a comparison of optimizers, or with --tune a search for a model."""
    templates = {path: "tuning.yaml" if tune else "template.yaml"}
    if tune and not (script := path.with_name("train.py")).exists():
        templates[script] = "train.py"
    with _plain_errors():
        if path.exists():
            raise InputError(f"{path} exists already. Name another file: mobobench init other.yaml")
        for target, name in templates.items():
            target.write_bytes((ROOT / "config" / name).read_bytes())
    typer.echo(f"Wrote {' and '.join(map(str, templates))}. Edit, then: mobobench run {path}")
    if not tune:
        typer.echo("It compares optimizers. To tune a model of your own, use: mobobench init --tune")


@app.command("list")
def list_names() -> None:
    """List the problems and methods that a study can use."""
    from mobobench.methods.registry import METHODS
    from mobobench.problems.registry import PROBLEMS

    for registry in (PROBLEMS, METHODS):
        typer.secho(f"{registry.kind.capitalize()}s", bold=True)
        entries = registry.overview()
        width = max(map(len, entries))
        for shown, use in entries.items():
            typer.echo(f"  {shown:<{width}}  {registry.find(use).summary(use)}")
