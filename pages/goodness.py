"""Is this similarity good for my labels, and where does it fail?"""

import streamlit as st

from simlearn.data import Dataset
from simlearn.studies.goodness_results import ClassGoodness, Goodness
from simlearn.ui import diagnosing, goodness_tabs, router, show, work

_GAMMA_FACTORS = (0.1, 0.25, 0.5, 0.75, 1.5, 2, 3, 5, 10, 20)


def draw(data: Dataset) -> None:
    result = work.goodness(data)
    show.answer(result.summary, result.verdict)
    show.notes(result.notes)
    for_steps = st.container()
    code, task = choose_task(data, result)
    show_triple(task)

    show.tabs(
        "goodness_tab",
        {
            "Margins": lambda: goodness_tabs.margins(data, task),
            "Likely mislabels": lambda: diagnosing.suspects(data),
            "Confusion": lambda: diagnosing.confusion(data),
            "ε against γ": lambda: goodness_tabs.curves(data, task, code),
            "The set R": lambda: goodness_tabs.representatives(task),
            "Every class": lambda: show_classes(result),
            "Pairs (Kar and Jain)": lambda: goodness_tabs.pairs(data, code),
            "As a kernel": lambda: goodness_tabs.kernel(data, code),
        },
    )
    if result.verdict != "good":
        with for_steps:  # last, since it tries other settings and the rest of the page need not wait
            diagnosing.next_steps(data)


def choose_task(data: Dataset, result: Goodness) -> tuple[int, ClassGoodness]:
    classes = result.per_class["class"].tolist()
    with work.progress_bar() as progress:
        study = work.goodness_study(data, progress)
    for_class, for_gamma, for_tau = st.columns(3, gap="large")
    label = for_class.selectbox(
        "Class, against the rest",
        classes,
        classes.index(result.focus.label),
        key=f"class {data.digest}",
        help="It starts at the class with the highest error.",
        persist_state="session",
    )
    code = classes.index(label)
    tau = for_tau.select_slider(
        "τ, the share of items in R",
        study.taus(code),
        study.r.task(code).tau,
        lambda value: f"{value:.2g}",
        key=f"tau {data.digest} {code}",
        help="A smaller R can be picked more cleverly, but takes more landmarks to hit. The verdict stays.",
        persist_state="session",
    )
    with work.progress_bar() as progress:
        study.r.margins([study.r.task(code), study.r.task(code, tau)], progress)
    usual = float(result.per_class["gamma"][code])
    gamma = for_gamma.select_slider(
        "γ, the margin asked for",
        sorted({usual, *(float(f"{factor * usual:.2g}") for factor in _GAMMA_FACTORS)}),
        usual,
        lambda value: f"{value:g}",
        key=f"gamma {data.digest} {code}",
        help="It starts at the largest margin that only 5% more items miss than miss 0. The verdict stays.",
        persist_state="session",
    )
    return code, study.of_class(code, gamma, tau)


def show_triple(task: ClassGoodness) -> None:
    triple, name = task.triple, show.literal(repr(str(task.label)))
    shared = f"{triple.gamma:g}, {triple.tau:.2g}"
    st.markdown(
        f"For {name}, (ε, γ, τ) = **({triple.epsilon:.2f}, {shared})**: {triple.epsilon:.0%} of held-out items miss "
        f"the margin ({triple.epsilon_class:.0%} of this class, {triple.epsilon_rest:.0%} of the rest). "
        f"In hinge form, which counts how far they miss, it is **({triple.hinge:.2f}, {shared})**."
    )


def show_classes(result: Goodness) -> None:
    st.caption("Each class against the rest, at its own default γ and τ. The verdict rests on the mean balanced error.")
    show.table(result.per_class, "per_class")
    if len(result.merged):
        st.caption("The pairs of classes that are not told apart.")
        show.table(result.merged, "merged_classes")


router.page(draw)
