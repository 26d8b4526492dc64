"""Checking where results will be written."""

import os
from collections.abc import Iterable
from pathlib import Path

from simlearn.errors import InputError

_Place = str | os.PathLike[str] | None


def check_outputs(outputs: Iterable[_Place], inputs: Iterable[_Place] = ()) -> None:
    """Before the work, so that a slip costs neither the wait nor a file."""
    taken = {Path(path).expanduser().resolve() for path in inputs if path is not None}
    for path in (path for path in outputs if path is not None):
        place = Path(path).expanduser().resolve()
        if place in taken:
            raise InputError(f"Writing to {path} would overwrite a file that this command uses. Choose another name.")
        if place.is_dir() or not place.parent.is_dir():
            raise InputError(f"{path} cannot be written: name a file in a folder that exists.")
        taken.add(place)
