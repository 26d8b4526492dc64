"""The tab of the Goodness page that follows the papers, for one class against the rest."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.results import glossary
from simlearn.results.names import menu_name
from simlearn.studies.goodness.result import hardest_first
from simlearn.ui.state import menus, studies
from simlearn.ui.state.workspace import chosen, kept
from simlearn.ui.widgets import picking, show
from simlearn.ui.widgets.snippets import TabCode

if TYPE_CHECKING:
    from simlearn.studies.goodness.result import ClassGoodness, Goodness

_GAMMA_FACTORS = (0.1, 0.25, 0.5, 0.75, 1.5, 2, 3, 5, 10, 20)
_FORMS = {"epsilon": "the items that miss", "hinge": "how far they miss (hinge)"}


def class_by_class(data: sl.Dataset, result: Goodness) -> TabCode:
    views = {
        "Every class": classes,
        "Margins": margins,
        "ε against γ": curves,
        "The set R": representatives,
        "Pairs (Kar and Jain)": pairs,
        "As a kernel": kernel,
    }
    name = st.radio("Show", list(views), horizontal=True, label_visibility="collapsed", **kept("class_view"))
    return views[name](data, result)


def classes(_: sl.Dataset, result: Goodness) -> TabCode:
    first = ["class", "items", "recall", "precision", "nearest_class", "pair_error"]
    table = hardest_first(result.per_class)
    show.table(table, "per_class", "Each class, hardest first", shown=[*first, *table.columns.drop(first)])
    st.caption(
        "The verdict rests on the mean recall. The errors and (ε, γ, τ) are those of R on the similarity as it is, for "
        "each class against the rest."
    )
    if len(result.merged):
        show.table(result.merged, "merged_classes", "Pairs of classes that it confuses")
    return TabCode(["print(goodness.per_class)"])


def margins(data: sl.Dataset, result: Goodness) -> TabCode:
    for_picture, for_controls = st.columns([5, 2], gap="medium")
    with for_controls:
        about = "Sharpening lets far pairs fade. Its margins are at the default γ and τ."
        is_sharp = result.sharpened is not None and st.toggle("Sharpened", help=about, **kept("sharpened"))
        code, task = _choose_task(data, result, has_tau=not is_sharp, has_gamma=not is_sharp)
        options, drawn = _keywords(task), "goodness"
        if is_sharp:
            task, drawn = (sharp := studies.sharpened(data, code)), "goodness.sharpened"
            st.caption(show.literal(sharp.formula))
    with for_picture:
        st.markdown(_about_the_triple(task))
        picking.bars(plots.margins(task, data.classes), "class margins", data, task.items)
    st.caption(
        "An item's margin is how much more similar it is to the members of R on its own side than to those on the "
        "other. Left of 0 is a mistake. Left of γ counts towards ε."
    )
    with st.expander("As tables"):
        show.table(pd.DataFrame([asdict(task.triple)]), "triple", "The figures for this class and for the rest")
        show.table(task.items.sort_values("margin"), "margins", "Every item's held-out margin, lowest first")
    return TabCode([f"figure = sl.plots.margins({drawn}, data.classes)"], options)


def curves(data: sl.Dataset, result: Goodness) -> TabCode:
    for_picture, for_controls = st.columns([5, 2], gap="medium")
    with for_controls:
        code, task = _choose_task(data, result, has_tau=False)
        form = st.radio("ε counts", list(_FORMS), format_func=_FORMS.__getitem__, **kept("form"))
    with for_picture:
        st.markdown("The larger the margin that you ask for, the more items miss it. Lower lines are better.")
        lines = studies.epsilon_curves(data, code)
        show.figure(plots.epsilon_curves(lines, task.triple.gamma, form))
    st.caption("The dotted line is for shuffled labels, which no similarity can tell apart.")
    with st.expander("As a table"):
        show.table(lines, "epsilon_against_gamma", "ε at each γ and τ")
    drawing = f"figure = sl.plots.epsilon_curves(goodness.curves, goodness.gamma, {form!r})"
    return TabCode([drawing], _keywords(task) | {"curves": True})


def representatives(data: sl.Dataset, result: Goodness) -> TabCode:
    for_table, for_controls = st.columns([5, 2], gap="medium")
    with for_controls:
        _, task = _choose_task(data, result, has_gamma=False)
    members = task.representatives
    own = members["membership"][members["label"] == task.label].sum() / members["membership"].sum()
    with for_table:
        st.markdown(
            f"R holds the {len(members):,} items that best tell {_name(task)} from the rest. That class has "
            f"{own:.0%} of its weight. Other sets may do as well."
        )
        st.caption("These were found on all items. Click a row for its card.")
        picking.table(members, "representatives")
        show.download(members, "representatives")
    return TabCode(["print(goodness.focus.representatives)"], _keywords(task))


def _choose_class(data: sl.Dataset, result: Goodness) -> tuple[int, Any]:
    classes = result.per_class["class"].tolist()
    first, about = classes.index(result.focus.label), "It starts at the class with the lowest recall."
    label = st.selectbox("Class, against the rest", classes, first, help=about, **kept(f"class {data.digest}"))
    return classes.index(label), label


def _choose_task(
    data: sl.Dataset, result: Goodness, has_tau: bool = True, has_gamma: bool = True
) -> tuple[int, ClassGoodness]:
    """A slider that a tab does not draw keeps its value."""
    code, _ = _choose_class(data, result)
    study = studies.goodness_study(data)
    usual_tau, usual_gamma = study.r.task(code).tau, float(result.per_class["gamma"][code])
    tau_key, gamma_key = f"tau {data.digest} {code}", f"gamma {data.digest} {code}"
    if has_tau:
        about = "A smaller R can be picked more cleverly, but takes more landmarks to hit. The verdict stays."
        title = "τ, the share of items in R"
        st.select_slider(title, study.taus(code), usual_tau, "{:.2g}".format, help=about, **kept(tau_key))
    if has_gamma:
        gammas = sorted({usual_gamma, *(float(f"{factor * usual_gamma:.2g}") for factor in _GAMMA_FACTORS)})
        about = "It starts at the largest margin that only 5% more items miss than miss 0. The verdict stays."
        st.select_slider("γ, the margin asked for", gammas, usual_gamma, "{:g}".format, help=about, **kept(gamma_key))
    return code, studies.class_goodness(data, code, chosen(gamma_key, usual_gamma), chosen(tau_key, usual_tau))


def _keywords(task: ClassGoodness) -> dict[str, Any]:
    return {"focus": task.label, "gamma": task.triple.gamma, "tau": task.triple.tau}


def _name(task: ClassGoodness) -> str:
    return show.literal(repr(str(task.label)))


def _about_the_triple(task: ClassGoodness) -> str:
    triple = task.triple
    return (
        f"For {_name(task)}, (ε, γ, τ) = **({triple.epsilon:.2f}, {triple.gamma:g}, {triple.tau:.2g})**: "
        f"{triple.epsilon:.0%} of held-out items miss the margin. That is {triple.epsilon_class:.0%} of this class and "
        f"{triple.epsilon_rest:.0%} of the rest. In hinge form, ε is {triple.hinge:.2f}."
    )


def pairs(data: sl.Dataset, result: Goodness) -> TabCode:
    for_class, for_transfer, for_loss = st.columns(3)
    with for_class:
        code, label = _choose_class(data, result)
    about = glossary.MEANINGS["transfer function"]
    transfers = menus.PAIR_TRANSFERS
    first = transfers.index("ramp:5")
    transfer = for_transfer.selectbox("Transfer function", transfers, first, menu_name, help=about, **kept("under"))
    about = show.meanings(menus.losses())
    loss = for_loss.selectbox("Loss", list(menus.losses()), help=f"How a miss is counted.\n\n{about}", **kept("loss"))
    found = studies.pair_goodness(data, code, transfer, loss)
    st.markdown(
        "Take an item of this class and one of the rest, and ask which is nearer. Over many such pairs, that gives a "
        f"balanced error of {found.uniform.balanced_error:.1%}. With a fitted weight for each pair, it is "
        f"{found.balanced_error:.1%}. Their {loss} loss is {found.mean_loss:.2f} at γ / B = {found.loss_gamma:g}."
    )
    for column, fitted in zip(st.columns(2), (False, True), strict=True):
        with column:
            show.figure(plots.pair_margins(found, data.classes, fitted))
    show.table(found.to_frame(), "pair_goodness", "Kar and Jain's goodness, on held-out items")
    lines = ["print(goodness.pair_goodness)", "figure = sl.plots.pair_margins(goodness.pair_goodness, data.classes)"]
    return TabCode(lines, {"focus": label, "transfer": transfer, "loss": loss})


def kernel(data: sl.Dataset, result: Goodness) -> TabCode:
    for_words, for_class = st.columns([5, 2], gap="medium")
    with for_class:
        code, label = _choose_class(data, result)
    with for_words:
        found = studies.kernel_goodness(data, code)
        st.markdown(show.literal(found.summary))
    python = TabCode(["print(goodness.kernel_goodness.summary)"], {"focus": label, "kernel": True})
    if found.trade_off is None:
        return python
    left, right = st.columns(2)
    with left:
        st.caption("Used as a kernel, how much does it miss each margin? This is the paper's Definition 2.")
        show.figure(plots.kernel_curve(found))
    with right:
        st.caption(
            f"Theorem 3: with hinge ε = {found.trade_off['epsilon'][0]:.2f}, it is good at some point of this line."
        )
        show.figure(plots.trade_off(found))
    with st.expander("As tables"):
        show.table(found.to_frame(), "kernel_goodness", "Goodness as a kernel")
        show.table(found.trade_off, "theorem_3", "What Theorem 3 promises")
    return python
