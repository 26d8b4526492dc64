"""The parts of the Predict page: new items, their predictions, how far to trust them, and saved models."""

import re
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.data.reading import NUMBERED_FROM_0
from simlearn.errors import name_some
from simlearn.io.writing import to_csv
from simlearn.learn.uncertainty import USUAL_COVERAGE
from simlearn.model.model import inputs_of, left_empty_below
from simlearn.model.summary import describe_predictions
from simlearn.results import glossary
from simlearn.results.notes import has_note
from simlearn.ui.state import loading, work, workspace
from simlearn.ui.state.requests import File
from simlearn.ui.state.workspace import Workspace, chosen, kept
from simlearn.ui.views import reasons
from simlearn.ui.widgets import show, snippets, uploads
from simlearn.ui.widgets.snippets import Code

_MOST_ROWS_SHOWN = 5_000
_ROWS_WITHOUT_SCROLLING = 7
_HEIGHT = 280
_SUREST = 0.999

_SERIOUS = ("missed_class", "budget", "unfamiliar", "unread")


def new_items(data: sl.Dataset, model: sl.Model, options: dict[str, Any]) -> dict[str, File] | None:
    """A file for each of the model's inputs, by name: uploads or the examples. None until all are there."""
    request = loading.current().request
    sources = {name: dict(request.mixed).get(name, request) for name in inputs_of(model)}
    # By the file that they must match, so that another label, count or function over one table does not lose them.
    places = {name: (source.file, source.options.get("name", "")) for name, source in sources.items()}
    titles = {name: loading.similarity_name(source, loading.dataset_of(source)) for name, source in sources.items()}
    for_the_example = st.container()
    given = uploaded(model, places, titles)
    has_begun = any(place in workspace.current().new_items for place in places.values())
    examples = work.result(data, ("examples", options), lambda: _examples(data, model))

    with for_the_example, st.container(horizontal=True, vertical_alignment="center", border=True):
        is_tried = st.toggle("Try the example", disabled=has_begun, **kept("try the example"))
        for name, example in examples.items():
            title = "Example file" if len(examples) == 1 else show.literal(f"Example for {name!r}")
            show.download_file(title, partial(bytes, example.stored), example.name)
        if any(part.measure is None for part in data.parts.values()):
            show.download_file("The landmarks to compare with", partial(_landmarks_csv, model), "compare_with.csv")
    if has_begun or not is_tried:
        return given
    st.caption("The example holds copies of a few loaded items. It shows the file's shape, not the model's accuracy.")
    for example in examples.values():
        st.code(_first_lines(bytes(example.stored)), language=None)
    return examples


def uploaded(model: sl.Model, places: dict[str, tuple[File, str]], titles: dict[str, str]) -> dict[str, File] | None:
    """For each input by name: where the workspace keeps its file, and its similarity in words."""
    for name, column in zip(places, cycle(st.columns(min(len(places), 2)))):
        with column:
            _upload(f"New items, compared by {titles[name]}: give {model.needs[name]}.", name, places[name])
    held = workspace.current().new_items
    given = {name: held[place] for name, place in places.items() if place in held}
    if given and (missing := [name for name in places if name not in given]):
        st.caption(show.literal(f"Waiting for the same items under {name_some(missing)}."))
    return given if len(given) == len(places) else None


def predictions(source: sl.Dataset | File, model: sl.Model, options: Any, new: dict[str, File] | None) -> str | None:
    """Draws those of some files, or of the unlabelled items, and gives the sentence that sums them up."""
    try:
        predicted = work.result(source, ("predictions", options, new), lambda: model.predict(*_opened(new)))
    except sl.InputError as error:
        st.error(show.literal(str(error)), icon=":material/error:")
        return None
    predicted = left_empty_below(min_confidence(model), predicted)
    noun = "unlabelled item" if new is None else "example item" if _is_example(new) else "new item"
    st.markdown(f"**Predictions for the {noun}s**")
    notes = warnings(predicted.attrs["notes"])
    item = table(predicted, name := "predictions" if new is None else "new_predictions")
    if new is None:
        is_numbered = isinstance(source, sl.Dataset) and not source.has_ids
    else:
        is_numbered = predicted["id"].tolist() == list(map(str, range(len(predicted))))
    show.notes([*notes, NUMBERED_FROM_0] if is_numbered else notes)
    if item is not None:
        reasons.of_an_item(source, item, (options, new), lambda: model.explain(*_opened(new)), name)
    return describe_predictions(predicted, noun)


def _opened(new: dict[str, File] | None) -> list[Any]:
    return [] if new is None else [_as_argument(new, File.open)]


