"""A QIIME 2 artifact (.qza): a ZIP archive that holds a distance matrix, a table of counts or an ordination."""

import re
from dataclasses import replace

from simlearn.errors import InputError
from simlearn.io.contents import Contents
from simlearn.io.forms import biom, delimited, ordination
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile

_METADATA = re.compile(r"[^/]+/metadata\.yaml")
_DATA = re.compile(r"[^/]+/data/([^/]+\.(tsv|biom)|ordination\.txt)")


def recognises(file: InputFile) -> bool:
    return any(map(_METADATA.fullmatch, file.members))


def read(file: InputFile, options: ReadOptions) -> Contents:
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
    read_own = {".biom": biom.read, ".txt": ordination.read}.get(table.suffix)
    contents = read_own(table, options) if read_own else delimited.read(table, options, called=artifact_type)
    return replace(contents, form=f"QIIME 2 artifact ({artifact_type})")
