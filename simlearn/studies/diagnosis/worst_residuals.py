"""The check item by item, for a number: the items that are predicted worst, with their neighbours."""

import numpy as np
import pandas as pd

from simlearn.data.reading import NUMBERED_FROM_0, counted
from simlearn.studies.diagnosis.suspects import NEIGHBOURS, ItemReview
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.study import GoodnessStudy

_LISTED, _NAMED = 20, 3
# Times the median size of a residual. Normal errors pass it about once in 20,000.
_FAR_OFF = 6


def review_residuals(study: GoodnessStudy, goodness: Goodness) -> ItemReview:
    items, held_out, data = goodness.predictions, study.held_out, study.data
    sizes = items["residual"].abs().to_numpy()
    count = min(_LISTED, len(items) // 4 + 1) if goodness.verdict in ("good", "weak") else 0
    worst = np.argsort(-sizes, kind="stable")[:count]
    near = held_out.graph.voters(held_out.scored.rows[worst], held_out.rows).positions[:, :NEIGHBOURS]
    around = [some[some >= 0] for some in near]
    suspects = items.iloc[worst].assign(
        neighbours_median=[pd.Series(data.labels[some]).median() for some in around],
        nearest=[", ".join(f"{data.ids[one]} ({data.labels[one]:.4g})" for one in some[:_NAMED]) for some in around],
    )
    numbering = "" if suspects.empty or study.given.has_ids else f" {NUMBERED_FROM_0}"
    half, most = np.quantile(sizes, [0.5, 0.9])
    return ItemReview(
        summary=f"Half of the {len(items):,} held-out items are predicted to within {half:.3g}. "
        f"Nine in ten are within {most:.3g}.",
        verdict=goodness.verdict,
        items=items.copy(),
        suspects=suspects.reset_index(drop=True),
        about_suspects=_about(count, int(np.count_nonzero(sizes > _FAR_OFF * half)) if half else 0) + numbering,
        confusion=pd.DataFrame(),
        notes=goodness.notes,
        _data=data,
    )


def _about(listed: int, far_off: int) -> str:
    if not listed:
        return "No item is listed: this similarity is not shown to beat guessing, so its errors say nothing about them."
    stand_out = (
        f" {counted(far_off, 'item')} {'is' if far_off == 1 else 'are'} off by over {_FAR_OFF} times the median."
    )
    return (
        f"The items that are predicted worst come first.{stand_out if far_off else ''} A value far from its "
        "neighbours' may be a slip, or the similarity may miss what sets that item apart."
    )
