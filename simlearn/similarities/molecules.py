"""Molecules written as SMILES, compared by the fingerprints that RDKit makes of them."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy import sparse

from simlearn.errors import InputError
from simlearn.similarities.entry import Parameter, Prepared, Similarity, State
from simlearn.similarities.items import as_strings
from simlearn.similarities.products import overlaps

NEEDS_RDKIT = "'morgan' compares SMILES as molecules, and needs RDKit: run `pip install rdkit`."
_MOST_NAMED = 20


def has_rdkit() -> bool:
    return find_spec("rdkit") is not None


def _fingerprints(items: Any, state: State) -> sparse.csr_array:
    if not has_rdkit():
        raise InputError(NEEDS_RDKIT)
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    generator, texts = GetMorganGenerator(radius=state["radius"], fpSize=state["bits"]), as_strings(items)
    with rdBase.BlockLogs():
        molecules = (Chem.MolFromSmiles(text) for text in texts)
        bits = [[] if own is None else list(generator.GetFingerprint(own).GetOnBits()) for own in molecules]
    if unread := [row for row, own in enumerate(bits) if not own]:
        others = ", ".join(str(row + 1) for row in unread[1:_MOST_NAMED])
        if len(unread) > _MOST_NAMED:
            others += ", ..."
        raise InputError(
            f"Item {unread[0] + 1} has {texts[unread[0]][:60]!r}, which RDKit cannot read as SMILES"
            f"{others and f' (nor those of items {others})'}. Correct or delete it, or compare the text with 'edit'."
        )
    starts, columns = np.cumsum([0, *map(len, bits)]), np.concatenate([np.empty(0, np.int64), *bits])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(bits), state["bits"]))


MORGAN = Similarity(
    name="morgan",
    description="Tanimoto's, between the Morgan fingerprints of molecules written as SMILES (it needs RDKit)",
    kind="similarity",
    takes="strings",
    suits=("smiles",),
    gaps="each is refused",
    parameters=(
        Parameter("radius", "the bonds around each atom; 2 gives ECFP4", int, 2, (1, 10), lambda *_: (1, 2, 3, 4)),
        Parameter("bits", "the length of a fingerprint", int, 2048, (16, 2**20), lambda *_: (512, 1024, 2048, 4096)),
    ),
    fit=lambda items, params: (params, dict(params)),
    prepare=_fingerprints,
    compare=lambda a, b, *_: overlaps(a, b),
    stores={"radius": "count", "bits": "count"},
    prepared=lambda state: Prepared("sparse", state["bits"]),
    is_consistent=lambda params, state: params == state,
)
