"""Every form of matrix, written by its own library where one exists: (values, ids) -> bytes."""

import csv
import gzip
import io
import zipfile
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
from scipy.spatial.distance import squareform

from tests.io.uploads import saved, workbook


class Form(NamedTuple):
    write: object
    keeps_ids: bool = True
    order: str | None = None


def _pandas(**options):
    return lambda values, ids: pd.DataFrame(values, ids, ids).to_csv(**options).encode()


def _lines(rows, delimiter="\t"):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows).encode()


def _rows(part, delimiter, *, header=False, names=True, count=None):
    def write(values, ids):
        top = [["", *ids] if names else ids] if header else [] if count is None else [[f"{count}{len(ids)}"]]
        return _lines([*top, *([ids[i]] * names + part(row, i) for i, row in enumerate(values.tolist()))], delimiter)

    return write


def _wrapped_phylip(values, ids):
    lines = [f"{len(ids):5}"]
    for name, row in zip(ids, values.tolist(), strict=True):
        chunks = [" ".join(map(str, row[start : start + 3])) for start in range(0, len(row), 3)]
        lines.append(f"{name:10}" + "\n ".join(chunks))
    return "\n".join(lines).encode()


def _pairs(row, delimiter, header=(), both_ways=False):
    def write(values, ids):
        pairs = [(i, j) for i in range(len(ids)) for j in range(0 if both_ways else i + 1, len(ids))]
        return _lines([*header, *(row(ids[i], ids[j], values[i, j]) for i, j in pairs)], delimiter)

    return write


def _qza(values, ids):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("0a1b/metadata.yaml", "uuid: 0a1b\ntype: DistanceMatrix\n")
        archive.writestr("0a1b/provenance/action/barcodes.tsv", "id\tbarcode\n")
        archive.writestr("0a1b/data/distance-matrix.tsv", _pandas(sep="\t")(values, ids))
    return file.getvalue()


def _mat73(values, ids):
    import h5py

    file = io.BytesIO()
    with h5py.File(file, "w", userblock_size=512) as store:
        store["D"] = values.T
        names = [
            store.create_dataset(f"#refs#/{i}", data=np.uint16([[ord(c)] for c in name])) for i, name in enumerate(ids)
        ]
        for name in names:
            name.attrs["MATLAB_class"] = np.bytes_("char")
        store.create_dataset("ids", data=[[name.ref for name in names]], dtype=h5py.ref_dtype)
    return b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + file.getvalue()[128:]


def _libsvm(values, ids):
    rows = ([i % 2, f"0:{i + 1}", *(f"{j}:{v}" for j, v in enumerate(row, 1))] for i, row in enumerate(values.tolist()))
    return _lines(rows, " ")


def _whole(row, i):
    return row


def _lower(row, i):
    return row[:i]


def _lower_with_diagonal(row, i):
    return row[: i + 1]


def _upper(row, i):
    return row[i + 1 :]


def _upper_padded(row, i):
    return [""] * i + row[i:]


TEXT_FORMS = {
    "pandas": Form(_pandas()),
    "pandas, named index": Form(_pandas(index_label="sample", sep="\t")),
    "sourmash": Form(_pandas(index=False)),
    "no header": Form(_pandas(header=False)),
    "bare": Form(_pandas(header=False, index=False), keeps_ids=False),
    "write.csv": Form(_pandas(quoting=csv.QUOTE_NONNUMERIC)),
    "write.csv2": Form(_pandas(sep=";", decimal=",")),
    "write.table": Form(_pandas(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC)),
    "write.table, tabs": Form(_pandas(sep="\t", index_label=False)),
    "mash dist -t": Form(_pandas(sep="\t", index_label="#query")),
    "savetxt": Form(lambda values, ids: saved(np.savetxt, values).getvalue(), keeps_ids=False),
    "savetxt, header": Form(lambda values, ids: saved(np.savetxt, values, header=" ".join(ids)).getvalue()),
    "lower": Form(_rows(_lower, ",")),
    "lower, header": Form(_rows(_lower, ",", header=True)),
    "lower, header only": Form(_rows(_lower, ",", header=True, names=False)),
    "lower, diagonal": Form(_rows(_lower_with_diagonal, " ")),
    "lower, diagonal, bare": Form(_rows(_lower_with_diagonal, ",", names=False), keeps_ids=False),
    "lower, padded": Form(_rows(lambda row, i: row[:i] + [""] * (len(row) - i), ",", header=True)),
    "upper": Form(_rows(_upper, "\t")),
    "upper, padded": Form(_rows(_upper_padded, ",", header=True)),
    "upper, padded, bare": Form(_rows(_upper_padded, ",", names=False), keeps_ids=False),
    "upper, NA": Form(_rows(lambda row, i: ["NA"] * i + row[i:], ";", header=True)),
    "PHYLIP": Form(_rows(_whole, "  ", count="   ")),
    "PHYLIP, wrapped": Form(_wrapped_phylip),
    "PHYLIP, lower": Form(_rows(_lower, " ", count="")),
    "PHYLIP, lower, diagonal": Form(_rows(_lower_with_diagonal, " ", count="")),
    "PHYLIP, upper": Form(_rows(_upper, " ", count="")),
    "mash triangle": Form(_rows(_lower, "\t", count="\t")),
    "pairs": Form(_pairs(lambda *cells: cells, ",", header=[("source", "target", "distance")])),
    "mothur pairs": Form(_pairs(lambda *cells: cells, " ")),
    "mash dist": Form(_pairs(lambda *cells: (*cells, 0, "12/1000"), "\t", both_ways=True)),
    "condensed row": Form(lambda values, ids: _lines([squareform(values)], " "), False, "upper"),
    "condensed column": Form(lambda values, ids: _lines(zip(values[np.tril_indices(len(ids), -1)])), False, "lower"),
    "Matrix Market": Form(lambda values, ids: saved(scipy.io.mmwrite, values).getvalue(), keeps_ids=False),
    "Matrix Market, sparse": Form(
        lambda values, ids: saved(scipy.io.mmwrite, scipy.sparse.coo_array(values)).getvalue(), keeps_ids=False
    ),
    "LIBSVM": Form(_libsvm, keeps_ids=False),
}
BINARY_FORMS = {
    "gzip": Form(lambda values, ids: gzip.compress(_pandas()(values, ids), mtime=0)),
    "npy": Form(lambda values, ids: saved(np.save, values).getvalue(), keeps_ids=False),
    "npy, gzip": Form(lambda values, ids: gzip.compress(saved(np.save, values).getvalue(), mtime=0), keeps_ids=False),
    "npz": Form(lambda values, ids: saved(np.savez_compressed, D=values, ids=ids).getvalue()),
    "npz, condensed": Form(
        lambda values, ids: saved(np.savez, D=squareform(values), ids=ids).getvalue(), order="upper"
    ),
    "npz, sparse": Form(
        lambda values, ids: saved(scipy.sparse.save_npz, scipy.sparse.csr_array(values)).getvalue(), keeps_ids=False
    ),
    "mat": Form(
        lambda values, ids: saved(
            scipy.io.savemat, {"D": values, "ids": np.array(ids, dtype=object)}, do_compression=True
        ).getvalue()
    ),
    "mat 7.3": Form(_mat73),
    "xlsx": Form(
        lambda values, ids: workbook(
            D=[[None, *ids], *([name, *row] for name, row in zip(ids, values.tolist(), strict=True))]
        ).getvalue()
    ),
    "parquet": Form(lambda values, ids: pd.DataFrame(values, ids, ids).to_parquet()),
    "qza": Form(_qza),
}
FORMS = TEXT_FORMS | BINARY_FORMS
