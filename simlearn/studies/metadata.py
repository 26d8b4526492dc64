"""Which columns of the metadata a similarity tells: the goodness check, with each column in turn as the label."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.item_info import MOST_CLASSES, gather_info
from simlearn.data.loading.roles import as_texts, has_fractions
from simlearn.data.numeric import as_scale
from simlearn.data.splits import as_seed
from simlearn.errors import InputError, name_some
from simlearn.evaluate.confounders import association, label_codes
from simlearn.evaluate.costly import precompute_pairs
from simlearn.evaluate.intervals import skill_of
from simlearn.parallel import run_each
from simlearn.progress import Progress, reporting_to, step
from simlearn.results.plain import Result
from simlearn.studies.goodness.study import GoodnessStudy

THE_LABEL = "(the label)"
MAIN_COLUMNS = ("column", "task", "verdict", "skill", "skill_low", "skill_high", "q_value", "association")
_MOST_COLUMNS = 500
_LEAST_ITEMS_PER_VALUE = 3
_FEW_STEPS = 4
_FALSE_DISCOVERIES = 0.025


@dataclass(frozen=True, eq=False)
class MetadataRanking(Result):
    """How well a similarity tells each column of the metadata. Every figure is from held-out items.

    Attributes
    ----------
    summary, notes
        The answer in plain words, and what to bear in mind.
    table : DataFrame
        A row per column and one for the label, best first. `score` is the balanced accuracy, or R² for a number.
        `skill` puts both on one scale, from 0 for guessing to 1 for perfect, with its 95% interval. `q_value` is the
        one-sided `p_value` corrected for the number of columns (Benjamini and Hochberg). `association` says how
        strongly the column goes with the label, from 0 to 1 (Cramér's V).
    skipped : dict
        The columns that cannot be scored, each with the reason.
    """

    summary: str
    table: pd.DataFrame
    skipped: dict[str, str]
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def _main_table(self) -> pd.DataFrame:
        return self.table[list(MAIN_COLUMNS)]


def rank_metadata(
    data: Dataset,
    metadata: pd.DataFrame | None = None,
    *,
    cv: int = 5,
    random_state: Any = 0,
    max_items: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> MetadataRanking:
    """Rank the columns of the metadata, such as site, sex or age, by how well the similarity tells each.

    Each column is checked on its own, with the data's groups kept together and within its strata.

    Parameters
    ----------
    data : Dataset
        The items and the similarity.
    metadata : DataFrame, optional
        A row per item: by id if its index holds all the ids, or else in order. By default, `data.metadata`.
    cv : int
        The number of folds.
    random_state, max_items, n_jobs, progress
        As in `check_goodness`.

    Returns
    -------
    MetadataRanking

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, site = make_blobs(90, random_state=0)
    >>> columns = pd.DataFrame({"sex": ["f", "m"] * 45, "site": site})
    >>> rank_metadata(Dataset.from_items(X, None), columns).table["column"].tolist()
    ['site', 'sex']
    """
    with reporting_to(progress), step(0.0, 0.2):
        cheap, rows = precompute_pairs(data, cv, max_items, True, n_jobs)
    columns = (rankable_columns(data) if metadata is None else _by_item(metadata, data)).iloc[rows]
    if not 0 < columns.shape[1] <= _MOST_COLUMNS:
        raise InputError(
            f"There are {columns.shape[1]:,} other columns, and the limit is {_MOST_COLUMNS}. Keep those that matter."
            if columns.shape[1]
            else "There are no other columns to rank. Give a labels file that has some, such as site, sex or age."
        )
    asked: list[pd.Series | None] = [None] if (cheap.codes >= 0).any() else []
    asked += [column for _, column in columns.items()]
    with reporting_to(progress), step(0.2, 1.0):
        found = list(run_each(_check, (cheap, cv, as_seed(random_state)), asked, n_jobs))
    skipped = {row["column"]: row["why"] for row in found if "why" in row}
    if not (scored := [row for row in found if "why" not in row]):
        raise InputError(f"No column can be scored. {' '.join(_skipped_notes(skipped))}")
    table = _ranked(pd.DataFrame(scored))
    notes = (*cheap.reading.notes, *_skipped_notes(skipped))
    return MetadataRanking(_summary(table), table, skipped, notes)


def rankable_columns(data: Dataset) -> pd.DataFrame:
    """Without those that the similarity compares: it tells them by construction."""
    return data.metadata.drop(columns=list(data._info.compared))


def _by_item(metadata: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    if not isinstance(metadata, pd.DataFrame):
        raise InputError(f"The metadata must be a DataFrame, not a {type(metadata).__name__}.")
    named = metadata.set_axis(metadata.index.astype(str))
    is_text = metadata.index.inferred_type == "string"
    if data.has_ids and (is_text or not isinstance(metadata.index, pd.RangeIndex)):
        is_known = pd.Index(data.ids).isin(named.index)
        if is_known.all() and named.index.is_unique:
            return named.loc[data.ids]
        if is_text:
            why = "repeats an id" if is_known.all() else f"lacks {name_some(data.ids[~is_known])}"
            raise InputError(f"The metadata's index {why}. Give one row for each id.")
    if len(metadata) != len(data):
        raise InputError(f"There are {len(data):,} items but {len(metadata):,} rows of metadata. Give one per item.")
    return metadata


def _check(shared: tuple[Dataset, int, int], column: pd.Series | None) -> dict[str, Any]:
    """None stands for the label."""
    data, cv, seed = shared
    name = THE_LABEL if column is None else str(column.name)
    try:
        with step(doing=f"Checking {name}"):
            tried = list(_relabelled(data, column))
            study = max((GoodnessStudy(own, cv, seed) for own in tried), key=lambda one: one.predictions.skill)
    except InputError as error:
        return {"column": name, "why": str(error).split(". ")[0].rstrip(".")}
    own, found = study.data, study.predictions
    low, high = (skill_of(end, found.chance) for end in found.interval)
    return {
        "column": name,
        "task": own.task,
        "items": len(found.scored),
        "verdict": study.verdict if column is None else found.verdict,
        "score": found.score,
        "chance": found.chance,
        "skill": found.skill,
        "skill_low": low,
        "skill_high": high,
        "p_value": min(len(tried) * found.estimate.p_value, 1.0),
        "association": np.nan if column is None else _association(data, column),
    }


def _relabelled(data: Dataset, column: pd.Series | None) -> Iterator[Dataset]:
    """Whole numbers may be a scale, such as years of age, or only names, such as those of runs. They give both."""
    if column is None:
        yield data
        return
    is_the_strata = (
        data.strata is not None and pd.Series(as_texts(column).to_numpy()).groupby(data.strata).nunique().max() <= 1
    )
    is_the_strata |= column.name == data._info.strata_column
    targets = replace(data._info, strata=None, strata_column=None) if is_the_strata else data._info
    texts, numbers = as_texts(column), as_scale(column)
    texts = texts.fillna("(blank)") if texts.nunique() == 1 else texts
    if (values := texts.nunique()) < 2:
        raise InputError("It has the same value throughout")
    is_fractional = numbers is not None and has_fractions(numbers) and values > 2
    by_task: dict[str, Any] = {}
    if numbers is not None and (is_fractional or values > _FEW_STEPS):
        by_task["regression"] = numbers
    if not is_fractional and _LEAST_ITEMS_PER_VALUE * values <= texts.count() and values <= MOST_CLASSES:
        by_task["classification"] = texts
    if not by_task:
        raise InputError("Its values seldom repeat")
    for task, labels in by_task.items():
        new = gather_info(len(data), labels, None, None, None, task)
        yield data._with_info(replace(targets, classes=new.classes, codes=new.codes, values=new.values))


def _association(data: Dataset, column: pd.Series) -> float:
    rows = np.flatnonzero(data.codes >= 0)
    return association(column, label_codes(data), rows)[1] if len(rows) else np.nan


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    from scipy.stats import false_discovery_control

    table.insert(table.columns.get_loc("p_value") + 1, "q_value", false_discovery_control(table["p_value"]))
    return table.sort_values("skill", ascending=False, kind="stable", ignore_index=True)


def is_told(table: pd.DataFrame) -> pd.Series:
    return table["q_value"] < _FALSE_DISCOVERIES


def _summary(table: pd.DataFrame) -> str:
    others = table[table["column"] != THE_LABEL]
    told = others[is_told(others)]
    if told.empty:
        return "The similarity is not shown to tell any other column better than guessing."
    sentences = [
        f"The similarity tells {len(told):,} of the {len(others):,} other columns better than guessing.",
        f"It tells {told['column'].iloc[0]!r} best.",
    ]
    for of_label in table.loc[table["column"] == THE_LABEL, "skill"]:
        ahead = told.loc[told["skill"] > of_label, "column"].tolist()
        sentences.append(
            f"The label ranks below {name_some(ahead, 3)}." if ahead else "The label ranks above them all."
        )
    return " ".join(sentences)


def _skipped_notes(skipped: dict[str, str]) -> list[str]:
    reasons = dict.fromkeys(skipped.values())
    return [f"Not ranked: {name_some([n for n in skipped if skipped[n] == why], 10)}. {why}." for why in reasons]
