"""The largest input that is read. Each is checked before the memory is taken."""

from collections.abc import Sequence
from math import prod

from simlearn.errors import InputError

MAX_SIDE = 30_000
MAX_CELLS = MAX_SIDE**2
MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_BYTES = 10 * 10**9
MAX_LINE_LENGTH = 200_000_000


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The file has too many {what}: {count:,}, where the limit is {limit:,}. Use a part of it.")


def check_sides(shape: Sequence[int]) -> None:
    """For an array that is sparse or mapped, whose cells take no memory."""
    if len(shape) > 1 and min(shape) > 1:
        check_count(shape[0], MAX_ROWS, "rows")
        check_count(shape[1], MAX_ROWS, "columns")


def check_shape(shape: Sequence[int]) -> None:
    """For an array that is about to be held in memory."""
    check_sides(shape)
    if prod(max(side, 1) for side in shape) > MAX_CELLS:
        raise InputError(
            f"The file has too many cells: {' x '.join(f'{side:,}' for side in shape)}, where the limit is "
            f"{MAX_CELLS:,} ({MAX_SIDE:,} x {MAX_SIDE:,}). Use a part of it."
        )


def check_table(rows: int, columns: int) -> None:
    check_count(rows, MAX_ROWS, "rows")
    check_count(columns, MAX_COLUMNS, "columns")
    check_shape((rows, columns))


def check_bytes(count: int) -> None:
    check_count(count, MAX_BYTES, "bytes once unpacked")
