"""The two forms of chemistry that have no header and put the id second: .smi for SMILES, and FPS for fingerprints."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from simlearn.errors import InputError
from simlearn.io.columns import text_column, vector_column
from simlearn.io.contents import Table
from simlearn.io.names import is_smiles_name
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile
from simlearn.io.text import read_text, reported


def is_smi(file: InputFile) -> bool:
    """One that has a header is a table like any other."""
    return file.suffix == ".smi" and not is_smiles_name(file.opening.lstrip().partition("\n")[0])


def is_fps(file: InputFile) -> bool:
    return file.opening.startswith("#FPS1\n")


def read_smi(file: InputFile, options: ReadOptions) -> Table:
    text, notes = read_text(file)
    rows = _rows(reported(text))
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
