"""A QIIME 2 artifact (.qza): a ZIP archive that holds a distance matrix, a table of counts or an ordination."""

import re
from dataclasses import replace

from simlearn.errors import InputError
from simlearn.io.contents import Reading
from simlearn.io.forms import biom, delimited, ordination
from simlearn.io.request import Request
from simlearn.io.source import Source

_METADATA = re.compile(r"[^/]+/metadata\.yaml")
_DATA = re.compile(r"[^/]+/data/([^/]+\.(tsv|biom)|ordination\.txt)")


def recognises(source: Source) -> bool:
    return any(map(_METADATA.fullmatch, source.members))


def read(source: Source, request: Request) -> Reading:
    tables = list(filter(_DATA.fullmatch, source.members))
    with source.archive() as archive:
        with archive.open(next(filter(_METADATA.fullmatch, source.members))) as metadata:
            stated = re.search(r"^type: *(.+)", metadata.read(4096).decode(errors="replace"), re.M)
        artifact_type = stated[1].strip() if stated else "unknown"
        if len(tables) != 1:
            raise InputError(
                f"This is a QIIME 2 artifact of type {artifact_type}, which is not read. Give a DistanceMatrix, "
                "a FeatureTable or PCoAResults."
            )
        table = Source(tables[0], archive.read(tables[0]))
    read_own = {".biom": biom.read, ".txt": ordination.read}.get(table.suffix)
    reading = read_own(table, request) if read_own else delimited.read(table, request, called=artifact_type)
    return replace(reading, form=f"QIIME 2 artifact ({artifact_type})")
