"""Where the dashboard's files are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
SAMPLE_FOLDER = APP_FOLDER / "sample_data"

START_VARIABLE = "SIMLEARN_START"
"""The environment variable in which `simlearn app FILE` hands the dashboard the arguments of `load`, as JSON."""
