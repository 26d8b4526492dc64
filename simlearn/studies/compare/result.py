"""What a comparison returns, and the reading of its table."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Combination
from simlearn.data.combination import notes_by_name
from simlearn.data.numeric import Task
from simlearn.errors import InputError, name_some
from simlearn.evaluate.confounders import how_to_answer
from simlearn.evaluate.intervals import Change, Direction, Errors
from simlearn.evaluate.predictions import Predictions
from simlearn.io.names import FITTED_MIX
from simlearn.results.plain import Result
from simlearn.studies.goodness.result import Goodness

ALL, MIX = "all", "mix"
MOST_ITEMS_IN_A_MATRIX = 5_000
_MAIN_COLUMNS = (
    "name",
    "verdict",
    "check_accuracy",
    "check_standing",
    "balanced_accuracy",
    "accuracy_standing",
    "n_landmarks",
    "comparisons",
)
_FOR_A_NUMBER = {
    f"{old}{end}": f"{new}{end}"
    for old, new in (
        ("accuracy", "r2"),
        ("accuracy_gain", "r2_gain"),
        ("check_gain", "check_r2_gain"),
        ("drop_cost", "r2_drop_cost"),
    )
    for end in ("", "_low", "_high")
    if f"{old}{end}" != "accuracy"
} | {
    "balanced_accuracy": "r2",
    "check_accuracy": "check_r2",
    "check_low": "check_r2_low",
    "check_high": "check_r2_high",
    "accuracy_standing": "r2_standing",
}
_BEATS_CHANCE = ("good", "weak")
# The figures of "all" are those of a classifier with few landmarks, which is a harder test than the check.
_OTHERWISE = "measured otherwise"


@dataclass(frozen=True, eq=False)
class Checked:
    predictions: Predictions
    one_vs_rest: Errors | None
    """Those of R. A number has none."""
    goodness: Goodness | None
    """The row "all" has none."""

    @property
    def verdict(self) -> str:
        return (self.goodness or self.predictions).verdict

    @property
    def confounder(self) -> str | None:
        return self.goodness.confounder if self.goodness else None


@dataclass(frozen=True, eq=False)
class Entry:
    """A row of the table: its check, and its model."""

    checked: Checked
    model: Predictions
    n_landmarks: int
    comparisons: int
    shares: np.ndarray | None = None
    """In the row "all": how much of the score's variation each similarity supplies."""


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """Several similarities, alone and together. Every figure is from held-out items, on the same folds.

    Attributes
    ----------
    summary, notes
        The answer in plain words, and what to bear in mind.
    best, most_accurate : str
        The single similarity that the check ranks first, and the one whose model scores highest.
    advised : str or None
        What the summary says to use: `best`, "mix", or None where nothing is shown to work.
    table : DataFrame
        A row per similarity, then "all" and "mix". `check_accuracy` is the check's balanced accuracy, which ranks
        them, and `balanced_error` is that of R; gains in both are over `best`. `balanced_accuracy` is the model's
        score at `n_landmarks`; the columns that begin with `accuracy_` hold its interval and its gain over
        `most_accurate`. `accuracy` counts every item equally. For a number, `check_r2` and `r2` are the two scores.
    task : str
        "classification" or "regression".
    mix, weights
        The mix as a dataset for any other study, and each similarity's share in it when fitted to all labels.
    contributions : DataFrame
        A row per similarity: its `share` of the score of "all", its `weight` in the mix, and any `drop_cost`
        (`r2_drop_cost` for a number).
    overlap : DataFrame
        How many items each dataset has, and how many were used.
    goodness : dict of Goodness
        The whole check of each similarity, and of "mix".
    """

    summary: str
    best: str
    most_accurate: str
    table: pd.DataFrame
    weights: dict[str, float]
    contributions: pd.DataFrame
    overlap: pd.DataFrame
    notes: tuple[str, ...]
    mix: Combination = field(repr=False)
    goodness: dict[str, Goodness] = field(repr=False)
    _side_by_side: Predictions = field(repr=False)
    task: Task
    advised: str | None = None

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def ranking(self) -> pd.DataFrame:
        """The table, best first."""
        return self.table.sort_values("rank", kind="stable", ignore_index=True)

    def mix_matrix(self) -> pd.DataFrame:
        """The mix between all items, by id. The index's name tells `load` that it was fitted to the labels."""
        check_matrix_size(len(self.mix))
        everyone = np.arange(len(self.mix))
        return pd.DataFrame(
            self.mix.block(everyone, everyone).astype(np.float32), pd.Index(self.mix.ids, name=FITTED_MIX), self.mix.ids
        )

    def _main_table(self) -> pd.DataFrame:
        return for_display(self.ranking())[main_columns(self.task)]


