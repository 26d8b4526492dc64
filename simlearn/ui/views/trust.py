"""The part of the Predict page that says how far the model can be trusted."""

import streamlit as st

from simlearn import plots
from simlearn.model.model import Model
from simlearn.results.notes import has_note
from simlearn.ui.state.choices import chosen, kept
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code

_KEY = "least confidence"
_SERIOUS = ("missed_class", "budget", "unfamiliar")


def min_confidence(model: Model) -> float | None:
    return (chosen(_KEY, 0) / 100 or None) if model.classes else None


def warnings(notes: tuple[str, ...]) -> list[str]:
    """Draws the notes that must not be missed, and gives the others."""
    serious = [note for note in notes if any(has_note([note], code) for code in _SERIOUS)]
    for note in serious:
        st.warning(show.literal(note), icon=":material/warning:")
    return [note for note in notes if note not in serious]


def draw(model: Model) -> list[str]:
    """Gives its lines of Python."""
    if model.per_class is None or model.by_confidence is None:
        return []
    st.subheader("How far to trust it", anchor=False)
    for_classes, for_confidence = st.columns(2, gap="large")
    with for_classes:
        st.caption("Recall is the share of a class's items that the model finds.")
        show.figure(plots.recall_per_class(model))
    with for_confidence:
        st.caption(_what_is_answered(model, least := min_confidence(model)))
        show.figure(plots.accuracy_when_answering(model, least))
        st.slider("Leave a prediction empty below a confidence of", 0, 99, 0, format="%d%%", **kept(_KEY))
    with st.expander("As tables"):
        show.table(model.per_class, "model_per_class", "Each class, on held-out items")
        show.table(model.by_confidence, "model_by_confidence", "What each least confidence gives")
    return [
        "recalls = sl.plots.recall_per_class(model)",
        snippets.call("figure", plots.accuracy_when_answering, Code("model"), min_confidence=least),
    ]


def _what_is_answered(model: Model, least: float | None) -> str:
    if least is None or (table := model.by_confidence) is None:
        return "What you gain by leaving the least confident items unanswered."
    if (reached := table[table["min_confidence"] >= least]).empty:
        return "No held-out item had so high a confidence."
    answered, accuracy = reached[["answered", "accuracy"]].iloc[0]
    return (
        f"At this setting, {answered:.0%} of held-out items get an answer. Of those answers, {accuracy:.1%} are right."
    )
