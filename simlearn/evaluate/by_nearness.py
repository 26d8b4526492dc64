"""The held-out score in bands, by how near each item was to its nearest training item."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simlearn.data.numeric import whole_ranges
from simlearn.evaluate.held_out import HeldOut
from simlearn.evaluate.intervals import Errors, SquaredErrors
from simlearn.evaluate.predictions import Predictions

_MOST_BANDS, _LEAST_IN_A_BAND = 5, 30
_MOST_ITEMS = 5_000


def by_nearness(runs: Sequence[tuple[HeldOut, Predictions]]) -> pd.DataFrame:
    """Folds that keep near items apart never show one, so random folds of the same items may come as a second run."""
    held_out, items = runs[0][0], pd.concat([_with_their_nearest(*run) for run in runs], ignore_index=True)
    count = int(np.clip(len(items) // len(runs) // _LEAST_IN_A_BAND, 1, _MOST_BANDS))
    items = items[held_out.target.codes[items["row"]] >= 0].sort_values("nearness", kind="stable")
    bands = items.groupby(whole_ranges(items["nearness"].to_numpy(), count))
    return pd.DataFrame([_band(held_out, band) for _, band in bands])


def _with_their_nearest(held_out: HeldOut, found: Predictions) -> pd.DataFrame:
    """`loss` is 1 for a wrong class, or the squared error over the variance of all the items."""
    scored, parts = found.scored, []
    loss = found.errors / found.held_out_errors.weights
    asked = np.random.default_rng(held_out.seed).permutation(len(scored))[:_MOST_ITEMS]
    for number, (train, _) in enumerate(held_out.splits):
        own = asked[scored.folds[asked] == number]
        near = held_out.graph.voters(scored.rows[own], train)
        is_linked = near.positions[:, 0] >= 0
        # Without a link, every training item is as far as any other.
        nearest = np.where(is_linked, near.positions[:, 0], held_out.data._comparable(train)[:1])
        nearness = np.where(is_linked, near.values[:, 0], -2.0)
        parts.append(
            pd.DataFrame({"row": scored.rows[own], "nearest": nearest, "nearness": nearness, "loss": loss[own]})
        )
    return pd.concat(parts)


def _band(held_out: HeldOut, band: pd.DataFrame) -> dict[str, float]:
    data, target, rows = held_out.data, held_out.target, band["row"].to_numpy()
    low, high = np.sort(data.raw_block(rows[[0, -1]], band["nearest"].to_numpy()[[0, -1]]).diagonal())
    weights, chance = target.weights(rows), target.chance(rows)
    parts, groups = weights * band["loss"].to_numpy(), rows if data.groups is None else data.groups[rows]
    if target.classes:
        chance = chance if chance < 1 else target.chance(held_out.scored.rows)  # a band of one class
        found = Errors(parts, weights, groups, chance=1 - chance).estimate
    else:
        found = SquaredErrors(parts, weights, groups, squares=weights).estimate
    scores = {"score": 1 - found.error, "score_low": 1 - found.high, "score_high": 1 - found.low}
    return {"low": low, "high": high, "items": len(rows), **scores, "chance": chance}
