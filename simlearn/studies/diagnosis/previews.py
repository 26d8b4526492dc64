"""Items in a form that a table can show: a small image, a series, a molecule, a text or a row."""

import base64
import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data import Dataset
from simlearn.errors import InputError
from simlearn.similarities import Nodes
from simlearn.similarities.histograms import image_width_of
from simlearn.similarities.items import as_frame, as_numbers, is_all_numeric, spread_sample, take_items

_SIDE, _MOLECULE_SIZE = 64, (300, 160)
_MOST_STEPS, _MOST_LETTERS, _MOST_COLUMNS = 200, 300, 30
_SHORTEST_UNNAMED_SERIES = 24


@dataclass(frozen=True, eq=False)
class Previews:
    """How to show the items of one dataset, by id."""

    data: Dataset
    form: Literal["image", "series", "molecule", "text", "row"]
    shape: tuple[int, ...] = ()
    shades: tuple[float, float] = (0.0, 1.0)
    """The values drawn as white and as black, the same in every image."""

    def of(self, ids: Iterable[Any]) -> pd.DataFrame:
        """A row per id: a table's largest columns; or else one column, "item", where a picture is a data URL."""
        items = take_items(self.data.originals, self.data.positions_of(ids))
        if self.form == "row":
            rows = as_frame(items)
            if rows.shape[1] > _MOST_COLUMNS and is_all_numeric(rows):  # such as a sample's commonest taxa
                rows = rows.iloc[:, np.argsort(-np.abs(as_numbers(rows)).sum(axis=0), kind="stable")]
            return rows.iloc[:, :_MOST_COLUMNS].rename(columns=str).reset_index(drop=True)
        frame = as_frame(items, ragged=True)
        if self.form == "molecule":
            return pd.DataFrame({"item": [_molecule(str(smiles)) for smiles in frame.iloc[:, 0]]})
        if self.form == "text":
            texts = ["" if pd.isna(text) else str(text) for text in frame.iloc[:, 0]]
            return pd.DataFrame(
                {"item": [text[:_MOST_LETTERS] + ("…" if len(text) > _MOST_LETTERS else "") for text in texts]}
            )
        draw = self._image if self.form == "image" else _series
        return pd.DataFrame({"item": [draw(row) for row in as_numbers(frame)]})

    def _image(self, values: np.ndarray) -> str:
        from PIL import Image

        low, high = self.shades
        levels = np.clip((np.nan_to_num(values, nan=low) - low) / (high - low or 1.0), 0, 1).reshape(self.shape)
        image = Image.fromarray((255 * (levels if levels.ndim == 3 else 1 - levels)).round().astype(np.uint8))
        zoom, stream = _SIDE / max(image.size), io.BytesIO()
        width, height = (max(round(zoom * side), 1) for side in image.size)
        image.resize((width, height), Image.Resampling.NEAREST if zoom >= 1 else None).save(stream, "PNG")
        return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()


def previews_of(data: Dataset, shape: tuple[int, ...] | None = None) -> Previews | None:
    """None for a matrix, a graph, or items that only a user's function can read. `shape` is an image's, if known."""
    for part in data.parts.values():
        if part.originals is not None and not isinstance(part.originals, Nodes):
            try:
                return _previews(part, shape)
            except InputError:
                continue
    return None


def _previews(data: Dataset, shape: tuple[int, ...] | None) -> Previews:
    assert data.measure is not None
    sample = take_items(data.originals, spread_sample(len(data), 10 if sparse.issparse(data.originals) else 200))
    frame = as_frame(sample, ragged=True)
    if data.measure.name == "morgan" and _can_draw_molecules():
        return Previews(data, "molecule")
    if not is_all_numeric(frame):
        return Previews(data, "text" if frame.shape[1] == 1 else "row")
    values = as_numbers(frame)
    if data.measure.takes == "series":
        return Previews(data, "series")
    if found := _image_shape(data, frame, shape or np.shape(getattr(sample, "T", ()))[-2::-1]):
        return Previews(data, "image", found, (float(np.nanmin(values)), float(np.nanmax(values))))
    is_unnamed = not data.origin.has_header or not isinstance(sample, pd.DataFrame) or sample.shape[1] == 1
    return Previews(data, "series" if is_unnamed and frame.shape[1] >= _SHORTEST_UNNAMED_SERIES else "row")


def _image_shape(data: Dataset, frame: pd.DataFrame, given: tuple[int, ...]) -> tuple[int, ...] | None:
    """Grey, or with three or four channels last: as given, or else as guessed."""
    assert data.measure is not None
    pixels, sides = frame.shape[1], tuple(side for side in given if side > 1)
    if math.prod(sides) == pixels and (len(sides) == 2 or (len(sides) == 3 and sides[2] in (3, 4))):
        return sides
    width = image_width_of(frame, data.measure.params)
    return (pixels // width, width) if 1 < width < pixels else None


def _can_draw_molecules() -> bool:
    """RDKit's drawing needs system libraries that a small container may lack."""
    try:
        import_module("rdkit.Chem.Draw.rdMolDraw2D")
    except ImportError:
        return False
    return True


def _molecule(smiles: str) -> str:
    from rdkit import Chem
    from rdkit.Chem.Draw import rdMolDraw2D

    canvas = rdMolDraw2D.MolDraw2DSVG(*_MOLECULE_SIZE)
    if (molecule := Chem.MolFromSmiles(smiles)) is not None:
        rdMolDraw2D.PrepareAndDrawMolecule(canvas, molecule)
    canvas.FinishDrawing()
    return "data:image/svg+xml;base64," + base64.b64encode(canvas.GetDrawingText().encode()).decode()


def _series(values: np.ndarray) -> list[float]:
    known = values[~np.isnan(values)]
    return known[:: 1 + len(known) // _MOST_STEPS].tolist()