def main_columns(task: Task) -> list[str]:
    return named_for(task, pd.DataFrame(columns=_MAIN_COLUMNS)).columns.tolist()


def named_for(task: Task, table: pd.DataFrame) -> pd.DataFrame:
    """Tables are made and drawn under the names that classes have. For a number, users get names of their own."""
    return table.rename(columns=_FOR_A_NUMBER) if task == "regression" else table


def named_as_for_classes(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={new: old for old, new in _FOR_A_NUMBER.items()})


def for_display(table: pd.DataFrame) -> pd.DataFrame:
    """Programs may compare with a standing's value, so only people get the plainer words."""
    words = {_OTHERWISE: "not comparable", Direction.SAME: "not significantly different"}
    return table.replace({name: words for name in table if name.endswith("_standing")})


def check_matrix_size(items: int) -> None:
    if items > MOST_ITEMS_IN_A_MATRIX:
        raise InputError(
            f"The mix has {items:,} items, and the limit for writing it as a matrix is {MOST_ITEMS_IN_A_MATRIX:,}. "
            "In Python, the result's `mix` is a dataset of any size."
        )


def ranked_by_check(checked: dict[str, Checked], task: Task) -> pd.DataFrame:
    """The columns of a comparison's table that need no model, best first."""
    rows = [(name, one.verdict, one.predictions.score, *one.predictions.interval) for name, one in checked.items()]
    table = pd.DataFrame(rows, columns=["name", "verdict", "check_accuracy", "check_low", "check_high"])
    return named_for(task, table.sort_values("check_accuracy", ascending=False, kind="stable", ignore_index=True))


def summarise_comparison(
    entries: dict[str, Entry], mix: Combination, fold_weights: np.ndarray, overlap: pd.DataFrame, notes: tuple[str, ...]
) -> Comparison:
    names, checks = list(mix.members), {name: entry.checked for name, entry in entries.items()}
    ranked = sorted(names, key=lambda name: -checks[name].predictions.score)
    best, most_accurate = ranked[0], max(ranked, key=lambda name: entries[name].model.score)

    def row(name: str, entry: Entry) -> dict[str, Any]:
        # The best was picked from all pairs of similarities, so its lead over another is held to a stricter test.
        tries = len(names) * (len(names) - 1) // 2 if name in names else 1
        found, goodness, model = entry.checked.predictions, entry.checked.goodness, entry.model
        in_check = None if name == best else found.gain_over(checks[best].predictions, tries)
        in_model = None if name == most_accurate else model.gain_over(entries[most_accurate].model, tries)
        letters = ("epsilon", "gamma", "tau") if mix.classes else ("epsilon", "B")
        return {
            "name": name,
            "rank": ranked.index(name) + 1 if name in names else None,
            "verdict": "undecided" if name == ALL and checks[MIX].confounder else entry.checked.verdict,
            **_errors_of_r(name, checks, best, tries),
            **model.figures,
            "accuracy_low": model.interval[0],
            "accuracy_high": model.interval[1],
            **_columns("accuracy", in_model),
            **{letter: getattr(goodness, letter, np.nan) for letter in letters},
            "n_landmarks": entry.n_landmarks,
            "comparisons": entry.comparisons,
            "probe": getattr(goodness, "probe", None),
            "check_accuracy": found.score,
            "check_low": found.interval[0],
            "check_high": found.interval[1],
            **({"check_standing": _OTHERWISE} if name == ALL else _columns("check", in_check)),
        }

    table = pd.DataFrame([row(*entry) for entry in entries.items()])
    contributions = pd.DataFrame({"name": names, "share": entries[ALL].shares, "weight": mix.weights})
    goodness = {name: one.goodness for name, one in checks.items() if one.goodness is not None}
    by_name = table.set_index("name")
    advised = _advised(by_name, ranked, checks[best])
    return Comparison(
        summary=_summary(by_name, ranked, advised, checks[best]),
        advised=advised,
        best=best,
        most_accurate=most_accurate,
        table=named_for(mix.task, table),
        weights=dict(zip(names, mix.weights.tolist(), strict=True)),
        contributions=contributions.assign(weight_low=fold_weights.min(axis=0), weight_high=fold_weights.max(axis=0)),
        overlap=overlap,
        notes=_notes(notes, mix, goodness),
        mix=mix,
        goodness=goodness,
        _side_by_side=entries[ALL].model,
        task=mix.task,
    )


