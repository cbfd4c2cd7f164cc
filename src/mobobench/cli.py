"""The `mobobench` command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from mobobench.bundled import ROOT
from mobobench.errors import InputError

app = typer.Typer(
    help="Compare multi-objective optimizers, and pick a model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

StudyFile = Annotated[Path, typer.Argument(help="The study file.", show_default=False)]
PASS_FLAGS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


@app.command(context_settings=PASS_FLAGS_ON)
def run(study: StudyFile, context: typer.Context) -> None:
    """Run a study. Further flags go to Snakemake, such as --cores 4 or --dry-run."""
    from mobobench.launch import launch
    from mobobench.study_file import load_study

    with _plain_errors():
        load_study(study)
        launch(study, context.args)


@app.command()
def init(path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("study.yaml")) -> None:
    """Write a commented study file to start from."""
    with _plain_errors():
        if path.exists():
            raise InputError(f"{path} exists already. Name another file: mobobench init other.yaml")
        path.write_bytes((ROOT / "config" / "template.yaml").read_bytes())
    typer.echo(f"Wrote {path}. Edit it, then: mobobench run {path}")


@app.command("list")
def list_names() -> None:
    """List the problems and methods that a study can use."""
    from mobobench.registry import METHODS, PROBLEMS

    for registry in (PROBLEMS, METHODS):
        typer.secho(f"{registry.kind.capitalize()}s", bold=True)
        width = max(map(len, registry.classes))
        for use in registry.classes:
            typer.echo(f"  {use:<{width}}  {registry.find(use).summary(use)}")
