"""The Compare page's tuning tab: is another value of the similarity's parameter better?"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.data import Combination
from simlearn.studies.tune.grid import Members, members_of, shown, tunable_parameters
from simlearn.studies.tune.run import tune
from simlearn.ui.state import loading, work
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code

if TYPE_CHECKING:
    from simlearn.studies.tune.result import Tuning

# Items x tasks x values.
_QUICK_FITS, _FITS_WORTH_WORKERS = 4_500, 30_000
_QUICK_SECONDS_OF_PAIRS = 2


def draw(data: sl.Dataset, top: Any) -> None:
    if reason := _why_not(data):
        top.info(reason)
        return
    data = loading.dataset_of(replace(loading.current().request, tuned=None))
    try:
        choice = _choose(data)
        tuning = _tuning(data, *choice)
    except sl.InputError as error:
        top.warning(show.literal(str(error)))
        return
    if tuning is None:
        top.info("Each value is checked on held-out items, and each fold then picks one from its training items alone.")
        return
    with top:
        show.answer(tuning.summary, "good" if tuning.change == "better" else None)
    _offer(data, tuning)
    show.figure(plots.family_curve(tuning))
    st.caption(
        "The band is a 95% interval. The curve's highest point is optimistic, as it is picked on the items that "
        "score it; the dashed line is not."
    )
    show.notes(tuning.notes)
    with st.expander("As a table"):
        by_the_paper = "its ε and B" if data.task == "regression" else "(ε, γ, τ) for the hardest class"
        show.table(tuning.to_frame(), "family", f"Each value, with {by_the_paper}")
    values = tuning.curve["value"].tolist()
    plan = _members(data, *choice).plan()
    sampled = len(plan.rows) if plan is not None and plan.notes else None
    snippets.show(
        snippets.call("tuning", sl.tune_similarity, Code("data"), tuning.parameter, values, max_items=sampled),
        "print(tuning.summary)",
        "figure = sl.plots.family_curve(tuning)",
    )


def _why_not(data: sl.Dataset) -> str | None:
    if isinstance(data, Combination):
        return "A mix has no one parameter. Go back to a single similarity to tune it, and mix afterwards."
    if data.measure is None:
        return (
            "A matrix is fixed, so it has no parameter to tune. Load the items themselves (a table, sequences or "
            "series), such as the sample of breast tumours; or make a matrix for each value, and rank those."
        )
    try:
        tunable_parameters(data)
    except sl.InputError as error:
        return show.literal(str(error))
    return None


def _tuning(data: sl.Dataset, parameter: str, values: list[str] | None) -> Tuning | None:
    """None while a long run waits for its button."""
    members = _members(data, parameter, values)
    what = "tuning", parameter, members.values
    with st.spinner("Timing each value"):
        plan = members.plan()
    fits = int((data.codes >= 0).sum()) * (1 if len(data.classes) <= 2 else len(data.classes)) * len(members.values)
    is_quick = fits <= _QUICK_FITS and (plan is None or plan.seconds <= _QUICK_SECONDS_OF_PAIRS)
    if not work.should_run(data, what, is_quick, f"Try {len(members.values)} values"):
        if plan is not None:
            st.caption(show.literal(" ".join([f"Over all values: {plan.estimate}", *plan.notes])))
        return None
    n_jobs = -1 if (fits > _FITS_WORTH_WORKERS if plan is None else plan.is_long) else None
    return work.result(data, what, lambda: tune(members, n_jobs=n_jobs))


def _members(data: sl.Dataset, parameter: str, values: list[str] | None) -> Members:
    return work.result(data, ("members", parameter, values), lambda: members_of(data, parameter, values))


def _choose(data: sl.Dataset) -> tuple[str, list[str] | None]:
    assert data.measure is not None
    name = data.measure.name
    about = {parameter.name: parameter.description for parameter in data.measure.parameters.values()}
    for_parameter, for_values = st.columns([1, 3])
    parameter = for_parameter.selectbox(
        "Parameter", tunable_parameters(data), help=show.meanings(about), **kept(f"tune {name}")
    )
    typed = for_values.text_input(
        "Values",
        placeholder=", ".join(map(shown, members_of(data, parameter).values)),
        help="Separated by commas. The current value is always tried too.",
        **kept(f"tune {loading.current().request.title} {name} {parameter}"),
    )
    return parameter, typed.replace(",", " ").split() or None


def _offer(data: sl.Dataset, tuning: Tuning) -> None:
    if tuning.value == tuning.current:
        return
    request = loading.current().request
    tuned = replace(request, tuned=(tuning.parameter, tuple(tuning.curve["value"].tolist())))

    def use() -> None:
        work.fetch(tuned.key, lambda: data.with_params(tuning.params))
        loading.want(tuned)

    with st.container(horizontal=True, vertical_alignment="center"):
        title = show.literal(f"Use {tuning.parameter} = {shown(tuning.value)}")
        kind: Literal["primary", "secondary"] = "primary" if tuning.change == "better" else "secondary"
        st.button(title, type=kind, on_click=use, disabled=request.key == tuned.key)
        st.caption(
            "It is in use." if request.key == tuned.key else "Every page then chooses it again inside each fold."
        )
