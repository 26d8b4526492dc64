"""The .ts form of aeon and sktime: a series per line, with colons between its channels and before its label."""

import re

import numpy as np
import pandas as pd

from simlearn.errors import InputError
from simlearn.io.columns import text_column, vector_column
from simlearn.io.contents import Table
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile
from simlearn.io.text import read_text, reported

_TAG = re.compile(
    r"@(problemname|timestamps|missing|univariate|dimensions?|equallength|classlabel|targetlabel)\s", re.I
)
_STAMPED_VALUE = re.compile(r"\([^()]*,([^(),]*)\)")


def recognises(file: InputFile) -> bool:
    lines = (line.strip() for line in file.opening.split("\n"))
    return _TAG.match(next((line for line in lines if line and not line.startswith(("#", "%"))), "")) is not None


def read(file: InputFile, options: ReadOptions) -> Table:
    text, notes = read_text(file)
    lines = {number: line.strip() for number, line in enumerate(text, 1) if line.strip()[:1] not in ("", "#", "%")}
    tags = " ".join(line.lower() for line in lines.values() if line.startswith("@"))
    rows = {number: line for number, line in lines.items() if not line.startswith("@")}
    if not rows:
        raise InputError("The .ts file has no series after @data. Check that it is complete.")
    has_labels = re.search(r"@(class|target)label\s+true", tags) is not None
    if has_stamps := re.search(r"@timestamps\s+true", tags) is not None:
        notes += ("The time stamps were not used: the values were taken as evenly spaced.",)
    series, labels = [], []
    for number, line in reported(rows.items()):
        channels = (_STAMPED_VALUE.sub(r"\1", line) if has_stamps else line).split(":")
        labels.append(channels.pop() if has_labels else "")
        series.append(_series(channels, number))
        if len(series[-1]) != len(series[0]):
            raise InputError(
                f"Line {number} has {len(series[-1])} channels, and the first series has {len(series[0])}. "
                "Give every series the same channels."
            )
    columns = {"series": vector_column([own[0] if len(own) == 1 else own for own in series])}
    if has_labels:
        columns["label"] = text_column("" if label.strip() == "?" else label for label in labels)
    return Table(
        frame=pd.DataFrame(columns),
        has_header=True,
        label_column="label" if has_labels else None,
        item_type="series",
        item_shape=series[0].shape if len(series[0]) > 1 else None,
        lines=np.array(list(rows)),
        form=".ts time series",
        notes=notes,
    )


def _series(channels: list[str], number: int) -> np.ndarray:
    """Channels x steps. A short channel ends in gaps."""
    try:
        values = [np.array(channel.replace("?", "nan").split(","), dtype=float) for channel in channels]
        steps = max(map(len, values))
    except ValueError:
        raise InputError(
            f"Line {number} is not a series: numbers parted by commas, with a colon after each channel. Correct it."
        ) from None
    return np.array([np.pad(own, (0, steps - len(own)), constant_values=np.nan) for own in values])
