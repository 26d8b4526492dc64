"""The Compare page's tuning tab: is another value of the similarity's parameter better?"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.data import Combination
from simlearn.studies.tune.grid import Members, members_of, shown, tunable_parameters
from simlearn.studies.tune.run import tune
from simlearn.ui.state import loading, work, workspace
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code

if TYPE_CHECKING:
    from simlearn.studies.tune.result import Tuning

# Items x tasks x values.
_QUICK_FITS, _FITS_WORTH_WORKERS = 4_500, 30_000
_QUICK_SECONDS_OF_PAIRS = 2
_HEIGHT = 270
_TUNABLE_SAMPLE = "breast_cancer.csv"


def draw(data: sl.Dataset, top: Any) -> None:
    if reason := _why_not(data):
        with top:
            show.answer(reason)
        datasets = workspace.current().datasets
        key = next(key for key, one in datasets.loaded.items() if one.sample and one.file.name == _TUNABLE_SAMPLE)
        title = f"Try it on a sample: {datasets.loaded[key].title}"
        st.button(title, on_click=lambda: workspace.current().datasets.switch(workspace.tab(), key))
        return
    data = loading.dataset_of(replace(loading.current().request, tuned=None))
    try:
        choice = _choose(data)
        tuning = _tuning(data, *choice)
    except sl.InputError as error:
        top.warning(show.prose(str(error)))
        return
    if tuning is None:
        top.info("Each value is checked on held-out items, and each fold then picks one from its training items alone.")
        return
    helps = tuning.change == "better" and tuning.confounder is None
    with top:
        show.answer(tuning.summary, "good" if helps else None)
    if helps:
        _offer(data, tuning, is_advised=True)
    show.figure(plots.family_curve(tuning).update_layout(height=_HEIGHT))
    st.caption(
        "The band is a 95% interval. The curve's highest point is optimistic, as it is picked on the items that "
        "score it; the dashed line is not."
    )
    if not helps:
        _offer(data, tuning, is_advised=False)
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
            "Your similarity is a finished matrix, so it has no parameter to tune. Load the items themselves (a table, "
            "sequences or series); or make a matrix for each value, and rank those."
        )
    try:
        tunable_parameters(data)
    except sl.InputError as error:
        return str(error)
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
        help="Separated by commas or spaces, with a point for decimals. The current value is always tried too.",
        **kept(f"tune {loading.current().request.title} {name} {parameter}"),
    )
    if known := data.measure.parameters.get(parameter):
        st.caption(f"**{parameter}:** {show.literal(known.description)}.")
    return parameter, _values_in(typed, is_whole=known is not None and known.type is int) or None


def _values_in(typed: str, is_whole: bool) -> list[str]:
    """Many people write decimals with a comma, so one that could be read both ways is refused."""
    values = []
    for word in re.split(r"[\s;]+", typed):
        parts = [part for part in word.split(",") if part]
        if len(parts) > 1 and all(re.fullmatch(r"[-+]?\d+", part) for part in parts):
            # Nobody lists a value twice, or starts one with a needless zero.
            is_odd = len(set(parts)) < len(parts) or any(re.match(r"0\d", part) for part in parts)
            if is_odd or (len(parts) == 2 and not is_whole):
                doubt = "could be one number or two" if len(parts) == 2 else "can be read in several ways"
                raise sl.InputError(
                    f"{','.join(parts)!r} {doubt}. Write decimals with a point, and thousands without a comma. "
                    "Between values, put a space after the comma."
                )
        values += parts
    return values


def _offer(data: sl.Dataset, tuning: Tuning, is_advised: bool) -> None:
    if tuning.value == tuning.current:
        return
    request = loading.current().request
    tuned = replace(request, tuned=(tuning.parameter, tuple(tuning.curve["value"].tolist())))

    def use() -> None:
        work.fetch(tuned.key, lambda: data.with_params(tuning.params))
        loading.want(tuned)

    with st.container(horizontal=True, vertical_alignment="center"):
        title = show.literal(f"Use {tuning.parameter} = {shown(tuning.value)}{'' if is_advised else ' anyway'}")
        is_in_use = request.key == tuned.key
        st.button(title, type="primary" if is_advised else "secondary", on_click=use, disabled=is_in_use)
        doubt = "" if is_advised else "It is not shown to be better. "
        st.caption("It is in use." if is_in_use else f"{doubt}Every page then chooses it again inside each fold.")
