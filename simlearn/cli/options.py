"""The options that commands share: how to load a file, and the setting in which a study runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from simlearn.cli.output import progress_bar, warn
from simlearn.errors import InputError

# name -> (type, help). Each is the keyword of `load` of that name.
_LOAD_OPTIONS: dict[str, tuple[Any, str]] = {
    "labels": (Path | None, "A second file with the labels, joined by id."),
    "label": (str | None, "The column or variable that holds the classes or the number."),
    "task": (str | None, "classification, or regression to predict a number."),
    "group": (str | None, "A column whose equal values stay in one fold. none keeps random folds."),
    "strata": (str | None, "A column such as the batch, to compare only items that share its value; or none."),
    "apart": (float | None, "A cut-off: no held-out item is as near as this to one that was trained on."),
    "split": (str | None, "A column that marks each item train or test. none gives folds."),
    "kind": (str | None, "similarity or distance for a matrix; items for a table or a graph."),
    "similarity": (str | None, "How items are compared. `simlearn choices` lists the names."),
    "similarity_params": (list[str] | None, "A parameter of the similarity, as NAME=VALUE. May be repeated."),
    "name": (str | None, "The sheet or variable to read."),
    "order": (str | None, "upper or lower, for a condensed vector."),
    "gaps": (str | None, "What a gap in a matrix means: auto, far, reverse or typical."),
    "symmetrize": (bool, "Give both directions of a pair their mean."),
    "normalize": (bool, "Divide scores by the self scores, as is usual for BLAST."),
    "threshold": (float | None, "Cut a numeric label in two at this value."),
    "scale": (str | None, "The map into [-1, 1]: auto, linear or soft."),
    "id_column": (str | None, "The column that names the items."),
    "ignore": (list[str] | None, "A column to leave out. May be repeated."),
    "id_matching": (str | None, "Match ids loosely, in the way that an error or a note suggests."),
    "columns": (str | None, "The names of the columns of a pair list without a header, such as BLAST's -outfmt."),
    "ids": (Path | None, "A file with the items' ids, in their order."),
    "transpose": (bool | None, "Whether the columns are the items. By default, if the labels' ids name them."),
    "missing": (list[str] | None, "A value that means a gap or no label, such as LNF; or none. May be repeated."),
    "categorical": (list[str] | None, "A column whose numbers are names; or all. May be repeated."),
    "lines": (str | None, "Only these lines or rows, as FIRST:LAST. Either end may be empty."),
    "delimiter": (str | None, "What parts the cells: comma, semicolon, tab, bar or space."),
    "decimal": (str | None, "The decimal mark: . or ,"),
    "header": (bool | None, "Whether the first row is a header."),
    "ends": (str | None, "The two columns of ids in a list of pairs, such as query,target or 1,3."),
    "triangle": (str | None, "upper or lower, to mirror that half of a matrix; or both."),
    "encoding": (str | None, "That of text which is not UTF-8, such as cp1251 or shift_jis."),
}


Command = Callable[..., None]

File = Annotated[Path, Argument(help="A matrix, a table or a graph.", metavar="FILE")]
Files = Annotated[list[Path], Argument(help="Matrices, tables or graphs over the same items.", metavar="FILE...")]
Json = Annotated[bool, Option("--json", help="Print the whole result as JSON, and nothing else.")]
Seed = Annotated[int, Option(help="The seed of the folds and of every draw.")]
Penalty = Annotated[str, Option("--C", help="auto, a number, or several to choose from.")]
Pairs = Annotated[str, Option(help="all, or the pairs per task of Kar and Jain's embedding.")]
Unlabelled = Annotated[bool, Option("--unlabelled", help="Let unlabelled items be landmarks.")]
Landmarks = Annotated[str, Option(help="The most items that the model compares a new item with, or auto.")]
Counts = Annotated[str | None, Option(help="The curve's counts, such as 10,30,100. By default, until it is flat.")]
ClassWeight = Annotated[str, Option(help="By default every class counts equally. none aims at overall accuracy.")]
Loading = dict[str, Any]


def with_data_options(command: Command) -> Command:
    """Give a command every option of `load`. It receives those that were set as one dict, `loading`."""
    return with_group(command, "loading", [_parameter(name, *about) for name, about in _LOAD_OPTIONS.items()], _loading)


def with_group(command: Command, name: str, group: list[Parameter], gather: Callable[..., Any]) -> Command:
    """Show Typer the options of `group` in place of the command's argument `name`, which `gather` makes of them."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {option.name: arguments.pop(option.name) for option in group}
        command(**arguments, **{name: gather(**given)})

    own = [parameter for parameter in signature(command).parameters.values() if parameter.name != name]
    run.__signature__ = Signature(own + group)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + group}
    return run


def _loading(**given: Any) -> dict[str, Any]:
    loading = {name: value for name, value in given.items() if value is not _unset(_LOAD_OPTIONS[name][0])}
    if "similarity_params" in loading:
        loading["similarity_params"] = dict(map(_name_and_value, loading["similarity_params"]))
    return loading


def _parameter(name: str, kind: Any, about: str) -> Parameter:
    word = name.replace("_", "-")
    flag = f"--{word}/--no-{word}" if kind == bool | None else f"--{word}"
    annotation = Annotated[kind, Option(flag, help=about)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=_unset(kind), annotation=annotation)


def _unset(kind: Any) -> bool | None:
    return False if kind is bool else None


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--similarity-params takes NAME=VALUE, such as width=2, but got {text!r}.")
    return name.strip(), value.strip()


def load_each(files: list[Path], loading: Loading) -> dict[str, Any]:
    """A dataset per file; and per similarity, for a table, where --similarity lists several. Each has its name."""
    from simlearn.data.loading.several import load_several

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


def weighting(class_weight: str) -> str | None:
    return None if class_weight.lower() == "none" else class_weight


def one_value(text: str) -> Any:
    """A number, where it is one. A list stays text, for the library to refuse."""
    values = listed(text)
    return values[0] if len(values) == 1 else text


def listed(text: str) -> list[Any]:
    """Comma-separated values, as numbers where they are; the library names any that it cannot take."""

    def value(word: str) -> Any:
        try:
            return int(word) if word.isdecimal() else float(word)
        except ValueError:
            return word

    return [value(word.strip()) for word in text.split(",")]