def with_drop_costs(result: Comparison, without: dict[str, Predictions]) -> Comparison:
    """`without` holds, for some similarities, the predictions of "all" when that one is left out."""
    losses = {name: result._side_by_side.gain_over(found) for name, found in without.items()}
    rows = [(name, loss.gain, loss.low, loss.high) for name, loss in losses.items()]
    costs = named_for(result.task, pd.DataFrame(rows, columns=["name", "drop_cost", "drop_cost_low", "drop_cost_high"]))
    return replace(result, contributions=result.contributions.merge(costs, how="left", on="name"))


def _errors_of_r(name: str, checks: dict[str, Checked], best: str, tries: int) -> dict[str, Any]:
    own, of_best = checks[name].one_vs_rest, checks[best].one_vs_rest
    if own is None or of_best is None:
        return {}
    figures = {"balanced_error": own.estimate.error, "low": own.estimate.low, "high": own.estimate.high}
    if name == ALL:
        return figures | {"error_standing": _OTHERWISE}
    return figures | _columns("error", None if name == best else own.gain_over(of_best, tries))


def _columns(figure: str, change: Change | None) -> dict[str, Any]:
    """None is for the similarity that the others are held against."""
    values = ("best", 0.0, 0.0, 0.0) if change is None else (change.direction, change.gain, change.low, change.high)
    names = (f"{figure}_standing", f"{figure}_gain", f"{figure}_gain_low", f"{figure}_gain_high")
    return dict(zip(names, values, strict=True))


def _advised(table: pd.DataFrame, ranked: list[str], best: Checked) -> str | None:
    if best.confounder is not None:
        return None
    mix_works = table.loc[MIX, "verdict"] in _BEATS_CHANCE
    if best.predictions.beats_chance(tries=len(ranked)):
        return MIX if table.loc[MIX, "check_standing"] == Direction.BETTER else ranked[0]
    return MIX if mix_works and table.loc[MIX, "check_standing"] == Direction.BETTER else None


def _summary(table: pd.DataFrame, ranked: list[str], advised: str | None, best: Checked) -> str:
    """The first sentence is the whole answer, since a page sets it apart."""
    name, found, mix = ranked[0], best.predictions, table.loc[MIX]
    if (column := best.confounder) is not None:
        return f"Undecided: {name!r} ranks first, but it may tell only the {column!r}. {how_to_answer(column)}"
    metric = found.metric
    alone, mixed = metric.text(found.score), metric.text(mix["check_accuracy"])
    if advised == MIX:
        answer = f"Use their mix: its {metric.name} of {mixed} beats the {alone} of {name!r}, the best one alone."
        more = [f"On held-out items the mix is {mix['verdict']}, and its lead is significant."]
    elif advised is not None:
        standing = "worse" if mix["check_standing"] == Direction.WORSE else "not significantly better"
        answer = f"Use {name!r}: it ranks first with {metric.one} of {alone}, and their mix is {standing}."
        alike = [other for other in ranked if table.loc[other, "check_standing"] == Direction.SAME]
        lead = f"not significantly better than {name_some(alike, 3)}" if alike else "significantly ahead of the others"
        more = [f"On held-out items it is {best.verdict}, and {lead}.", *_about_the_models(table)]
    else:
        of_the_mix = (
            f" alone, but their mix is, with {mixed}" if mix["verdict"] in _BEATS_CHANCE else ", nor is their mix"
        )
        answer = f"None of the {len(ranked):,} similarities is shown to beat chance{of_the_mix}."
        why = "there are too few labels" if best.verdict == "undecided" else "the best of several may be lucky"
        more = [f"The highest {metric.name} on held-out items is {alone}, for {name!r}, but {why}."]
        if mix["verdict"] not in _BEATS_CHANCE and table.loc[ALL, "verdict"] in _BEATS_CHANCE:
            more.append("A model of all of them side by side does beat chance.")
    # The conditions qualify the score, so they come straight after it.
    return " ".join([answer, *found.scored.conditions, *more])


def _about_the_models(table: pd.DataFrame) -> list[str]:
    """Worth a sentence only where the models gain from combining, though the check does not."""
    for name, what in ((MIX, "the mix"), (ALL, "all of them side by side")):
        if table.loc[name, "accuracy_standing"] == Direction.BETTER:
            return [f"With landmarks, the model of {what} does beat that of any one."]
    return []


def _notes(data_notes: tuple[str, ...], mix: Combination, goodness: dict[str, Goodness]) -> tuple[str, ...]:
    """What each check adds to the notes on the data, under the names of the similarities that it holds for."""
    known = {*data_notes, *(note for data in mix.members.values() for note in data.reading.notes)}
    own = {name: [note for note in found.notes if note not in known] for name, found in goodness.items()}
    return (*data_notes, *notes_by_name(own))
