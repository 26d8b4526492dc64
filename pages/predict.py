"""What are the unlabelled and new items, and what can I take away?"""

import io
from typing import Any

import streamlit as st

import simlearn as sl
from simlearn.ui.shell import router, sidebar
from simlearn.ui.state import studies, work, workspace
from simlearn.ui.views import cards, predict_parts, reasons
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code

_QUICK_ITEMS_TIMES_CLASSES = 30_000
_QUICK_LANDMARKS = 100


def draw(data: sl.Dataset) -> None:
    top, body = st.empty(), st.container()
    predict_parts.offer_saved_model()  # before the fit, which someone with a saved model need not wait for
    options = sidebar.recipe()
    with body:
        if work.should_run(data, ("model", options), is_quick(data, options), "Fit the model"):
            show_model(data, studies.model(data, options), options, top)
        else:
            top.info("This fit takes a while. Set the model in the sidebar, and then start it.")


def show_model(data: sl.Dataset, model: sl.Model, options: dict[str, Any], top: Any) -> None:
    notes = predict_parts.warnings(model.notes)
    tables = st.container()
    new = predict_parts.new_items(data, model, options)
    suggesting = reasons.to_label_next(data)
    drawing = predict_parts.reliability(model)
    st.subheader("Take it away", anchor=False)
    predict_parts.downloads(data, model, lambda: saved(model))
    show.notes(notes)
    has_unlabelled = bool((data.codes < 0).any())
    snippets.show(
        snippets.call("model", sl.fit, Code("data"), **options),
        "print(model.summary)",
        *([f"unlabelled = {predict_parts.predict_call(model)}"] if has_unlabelled else []),
        *predict_parts.python_for(model, new),
        *suggesting,
        *drawing,
        f"model.save({predict_parts.file_name(model)!r})",
    )

    with tables:
        answers = [] if new is None else [predict_parts.predictions(data, model, options, new)]
        if has_unlabelled:
            answers.append(predict_parts.predictions(data, model, options, None))
    with top.container():
        if any(answers):
            show.answer(" ".join(filter(None, answers)))
            st.caption(show.literal(model.summary))
        else:
            show.answer(f"The model is ready for new items: upload them below, or try the example. {model.summary}")
    cards.open_if_picked()


def is_quick(data: sl.Dataset, options: dict[str, Any]) -> bool:
    is_plain = options["learner"] in ("svm", "least-squares") and "ftune" not in options["transfer"]
    is_small = len(data) * (len(data.classes) or 1) <= _QUICK_ITEMS_TIMES_CLASSES
    is_few = options["n_landmarks"] == "auto" or options["n_landmarks"] <= _QUICK_LANDMARKS
    return is_plain and is_small and is_few and not data.costly


def saved(model: sl.Model) -> bytes:
    model.save(stream := io.BytesIO())
    return stream.getvalue()


router.declare_menu()
if (file := workspace.saved_model()) is None:
    router.page(draw, is_study=False)
else:
    predict_parts.saved_model(file)
