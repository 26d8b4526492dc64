"""The table of readers. A file's content picks its reader; its name seldom matters."""

from collections.abc import Callable
from dataclasses import dataclass

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.contents import Contents
from simlearn.io.forms import (
    arff,
    biom,
    delimited,
    excel,
    fasta,
    graphs,
    matlab,
    matrix_market,
    molecules,
    numpy_files,
    ordination,
    parquet,
    phylip,
    plink,
    qiime,
    svmlight,
    time_series,
)
from simlearn.io.refusals import refuse_known_forms
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile
from simlearn.io.text import is_text
from simlearn.registry import Registry


@dataclass(frozen=True)
class Reader:
    name: str
    description: str
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile, ReadOptions], Contents]
    cells: Callable[[InputFile, ReadOptions], Grid] | None = None
    """For a form that is only cells: those, before anything is made of them."""


_DELIMITED = Reader(
    "delimited text",
    "CSV, TSV or spaces: a table, a matrix, a triangle or a list of pairs",
    is_text,
    delimited.read,
    delimited.grid_of,
)

READERS = Registry(
    "form",
    _DELIMITED,
    Reader(".npy", "one NumPy array", numpy_files.is_npy, numpy_files.read_npy),
    Reader(".npz", "several NumPy arrays, or a SciPy sparse matrix", numpy_files.is_npz, numpy_files.read_npz),
    Reader(".mat", "MATLAB variables; version 7.3 needs h5py", matlab.recognises, matlab.read),
    Reader(
        "Excel",
        "a sheet of an .xlsx, .xls or .ods workbook, read as delimited text is",
        excel.recognises,
        excel.read,
        excel.grid_of,
    ),
    Reader(
        "Parquet",
        "a table, with embeddings in list columns, a matrix or a list of pairs",
        parquet.recognises,
        parquet.read,
    ),
    Reader(".qza", "a QIIME 2 distance matrix, feature table or ordination", qiime.recognises, qiime.read),
    Reader("BIOM", "counts of features in samples; version 2 needs h5py", biom.recognises, biom.read),
    Reader("ordination", "PCoA axes from scikit-bio or QIIME 2", ordination.recognises, ordination.read),
    Reader("Matrix Market", "a sparse or dense .mtx matrix", matrix_market.recognises, matrix_market.read),
    Reader(
        "PHYLIP",
        "a square or triangular matrix, also from Clustal, mothur, Mash and fastANI",
        phylip.recognises,
        phylip.read,
    ),
    Reader("Clustal .pim", "a percent identity matrix", phylip.is_pim, phylip.read_pim),
    Reader("ARFF", "a Weka table, dense or sparse", arff.recognises, arff.read),
    Reader(".ts", "time series with one channel or several", time_series.recognises, time_series.read),
    Reader("FASTA", "sequences with their ids", fasta.recognises, fasta.read),
    Reader(".smi", "molecules as SMILES, with their ids", molecules.is_smi, molecules.read_smi),
    Reader("FPS", "fingerprints in hexadecimal, from chemfp or Open Babel", molecules.is_fps, molecules.read_fps),
    Reader("GML", "a graph with its nodes' attributes", graphs.is_gml, graphs.read_gml),
    Reader("GraphML", "a graph with its nodes' attributes", graphs.is_graphml, graphs.read_graphml),
    Reader("svmlight", "sparse labelled rows, or LIBSVM's precomputed kernel", svmlight.recognises, svmlight.read),
    Reader(
        "PLINK",
        "a triangle from PLINK or GCTA, as text or binary, or a .fam or .eigenvec table",
        plink.recognises,
        plink.read,
    ),
)


def reader_for(file: InputFile) -> Reader:
    if not file.head:
        raise InputError("The file is empty. Save or export it again.")
    # Any text could be delimited, so that reader takes only what no other claims and is not refused by name.
    for reader in READERS:
        if reader is not _DELIMITED and reader.recognises(file):
            return reader
    refuse_known_forms(file)
    if _DELIMITED.recognises(file):
        return _DELIMITED
    raise InputError(f"The file is not text, nor of a known form. These are read: {', '.join(READERS.names)}.")
