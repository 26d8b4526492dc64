"""The Compare page's first tab: several similarities ranked, side by side, and mixed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from simlearn import plots
from simlearn.data import Dataset
from simlearn.evaluate.costly import plan_pairs
from simlearn.io.writing import to_csv
from simlearn.plots.compare import early_ranking
from simlearn.progress import step
from simlearn.results.metrics import METRIC_OF
from simlearn.studies.compare.result import (
    MIX,
    MIX_IS_OPTIMISTIC,
    MOST_ITEMS_IN_A_MATRIX,
    Comparison,
    for_display,
    main_columns,
    named_as_for_classes,
)
from simlearn.studies.compare.run import ComparisonStudy, compare_similarities
from simlearn.studies.compare.scoring import SimilarityScore
from simlearn.ui.state import choices, loading, work
from simlearn.ui.state.requests import Request
from simlearn.ui.views import compare_inputs
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code

_QUICK_ITEMS_TIMES_CLASSES = 15_000
_SCORES_KEPT = 64
_COUNT, _COUNTS, _USUAL_COUNT = "compared at", (5, 10, 20, 30, 50, 100, 200), 50


def draw(top: Any) -> None:
    base = replace(loading.current().request, mixed=())
    chosen = compare_inputs.choose(base)
    if len(chosen) < 2:
        top.info(
            "Choose or add a second similarity of the same items, to see which is best and whether a mix is better."
        )
        return
    datasets = {name: data for name, (_, data) in chosen.items()}
    count, first = choices.chosen(_COUNT, _USUAL_COUNT), next(iter(datasets.values()))
    what, plans = _what(datasets, count), _long_plans(datasets)
    is_quick = not plans and len(first) * (len(first.classes) or 3) * len(datasets) <= _QUICK_ITEMS_TIMES_CLASSES
    if not work.go_ahead(first, what, is_quick, "Compare them"):
        waiting = "This takes a while: each is checked and made a model, and then all are combined."
        top.info(show.literal(" ".join([waiting, *(plan.estimate for plan in plans)])))
        _choose_count()
        return
    picture, metric = st.empty(), METRIC_OF[first.task]

    def preview(checked: pd.DataFrame) -> None:
        name, score = named_as_for_classes(checked).loc[0, ["name", "check_accuracy"]]
        lead = f"So far {name!r} ranks first, with {metric.one} of {metric.text(score)}."
        with top:
            show.answer(f"{lead} The {'other similarities' if len(checked) < len(datasets) else 'models'} follow.")
        with picture:
            show.figure(early_ranking(checked, first.task), key=f"ranking of {len(checked)}")

    study, result = _comparison(datasets, count, preview)
    with top:
        show.answer(result.summary)
    with picture:
        show.figure(plots.ranking(result))
    st.caption(
        "Further right is better, and lines are 95% intervals. **all** is one model that sees them side by side. "
        f"**mix** is their weighted mean. They share {len(result.mix):,} items, matched by "
        f"{'id' if first.has_ids else 'position'}."
    )
    _mix(result, replace(base, mixed=tuple((name, request) for name, (request, _) in chosen.items())))
    show.table(for_display(result.ranking()), "comparison", "The ranking", shown=main_columns(result.task))
    _choose_count()
    show.notes(result.notes)

    st.subheader("What each contributes", anchor=False)
    if work.go_ahead(first, (what, "drop costs"), False, "Measure the cost of dropping each"):
        result = work.result(first, (what, "drop costs"), lambda: study.add_drop_costs(result))
    show.figure(plots.contributions(result))
    _tables(result, datasets)
    options = {"n_landmarks": count, "drop_costs": "drop_cost" in named_as_for_classes(result.contributions)}
    snippets.show(
        *snippets.datasets({name: request for name, (request, _) in chosen.items()}),
        snippets.call(
            "comparison", compare_similarities, Code("datasets"), **options, max_items=snippets.max_items(study.whole)
        ),
        "print(comparison.summary)",
        "print(comparison.ranking())",
        "figure = sl.plots.ranking(comparison)",
        loads=False,
    )


def as_first_offered(base: Request) -> None:
    """Compute what the page opens with."""
    requests, offered = compare_inputs.on_offer(base)
    _comparison({name: loading.dataset_of(requests[name]) for name in offered}, _USUAL_COUNT)


def _comparison(
    datasets: dict[str, Dataset], count: int, preview: Callable[[pd.DataFrame], None] | None = None
) -> tuple[ComparisonStudy, Comparison]:
    first = next(iter(datasets.values()))

    def compare() -> tuple[ComparisonStudy, Comparison]:
        share, n_jobs = (0.5, -1) if _long_plans(datasets) else (0.0, None)
        with step(0.0, share):
            study = ComparisonStudy(datasets, count, n_jobs=n_jobs)
        with step(share, 1.0):
            return study, study.report(known=known, so_far=work.publish)

    # Adding a fifth similarity must not score the first four again.
    known: dict[str, SimilarityScore] = work.result(first, ("similarity scores", count), dict)
    if len(known) > _SCORES_KEPT:
        known.clear()
    return work.result(first, _what(datasets, count), compare, preview)


def _what(datasets: dict[str, Dataset], count: int) -> Any:
    return "comparison", count, [(name, data.digest) for name, data in datasets.items()]


def _long_plans(datasets: dict[str, Dataset]) -> list[Any]:
    return [plan for data in datasets.values() if (plan := plan_pairs(data)) is not None and plan.is_long]


def _choose_count() -> None:
    about = "All have the same random landmarks and an L1 learner, as in Theorem 4. The ranking does not depend on it."
    title = "Landmarks of each model here"
    st.select_slider(title, _COUNTS, _USUAL_COUNT, help=about, width=400, **choices.kept(_COUNT))


def _mix(result: Comparison, request: Request) -> None:
    found, metric = result.goodness[MIX], METRIC_OF[result.task]
    sentence = f"The mix is **{found.verdict}**, with {metric.one} of {metric.text(found.score)}."
    if found.task == "classification":
        sentence += (
            f" For {show.literal(repr(str(found.focus.label)))}, its held-out (ε, γ, τ) is "
            f"**({found.epsilon:.2f}, {found.gamma:g}, {found.tau:.2g})**."
        )
    st.markdown(sentence)

    def use() -> None:
        work.fetch(request.key, lambda: result.mix)
        loading.want(request)

    is_too_large = len(result.mix) > MOST_ITEMS_IN_A_MATRIX
    with st.container(horizontal=True):
        st.button(
            "Use the mix on every page",
            on_click=use,
            disabled=loading.current().request.key == request.key,
            help="Their held-out figures fit its weights again without each fold. The sidebar's Data menu leads back.",
        )
        show.download_file(
            "Download it as a matrix",
            lambda: to_csv(result.mix_matrix().reset_index(names="")),
            "mix.csv",
            "secondary",
            disabled=is_too_large,
            help=f"A matrix has at most {MOST_ITEMS_IN_A_MATRIX:,} items." if is_too_large else None,
        )
    st.caption(show.literal(MIX_IS_OPTIMISTIC))


def _tables(result: Comparison, datasets: dict[str, Dataset]) -> None:
    with st.expander("How the items were matched, and every figure"):
        show.table(
            result.overlap.assign(read_as=[data.compared_by for data in datasets.values()]),
            "overlap",
            "The items of each",
        )
        st.caption(
            f"Gains in the verdict's score are over {show.literal(repr(result.best))}, and in the model's over "
            f"{show.literal(repr(result.most_accurate))}, item by item. "
            "A difference whose interval includes 0 is not significant."
        )
        show.table(for_display(result.ranking()), "comparison_in_full", "The ranking in full")
        show.table(result.contributions, "contributions", "What each contributes")
