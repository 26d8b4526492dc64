"""The errors that bad input raises."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, the place (line, column, id) and the way out.

    Attributes
    ----------
    file : str or None
        The name of the file that could not be read. The message then starts with it.
    problem : str
        The message without that name.
    """

    file: str | None = None
    _problem: str | None = None

    @property
    def problem(self) -> str:
        return self._problem or str(self)


class ChoiceNeeded(InputError):
    """The input can be read in several ways, and only the user can say which is right.

    Parameters
    ----------
    message : str
        The question.
    option : str
        The argument of `load` that answers it. It is kept as an attribute.
    choices : iterable of str
        The values that the argument may take, kept as a tuple.
    """

    def __init__(self, message: str, option: str = "", choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)


class NoSuchColumn(InputError):
    """The column that was named for a `role`, such as "group", is in neither file."""

    def __init__(self, message: str, role: str = "") -> None:
        super().__init__(message)
        self.role = role


class LabelsUnusable(InputError):
    """The data is sound, but its labels have too few classes or too many."""


class LabelsNeeded(InputError):
    """The data was read, but it has no labels that make two or more classes."""


@contextmanager
def about_file(name: str | None) -> Iterator[None]:
    """Say which file an error is about, unless it names one already. None stands for input that is no file."""
    try:
        yield
    except InputError as error:
        if name is not None and error.file is None:
            error.file = name
            error._problem = str(error)
            error.args = (f"{name}: {error}",)
        raise


@contextmanager
def as_input_error(opening: str = "") -> Iterator[None]:
    """Around another library's check of the user's input."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{opening}{error}") from error


def name_some(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values for a message: `'a', 'b' and 7 more`."""
    quoted = [repr(str(value)) for value in values]
    shown = ", ".join(quoted[:most])
    return shown if len(quoted) <= most else f"{shown} and {len(quoted) - most:,} more"
