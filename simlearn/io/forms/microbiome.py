"""BIOM tables of counts, ordinations from scikit-bio, and the QIIME 2 artifacts (.qza) that wrap them.

BIOM is HDF5 in version 2 and JSON in version 1. Its samples are the items.
"""

import json
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.parsing import SEPARATOR, NumberStyle
from simlearn.io.columns import as_text, text_column
from simlearn.io.contents import Contents, Table
from simlearn.io.forms.matlab import hdf5_file, stored_here
from simlearn.io.forms.spreadsheets import read_delimited
from simlearn.io.input_file import InputFile, read_text, reading_as
from simlearn.io.names import unique_names
from simlearn.io.options import ReadOptions

_BIOM = "BIOM table"
_HDF5 = b"\x89HDF"
_BIOM_KEY = re.compile(r'"format":\s*"Biological Obs|"matrix_type"|"(rows|columns)":\s*\[\s*\{\s*"(id|metadata)"')

_SITES = re.compile(r"Site\t([1-9]\d*)\t[1-9]\d*\s*")

_METADATA = re.compile(r"[^/]+/metadata\.yaml")
_DATA = re.compile(r"[^/]+/data/([^/]+\.(tsv|biom)|ordination\.txt)")


def is_biom(file: InputFile) -> bool:
    if file.head.startswith(_HDF5):
        return file.suffix == ".biom"
    is_json = file.opening.lstrip().startswith("{")
    return is_json and (file.suffix == ".biom" or _BIOM_KEY.search(file.opening) is not None)


def read_biom(file: InputFile, options: ReadOptions) -> Table:
    if file.head.startswith(_HDF5):
        with file.unpacked().open() as stream, reading_as(f"a {_BIOM}"), hdf5_file(stream, "a BIOM 2 table") as hdf5:
            samples, features, counts, about = _in_hdf5(hdf5)
    else:
        text = "\n".join(read_text(file)[0])
        with reading_as(f"a {_BIOM}"):
            samples, features, counts, about = _in_json(json.loads(text))
    limits.check_table(*counts.shape)
    names = unique_names(["sample", *map(as_text, features)])
    frame = pd.DataFrame(counts.toarray(), columns=names[1:])
    frame.insert(0, "sample", text_column(samples))
    table = Table(frame=frame, has_header=True, id_column="sample", item_type="counts", is_transposed=True, form=_BIOM)
    variables = {name: np.array([as_text(value) for value in own], dtype=object) for name, own in about.items()}
    return replace(table, variables={name: own for name, own in variables.items() if len(own) == len(frame)})


def _in_hdf5(hdf5: Any) -> tuple[Any, Any, csr_array, dict[str, Any]]:
    import h5py

    def stored(path: str) -> Any:
        node = hdf5
        for name in path.split("/"):  # A link could lead into another file on this computer.
            if not isinstance(node.get(name, getlink=True), h5py.HardLink):
                raise InputError(f"The BIOM table lacks {path!r}. Save it again, or convert it to TSV.")
            node = node[name]
        return stored_here(node)

    samples, features = stored("sample/ids"), stored("observation/ids")
    parts = tuple(stored(f"sample/matrix/{name}") for name in ("data", "indices", "indptr"))
    counts = csr_array(parts, shape=(len(samples), len(features)), dtype=float)
    counts.check_format(full_check=True)
    has_metadata = isinstance(hdf5["sample"].get("metadata", getlink=True), h5py.HardLink)
    about = {name: stored(f"sample/metadata/{name}") for name in (hdf5["sample/metadata"] if has_metadata else ())}
    return samples, features, counts, {name: own for name, own in about.items() if own.ndim == 1}


def _in_json(table: dict[str, Any]) -> tuple[Any, Any, csr_array, dict[str, Any]]:
    try:
        samples, features = ([entry["id"] for entry in table[side]] for side in ("columns", "rows"))
        cells, about = table["data"], pd.DataFrame([dict(one.get("metadata") or {}) for one in table["columns"]])
        if table["matrix_type"] == "sparse":
            rows, columns, values = zip(*cells, strict=True)
            cells = (values, (rows, columns))
    except (TypeError, AttributeError) as error:  # JSON may hold any type anywhere
        raise ValueError("its rows, columns or data are not laid out as in BIOM") from error
    counts = coo_array(cells, shape=(len(features), len(samples)), dtype=float).T.tocsr()
    return samples, features, counts, dict(about.items())


def is_ordination(file: InputFile) -> bool:
    return re.match(r"Eigvals\t\d+\s*\n", file.opening) is not None


def read_ordination(file: InputFile, options: ReadOptions) -> Table:
    text, notes = read_text(file)
    start, count = next(
        ((at, int(found[1])) for at, line in enumerate(text, 1) if (found := _SITES.fullmatch(line))), (0, 0)
    )
    records = [line.replace("\t", SEPARATOR) for line in text[start : start + count]]
    if not count or len(records) < count:
        raise InputError("The ordination has no whole section 'Site', which holds the samples. Save it again.")
    grid = Grid.parse(records, range(start + 1, start + count + 1), NumberStyle(), "ordination")
    grid.check_lengths(0)
    grid.check_numbers(range(1, grid.width))
    frame = pd.DataFrame(grid.numbers[:, 1:], columns=[f"PC{axis}" for axis in range(1, grid.width)])
    frame.insert(0, "id", text_column(grid.column(0)))
    return Table(frame=frame, has_header=True, id_column="id", lines=grid.lines, form=grid.form, notes=notes)


def is_qiime(file: InputFile) -> bool:
    return any(map(_METADATA.fullmatch, file.members))


def read_qiime(file: InputFile, options: ReadOptions) -> Contents:
    tables = list(filter(_DATA.fullmatch, file.members))
    with file.archive() as archive:
        with archive.open(next(filter(_METADATA.fullmatch, file.members))) as metadata:
            stated = re.search(r"^type: *(.+)", metadata.read(4096).decode(errors="replace"), re.M)
        artifact_type = stated[1].strip() if stated else "unknown"
        if len(tables) != 1:
            raise InputError(
                f"This is a QIIME 2 artifact of type {artifact_type}, which is not read. Give a DistanceMatrix, "
                "a FeatureTable or PCoAResults."
            )
        table = InputFile(tables[0], archive.read(tables[0]))
    read_own = {".biom": read_biom, ".txt": read_ordination}.get(table.suffix)
    contents = read_own(table, options) if read_own else read_delimited(table, options, called=artifact_type)
    return replace(contents, form=f"QIIME 2 artifact ({artifact_type})")
