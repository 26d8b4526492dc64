"""The Compare page's first tab: several similarities chosen, ranked, side by side, and mixed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.data.loading.several import titles
from simlearn.data.reading import Choice
from simlearn.io.writing import to_csv
from simlearn.plots.compare import early_ranking
from simlearn.progress import step
from simlearn.results.metrics import METRIC_OF
from simlearn.results.names import IN_A_COMPARISON
from simlearn.studies.compare.result import (
    MIX,
    MOST_ITEMS_IN_A_MATRIX,
    Comparison,
    for_display,
    main_columns,
    named_as_for_classes,
)
from simlearn.studies.compare.run import ComparisonStudy
from simlearn.ui.state import loading, menus, studies, work, workspace
from simlearn.ui.state.edits import is_about
from simlearn.ui.state.requests import File, LoadRequest
from simlearn.ui.state.workspace import Workspace, kept
from simlearn.ui.widgets import show, snippets, uploads
from simlearn.ui.widgets.snippets import Code

if TYPE_CHECKING:
    from simlearn.studies.compare.result import Entry

_QUICK_ITEMS_TIMES_CLASSES = 15_000
_SCORES_KEPT = 64
_QUICK_LANDMARKS = 100
_FROM_THE_SIDEBAR = ("n_landmarks", "class_weight")

_OFFERED_AT_FIRST = 3
_KINDS = ("similarity", "distance", "items")


def draw(top: Any) -> None:
    base = replace(loading.current().request, mixed=())
    chosen = _choose_similarities(base)
    if len(chosen) < 2:
        top.info(
            "Choose or add a second similarity of the same items, to see which is best and whether a mix is better."
        )
        return
    datasets = {name: data for name, (_, data) in chosen.items()}
    first = next(iter(datasets.values()))
    options = _options(first)
    what, plans = _what(datasets, options), list(filter(None, map(studies.long_plan, datasets.values())))
    is_quick = not plans and len(first) * (len(first.classes) or 3) * len(datasets) <= _QUICK_ITEMS_TIMES_CLASSES
    is_quick &= options["n_landmarks"] == "auto" or options["n_landmarks"] <= _QUICK_LANDMARKS
    if not work.should_run(first, what, is_quick, "Compare them"):
        waiting = "This takes a while: each is checked and made a model, and then all are combined."
        top.info(show.literal(" ".join([waiting, *(plan.estimate for plan in plans)])))
        return
    picture, metric = st.empty(), METRIC_OF[first.task]

    def preview(checked: pd.DataFrame) -> None:
        name, score = named_as_for_classes(checked).loc[0, ["name", "check_accuracy"]]
        lead = f"So far {name!r} ranks first, with {metric.one} of {metric.text(score)}."
        with top.container():  # shaped like the final answer, or its small print would stay behind
            show.answer(f"{lead} The {'other similarities' if len(checked) < len(datasets) else 'models'} follow.")
        with picture:
            show.figure(early_ranking(checked, first.task), key=f"ranking of {len(checked)}")

    study, result = _comparison(datasets, options, preview)
    requests = {name: request for name, (request, _) in chosen.items()}
    mixed = base.mixing(requests)
    with top.container():
        _answer(result, requests | {MIX: mixed})
    with picture:
        show.figure(plots.ranking(result))
    _captions(result, first)
    _mix(result, mixed)
    title = f"The ranking. Each score is {metric.one}."
    show.table(
        for_display(result.ranking()), "comparison", title, shown=main_columns(result.task), headings=IN_A_COMPARISON
    )
    show.notes(result.notes)

    st.subheader("What each contributes", anchor=False)
    if work.should_run(first, (what, "drop costs"), False, "Measure the cost of dropping each"):
        result = work.result(first, (what, "drop costs"), lambda: study.add_drop_costs(result))
    show.figure(plots.contributions(result))
    _tables(result, datasets)
    keywords = options | {"drop_costs": "drop_cost" in named_as_for_classes(result.contributions)}
    snippets.show(
        *snippets.datasets(requests),
        snippets.call(
            "comparison",
            sl.compare_similarities,
            Code("datasets"),
            **keywords,
            max_items=studies.max_items(study.whole),
        ),
        "print(comparison.summary)",
        "print(comparison.ranking())",
        "figure = sl.plots.ranking(comparison)",
        loads=False,
    )


def _answer(result: Comparison, requests: dict[str, LoadRequest]) -> None:
    """The answer, and the next step."""
    if result.advised is None:
        show.answer(result.summary)
    elif (request := requests[result.advised]).key == loading.current().request.key:
        show.answer(f"{result.summary} It is in use already, so you can go on to Predict.")
    else:
        show.answer(result.summary)
        about = "The sidebar's Data menu leads back."
        st.button("Use it on every page", type="primary", on_click=_use, args=[result, request], help=about)


def _use(result: Comparison, request: LoadRequest) -> None:
    if request.mixed and not request.edits:
        work.fetch(request.key, lambda: result.mix)
    loading.want(request)


def as_first_offered(base: LoadRequest) -> None:
    """Compute what the page opens with."""
    requests, offered = _on_offer(base)
    _comparison({name: loading.dataset_of(requests[name]) for name in offered}, _options(loading.dataset_of(base)))


def _options(data: sl.Dataset) -> studies.Options:
    return {name: menus.recipe(data)[name] for name in _FROM_THE_SIDEBAR}


def _comparison(
    datasets: dict[str, sl.Dataset], options: studies.Options, preview: Callable[[pd.DataFrame], None] | None = None
) -> tuple[ComparisonStudy, Comparison]:
    first = next(iter(datasets.values()))

    def compare() -> tuple[ComparisonStudy, Comparison]:
        share, n_jobs = (0.5, -1) if any(map(studies.long_plan, datasets.values())) else (0.0, None)
        with step(0.0, share):
            study = ComparisonStudy(datasets, **options, n_jobs=n_jobs)
        with step(share, 1.0):
            return study, study.report(known=known, so_far=work.publish)

    # Adding a fifth similarity must not score the first four again.
    known: dict[str, Entry] = work.result(first, ("similarity scores", options), dict)
    if len(known) > _SCORES_KEPT:
        known.clear()
    return work.result(first, _what(datasets, options), compare, preview)


def _what(datasets: dict[str, sl.Dataset], options: studies.Options) -> Any:
    return "comparison", options, [(name, data.digest) for name, data in datasets.items()]


def _captions(result: Comparison, first: sl.Dataset) -> None:
    st.caption(
        "Further right is better, and lines are 95% intervals. **mix** is a weighted mean of the similarities, and "
        "**all** uses them side by side. The **check** may compare an item with every training item, and the "
        f"**model** only with its landmarks. The similarities share {len(result.mix):,} items, matched by "
        f"{'id' if first.has_ids else 'position'}."
    )
    recipe = menus.recipe(first)
    if any(recipe[name] != usual for name, usual in menus.defaults(first).items() if name not in _FROM_THE_SIDEBAR):
        show.notes(["Compare uses the default model. From the sidebar it takes only the landmarks and the aim."])


def _mix(result: Comparison, request: LoadRequest) -> None:
    found, metric = result.goodness[MIX], METRIC_OF[result.task]
    sentence = f"The check finds the mix **{found.verdict}**, with {metric.one} of {metric.text(found.score)}."
    if found.task == "classification":
        sentence += (
            f" For {show.literal(repr(str(found.focus.label)))}, its held-out (ε, γ, τ) is "
            f"**({found.epsilon:.2f}, {found.gamma:g}, {found.tau:.2g})**."
        )
    st.markdown(sentence)

    is_too_large = len(result.mix) > MOST_ITEMS_IN_A_MATRIX
    with st.container(horizontal=True):
        st.button(
            "Use the mix on every page",
            on_click=_use,
            args=[result, request],
            disabled=loading.current().request.key == request.key,
            help="Their held-out figures fit its weights again without each fold. The sidebar's Data menu leads back.",
        )
        show.download_file(
            "Download it as a matrix",
            lambda: to_csv(result.mix_matrix().reset_index()),
            "mix.csv",
            "secondary",
            disabled=is_too_large,
            help=f"A matrix has at most {MOST_ITEMS_IN_A_MATRIX:,} items." if is_too_large else None,
        )


def _tables(result: Comparison, datasets: dict[str, sl.Dataset]) -> None:
    with st.expander("How the items were matched, and every figure"):
        show.table(
            result.overlap.assign(read_as=[data.compared_by for data in datasets.values()]),
            "overlap",
            "The items of each",
        )
        st.caption(
            f"Gains in the check's score are over {show.literal(repr(result.best))}, and in the model's over "
            f"{show.literal(repr(result.most_accurate))}, item by item. "
            "A difference whose interval includes 0 is not significant."
        )
        show.table(for_display(result.ranking()), "comparison_in_full", "The ranking in full", headings=IN_A_COMPARISON)
        show.table(result.contributions, "contributions", "What each contributes")


def _on_offer(base: LoadRequest) -> tuple[dict[str, LoadRequest], list[str]]:
    """The similarities by name, and the names of those that are chosen at first. `base` is the data before any mix."""
    data = loading.dataset_of(base)
    added = workspace.current().added.get(base.file, {})
    files = [*base.others, *added]
    names = titles([file.name for file in (base.file, *files)])
    own = _own_similarities(base, data, names[0] if files or data.measure is None else None)
    lender = replace(base, edits=tuple(edit for edit in base.edits if is_about(edit, data)))
    others = {name: lender.beside(file, added.get(file, {})) for name, file in zip(names[1:], files, strict=True)}
    cheap = [name for name, one in own.items() if one is base or not menus.is_costly(one.options["similarity"])]
    return own | others, [cheap[0], *others] if others else cheap[:_OFFERED_AT_FIRST]


def _choose_similarities(base: LoadRequest) -> dict[str, tuple[LoadRequest, sl.Dataset]]:
    """The chosen similarities that could be read, by name."""
    data, added = loading.dataset_of(base), workspace.current().added.get(base.file, {})
    requests, offered = _on_offer(base)
    menu, more = st.columns([5, 1], vertical_alignment="bottom")
    chosen = menu.multiselect(
        "Similarities",
        list(requests),
        offered,
        help="Other functions over your table, and any files that you add.",
        **kept(f"compared {base.file.version} {list(requests)}"),
    )
    with more.popover("Add files", icon=":material/add:", width="stretch"):
        _added_files(base.file, added, data)
    found = {}
    for name in chosen:
        try:
            found[name] = requests[name], loading.dataset_of(requests[name])
        except sl.InputError as error:
            st.warning(f"**{show.literal(name)}** is left out. {show.literal(str(error))}", icon=":material/error:")
            if isinstance(error, sl.ChoiceNeeded) and (file := requests[name].file) in added:
                _option(Choice(error.option, f"Choose the {error.option}", "", None, error.choices), file, added[file])
    return found


def _own_similarities(base: LoadRequest, data: sl.Dataset, title: str | None) -> dict[str, LoadRequest]:
    """The one in use first. They carry the file's `title` where other files stand beside them."""
    if data.measure is None:
        return {str(title): base}
    suitable = next((choice.options for choice in data.reading.choices if choice.option == "similarity"), ())
    others = {name: base.with_option("similarity", name) for name in suitable if name != data.measure.name}
    if title is None:
        return {data.measure.name: base, **others}
    return {title: base, **{f"{title} {name}": request for name, request in others.items()}}