def python_for(model: sl.Model, new: dict[str, File] | None) -> list[str]:
    if new is None:
        return []
    given = "sl.example_items(data, model)" if _is_example(new) else repr(_as_argument(new, lambda file: file.name))
    explaining = [] if model._parts.nearness is None else [f"reasons = model.explain({given})"]
    return [f"predictions = {predict_call(model, given)}", *explaining]


def predict_call(model: sl.Model, *arguments: str) -> str:
    if (least := min_confidence(model)) is not None:
        arguments = (*arguments, f"min_confidence={least}")
    return f"model.predict({', '.join(arguments)})"


def _as_argument(new: dict[str, File], form: Callable[[File], Any]) -> Any:
    """What `predict` takes: one file, or several by the names of their similarities."""
    files = {name: form(file) for name, file in new.items()}
    return files if len(files) > 1 else next(iter(files.values()))


class _Example(File):
    """Made by the app, so there is no such file beside the visitor's own."""


def _is_example(new: dict[str, File]) -> bool:
    return all(isinstance(file, _Example) for file in new.values())


def _examples(data: sl.Dataset, model: sl.Model) -> dict[str, File]:
    frames = sl.example_items(data, model)
    return {
        name: _Example.uploaded(
            f"example_new_items_{name}.csv" if len(frames) > 1 else "example_new_items.csv", to_csv(frame)
        )
        for name, frame in frames.items()
    }


def _upload(title: str, name: str, place: tuple[File, str]) -> None:
    def take(space: Workspace, file: File) -> None:
        space.new_items[place] = file

    uploads.uploader(show.literal(title), f"new items {name}", take)
    if place in (held := workspace.current().new_items):
        uploads.in_use(held[place], f"new items {name}", lambda: held.pop(place, None))


def table(predicted: pd.DataFrame, name: str) -> str | None:
    """It gives the id in the row that was clicked, or else in the first."""
    is_number = "lower" in predicted
    shown = predicted.sort_values(["familiar"] if is_number else ["familiar", "confidence"], kind="stable")
    shown = shown.iloc[:_MOST_ROWS_SHOWN]
    if is_number:
        columns, about = show.in_the_targets_unit(shown), f"About {USUAL_COVERAGE:.0%} lie from lower to upper."
    else:
        shown = shown.assign(confidence=shown["confidence"].clip(upper=_SUREST))  # rounding must not claim certainty
        columns, about = _about_chances(shown), "First come items unlike any in training, then the least confident."
    height: int | Literal["auto"] = "auto" if len(shown) <= _ROWS_WITHOUT_SCROLLING else _HEIGHT
    options: dict[str, Any] = {"hide_index": True, "placeholder": "", "column_config": columns | _about_nearness()}
    key = f"{name} {hash(tuple(shown['id']))}"  # a row is picked by its number, which must not outlive the list
    event = st.dataframe(shown, height=height, key=key, on_select="rerun", selection_mode="single-cell", **options)
    with st.container(horizontal=True, vertical_alignment="center"):
        show.download_file("Predictions", lambda: to_csv(predicted), f"{name}.csv")
        st.caption(about + (f" The first {len(shown):,} are shown." if len(shown) < len(predicted) else ""))
    return shown["id"].iloc[next((row for row, _ in event.selection.cells), 0)] if len(shown) else None


def _about_chances(predicted: pd.DataFrame) -> dict[str, Any]:
    about = "The probability of this class, where the classes are as common as in training."
    chances = {name: st.column_config.NumberColumn(help=about, format="%.2f") for name in predicted if name[:2] == "p_"}
    bar: dict[str, Any] = {"format": "percent", "min_value": 0, "max_value": 1, "step": 0.001, "color": "blue"}
    return chances | {"confidence": st.column_config.ProgressColumn(help=glossary.MEANINGS["confidence"], **bar)}


def _about_nearness() -> dict[str, Any]:
    return {
        "familiar": st.column_config.CheckboxColumn(help=glossary.MEANINGS["familiar"]),
        "nearness": st.column_config.NumberColumn(help=glossary.MEANINGS["nearness"], format="%.2f"),
        "nearest": st.column_config.TextColumn(help="The nearest training item, as the landmarks see it."),
    }


def downloads(data: sl.Dataset, model: sl.Model, saved: Callable[[], bytes]) -> None:
    for_model, for_landmarks = st.columns(2)
    with for_model:
        show.download_file("Model", saved, file_name(model), "secondary")
        st.caption(
            "One file, which holds the landmarks and no code. Open it on this page later, or with `simlearn predict` "
            "or `sl.load_model`."
        )
    with for_landmarks:
        _landmark_ids(model)
        who = "you need to" if any(part.measure is None for part in data.parts.values()) else "the model needs to"
        st.caption(
            f"The only {len(model.landmark_ids):,} of the {len(data):,} items that {who} compare a new one with."
        )


