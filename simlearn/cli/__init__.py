"""The `simlearn` command. Heavy modules are imported inside each command, so that --help is quick."""

import sys

from simlearn.cli.commands import app
from simlearn.errors import InputError


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"simlearn: {error}", file=sys.stderr)
        sys.exit(2)
