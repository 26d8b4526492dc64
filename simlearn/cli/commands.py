"""The commands. Each loads the data, calls one function of the library and prints its result."""

import json
import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import simlearn as sl
from simlearn.assets import APP_FOLDER, START_VARIABLE
from simlearn.cli.data_options import with_data_options
from simlearn.cli.output import print_json, print_notes, print_table, progress_bar, say
from simlearn.errors import InputError

app = typer.Typer(
    help="Find out whether a similarity is good for your labels, and how few landmarks make it a classifier.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help screen takes longer to import than all the rest
)

File = Annotated[Path, Argument(help="A matrix, a table or a graph.", metavar="FILE")]
Json = Annotated[bool, Option("--json", help="Print the whole result as JSON, and nothing else.")]
Folds = Annotated[int, Option(help="The number of folds.")]
Seed = Annotated[int, Option(help="The seed of the folds and of every draw.")]
MaxItems = Annotated[int | None, Option(help="The most items for a slow similarity. By default, a few minutes' worth.")]
Jobs = Annotated[int | None, Option(help="Workers; -1 is one per core, the default for a slow similarity.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler to send the work to.")]
Loading = dict[str, Any]


@app.command("app")
@with_data_options
def open_app(
    loading: Loading,
    file: Annotated[Path | None, Argument(help="A file to open the app with.", metavar="[FILE]")] = None,
    port: Annotated[int | None, Option(help="By default, the first free one from 8501.")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    browser: Annotated[bool, Option(help="Open a browser.")] = True,
) -> None:
    """Open the dashboard."""
    if file is not None:
        for path in (file, loading.get("labels", file)):
            if not path.is_file():
                raise InputError(f"There is no file {str(path)!r}.")
        os.environ[START_VARIABLE] = json.dumps({"path": file, **loading}, default=lambda path: str(path.resolve()))
    elif loading:
        raise InputError(f"These options say how to read a file, but no FILE was given: {', '.join(loading)}.")
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), f"--server.address={host}"]
    sys.argv += ([] if port is None else [f"--server.port={port}"]) + ([] if browser else ["--server.headless=true"])
    runpy.run_module("streamlit", run_name="__main__")


@app.command()
@with_data_options
def inspect(loading: Loading, file: File, as_json: Json = False) -> None:
    """Show how a file is read, and why. It needs no labels."""
    from simlearn.data import inspect_file

    reading = inspect_file(file, **loading)
    if as_json:
        return print_json(reading.to_dict())
    print_table(reading.to_frame())
    return print_notes(reading.notes)


@app.command()
@with_data_options
def check(
    loading: Loading,
    file: File,
    gamma: Annotated[float | None, Option(help="The margin. It changes the triple, never the verdict.")] = None,
    tau: Annotated[float | None, Option(help="The least share of items in R. Likewise.")] = None,
    focus: Annotated[str | None, Option(help="The class whose triple is shown. By default, the hardest.")] = None,
    transfer: Annotated[str | None, Option(help="Add Kar and Jain's goodness under this, such as ramp:5.")] = None,
    loss: Annotated[str, Option(help="The loss of their goodness.")] = "hinge",
    kernel: Annotated[bool, Option("--kernel", help="Add kernel goodness, if the similarity is a kernel.")] = False,
    cv: Folds = 5,
    max_items: MaxItems = None,
    n_jobs: Jobs = None,
    scheduler: Scheduler = None,
    random_state: Seed = 0,
    as_json: Json = False,
) -> None:
    """Say whether the similarity is good for the labels."""
    options = {"gamma": gamma, "tau": tau, "focus": focus, "transfer": transfer, "loss": loss, "kernel": kernel}
    with _study(file, loading, max_items, n_jobs, scheduler) as shared:
        result = sl.check_goodness(**shared, **options, cv=cv, random_state=random_state)
    if as_json:
        return print_json(result.to_dict())
    say(result.summary, "bold")
    say(
        f"For {str(result.focus.label)!r} against the rest: epsilon {result.epsilon:.2f} at gamma {result.gamma:g} "
        f"and tau {result.tau:.2g}; in hinge loss, {result.hinge:.2f}."
    )
    print_table(
        result.per_class[
            ["class", "items", "balanced_error", "error_class", "nearest_class", "epsilon", "gamma", "tau", "hinge"]
        ]
    )
    if (pairs := result.pair_goodness) is not None:
        say(f"Under {pairs.transfer}: {pairs.loss} loss {pairs.mean_loss:.2f} at gamma / B = {pairs.loss_gamma:g}.")
        print_table(pairs.to_frame())
    if result.kernel_goodness is not None:
        say(result.kernel_goodness.summary)
    return print_notes(result.notes)