def file_name(model: sl.Model) -> str:
    """After the data and the target, so that two models are told apart."""
    words = f"{Path(loading.current().request.file.name).stem} {model.target or 'model'}"
    return re.sub(r"\W+", "_", words).strip("_")[:100] + ".simlearn"


def _landmark_ids(model: sl.Model) -> None:
    show.download_file("Landmark ids", partial(_landmarks_csv, model), "landmarks.csv", "secondary")


def _landmarks_csv(model: sl.Model) -> bytes:
    return to_csv(pd.DataFrame({"id": model.landmark_ids}))


def _needs(model: sl.Model) -> None:
    with st.expander("All that it needs of a new item"):
        for (name, wanted), form in zip(model.needs.items(), model._parts.forms, strict=True):
            st.markdown(show.literal(f"For {name!r}: {wanted}."))
            if columns := getattr(form, "has_names", False) and getattr(form, "columns", ()):
                st.caption(show.literal(f"The columns: {', '.join(map(str, columns))}"))
        _landmark_ids(model)


def _first_lines(content: bytes) -> str:
    lines = content.decode().split("\n", 4)[:4]
    return "\n".join(line if len(line) <= 90 else f"{line[:89]}…" for line in lines)


def _confidence_key() -> str:
    """Each saved model and each file of data has its own."""
    return f"least confidence {(workspace.saved_model() or loading.current().request.file).digest}"


def min_confidence(model: sl.Model) -> float | None:
    return (chosen(_confidence_key(), 0) / 100 or None) if model.classes else None


def warnings(notes: tuple[str, ...]) -> list[str]:
    """Draws the notes that must not be missed, and gives the others."""
    serious = [note for note in notes if any(has_note([note], code) for code in _SERIOUS)]
    for note in serious:
        st.warning(show.literal(note), icon=":material/warning:")
    return [note for note in notes if note not in serious]


def reliability(model: sl.Model) -> list[str]:
    """Draws how far the model can be trusted, and gives its lines of Python."""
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
        st.slider("Leave a prediction empty below a confidence of", 0, 99, 0, format="%d%%", **kept(_confidence_key()))
    with st.expander("As tables"):
        show.table(model.per_class, "model_per_class", "Each class, on held-out items")
        show.table(model.by_confidence, "model_by_confidence", "What each least confidence gives")
    return [
        "recalls = sl.plots.recall_per_class(model)",
        snippets.call("figure", plots.accuracy_when_answering, Code("model"), min_confidence=least),
    ]


def _what_is_answered(model: sl.Model, least: float | None) -> str:
    if least is None or (table := model.by_confidence) is None:
        return "What you gain by leaving the least confident items unanswered."
    if (reached := table[table["min_confidence"] >= least]).empty:
        return "No held-out item had so high a confidence."
    answered, accuracy = reached[["answered", "accuracy"]].iloc[0]
    return (
        f"At this setting, {answered:.0%} of held-out items get an answer. Of those answers, {accuracy:.1%} are right."
    )


def offer_saved_model() -> None:
    about = "A .simlearn file, from this page or from `simlearn fit`. It holds no code, and nothing in it is run."
    uploads.uploader(
        "Have a saved model? Open it here. It needs no data.",
        "model",
        lambda _, file: workspace.open_model(file),
        help=about,
    )
    for key, file in workspace.current().models.items():
        if key != workspace.tab().model:
            title = f"Open {show.literal(file.name)} again"
            st.button(title, key=f"open {key}", type="tertiary", on_click=workspace.open_model, args=[file])


def saved_model(file: File) -> None:
    """The whole page, for a model that was saved earlier. It needs no data."""
    top = st.container()
    try:
        model = work.result(file, "saved model", lambda: sl.load_model(file.open()))
    except sl.InputError as error:
        top.error(show.literal(str(error)), icon=":material/error:")
    else:
        places = {name: (file, name) for name in inputs_of(model)}
        results = st.container()
        new = uploaded(model, places, {name: repr(name) for name in places})
        sentence = None
        if new is not None:
            with results:
                sentence = predictions(file, model, None, new)
        for_what = "" if model.target is None else f" of {model.target!r}"
        with top:
            show.answer(sentence or f"This model{for_what} is ready for new items: upload them below. {model.summary}")
        if sentence:
            st.caption(show.literal(model.summary))
        _needs(model)
        drawing = reliability(model)
        show.notes(model.notes)
        opening = f"model = sl.load_model({file.name!r})"
        snippets.show(opening, "print(model.summary)", *python_for(model, new), *drawing, loads=False)
    offer_saved_model()
    st.button("Close this model", icon=":material/close:", on_click=_close, help="The page goes back to your data.")


def _close() -> None:
    workspace.current().models.pop(workspace.tab().model or "", None)
    workspace.tab().model = None
