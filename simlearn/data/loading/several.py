"""Several datasets from one set of options: a file for each similarity, or one file under several label columns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from simlearn.data.dataset import Dataset
from simlearn.data.item_info import gather_info, refuse_for_numbers
from simlearn.data.loading.annotations import real_name
from simlearn.data.loading.loader import load
from simlearn.data.reading import Choice, noted
from simlearn.errors import ChoiceNeeded, InputError, name_some
from simlearn.io import PathOrFile
from simlearn.similarities import SIMILARITIES

ABOUT_LABELS = ("labels", "label", "threshold", "group", "strata", "split", "id_matching", "missing")

Reload = Callable[[dict[str, Any]], Dataset]
"""Loads the same file with these options changed; None leaves an option to `load`."""


def load_several(paths: Sequence[Path], similarities: Sequence[str] = (), **options: Any) -> dict[str, Dataset]:
    """A dataset for each matrix, and for each table or graph under each of `similarities`, by name.

    A parameter in `similarity_params` goes to the similarities that take it. `kind` may list one kind per file, with
    commas. A file without labels takes those of the first.
    """
    params = dict(options.pop("similarity_params", None) or {})
    kinds = _kinds(options.pop("kind", None), len(paths))
    similarities = list(dict.fromkeys(similarities))
    takes = {name: {parameter.name for parameter in SIMILARITIES[name].parameters} for name in similarities}
    unclaimed = set(params).difference(*takes.values())
    datasets: dict[str, Dataset] = {}

    def load_one(path: Path, kind: str | None, similarity: str) -> Dataset:
        own = {name: value for name, value in params.items() if name in unclaimed or name in takes.get(similarity, ())}
        keywords = {**options, "kind": kind, "similarity": similarity, "similarity_params": own or None}
        return (
            load_beside(lambda: path, next(iter(datasets.values())), **keywords) if datasets else load(path, **keywords)
        )

    def holds_a_matrix(path: Path, kind: str | None) -> bool:
        try:
            return load_one(path, kind, "auto").measure is None
        except InputError:
            return False  # the load that follows names the cause, if its similarity does not remove it

    for path, kind, title in zip(paths, kinds, titles([str(path) for path in paths]), strict=True):
        names = ["auto"] if not similarities or (len(paths) > 1 and holds_a_matrix(path, kind)) else similarities
        for similarity in names:
            name = title if len(names) == 1 else similarity if len(paths) == 1 else f"{title} {similarity}"
            try:
                datasets[name] = load_one(path, kind, similarity)
            except InputError as error:
                if len(paths) == 1 or error.file == path.name:
                    raise
                raise InputError(f"{path}: {error}") from error
    return datasets


def load_beside(opened: Callable[[], PathOrFile], first: Dataset, **options: Any) -> Dataset:
    """Load a file with its own copy of `first`'s labels, if it has one, or else with those. `opened` gives it anew.

    Its own copy is worth having, since it shows whether the two files agree on which item is which.
    """
    if options.get("labels") is not None:
        return load(opened(), **options)
    # The groups, the strata and the split of the first file hold for all.
    plain = {name: value for name, value in options.items() if name not in ("group", "strata", "split")}
    for attempt in [options] if plain == options else [options, plain]:
        with suppress(InputError):
            if _has_the_same_label(own := load(opened(), **attempt), first):
                return own
    return load(opened(), labels=first, **{name: value for name, value in options.items() if name not in ABOUT_LABELS})


def _has_the_same_label(data: Dataset, first: Dataset) -> bool:
    """By its name; or, where no ids could vouch for the order, by its classes."""
    name = real_name(data.origin.label_column)
    if name and name.casefold() == real_name(first.origin.label_column).casefold():
        return True
    own, firsts = (set(map(str, one.labels[one.codes >= 0])) for one in (data, first))
    return not (data.has_ids and first.has_ids) and own == firsts


def titles(names: Sequence[str]) -> list[str]:
    """The shortest form of the files' names that tells them apart, from each other and from a comparison's rows."""
    stems, whole = [Path(name).stem for name in names], [Path(name).name for name in names]
    numbered = [f"{name} ({number})" for number, name in enumerate(whole, start=1)]
    forms = (stems, whole, list(names), numbered)
    return next(form for form in forms if len(set(form) - {"all", "mix"}) == len(names))


def _kinds(kind: str | None, count: int) -> list[str | None]:
    kinds: list[str | None] = [None] if kind is None else [word.strip() or None for word in kind.split(",")]
    if len(kinds) not in (1, count):
        raise InputError(f"kind lists {len(kinds)} kinds for {count} files. Give one for all, or one for each.")
    return kinds * (count // len(kinds))


def label_name(data: Dataset) -> str:
    return data.origin.label_column or "label"


def other_label_columns(data: Dataset) -> list[str]:
    choice = _choice(data, "label")
    return [] if choice is None else [name for name in choice.options if name != choice.value]


def load_label_columns(data: Dataset, others: Sequence[str], reload: Reload) -> dict[str, Dataset]:
    """`data` under its own label and under each of `others`. A column of measurements is cut at its median."""
    refuse_for_numbers(data, share_landmarks=True)
    labelled: dict[str, Dataset] = {}
    for asked in others:
        other = _under(asked, reload)
        if (name := label_name(other)) in (label_name(data), *labelled):
            raise InputError(f"The label column {name!r} is given twice. Name each task once.")
        labelled[name] = other
    # A table compares its items by every column but the label, and would hand the other tasks their answers.
    ignoring = _choice(data, "ignore")
    if ignoring is not None and (compared := [name for name in labelled if name in ignoring.options]):
        data = reload({"ignore": list(dict.fromkeys([*ignoring.value, *compared]))})
        data = data.explained_by(noted(f"Not compared, as labels to learn: {name_some(compared, 10)}."))
    elif leaked := [name for name in labelled if name in getattr(data.originals, "columns", ())]:
        raise InputError(f"The items are compared by {name_some(leaked)} alone, so it cannot also be a task.")

    tasks = {label_name(data): data}
    for name, other in labelled.items():
        info = gather_info(len(data), other.labels, None, None, data.is_test)
        notes, info = info.reading.notes, replace(data._info, classes=info.classes, codes=info.codes)
        cut = _choice(other, "threshold")
        title = name if cut is None or cut.value is None else f"{name} > {cut.value:g}"
        tasks[title] = data._with_info(info).explained_by(noted(*notes))
    return tasks


def options_of_tasks(data: Dataset, others: Sequence[str], reload: Reload) -> list[dict[str, Any]]:
    """The changes to the options of `load` that give each of `load_label_columns` on its own, in the same order."""
    tasks = [data, *(_under(name, reload) for name in others)]
    columns, changes = [label_name(task) for task in tasks], []
    for task in tasks:
        cut, ignoring = _choice(task, "threshold"), _choice(task, "ignore")
        ignored = [] if ignoring is None else [name for name in ignoring.options if name in (*ignoring.value, *columns)]
        changes.append({"label": label_name(task), "threshold": cut and cut.value, "ignore": ignored or None})
    return changes


def _under(label: str, reload: Reload) -> Dataset:
    """Only its labels are wanted, so the similarity is left to suit whatever columns remain."""
    options = {"label": label, "threshold": None, "strata": None, "similarity": "auto", "similarity_params": None}
    try:
        return reload(options)
    except ChoiceNeeded as error:
        if error.option == "task":
            return reload(options | {"task": "classification"})
        if error.option != "threshold":
            raise
        return reload(options | {"threshold": error.choices[0]})


def _choice(data: Dataset, option: str) -> Choice | None:
    return next((choice for choice in data.reading.choices if choice.option == option), None)
