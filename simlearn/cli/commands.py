"""The table of commands, and those that neither study nor fit: app, inspect and choices."""

import json
import os
import secrets
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from simlearn.assets import LAUNCH_VARIABLE
from simlearn.cli.models import fit, predict, suggest
from simlearn.cli.options import File, Json, Loading, with_data_options
from simlearn.cli.output import print_json, print_notes, print_table
from simlearn.cli.studies import check, compare, metadata, report, sweep, tasks, tune
from simlearn.errors import InputError


@with_data_options
def open_app(
    loading: Loading,
    file: Annotated[Path | None, Argument(help="A file to open the app with.", metavar="[FILE]")] = None,
    port: Annotated[int | None, Option(help="By default, the first free one from 8501.")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(help="A host name to answer under, besides localhost. May be repeated.")
    ] = None,
    share_file: Annotated[bool, Option("--share-file", help="Give FILE to every visitor, not only to you.")] = False,
    browser: Annotated[bool, Option(help="Open a browser.")] = True,
) -> None:
    """Open the dashboard."""
    if file is not None:
        for path in (file, loading.get("labels", file), loading.get("ids", file)):
            if not path.is_file():
                raise InputError(f"There is no file {str(path)!r}.")
        launch = {"load": {"path": file, **loading}, "key": None if share_file else secrets.token_urlsafe(24)}
        os.environ[LAUNCH_VARIABLE] = json.dumps(launch, default=lambda path: str(path.resolve()))
    elif share_file:
        raise InputError("--share-file gives FILE to every visitor, but no FILE was given.")
    elif loading:
        raise InputError(f"These options say how to read a file, but no FILE was given: {', '.join(loading)}.")
    from simlearn.ui.shell.server import serve

    serve(host, port, allow_host or [], browser)


@with_data_options
def inspect(loading: Loading, file: File, as_json: Json = False) -> None:
    """Show how a file is read, and why. It needs no labels."""
    from simlearn.data.loading import inspect_file

    reading = inspect_file(file, **loading)
    if as_json:
        return print_json(reading.to_dict())
    print_table(reading.to_frame())
    return print_notes(reading.notes)


def choices() -> None:
    """List the file forms, similarities, probes, samplers, transfers, learners and losses."""
    import pandas as pd

    from simlearn.io import READERS
    from simlearn.learn.learners import LEARNERS
    from simlearn.learn.samplers import SAMPLERS
    from simlearn.learn.transfers import TRANSFERS
    from simlearn.similarities import SIMILARITIES
    from simlearn.studies.goodness.probes import PROBES
    from simlearn.theory.pairs import LOSSES

    for registry in (READERS, SIMILARITIES, PROBES, SAMPLERS, TRANSFERS, LEARNERS, LOSSES):
        entries = [(entry.name, entry.description) for entry in registry]
        print_table(pd.DataFrame(entries, columns=[registry.what, ""]))


app = typer.Typer(
    help="Find out whether a similarity is good for your labels, and how few landmarks make it a classifier.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help screen takes longer to import than all the rest
)

app.command("app")(open_app)
app.command()(inspect)
app.command()(check)
app.command()(metadata)
app.command()(sweep)
app.command()(compare)
app.command()(tune)
app.command()(tasks)
app.command()(fit)
app.command()(predict)
app.command()(suggest)
app.command()(report)
app.command()(choices)
