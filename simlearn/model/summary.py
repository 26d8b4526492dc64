"""A model and its predictions, in words."""

from itertools import compress

import numpy as np
import pandas as pd

from simlearn.data.reading import counted
from simlearn.errors import name_some
from simlearn.model.parts import Parts
from simlearn.results.metrics import ACCURACY, R2
from simlearn.results.notes import Note
from simlearn.results.numbers import decimals_for, number_text

_CLASSES_NAMED = 3
_CONFIDENT = 0.8
_VISIBLE = 0.02

CANNOT_JUDGE = Note(
    "cannot_judge",
    "This model was made by an earlier release, so it cannot judge which items are familiar. Fit it again to see that.",
)


def describe_model(parts: Parts) -> str:
    training, held, count = parts.training, parts.training.held_out, len(parts.landmarks.views)
    under = f" under {count} similarities" if count > 1 else ""
    does = f"picks one of {len(parts.classes):,} classes" if parts.classes else "predicts a number"
    does += "" if training.target is None else f" for {training.target!r}"
    text = (
        f"Fitted to {counted(training.items, 'labelled item')}, the model {does}. "
        f"It compares each new item with {counted(len(parts.landmark_ids), 'landmark')}{under}."
    )
    items = f"the {counted(training.test_items, 'test item')}" if training.test_items else "held-out items"
    stated = training.stated
    metric, closing = ACCURACY if parts.classes else R2, ""
    if stated is not None:
        closing = " ".join([f" The 95% interval is {metric.span(*stated.interval)}.", *stated.remarks])
    if (errors := training.errors) is not None:
        if np.isfinite(errors.r2):
            text += f" {R2.sentence(errors.r2, 0.0, items)}{closing}"
        own, guessed = number_text(errors.mae), number_text(errors.guess_mae)
        text += f" Its mean absolute error is {own}; that of guessing the median is {guessed}."
    elif held is not None:
        score, chance = (held.balanced_accuracy, held.chance) if stated is None else (stated.score, stated.chance)
        text += f" {ACCURACY.sentence(score, chance, items)}{closing}"
        if abs(held.accuracy - score) >= _VISIBLE:
            text += (
                f" It is right for {held.accuracy:.1%} of the items, and the largest class holds {held.majority:.1%}."
            )
    elif training.test_accuracy is not None:  # a file of format 1 holds no more
        text += f" It is right for {training.test_accuracy:.1%} of {items}, which it never saw."
    return text


def unfamiliar_note(ids: list[str], is_familiar: np.ndarray) -> tuple[str, ...]:
    if not (count := int((~is_familiar).sum())):
        return ()
    text = (
        f"{count:,} of {counted(len(ids), 'item')} {'is' if count == 1 else 'are'} unfamiliar, being unlike the "
        f"training items or linked to no landmark: {name_some(compress(ids, ~is_familiar), 3)}."
    )
    if count > 1 and 2 * count > len(ids):
        text += " Check that the values are the same measure as in training, in the same unit."
    return (Note("unfamiliar", text),)


def describe_predictions(predicted: pd.DataFrame, noun: str) -> str:
    """`noun` is what one row is, such as "new item"."""
    if len(answered := predicted.dropna(subset="lower" if "lower" in predicted else "confidence")) < len(predicted):
        unread = f"It could not read {counted(len(predicted) - len(answered), noun)}."
        return f"{describe_predictions(answered, noun)} {unread}" if len(answered) else unread
    if "lower" in predicted:
        return _describe_numbers(predicted, noun)
    unfamiliar, empty = int(predicted["familiar"].eq(False).sum()), int(predicted["prediction"].isna().sum())
    if len(predicted) == 1:
        label, confidence = predicted["prediction"].iloc[0], min(predicted["confidence"].iloc[0], 0.99)
        if empty:
            return f"The model leaves the one {noun} unanswered, as its confidence is only {confidence:.0%}."
        if unfamiliar:
            return f"The one {noun} is unfamiliar, so the model's answer, {str(label)!r}, cannot be trusted."
        return f"The model classifies the one {noun} as {str(label)!r}, with a confidence of {confidence:.0%}."
    counts = predicted["prediction"].value_counts()
    named = counts if len(counts) <= _CLASSES_NAMED + 1 else counts.iloc[:_CLASSES_NAMED]
    shares = [f"{count:,} as {str(label)!r}" for label, count in named.items()] or ["none"]
    if others := int(counts.sum() - named.sum()):
        shares.append(f"{others:,} as other classes")
    listed = " and ".join(filter(None, [", ".join(shares[:-1]), shares[-1]]))
    sure = int(((predicted["confidence"] >= _CONFIDENT) & predicted["familiar"].ne(False).fillna(True)).sum())
    text = f"The model is confident about {sure:,} of {counted(len(predicted), noun)}. "
    text += f"That means a confidence of {_CONFIDENT:.0%} or more. It classifies {listed}."
    if empty:
        text += f" It leaves {empty:,} unanswered, for lack of confidence."
    if unfamiliar:
        text += f" {unfamiliar:,} {'is' if unfamiliar == 1 else 'are'} unlike the training items."
    return text


def _describe_numbers(predicted: pd.DataFrame, noun: str) -> str:
    values, unfamiliar = predicted["prediction"], int(predicted["familiar"].eq(False).sum())
    places = decimals_for(predicted[["prediction", "lower", "upper"]])
    if len(predicted) == 1:
        value, lower, upper = (
            number_text(predicted[name].iloc[0], places) for name in ("prediction", "lower", "upper")
        )
        if unfamiliar:
            return f"The one {noun} is unfamiliar, so the model's answer, {value}, cannot be trusted."
        return f"The model predicts {value} for the one {noun}. Its interval is {lower} to {upper}."
    if predicted.empty:
        return f"There is no {noun} to predict."
    width = (predicted["upper"] - predicted["lower"]).mean()
    text = (
        f"The model has a prediction for each of {counted(len(predicted), noun)}. "
        f"They run from {number_text(values.min(), places)} to {number_text(values.max(), places)}. "
        f"Their prediction intervals are {number_text(width)} wide on average."
    )
    if unfamiliar:
        text += f" {unfamiliar:,} {'is' if unfamiliar == 1 else 'are'} unlike the training items."
    return text
