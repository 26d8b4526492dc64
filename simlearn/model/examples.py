"""A few of the data's own items, laid out as new items must be, to try a model on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.model.model import Model, inputs_of
from simlearn.model.new_items.blocks import SELF
from simlearn.model.new_items.forms import GraphForm, MatrixForm, form_of
from simlearn.similarities.items import as_frame, holds_vectors, take_items

_ITEMS = 5


def example_items(data: Dataset, model: Model) -> dict[str, pd.DataFrame]:
    """Copies of a few training items, laid out as new items must be. They show the form, not the accuracy.

    Parameters
    ----------
    data : Dataset
        From `load`.
    model : Model
        Fitted to `data`.

    Returns
    -------
    dict of DataFrame
        A table for each input of the model, by the name of its similarity. `Model.predict` takes the dict as it is.

    Examples
    --------
    >>> import simlearn as sl
    >>> data = sl.load(sl.sample_file("rings.csv"))
    >>> model = sl.fit(data, n_landmarks=5)
    >>> len(model.predict(sl.example_items(data, model)))
    5
    """
    return {name: example_of(data.parts[name], model.landmark_ids) for name in inputs_of(model)}


def example_of(data: Dataset, landmark_ids: tuple[str, ...]) -> pd.DataFrame:
    """For data that was loaded from a file. The items are named as copies, since a model would know their own ids."""
    landmarks = pd.Index(data.ids).get_indexer(landmark_ids)
    form = form_of(data, landmarks, landmarks)
    others = np.setdiff1d(np.arange(len(data)), landmarks) if len(landmarks) < len(data) else landmarks
    rows = np.unique(others[np.linspace(0, len(others) - 1, _ITEMS).astype(int)])
    ids = [f"copy_of_{name}" for name in data.ids[rows]]
    if isinstance(form, MatrixForm):
        return _comparisons(data, form, rows, ids)
    if isinstance(form, GraphForm):
        links = form.adjacency.maximum(form.adjacency.T)[pd.Index(form.ids).get_indexer(data.ids[rows])].tocoo()
        edges = pd.DataFrame({"source": np.array(ids)[links.row], "target": np.array(form.ids)[links.col]})
        return edges if (links.data == 1).all() else edges.assign(weight=links.data)
    items = take_items(data.originals, rows)
    frame = (items if isinstance(items, pd.DataFrame) else as_frame(items).rename(columns=str)).reset_index(drop=True)
    for name in (name for name in form.types if holds_vectors(frame[name])):
        frame[name] = [str(np.ravel(vector).tolist()) for vector in frame[name]]
    if (id_column := form.id_column if form.has_names and form.id_column else "id") not in frame.columns:
        frame.insert(0, id_column, ids)
    return frame


def _comparisons(data: Dataset, form: MatrixForm, rows: np.ndarray, ids: list[str]) -> pd.DataFrame:
    assert data.origin.matrix is not None
    cells, places = replace(data.origin.matrix.cells, self_roots=None), pd.Index(form.ids)
    rows, landmarks = places.get_indexer(data.ids[rows]), places.get_indexer(form.listed_landmarks)
    forward = pd.DataFrame(cells.read(rows, landmarks), ids, list(form.listed_landmarks))
    selves = [] if form.self_scores is None else cells.self_scores()[rows]
    if not form.needs_both_directions:
        if len(selves):
            forward.insert(0, SELF, selves, allow_duplicates=True)
        return (forward.T if form.is_turned else forward).reset_index(names="id", allow_duplicates=True)
    reverse = pd.DataFrame(cells.read(landmarks, rows), list(form.listed_landmarks), ids)
    pairs = [(*ends, value) for block in (forward, reverse) for ends, value in block.stack().items()]
    pairs += [(name, name, score) for name, score in zip(ids, selves, strict=False)]
    pairs = [(second, first, value) for first, second, value in pairs] if form.is_turned else pairs
    return pd.DataFrame(pairs, columns=["query", "target", data.kind])
