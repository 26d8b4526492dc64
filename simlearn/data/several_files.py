"""Loading the files of several similarities with one set of options."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from simlearn.data.dataset import Dataset
from simlearn.data.loading import load
from simlearn.errors import InputError
from simlearn.similarities import SIMILARITIES


def load_several(paths: Sequence[Path], similarities: Sequence[str] = (), **options: Any) -> dict[str, Dataset]:
    """A dataset for each matrix, and for each table or graph under each of `similarities`, by name.

    A parameter in `similarity_params` goes to the similarities that take it.
    """
    params = dict(options.pop("similarity_params", None) or {})
    similarities = list(dict.fromkeys(similarities))
    takes = {name: {parameter.name for parameter in SIMILARITIES[name].parameters} for name in similarities}
    unclaimed = set(params).difference(*takes.values())

    def load_one(path: Path, similarity: str) -> Dataset:
        own = {name: value for name, value in params.items() if name in unclaimed or name in takes.get(similarity, ())}
        try:
            return load(path, similarity=similarity, similarity_params=own or None, **options)
        except InputError as error:
            if len(paths) == 1 or path.name in str(error):
                raise
            raise InputError(f"{path}: {error}") from error

    datasets = {}
    for path, title in zip(paths, _titles(paths), strict=True):
        if not similarities or (len(paths) > 1 and _holds_a_matrix(path, options)):
            datasets[title] = load_one(path, "auto")
            continue
        for similarity in similarities:
            name = title if len(similarities) == 1 else similarity if len(paths) == 1 else f"{title} {similarity}"
            datasets[name] = load_one(path, similarity)
    return datasets


def _holds_a_matrix(path: Path, options: dict[str, Any]) -> bool:
    try:
        return load(path, **options).measure is None
    except InputError:
        return False  # the load that follows names the cause, if its similarity does not mend it


def _titles(paths: Sequence[Path]) -> list[str]:
    """The shortest form of their names that tells the files apart."""
    forms = ([path.stem for path in paths], [path.name for path in paths], [str(path) for path in paths])
    return next((titles for titles in forms if len(set(titles)) == len(paths)), forms[-1])