@app.command()
@with_data_options
def sweep(
    loading: Loading,
    file: File,
    counts: Annotated[str | None, Option(help="Landmark counts, such as 10,30,100.")] = None,
    sampler: Annotated[str, Option(help="One or several, such as random,greedy.")] = "auto",
    transfer: Annotated[str, Option(help="One or several, such as none,ramp:5.")] = "auto",
    learner: Annotated[str, Option(help="One or several, such as svm,l1-margin.")] = "svm",
    C: Annotated[str, Option("--C", help="auto, a number, or several to choose from.")] = "auto",
    n_pairs: Annotated[str, Option(help="all, or the pairs per task of Kar and Jain's embedding.")] = "all",
    baselines: Annotated[bool, Option("--baselines", help="Add nearest neighbours and SVMs on the matrix.")] = False,
    unlabelled: Annotated[bool, Option("--unlabelled", help="Let unlabelled items be landmarks.")] = False,
    cv: Folds = 5,
    max_items: MaxItems = None,
    n_jobs: Jobs = None,
    scheduler: Scheduler = None,
    random_state: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure held-out accuracy against the number of landmarks."""
    lists = {"counts": counts, "sampler": sampler, "transfer": transfer, "learner": learner, "n_pairs": n_pairs}
    options = {name: _values(text) for name, text in lists.items() if text is not None}
    with _study(file, loading, max_items, n_jobs, scheduler) as shared:
        result = sl.sweep_landmarks(
            **shared,
            **options,
            C=C if C == "auto" else _values(C),
            baselines=baselines,
            unlabelled=unlabelled,
            cv=cv,
            random_state=random_state,
        )
    if as_json:
        return print_json(result.to_dict())
    say(result.summary, "bold")
    print_table(result.curves.drop(columns="comparisons"))
    if baselines:
        print_table(result.baselines)
    return print_notes(result.notes)


@app.command()
def choices() -> None:
    """List the file forms, similarities, samplers, transfers, learners and losses."""
    import pandas as pd

    from simlearn.embedding.samplers import SAMPLERS
    from simlearn.embedding.transfers import TRANSFERS
    from simlearn.goodness.pairs import LOSSES
    from simlearn.io import READERS
    from simlearn.models.learners import LEARNERS
    from simlearn.similarities import SIMILARITIES

    for registry in (READERS, SIMILARITIES, SAMPLERS, TRANSFERS, LEARNERS, LOSSES):
        entries = [(entry.name, entry.description) for entry in registry]
        print_table(pd.DataFrame(entries, columns=[registry.what, ""]))


@contextmanager
def _study(
    file: Path, loading: Loading, max_items: int | None, n_jobs: int | None, scheduler: str | None
) -> Iterator[dict[str, Any]]:
    """The keywords that every study takes, with the cluster and the progress bar in place."""
    from simlearn.parallel import on_cluster
    from simlearn.studies.costly import plan_pairs

    data = sl.load(file, **loading)
    if (plan := plan_pairs(data, max_items)) is not None and plan.is_long:
        print(plan.estimate, file=sys.stderr)
        n_jobs = -1 if n_jobs is None else n_jobs
    with on_cluster(scheduler), progress_bar() as progress:
        yield {"data": data, "max_items": max_items, "n_jobs": n_jobs, "progress": progress}


def _values(text: str) -> list[Any]:
    """Comma-separated values, as numbers where they are; the library names any that it cannot take."""

    def value(word: str) -> Any:
        try:
            return int(word) if word.isdecimal() else float(word)
        except ValueError:
            return word

    return [value(word.strip()) for word in text.split(",")]
