"""The goodness check item by item: the labels worth a second look, or the numbers that are predicted worst."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.neighbours import nearest
from simlearn.data.reading import NUMBERED_FROM_0, counted
from simlearn.evaluate.intervals import Verdict
from simlearn.learn.options import whole_number
from simlearn.results.numbers import decimals_for, number_text
from simlearn.results.plain import Result, to_plain
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.study import GoodnessStudy

NEIGHBOURS = 5
_MOST_EXAMINED = 1_000
_NEAREST_OF_A_CLASS = 3
_LISTED, _NAMED = 20, 3
# Times the median size of a residual. Normal errors pass it about once in 20,000.
_FAR_OFF = 6


@dataclass(frozen=True, eq=False)
class ItemReview(Result):
    """The check item by item. Each item is scored without its fold.

    For a number, `items` holds id, label, prediction and residual, and `confusion` is empty. `suspects` are then the
    worst residuals, with the median of their neighbours' values and the nearest of those by name.

    Attributes
    ----------
    summary, verdict, notes
        The answer in plain words, and the check's verdict and notes.
    items : DataFrame
        id, label, margin in its own class's task under R, looks_like (None on a tie), and lead, in row order. The
        last two are the best probe's. The lead is half of what its own class scores above the best other.
    suspects, about_suspects
        The likely mislabels, the clearest first, and how far to trust that list. It is empty for a poor similarity.
    confusion : DataFrame
        Counts: a row per label, a column per class looked like, and a last column None if any item is a tie.
    """

    summary: str
    verdict: Verdict
    items: pd.DataFrame
    suspects: pd.DataFrame
    about_suspects: str
    confusion: pd.DataFrame
    notes: tuple[str, ...]
    _data: Dataset = field(repr=False)

    def neighbours(self, id: Any, count: int = NEIGHBOURS) -> pd.DataFrame:
        """The items nearest to one, labelled or not: id, label, and the raw `similarity` or `distance`.

        Parameters
        ----------
        id, count
            The item, and how many neighbours to list.
        """
        return neighbours_of(self._data, [id], whole_number("count", count))[0]

    def to_frame(self) -> pd.DataFrame:
        return self.items.copy()

    def to_dict(self) -> dict[str, Any]:
        table = self.confusion
        counts = {"labels": list(table.index), "looks_like": list(table.columns), "counts": table.to_numpy()}
        return super().to_dict() | {"confusion": to_plain(counts)}


def review_items(study: GoodnessStudy, goodness: Goodness) -> ItemReview:
    found, codes, classes = study.class_predictions, study.scored.codes, study.classes
    rows, looks_like = study.scored.rows, found.predicted % (len(classes) + 1)
    names = np.fromiter((*classes, None), dtype=object)
    items = pd.DataFrame(
        {
            "id": study.data.ids[rows],
            "label": pd.Series(names[codes], dtype=object),
            "margin": study.r.predictions().own_score,
            "looks_like": pd.Series(names[looks_like], dtype=object),
            "lead": found.lead,
        }
    )
    counts = found.confusion
    confusion = pd.DataFrame(
        counts, pd.Index(names[:-1], dtype=object, name="label"), pd.Index(names, dtype=object, name="looks_like")
    )

    is_wrong = (looks_like != codes) & (looks_like < len(classes))
    is_questioned = is_wrong & _can_judge(goodness, classes)[codes, looks_like]
    questioned = np.flatnonzero(is_questioned)
    examined = questioned[np.argsort(items["lead"].to_numpy()[questioned], kind="stable")[:_MOST_EXAMINED]]
    around = neighbour_codes(study, rows[examined], NEIGHBOURS)
    nearer = _nearer_to_others(study, rows[examined], codes[examined], [looks_like[examined], around[:, 0]])
    clearest = np.argsort(nearer**2 * found.lead[examined], kind="stable")
    examined, around = examined[clearest], around[clearest]
    agreeing, known = (around == codes[examined, None]).sum(axis=1), (around >= 0).sum(axis=1)
    suspects = items.iloc[examined].assign(neighbours_agreeing=agreeing, neighbours=known)[2 * agreeing < known]
    numbering = "" if suspects.empty or study.given.has_ids else f" {NUMBERED_FROM_0}"
    return ItemReview(
        summary=_summary(confusion, int(is_wrong.sum()), int(counts[:, -1].sum())),
        verdict=goodness.verdict,
        items=items,
        suspects=suspects.reset_index(drop=True),
        about_suspects=_about_the_mislabels(goodness, len(suspects), len(questioned)) + numbering,
        confusion=confusion if counts[:, -1].any() else confusion.iloc[:, :-1],
        notes=goodness.notes,
        _data=study.data,
    )


def neighbour_codes(study: GoodnessStudy, rows: np.ndarray, count: int) -> np.ndarray:
    """The classes of each row's nearest labelled items, or -1. Its own group is passed over: it may share a slip."""
    held_out = study.held_out
    near = held_out.graph.voters(rows, held_out.rows).positions[:, :count]
    return np.where(near >= 0, held_out.target.codes[near], -1)


def _nearer_to_others(study: GoodnessStudy, rows: np.ndarray, own: np.ndarray, rivals: list[np.ndarray]) -> np.ndarray:
    """How much nearer each row is to one of its `rivals` than to its own class.

    A probe scores every class that is far away alike. So it cannot tell a near miss from a label that is far off.
    """
    pool = study.held_out.graph.pool
    codes = np.column_stack([own, *rivals])
    likeness, pool_codes = np.full(codes.shape, -1.0), study.held_out.target.codes[pool]
    for code in np.intersect1d(codes, pool_codes):
        at, members = np.nonzero(codes == code), pool[pool_codes == code]
        near = nearest(study.data, rows[at[0]], members, _NEAREST_OF_A_CLASS, study.data.groups)
        likeness[at] = near.values.mean(axis=1)
    return likeness.max(axis=1) - likeness[:, 0]


