"""An estimator's `similarity`, one or several, as a dataset."""

from typing import Any

import numpy as np

from simlearn.data import Dataset, side_by_side
from simlearn.errors import InputError
from simlearn.models.inputs import is_precomputed, is_several


def dataset_under(similarity: Any, params: Any, kind: Any, X: Any, y: Any, groups: Any) -> Dataset:
    """Several similarities, in a list or along the last axis of a precomputed X, stand side by side."""
    if is_precomputed(similarity):
        matrices = list(np.moveaxis(X, 2, 0)) if X.ndim > 2 else [X]
        datasets = [
            Dataset.from_matrix(K, y, kind=own or "similarity", groups=groups)
            for K, own in zip(matrices, _one_each("kind", kind, len(matrices)), strict=True)
        ]
    else:
        similarities = list(similarity) if is_several(similarity) else [similarity]
        if any(map(is_precomputed, similarities)):
            raise InputError('For k matrices, set similarity="precomputed" and give X as one n x n x k array.')
        if params and len(similarities) > 1 and not is_several(params):
            raise InputError("With several similarities, similarity_params is a list: a dict or None for each.")
        each = (
            _one_each(name, value, len(similarities)) for name, value in (("similarity_params", params), ("kind", kind))
        )
        datasets = [
            Dataset.from_items(X, y, similarity=own, similarity_params=own_params, kind=own_kind, groups=groups)
            for own, own_params, own_kind in zip(similarities, *each, strict=True)
        ]
    if not datasets:
        raise InputError("There is no similarity: the list is empty. Give at least one.")
    return datasets[0] if len(datasets) == 1 else side_by_side({str(n): data for n, data in enumerate(datasets)})


def _one_each(name: str, value: Any, count: int) -> list[Any]:
    if is_several(value) and len(value) != count:
        raise InputError(f"There are {count:,} similarities, but {name} has {len(value):,} entries. Give one for each.")
    return list(value) if is_several(value) else [value] * count
