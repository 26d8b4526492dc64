"""How many landmarks do I need, and do they beat the simple alternatives?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.plots.sweep import with_the_ring
from simlearn.results.metrics import ACCURACY, R2
from simlearn.results.names import method_name, plain_name, title_of
from simlearn.studies.goodness.theorem_counts import DELTA
from simlearn.ui.shell import router, sidebar
from simlearn.ui.state import loading, menus, studies, work
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code

if TYPE_CHECKING:
    from simlearn.studies.sweep.result import Sweep

_METRICS = (ACCURACY.column, "accuracy")
_TRANSFERS = ("none", "auto", "identity", "sign", "ramp:5", "sigmoid:2", "ftune-s", "ftune-m")
_QUICK_ITEMS_TIMES_CLASSES = 3_000


def draw(data: sl.Dataset) -> None:
    top, recipe = st.empty(), sidebar.recipe()
    st.caption(
        "Landmarks are reference items from your data, and a new item is compared only with them. If that is slow, "
        "lower Landmarks in the sidebar to where the curve levels off."
    )
    is_quick = len(data) * (len(data.classes) or 1) <= _QUICK_ITEMS_TIMES_CLASSES
    is_quick &= recipe["learner"] == menus.defaults(data)["learner"] and "ftune" not in recipe["transfer"]
    show.tabs(
        "landmarks_tab",
        {
            "Your model": lambda: show_curves(data, recipe, is_quick, top),
            "Other methods": lambda: show_curves(data, choose_methods(data, recipe), False, top),
            **({"What the theorems ask for": lambda: show_theorems(data, top)} if data.classes else {}),
        },
    )


def show_curves(data: sl.Dataset, options: dict[str, Any], is_quick: bool, top: Any) -> None:
    if [] in options.values():
        top.info("Choose at least one sampler, transfer function, learner and count.")
        return
    if not work.should_run(data, ("sweep", options), is_quick, "Measure the curves"):
        with top:
            show.answer(
                "Press Measure the curves to see how the score grows with the landmarks. It takes a while, since "
                "each choice of sampler and transfer function is fitted and tested at each count."
            )
        return
    picture, waiting = st.empty(), st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        metric = choose_metric() if data.classes else None
        about = f"Standard methods, which use all the training items.\n\n{show.meanings(menus.baselines(data))}"
        has_baselines = st.toggle("Baselines", True, help=about, **kept("baselines"))

    def draw_it(sweep: Sweep, key: str | None = None, ring: bool = True) -> None:
        with picture:
            show.figure(plots.landmark_curves(sweep, metric, ring), key=key)

    def preview(sweep: Sweep) -> None:
        top.info("The curve is drawn as it is measured. The answer follows when it is complete.")
        draw_it(sweep, f"curves of {len(sweep.splits)} fits", ring=False)

    with waiting:
        sweep = studies.sweep(data, options, preview)
        if has_baselines:
            if not work.is_done(data, ("baselines", options)):  # the answer does not wait for them
                with top:
                    show.answer(sweep.summary)
                draw_it(sweep, "curves without baselines")
            sweep = studies.with_baselines(data, options)
    with top:
        show.answer(sweep.summary)
    draw_it(sweep)
    st.caption(
        f"{about_the_ring(sweep, options)} Higher is better, and further left is cheaper. Bands are one standard error."
    )
    show.notes((*(studies.beside_the_check(data, sweep.score) if sweep.is_model else ()), *sweep.notes))
    with st.expander("As tables"):
        show.table(plainly(with_the_ring(sweep)), "landmark_curves", "Held-out scores at each count")
        if options["n_landmarks"] == "auto":
            st.caption("To score a model with automatic landmarks, each fold chooses its own count.")
        if not sweep.baselines.empty:
            show.table(sweep.baselines, "baselines", "The baselines, on the same folds")
        show.table(plainly(sweep.to_frame()), "landmark_folds", "The scores in each fold")
    most = studies.max_items(loading.current().data, options["unlabelled"])
    snippets.show(
        snippets.call("sweep", sl.sweep_landmarks, Code("data"), **options, baselines=has_baselines, max_items=most),
        "print(sweep.summary)",
        snippets.call(
            "figure", plots.landmark_curves, Code("sweep"), metric=None if metric == sweep.metric else metric
        ),
    )


def choose_metric() -> str:
    return st.radio("Score", _METRICS, 0, title_of, horizontal=True, label_visibility="collapsed", **kept("metric"))


def about_the_ring(sweep: Sweep, options: dict[str, Any]) -> str:
    if sweep.is_model and all(options[name] in (own, [own]) for name, own in sidebar.recipe().items()):
        return "The ring is your model, as on the other pages."
    return "The ring is the best choice among these. The sidebar sets your own model."


def plainly(frame: pd.DataFrame) -> pd.DataFrame:
    is_baseline = frame.get("is_baseline", pd.Series(False, frame.index))
    names = frame["method"].apply(method_name, is_number=R2.column in frame)
    return frame.assign(method=frame["method"].where(is_baseline, names))


def choose_methods(data: sl.Dataset, own: dict[str, Any]) -> dict[str, Any]:
    """The keywords of a sweep of every combination. It starts with the sidebar's choices and the theorems' own."""
    transfers = [name for name in _TRANSFERS if name.partition(":")[0] in menus.menu("transfer", data)]
    offered: dict[str, tuple[str, Any, list[Any]]] = {
        "sampler": ("Samplers", menus.menu("sampler", data), ["random", own["sampler"]]),
        "transfer": ("Transfer functions", [*transfers, own["transfer"]], ["none", own["transfer"]]),
        "learner": ("Learners", menus.menu("learner", data), [own["learner"]]),
        "counts": ("Counts", menus.COUNTS, ["auto"]),
    }
    for_samplers, for_transfers, for_more = st.columns([2, 2, 1], vertical_alignment="bottom")
    more = for_more.popover("More", width="stretch")
    places = for_samplers, for_transfers, more, more
    return own | {
        name: place.multiselect(
            title,
            list(dict.fromkeys(menu)),
            list(dict.fromkeys(first)),
            lambda choice: plain_name(str(choice)),
            **kept(menus.key_of(f"sweep {first}", data)),
        )
        for (name, (title, menu, first)), place in zip(offered.items(), places, strict=True)
    }


def show_theorems(data: sl.Dataset, top: Any) -> None:
    result = studies.goodness(data)
    counts = studies.theorems(data)
    with top:
        show.answer(
            f"In the worst case, theory asks for {counts['asks_for'][0]:,} random landmarks, but real data needs far "
            "fewer. This tab is for readers of the papers. To see how many you need, go back to Your model."
        )
    st.caption(
        f"For {show.literal(repr(str(result.focus.label)))} against the rest, at γ = {result.gamma:g} and "
        f"τ = {result.tau:.2g}. Theorem 1 speaks of random landmarks and plain similarities, as in the second tab."
    )
    show.table(counts, "theorems", "The theorems of Balcan, Blum and Srebro (BBS) and of Kar and Jain (KJ)")
    most = studies.max_items(loading.current().data)
    snippets.show(
        snippets.call("goodness", sl.check_goodness, Code("data"), max_items=most),
        f"print(sl.bounds.bbs_theorem_1(gamma=min(goodness.gamma, 1), tau=goodness.tau, delta={DELTA}))",
    )


router.page(draw)