def _can_judge(goodness: Goodness, classes: tuple[Any, ...]) -> np.ndarray:
    """[label, class looked like]: whether the similarity tells the two apart well enough to doubt a label."""
    can = np.full((len(classes), len(classes) + 1), goodness.verdict in ("good", "weak"))
    code = {label: code for code, label in enumerate(classes)}
    for a, b in zip(goodness.merged["class"], goodness.merged["other_class"], strict=True):
        can[code[a], code[b]] = can[code[b], code[a]] = False
    return can


def _summary(confusion: pd.DataFrame, wrong: int, ties: int) -> str:
    total = int(confusion.to_numpy().sum())
    ending = f" {ties:,} cannot be placed: no one class scores highest." if ties else ""
    if not wrong:
        return f"None of the {total:,} held-out items is taken for another class.{ending}"
    mistakes = confusion.to_numpy()[:, :-1] * (1 - np.eye(len(confusion), dtype=int))
    a, b = np.unravel_index(mistakes.argmax(), mistakes.shape)
    return (
        f"{wrong:,} of the {total:,} held-out items {'is' if wrong == 1 else 'are'} taken for another class. "
        f"Most often, {str(confusion.index[a])!r} is taken for {str(confusion.index[b])!r} "
        f"({counted(mistakes[a, b], 'item')}).{ending}"
    )


def _about_the_mislabels(goodness: Goodness, found: int, questioned: int) -> str:
    if goodness.verdict not in ("good", "weak"):
        return (
            "No item is named as a likely mislabel: this similarity is not shown to beat chance, so its mistakes say "
            "nothing about the labels."
        )
    passed_over = " Mix-ups between classes that it cannot tell apart are not counted." if len(goodness.merged) else ""
    if not found:
        return f"No label is contradicted by both the check and the item's nearest neighbours.{passed_over}"
    sentence = (
        f"{counted(found, 'label')} {'is' if found == 1 else 'are'} worth a second look: the item looks like "
        "another class, and most of its nearest neighbours have another label."
    )
    if found > 1:
        sentence += " The clearest come first."
    if questioned > _MOST_EXAMINED:
        sentence += f" Only the worst {_MOST_EXAMINED:,} of {questioned:,} candidates were examined."
    if goodness.verdict == "weak":
        return f"{sentence} The similarity is weak, so many of these may be its mistakes, not the labels'.{passed_over}"
    return f"{sentence} An unusual item with a right label looks the same, so check before changing any."


def review_residuals(study: GoodnessStudy, goodness: Goodness) -> ItemReview:
    items, held_out, data = goodness.predictions, study.held_out, study.data
    sizes = items["residual"].abs().to_numpy()
    count = min(_LISTED, len(items) // 4 + 1) if goodness.verdict in ("good", "weak") else 0
    worst = np.argsort(-sizes, kind="stable")[:count]
    near = held_out.graph.voters(held_out.scored.rows[worst], held_out.rows).positions[:, :NEIGHBOURS]
    around, places = [some[some >= 0] for some in near], decimals_for(data.labels)
    suspects = items.iloc[worst].assign(
        neighbours_median=[pd.Series(data.labels[some]).median() for some in around],
        nearest=[
            ", ".join(f"{data.ids[one]} ({number_text(data.labels[one], places)})" for one in some[:_NAMED])
            for some in around
        ],
    )
    numbering = "" if suspects.empty or study.given.has_ids else f" {NUMBERED_FROM_0}"
    half, most = np.quantile(sizes, [0.5, 0.9])
    return ItemReview(
        summary=f"Half of the {len(items):,} held-out items are predicted to within {number_text(half)}. "
        f"Nine in ten are within {number_text(most)}.",
        verdict=goodness.verdict,
        items=items.copy(),
        suspects=suspects.reset_index(drop=True),
        about_suspects=_about_the_worst(count, int(np.count_nonzero(sizes > _FAR_OFF * half)) if half else 0)
        + numbering,
        confusion=pd.DataFrame(),
        notes=goodness.notes,
        _data=data,
    )


def _about_the_worst(listed: int, far_off: int) -> str:
    if not listed:
        return "No item is listed: this similarity is not shown to beat guessing, so its errors say nothing about them."
    stand_out = (
        f" {counted(far_off, 'item')} {'is' if far_off == 1 else 'are'} off by over {_FAR_OFF} times the median."
    )
    return (
        f"The items that are predicted worst come first.{stand_out if far_off else ''} A value far from its "
        "neighbours' may be a slip, or the similarity may miss what sets that item apart."
    )


def neighbours_of(data: Dataset, ids: Iterable[Any], count: int) -> list[pd.DataFrame]:
    """For each id: its neighbours' ids and labels, and their raw values in a column named after the data's kind."""
    rows = data.positions_of(ids)
    found = (near[near >= 0] for near in nearest(data, rows, np.arange(len(data)), min(count, len(data))).positions)
    tables = (
        pd.DataFrame({"id": data.ids[near], "label": data.labels[near], data.kind: data.raw_block([row], near)[0]})
        for row, near in zip(rows, map(np.sort, found), strict=True)
    )
    return [
        table.sort_values(data.kind, ascending=data.kind == "distance", kind="stable", ignore_index=True)
        for table in tables
    ]
