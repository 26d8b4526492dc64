"""What do the sampler and the transfer function do to my data?"""

import streamlit as st

from simlearn import plots
from simlearn.data import Dataset
from simlearn.models.recipe import Recipe
from simlearn.studies.embedding_view import EmbeddingView
from simlearn.ui import router, show, sidebar, work

_QUICK_ITEMS_TIMES_CLASSES = 30_000


def draw(data: Dataset) -> None:
    recipe = sidebar.recipe()
    is_quick = len(data) * len(data.classes) <= _QUICK_ITEMS_TIMES_CLASSES
    if not work.go_ahead(data, ("embedding", recipe), is_quick, "Fit the embedding"):
        st.caption("On data of this size the fit takes a while, so set the sidebar's choices first.")
        return
    study = work.embedding_study(data, recipe["n_landmarks"], recipe["unlabelled"])
    checked = Recipe.of(recipe["sampler"], recipe["transfer"], recipe["learner"], n_pairs=recipe["n_pairs"])
    view = work.result(data, ("embedding", recipe), lambda progress: study.view(checked, progress))
    show.answer(view.summary)
    margin = f"; L1 margin {view.l1_margin:.2g}" if recipe["learner"] in ("l1-margin", "winnow") else ""
    st.caption(f"The picture is of the first fold, which used: {show.literal(view.choices)}{margin}.")
    show.notes(view.notes)
    show_picture(data, view)

    left, right = st.columns(2)
    with left:
        st.subheader("Held-out margins")
        st.caption("Half the lead of an item's own class over the best other. Left of 0 is a mistake.")
        show.figure(plots.classifier_margins(view, data.classes))
    with right:
        st.subheader("The transfer function")
        if view.transfer_curves.empty:
            st.caption(
                "None is in use: each feature is the plain similarity to one landmark. Choose one in the sidebar."
            )
        else:
            st.caption("It turns the difference between an item's similarities to two landmarks into a feature.")
            show.figure(plots.transfer_function(view))
    if not view.validation.empty:
        st.subheader("How FTUNE chose")
        st.caption(
            "On validation rows of the training fold. The best of several flatters; the figure at the top does not."
        )
        show.figure(plots.validation_curve(view, data.classes))

    if (tables := st.expander("As tables", key="embedding_tables", on_change="rerun")).open:
        with tables:
            show.table(view.points, "embedding")
            show.table(view.margins.sort_values("margin"), "classifier_margins")
            if not view.validation.empty:
                show.table(view.validation, "ftune_validation")


def show_picture(data: Dataset, view: EmbeddingView) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        axes = st.segmented_control(
            "Axes", ["PCA", "Learned margin"], default="PCA", required=True, key="axes", persist_state="session"
        )
        dimensions = st.segmented_control(
            "Dimensions", ["2-D", "3-D"], default="2-D", required=True, key="dimensions", persist_state="session"
        )
        label = None
        if axes != "PCA":
            start = int(len(view.classes) == 2)
            label = st.selectbox(
                "Of the class", view.classes, start, key=f"axis {data.digest}", persist_state="session", width=240
            )
    show.figure(plots.embedding(view, data.classes, 3 if dimensions == "3-D" else 2, label))


router.page(draw)
