"""What the pages ask of the library. Each result is computed once, for the pages, the report and the head start."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn.evaluate.costly import PairPlan, plan_pairs, precompute_pairs
from simlearn.studies.diagnosis.previews import Previews, previews_of
from simlearn.studies.diagnosis.run import Diagnosis, diagnose_study, review_study
from simlearn.studies.diagnosis.suspects import NEIGHBOURS, ItemReview, neighbours_of
from simlearn.studies.embedding import landmarks_of
from simlearn.studies.goodness.check import permutation_p_value
from simlearn.studies.goodness.kernel_check import KernelGoodness, check_kernel
from simlearn.studies.goodness.pair_check import PairGoodness, check_pairs, single_transfer
from simlearn.studies.goodness.permanova import Permanova, permanova
from simlearn.studies.goodness.study import GoodnessStudy
from simlearn.studies.goodness.theorem_counts import theorem_counts
from simlearn.studies.goodness.verdict_text import beyond_the_check
from simlearn.ui.state import loading, work
from simlearn.ui.state.workspace import chosen
from simlearn.ui.widgets import show

if TYPE_CHECKING:
    from simlearn.studies.embedding import EmbeddingView
    from simlearn.studies.goodness.result import ClassGoodness, Goodness, SharpenedGoodness
    from simlearn.studies.item_map import ItemMap
    from simlearn.studies.overview import Overview
    from simlearn.studies.sweep.result import Sweep

Options = dict[str, Any]

PERMUTATIONS = 99
_SECONDS_FOR_A_MAP, _QUICK_FOR_TSNE = 20, 2_000


def precomputed(data: sl.Dataset, unlabelled: bool = False) -> sl.Dataset | None:
    """The data to study. A costly similarity's pairs are computed first; None while a long run waits for its button."""
    plan = plan_pairs(data, unlabelled=unlabelled)
    if plan is None:
        return data
    what, n_jobs = ("all pairs", len(plan.rows)), -1 if plan.is_long else None
    if plan.is_long and not work.is_known(data, what):
        slot = st.empty()
        with slot.container():
            st.info(show.literal(" ".join([plan.estimate, *plan.notes, "It is done once, on every core."])))
            if not st.button("Compare the items", type="primary"):
                return None
        slot.empty()
    return work.result(data, what, lambda: precompute_pairs(data, unlabelled=unlabelled, n_jobs=n_jobs)[0])


def at_hand(data: sl.Dataset) -> sl.Dataset | None:
    """The same without the button, and None for data without labels."""
    plan = plan_pairs(data)
    is_waiting = plan is not None and plan.is_long and not work.is_known(data, ("all pairs", len(plan.rows)))
    return None if is_waiting or (data.codes < 0).all() else precomputed(data)


def outcomes(data: sl.Dataset) -> pd.DataFrame:
    """What the check made of each held-out item, by id. It is empty where there is no check to be had.

    For classes: margin, looks_like and error (1 if wrong). For a number: prediction, residual and its square as error.
    """
    try:
        if (studied := at_hand(data)) is None:
            return pd.DataFrame({"error": []})
        items = review(studied).items.set_index("id")
    except sl.InputError:
        return pd.DataFrame({"error": []})
    if data.task == "regression":
        return items[["prediction", "residual"]].assign(error=items["residual"] ** 2)
    error = 1.0 * (items["looks_like"] != items["label"])
    return items[["looks_like"]].assign(margin=goodness(studied).overall.margins, error=error)


def item_map(data: sl.Dataset, method: str = "pcoa") -> ItemMap:
    return work.result(work.Unlabelled.of(data), ("map", method), lambda: sl.map_items(data, method))


def should_map(data: sl.Dataset, method: str, button: str) -> bool:
    is_slow = data.costly and len(data) ** 2 * data.seconds_per_pair > _SECONDS_FOR_A_MAP
    is_quick = not is_slow and (method == "pcoa" or len(data) <= _QUICK_FOR_TSNE)
    return work.should_run(work.Unlabelled.of(data), ("map", method), is_quick, button)


def landmarks(data: sl.Dataset, recipe: Options) -> list[str]:
    return work.result(data, ("landmarks", recipe), lambda: landmarks_of(data, **recipe))


def permanova_of(data: sl.Dataset) -> Permanova:
    return work.result(data, "permanova", lambda: permanova(goodness_study(data).held_out))


def max_items(data: sl.Dataset, unlabelled: bool = False) -> int | None:
    """The size of a slow similarity's sample, which would otherwise depend on the machine."""
    plan = plan_pairs(data, unlabelled=unlabelled)
    return len(plan.rows) if plan is not None and plan.notes and plan.landmarks is None else None


def long_plan(data: sl.Dataset) -> PairPlan | None:
    """That of a costly similarity's pairs, if they take long enough to ask first."""
    plan = plan_pairs(data)
    return plan if plan is not None and plan.is_long else None


def overview(data: sl.Dataset) -> Overview:
    return work.result(data, "overview", lambda: sl.overview(data))


def goodness_study(data: sl.Dataset) -> GoodnessStudy:
    return work.result(data, "goodness study", lambda: GoodnessStudy(data))


