"""Where the dashboard's files are: inside the package in a wheel, beside it in a checkout."""

import json
import os
from pathlib import Path
from typing import Any

from simlearn.errors import InputError

_PACKAGE = Path(__file__).resolve().parent

APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
SAMPLE_FOLDER = APP_FOLDER / "sample_data"
LESSON_KEYS = _PACKAGE / "ui" / "lesson_keys.html"

LAUNCH_VARIABLE = "SIMLEARN_START"


def launch() -> dict[str, Any] | None:
    """What `simlearn app FILE` hands the dashboard: the arguments of `load`, and the `key` that a visitor needs."""
    return json.loads(os.environ.get(LAUNCH_VARIABLE, "null"))


def sample_file(name: str) -> Path:
    """The path of one of the dashboard's sample files, to pass to `load`.

    Parameters
    ----------
    name : str
        The file's name, such as "breast_cancer.csv". An unknown name raises an error that lists them all.

    Examples
    --------
    >>> sample_file("rings.csv").is_file()
    True
    """
    names = sorted(path.name for path in SAMPLE_FOLDER.glob("*.csv"))
    if name not in names:
        raise InputError(f"There is no sample file {name!r}. Choose one of: {', '.join(names)}.")
    return SAMPLE_FOLDER / name
