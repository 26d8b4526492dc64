"""A BIOM table of counts: version 2, which is HDF5, or version 1, which is JSON. Its samples are the items."""

import json
import re
from typing import Any

import pandas as pd
from scipy.sparse import coo_array, csr_array

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.columns import as_text, text_column
from simlearn.io.contents import Table
from simlearn.io.forms.matlab import hdf5_file, stored_here
from simlearn.io.ids import unique_names
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile, reading_as
from simlearn.io.text import read_text

_FORM = "BIOM table"
_HDF5 = b"\x89HDF"


def recognises(file: InputFile) -> bool:
    if file.head.startswith(_HDF5):
        return file.suffix == ".biom"
    return file.opening.startswith("{") and re.search(r'"format": *"Biological Obs', file.opening) is not None


def read(file: InputFile, options: ReadOptions) -> Table:
    if file.head.startswith(_HDF5):
        with file.unpacked().open() as stream, reading_as(f"a {_FORM}"), hdf5_file(stream, "a BIOM 2 table") as hdf5:
            samples, features, counts = _in_hdf5(hdf5)
    else:
        text = "\n".join(read_text(file)[0])
        with reading_as(f"a {_FORM}"):
            samples, features, counts = _in_json(json.loads(text))
    limits.check_table(*counts.shape)
    names = unique_names(["sample", *map(as_text, features)])
    frame = pd.DataFrame(counts.toarray(), columns=names[1:])
    frame.insert(0, "sample", text_column(samples))
    return Table(frame=frame, has_header=True, id_column="sample", item_type="counts", is_transposed=True, form=_FORM)


def _in_hdf5(hdf5: Any) -> tuple[Any, Any, csr_array]:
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
    return samples, features, counts


def _in_json(table: dict[str, Any]) -> tuple[Any, Any, csr_array]:
    try:
        samples, features = ([entry["id"] for entry in table[side]] for side in ("columns", "rows"))
        cells = table["data"]
        if table["matrix_type"] == "sparse":
            rows, columns, values = zip(*cells, strict=True)
            cells = (values, (rows, columns))
    except TypeError as error:  # JSON may hold any type anywhere
        raise ValueError("its rows, columns or data are not laid out as in BIOM") from error
    return samples, features, coo_array(cells, shape=(len(features), len(samples)), dtype=float).T.tocsr()