def goodness(data: sl.Dataset) -> Goodness:
    """The check with its defaults."""
    return work.result(data, "goodness", lambda: goodness_study(data).report())


def beside_the_check(data: sl.Dataset, model_score: float) -> tuple[str, ...]:
    """What to say if the model does clearly better. Some data has a model but no check."""
    try:
        return beyond_the_check(goodness(data), model_score)
    except sl.InputError:
        return ()


def p_by_shuffling(data: sl.Dataset) -> float:
    return work.result(data, "permutations", lambda: permutation_p_value(goodness_study(data), PERMUTATIONS))


def was_shuffled(data: sl.Dataset) -> bool:
    return work.is_known(data, "permutations")


def class_goodness(data: sl.Dataset, code: int, gamma: float, tau: float) -> ClassGoodness:
    study = goodness_study(data)
    work.result(data, ("margins", code, tau), lambda: study.r.margins([study.r.task(code, tau)]))
    return study.of_class(code, gamma, tau)


def sharpened(data: sl.Dataset, code: int) -> SharpenedGoodness:
    return work.result(data, ("sharpened", code), lambda: goodness_study(data).sharpened(code))


def epsilon_curves(data: sl.Dataset, code: int) -> pd.DataFrame:
    return work.result(data, ("curves", code), lambda: goodness_study(data).curves(code))


def pair_goodness(data: sl.Dataset, code: int, transfer: str, loss: str = "hinge") -> PairGoodness:
    function = single_transfer(transfer, loss)
    assert function is not None
    return work.result(
        data,
        ("pairs", code, transfer, loss),
        lambda: check_pairs(goodness_study(data).r, code, function, loss),
    )


def kernel_goodness(data: sl.Dataset, code: int) -> KernelGoodness:
    return work.result(data, ("kernel", code), lambda: check_kernel(goodness_study(data).r, code))


def theorems(data: sl.Dataset) -> pd.DataFrame:
    """The landmarks that each theorem asks for, for the hardest class."""
    found = goodness(data)
    code = found.per_class["class"].tolist().index(found.focus.label)
    return theorem_counts(replace(found, pair_goodness=pair_goodness(data, code, "ramp:5")))


def review(data: sl.Dataset) -> ItemReview:
    """The quick part of the diagnosis, without the next steps."""
    found = goodness(data)
    return work.result(data, "review", lambda: review_study(goodness_study(data), found))


def diagnosis(data: sl.Dataset, loaded: sl.Dataset) -> Diagnosis:
    found, reviewed = goodness(data), review(data)
    return work.result(
        data, "diagnosis", lambda: diagnose_study(goodness_study(data), found, review=reviewed, loaded=loaded)
    )


def neighbours(data: sl.Dataset, item: str) -> pd.DataFrame:
    """Not kept as a result: a visitor opens many cards, and they would push the studies out."""
    return neighbours_of(data, [item], NEIGHBOURS)[0]


def previews() -> Previews | None:
    """From the data as loaded, since a page may have been handed only a costly similarity's matrix."""
    request, data = loading.current().request, loading.current().data
    if request.sample is not None and request.sample.pictures is not None:
        pictures = _pictures(request.sample.pictures)
        if pictures is not None and pd.Index(data.ids).isin(pictures.data.ids).all():
            return pictures
    return work.fetch((data.digest, "previews"), lambda: previews_of(data, data.origin.item_shape))


@cache
def _pictures(path: Path) -> Previews | None:
    return previews_of(sl.Dataset.from_items(pd.read_csv(path, index_col=0), None))


def embedding(
    data: sl.Dataset, recipe: Options, preview: Callable[[EmbeddingView], None] | None = None
) -> EmbeddingView:
    return work.result(
        data, ("embedding", recipe), lambda: sl.view_embedding(data, **recipe, so_far=work.publish), preview
    )


def sweep(data: sl.Dataset, options: Options, preview: Callable[[Sweep], None] | None = None) -> Sweep:
    return work.result(
        data, ("sweep", options), lambda: sl.sweep_landmarks(data, **options, so_far=work.publish), preview
    )


def with_baselines(data: sl.Dataset, options: Options) -> Sweep:
    """After `sweep`, only the baselines are left to compute."""
    return work.result(data, ("baselines", options), lambda: sl.sweep_landmarks(data, **options, baselines=True))


def model(data: sl.Dataset, recipe: Options) -> sl.Model:
    return work.result(data, ("model", recipe), lambda: sl.fit(data, **recipe))


def report_html(recipe: Options) -> bytes | None:
    """Made of the pages' own results. None while a costly similarity waits for its button."""
    from simlearn.report.page import render
    from simlearn.report.result import gather

    loaded = loading.current()
    if (data := precomputed(loaded.data, recipe["unlabelled"])) is None:
        return None
    seen, checked, diagnosed = overview(data), goodness(data), diagnosis(data, loaded.data)
    has_baselines = chosen("baselines", True)
    curves = with_baselines(data, recipe) if has_baselines else sweep(data, recipe)
    settings = recipe | {"counts": "auto", "baselines": has_baselines, "cv": 5, "random_state": 0}
    gathered = gather(loaded.data, seen, checked, diagnosed, curves, embedding(data, recipe), item_map(data), settings)
    return render(gathered, loaded.request.title)
