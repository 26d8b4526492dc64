"""Sequences and molecules: FASTA, .smi for SMILES, and FPS for fingerprints.

In FASTA, the id is a header's text before its first blank. The other two have no header, and put the id second.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from simlearn.errors import InputError
from simlearn.io.columns import text_column, vector_column
from simlearn.io.contents import Table
from simlearn.io.input_file import InputFile, read_text, reported
from simlearn.io.names import is_smiles_name
from simlearn.io.options import ReadOptions

_EXTENSION = re.compile(r"^(\s*\S+)\s+\|[^|]*\|")  # CXSMILES
_NO_RESIDUE = re.compile(r"[^A-Za-z*?.\s-]")


def is_fasta(file: InputFile) -> bool:
    lines = [line for line in file.opening.split("\n") if line.strip() and not line.startswith((";", "#"))]
    # A column of labels may start with a class such as >50K.
    return (
        len(lines) > 1
        and lines[0].startswith(">")
        and (file.suffix.startswith(".f") or not _NO_RESIDUE.search(lines[1]))
    )


def read_fasta(file: InputFile, options: ReadOptions) -> Table:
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


def is_smi(file: InputFile) -> bool:
    """One that has a header is a table like any other."""
    return file.suffix in (".smi", ".smiles", ".cxsmiles") and not is_smiles_name(
        file.opening.lstrip().partition("\n")[0]
    )


def is_fps(file: InputFile) -> bool:
    return file.opening.startswith("#FPS1\n")


def read_smi(file: InputFile, options: ReadOptions) -> Table:
    text, notes = read_text(file)
    rows = _rows(_EXTENSION.sub(r"\1", line) for line in reported(text))
    return _table(rows, "smiles", text_column(row[0] for row in rows.values()), "SMILES file", notes)


def read_fps(file: InputFile, options: ReadOptions) -> Table:
    text, notes = read_text(file)
    rows, fingerprints = _rows(reported(text)), []
    for number, (digits, _) in rows.items():
        try:
            fingerprints.append(np.unpackbits(np.frombuffer(bytes.fromhex(digits), np.uint8), bitorder="little"))
        except ValueError:
            raise InputError(f"Line {number} does not start with a fingerprint in hexadecimal. Correct it.") from None
    return _table(rows, "fingerprint", vector_column(fingerprints), "FPS fingerprints", notes)


def _rows(lines: Iterable[str]) -> dict[int, tuple[str, str]]:
    """Each line's molecule and id, by its number. An id may hold spaces, and a tab ends it."""
    words = {number: line.split(None, 1) for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")}
    if not words:
        raise InputError("The file is empty: it holds no molecules.")
    return {number: (first, "".join(rest).partition("\t")[0].strip()) for number, (first, *rest) in words.items()}


def _table(rows: dict[int, tuple[str, str]], name: str, items: pd.Series, form: str, notes: tuple[str, ...]) -> Table:
    ids = text_column(row[1] for row in rows.values())
    has_ids = ids.notna().any()
    return Table(
        frame=pd.DataFrame({"id": ids, name: items} if has_ids else {name: items}),
        has_header=True,
        id_column="id" if has_ids else None,
        lines=np.array(list(rows)),
        form=form,
        notes=notes,
    )