def _added_files(base: File, added: dict[File, dict[str, str]], data: sl.Dataset) -> None:
    def take(space: Workspace, file: File) -> None:
        space.added.setdefault(base, {}).setdefault(file, {})

    def remove(file: File) -> None:
        added.pop(file, None)

    matched = "by id, in any order" if data.has_ids else "by position, since your data has no ids"
    about = f"More matrices or tables of the same items. They are matched {matched}, and need no labels."
    uploads.uploader(about, "more similarities", take, accept_multiple_files=True)
    for file, options in added.items():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _option(Choice("kind", f"{file.name} holds", "", None, _KINDS), file, options, "listed")
            st.button("Remove", key=f"remove {file}", on_click=remove, args=[file])


def _option(choice: Choice, file: File, options: dict[str, str], place: str = "asked") -> None:
    choice = replace(choice, value=options.get(choice.option))
    key = f"{place} {choice.option} {choice.value} {file}"

    def change() -> None:
        options.pop(choice.option, None)
        if (value := st.session_state[key]) is not None:
            options[choice.option] = value

    index = choice.options.index(choice.value) if choice.value in choice.options else None
    placeholder = "as the file says" if place == "listed" else None
    st.selectbox(show.literal(choice.title), choice.options, index, key=key, on_change=change, placeholder=placeholder)
