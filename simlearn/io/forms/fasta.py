"""FASTA: a row per sequence, whose id is the text before the first blank of its header."""

import re

import numpy as np
import pandas as pd

from simlearn.errors import InputError
from simlearn.io.columns import text_column
from simlearn.io.contents import Table
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile
from simlearn.io.text import read_text, reported

_NO_RESIDUE = re.compile(r"[^A-Za-z*?.\s-]")


def recognises(file: InputFile) -> bool:
    lines = [line for line in file.opening.split("\n") if line.strip() and not line.startswith((";", "#"))]
    # A column of labels may start with a class such as >50K.
    return (
        len(lines) > 1
        and lines[0].startswith(">")
        and (file.suffix.startswith(".f") or not _NO_RESIDUE.search(lines[1]))
    )


def read(file: InputFile, options: ReadOptions) -> Table:
    text, notes = read_text(file)
    lines: dict[str, int] = {}
    descriptions: list[str] = []
    pieces: list[list[str]] = []
    for number, line in enumerate(reported(text), 1):
        if line.startswith(">"):
            name, *description = line[1:].split(None, 1) or [""]
            if not name:
                raise InputError(f"Line {number} has no id after its '>'. Give each sequence one.")
            if lines.setdefault(name, number) != number:
                raise InputError(
                    f"The id {name!r} is a duplicate: it is on lines {lines[name]} and {number}. An id is the text "
                    "before the first blank; give each sequence its own."
                )
            descriptions.append("".join(description).strip())
            pieces.append([])
        elif pieces and not line.startswith((";", "#")):
            if stray := _NO_RESIDUE.search(line):
                raise InputError(
                    f"Line {number}, column {stray.start() + 1} holds {stray[0]!r}, which is no residue. Delete it."
                )
            pieces[-1] += line.split()
    sequences = ["".join(parts) for parts in pieces]
    if not all(sequences):
        name = list(lines)[sequences.index("")]
        raise InputError(f"The sequence {name!r} on line {lines[name]} is empty. Delete it.")
    if any(not sequence.isupper() for sequence in sequences):
        notes = (*notes, "Lower-case residues were read as upper-case.")
    columns = {"id": text_column(lines), "sequence": text_column(map(str.upper, sequences))}
    # A variable, not a column: it may hold the labels, and is no feature.
    variables = {"description": np.array(descriptions, dtype=object)} if any(descriptions) else {}
    return Table(
        frame=pd.DataFrame(columns),
        has_header=True,
        id_column="id",
        item_type="sequence",
        lines=np.array(list(lines.values())),
        variables=variables,
        form="FASTA",
        notes=notes,
    )
