"""What the commands share: their common options, and the setting in which a study runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from simlearn.cli.data_options import Command, with_data_options, with_group
from simlearn.cli.output import progress_bar, warn
from simlearn.errors import InputError

File = Annotated[Path, Argument(help="A matrix, a table or a graph.", metavar="FILE")]
Files = Annotated[list[Path], Argument(help="Matrices, tables or graphs over the same items.", metavar="FILE...")]
Json = Annotated[bool, Option("--json", help="Print the whole result as JSON, and nothing else.")]
Seed = Annotated[int, Option(help="The seed of the folds and of every draw.")]
Penalty = Annotated[str, Option("--C", help="auto, a number, or several to choose from.")]
Pairs = Annotated[str, Option(help="all, or the pairs per task of Kar and Jain's embedding.")]
Unlabelled = Annotated[bool, Option("--unlabelled", help="Let unlabelled items be landmarks.")]
Counts = Annotated[str | None, Option(help="Landmark counts, such as 10,30,100. By default, until the curve is flat.")]
ClassWeight = Annotated[
    str | None, Option(help="balanced lets every class count equally. By default the aim is overall accuracy.")
]
Loading = dict[str, Any]


def load_each(files: list[Path], loading: Loading) -> dict[str, Any]:
    """A dataset per file; and per similarity, for a table, where --similarity lists several. Each has its name."""
    from simlearn.data.loading.several_files import load_several

    if twice := [file for number, file in enumerate(files) if file in files[:number]]:
        raise InputError(f"{str(twice[0])!r} is given twice. For two similarities of one file, use --similarity a,b.")
    options = dict(loading)
    similarities = [name.strip() for name in options.pop("similarity", "").split(",") if name.strip()]
    return load_several(files, similarities, **options)


@dataclass(frozen=True, kw_only=True)
class Study:
    """The options that every study takes."""

    cv: Annotated[int, Option(help="The number of folds.")] = 5
    max_items: Annotated[
        int | None, Option(help="The most items for a slow similarity. By default, a few minutes' worth.")
    ] = None
    n_jobs: Annotated[int | None, Option(help="Workers; -1 is one per core, the default for a slow similarity.")] = None
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler to send the work to.")] = None
    random_state: Seed = 0

    @contextmanager
    def running(self, data: Any, planner: Callable[[int | None], Any] | None = None) -> Iterator[dict[str, Any]]:
        """The library's keywords, with the cluster and the progress bar in place. A long run is announced first.

        `planner` takes `max_items` and plans the pairs to compute, where they are more than those of `data`.
        """
        from simlearn.evaluate.costly import plan_pairs
        from simlearn.parallel import on_cluster

        keywords = asdict(self)
        plan = plan_pairs(data, self.max_items) if planner is None else planner(self.max_items)
        if plan is not None and plan.is_long:
            warn(plan.estimate)
            keywords["n_jobs"] = -1 if self.n_jobs is None else self.n_jobs
        with on_cluster(keywords.pop("scheduler")), progress_bar():
            yield keywords


def with_study_options(command: Command) -> Command:
    """Give a command the options of `Study` as its argument `study`, and those of `load` as `loading`."""
    return with_data_options(with_group(command, "study", list(signature(Study).parameters.values()), Study))


def listed(text: str) -> list[Any]:
    """Comma-separated values, as numbers where they are; the library names any that it cannot take."""

    def value(word: str) -> Any:
        try:
            return int(word) if word.isdecimal() else float(word)
        except ValueError:
            return word

    return [value(word.strip()) for word in text.split(",")]
