"""Which reader takes a file, and which forms are refused by name. Content decides; a file's name seldom matters."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from simlearn.errors import InputError, name_some
from simlearn.io.cells.grid import Grid
from simlearn.io.contents import Contents
from simlearn.io.forms.array_files import is_matrix_market, is_npy, is_npz, read_matrix_market, read_npy, read_npz
from simlearn.io.forms.genetics import is_phylip, is_pim, is_plink, read_phylip, read_pim, read_plink
from simlearn.io.forms.graphs import is_gml, is_graphml, read_gml, read_graphml
from simlearn.io.forms.matlab import is_matlab, read_matlab
from simlearn.io.forms.microbiome import is_biom, is_ordination, is_qiime, read_biom, read_ordination, read_qiime
from simlearn.io.forms.molecules import is_fasta, is_fps, is_smi, read_fasta, read_fps, read_smi
from simlearn.io.forms.parquet import is_parquet, read_parquet
from simlearn.io.forms.spreadsheets import delimited_grid, is_workbook, read_delimited, read_workbook, sheet_grid
from simlearn.io.forms.toolkits import is_arff, is_svmlight, is_time_series, read_arff, read_svmlight, read_time_series
from simlearn.io.input_file import InputFile, is_text
from simlearn.io.options import ReadOptions
from simlearn.registry import Registry

_AS_CSV = "Export the data as CSV."
_UNPACK = "Unpack it first; only gzip is unpacked here."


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
    read_delimited,
    delimited_grid,
)

READERS = Registry(
    "form",
    _DELIMITED,
    Reader(".npy", "one NumPy array", is_npy, read_npy),
    Reader(".npz", "several NumPy arrays, or a SciPy sparse matrix", is_npz, read_npz),
    Reader(".mat", "MATLAB variables; version 7.3 needs h5py", is_matlab, read_matlab),
    Reader(
        "Excel",
        "a sheet of an .xlsx, .xls or .ods workbook, read as delimited text is",
        is_workbook,
        read_workbook,
        sheet_grid,
    ),
    Reader(
        "Parquet",
        "a table, with embeddings in list columns, a matrix or a list of pairs",
        is_parquet,
        read_parquet,
    ),
    Reader(".qza", "a QIIME 2 distance matrix, feature table or ordination", is_qiime, read_qiime),
    Reader("BIOM", "counts of features in samples; version 2 needs h5py", is_biom, read_biom),
    Reader("ordination", "PCoA axes from scikit-bio or QIIME 2", is_ordination, read_ordination),
    Reader("Matrix Market", "a sparse or dense .mtx matrix", is_matrix_market, read_matrix_market),
    Reader(
        "PHYLIP",
        "a square or triangular matrix, also from Clustal, mothur, Mash and fastANI",
        is_phylip,
        read_phylip,
    ),
    Reader("Clustal .pim", "a percent identity matrix", is_pim, read_pim),
    Reader("ARFF", "a Weka table, dense or sparse", is_arff, read_arff),
    Reader(".ts", "time series with one channel or several", is_time_series, read_time_series),
    Reader("FASTA", "sequences with their ids", is_fasta, read_fasta),
    Reader(".smi", "molecules as SMILES, with their ids", is_smi, read_smi),
    Reader("FPS", "fingerprints in hexadecimal, from chemfp or Open Babel", is_fps, read_fps),
    Reader("GML", "a graph with its nodes' attributes", is_gml, read_gml),
    Reader("GraphML", "a graph with its nodes' attributes", is_graphml, read_graphml),
    Reader("svmlight", "sparse labelled rows, or LIBSVM's precomputed kernel", is_svmlight, read_svmlight),
    Reader(
        "PLINK",
        "a triangle from PLINK or GCTA, as text or binary, or a .fam or .eigenvec table",
        is_plink,
        read_plink,
    ),
)


def reader_for(file: InputFile) -> Reader:
    if not file.head:
        raise InputError("The file is empty. Save or export it again.")
    # Any text could be delimited, so that reader takes only what no other claims and is not refused by name.
    for reader in READERS:
        if reader is not _DELIMITED and reader.recognises(file):
            return reader
    _refuse_known_forms(file)
    if _DELIMITED.recognises(file):
        return _DELIMITED
    raise InputError(f"The file is not text, nor of a known form. These are read: {', '.join(READERS.names)}.")


class Refusal(NamedTuple):
    what: str
    start: str
    """A pattern for the first bytes of a binary form, or the first characters of a text form."""
    way_out: str = _AS_CSV
    suffixes: tuple[str, ...] = ()


_BINARY = (
    Refusal(
        "a Python pickle",
        r"\x80[\x02-\x05]|\(dp\d+\n|\(lp\d+\n|c(numpy|pandas|copy_reg)[\w.]*\n\w+\n",
        "Loading one can run any code, so it is never done. Save the data with numpy.save or DataFrame.to_csv.",
        (".pkl", ".pickle", ".joblib"),
    ),
    Refusal(
        "an R data file",
        r"RD[XAB][23]\n|[XB]\n\x00\x00\x00[\x02\x03]",
        "In R, use write.csv.",
        (".rds", ".rda", ".rdata"),
    ),
    Refusal("a PDF document", r"%PDF-"),
    Refusal(
        "an image",
        r"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|BM.{4}\x00{4}",
        "Give the numbers behind it as CSV or .npy.",
    ),
    Refusal("an HDF5 file", r"\x89HDF", "Save the array with numpy.save."),
    Refusal("a NetCDF file", r"CDF[\x01\x02\x05]", "Save the array with numpy.save."),
    Refusal("an SQLite database", r"SQLite format 3"),
    Refusal("a Feather or Arrow file", r"ARROW1|FEA1", "Save it as Parquet or CSV."),
    Refusal("an SPSS file", r"\$FL[23]@"),
    Refusal("a Stata file", r"<stata_dta>", suffixes=(".dta",)),
    Refusal("a SAS file", r"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}"),
    Refusal("a BAM alignment", r"BAM\x01", "Give the sequences as FASTA."),
    Refusal("a Mash sketch", r"(?!)", "Give the output of mash dist or mash triangle.", (".msh",)),
    Refusal("a bzip2 file", r"BZh\d1AY", _UNPACK),
    Refusal("an xz file", r"\xfd7zXZ", _UNPACK),
    Refusal("a Zstandard file", r"\x28\xb5\x2f\xfd", _UNPACK),
    Refusal("a 7-Zip or RAR archive", r"7z\xbc\xaf|Rar!\x1a", _UNPACK),
    Refusal("a tar archive", r".{257}ustar(\x00|  \x00)", _UNPACK),
    Refusal("a file that was gzipped twice", r"\x1f\x8b", "Unpack it once."),
)
_TEXT = (
    Refusal(
        "a web page (HTML)",
        r"(?i)(<\?xml[^>]*>\s*)?<(!doctype html|html|table)\b",
        "Download the raw file, not the page that shows it.",
    ),
    Refusal("an XML document", r"<\?xml"),
    Refusal("an RTF document", r"\{\\rtf", "Save it as plain text."),
    Refusal("JSON", r'\{\s*["}]|\[\s*[\[{]|\[[^\]\n]*\]\s*\Z', suffixes=(".json", ".jsonl", ".ndjson")),
    Refusal("a Git LFS pointer, not the data itself", r"version https://git-lfs", "Run git lfs pull."),
    Refusal("a NEXUS file", r"(?i)#nexus", "Export the distances as PHYLIP or CSV."),
    Refusal("a MEGA text file", r"(?i)#mega\b", "Export the distances from MEGA as Excel or CSV."),
    Refusal("a Newick tree", r"\([^\n]*\)[^\n]*;\s*\Z", "Give the distances between its tips.", (".nwk", ".newick")),
    Refusal("FASTQ", r"@.*\n[A-Za-z.]+\n\+", "Give the sequences as FASTA."),
    Refusal(
        "a sequence alignment",
        r"CLUSTAL[ W].*alignment|# STOCKHOLM|\d+ +\d+ *\n\S+ +[ACDEFGHIKLMNPQRSTVWY?-]{10}",
        "Give its distance matrix, or the sequences as FASTA.",
    ),
    Refusal("a GenBank record", r"LOCUS {3}", "Give the sequences as FASTA."),
    Refusal("a VCF file", r"##fileformat=VCF", "Give the distances between its samples."),
    Refusal("a BLAST report", r"T?BLAST[NPX] \d", "Run BLAST with -outfmt 6."),
    Refusal("a Pajek network", r"(?i)\*(vertices|network)\s", "Save it as GraphML, GML or an edge list."),
    Refusal("a Graphviz graph", r"(strict )?(di)?graph\b[^\n\[,]*\{", "Save it as GraphML, GML or an edge list."),
    Refusal("an Octave text file", r"# Created by Octave", "In Octave, use save -v7."),
    Refusal("a Markdown table", r"\|.*\|\s*\n\|[ :|-]+\|\s*\n"),
)
_ARCHIVED = {
    "data.pkl": "a PyTorch file, which is a pickle",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "xl/workbook.bin": "a binary Excel workbook (.xlsb)",
    "Index/Document.iwa": "an Apple Numbers document",
}


def _refuse_known_forms(file: InputFile) -> None:
    """Raise if the file is of a form that is known and not read."""
    for ending, what in _ARCHIVED.items():
        if any(member.endswith(ending) for member in file.members):
            raise InputError(f"This is {what}, which is not read. {_AS_CSV}")
    if file.members:
        raise InputError(f"This is a ZIP archive of {name_some(file.members)}, which is not read. {_UNPACK}")
    binary = file.head[:512].decode("latin-1")
    text = file.opening.lstrip() if is_text(file) else ""
    found = [refusal for refusal in _BINARY if re.match(refusal.start, binary, re.DOTALL)]
    found += [refusal for refusal in _TEXT if re.match(refusal.start, text[:4096])]
    found += [refusal for refusal in (*_BINARY, *_TEXT) if file.suffix in refusal.suffixes]
    if found:
        raise InputError(f"This is {found[0].what}, which is not read. {found[0].way_out}")
