"""The verdict as a plain sentence."""

import math
from collections.abc import Sequence
from itertools import accumulate

import pandas as pd

from simlearn.data import Dataset
from simlearn.errors import name_some
from simlearn.evaluate.intervals import Estimate, Verdict
from simlearn.evaluate.predictions import ClassPredictions, Predictions
from simlearn.evaluate.scored_rows import strata_name
from simlearn.io.contents import Kind
from simlearn.results.metrics import METRIC_OF
from simlearn.results.notes import has_note
from simlearn.results.numbers import number_text
from simlearn.studies.goodness.probes import Probed
from simlearn.studies.goodness.result import Goodness

_TOO_FEW = "There are too few independent labels to tell a good similarity from a useless one."
_MEANINGS: dict[Verdict, str] = {
    "weak": "It does better than chance, but is not shown to separate the classes well.",
    "not good": "It is not shown to separate the classes better than chance.",
    "undecided": _TOO_FEW,
}
_MEANINGS_FOR_A_NUMBER: dict[Verdict, str] = {
    "weak": "It does better than guessing, but is not shown to explain half of the variance.",
    "not good": "It is not shown to predict the number better than guessing.",
    "undecided": _TOO_FEW,
}
_SOME = {"good": "most", "weak": "some"}
_LARGE_GAIN = 0.05
_PAIRS_NAMED = 3
_LETTERS_IN_A_LIST = 130
_CLEARLY_BACKWARDS = 0.6


def summarise(probed: Probed, plain: Predictions | None, caveats: Sequence[str], confounder: str | None) -> str:
    """The first sentence is the whole answer. `plain` are the predictions of the similarity as it is."""
    found, metric = probed.predictions, probed.predictions.metric
    interval = f"The 95% interval is {metric.span(*found.interval)}."
    # Edits that flatter the score come with the one to quote.
    to_quote = [note for note in probed.held_out.data.reading.notes if has_note([note], "flattered")]
    if confounder is not None:
        opening = f"Undecided: this similarity may tell only the {confounder!r}, not the label."
        return " ".join([*to_quote, opening, metric.sentence(found.score, found.chance), interval, *caveats])
    guessing = f"{100 * found.chance:.3g}%" if metric.is_share else "0"
    opening = (
        f"{_qualified(probed, plain)}: its {metric.name} on held-out items is {metric.text(found.score)}, "
        f"where guessing gets {guessing}."
    )
    if isinstance(found, ClassPredictions):
        meaning, closing = _about_the_classes(found)
    else:
        meaning, closing = _MEANINGS_FOR_A_NUMBER.get(found.verdict), []
    if probed.name != "r" and plain is not None and found.beats_chance() and found.score - plain.score >= _LARGE_GAIN:
        closing.insert(0, f"If distant items count too, the score falls to {metric.text(plain.score, rough=True)}.")
    return " ".join(filter(None, [*to_quote, opening, interval, *caveats, meaning, *closing]))


def _qualified(probed: Probed, plain: Predictions | None) -> str:
    """The verdict, with what it holds for."""
    found, data = probed.predictions, probed.held_out.data
    words = found.verdict.capitalize()
    is_plain = probed.name == "r" or (plain is not None and found.score - plain.score < _LARGE_GAIN)
    if found.verdict == "good" and (is_plain or plain is not None):
        holds = plain is not None and plain.verdict == "good"
        if probed.name == "r" or (is_plain and holds):
            words += " as it is"
        else:
            words += ", and best for close pairs" if holds else " for close pairs only"
    elif found.verdict == "weak" and not is_plain and plain is not None:
        words += ", and only for close pairs"
    return words if data.strata is None else f"{words}, adjusted for {strata_name(data)}"


def _about_the_classes(found: ClassPredictions) -> tuple[str | None, list[str]]:
    verdict, merged, classes = found.verdict, found.merged, found.classes
    names_pairs = found.beats_chance() and 0 < len(merged) < math.comb(len(classes), 2)
    opening, sentences = _MEANINGS.get(verdict), []
    if found.beats_chance() and (names_pairs or found.missed):
        opening = f"It separates {_SOME[verdict]} classes, but not all."
    if names_pairs:
        involved = {*merged["class"], *merged["other_class"], *found.missed}
        apart = [label for label in classes if label not in involved]
        sentences.append(f"It confuses {listed_pairs(merged, 'and')}.")
        if verdict == "weak" and apart:
            sentences.append(f"It does set apart {_some(apart)}.")
    if found.missed:
        sentences.append(f"No item of {_some(found.missed)} is named right.")
    return opening, sentences


def about_the_figures(found: Goodness, p_value: float | None = None) -> str:
    """What a paper quotes beside the headline. `p_value` replaces the result's own."""
    p_value = found.p_value if p_value is None else p_value
    is_borderline = p_value < 0.05 and found.verdict in ("not good", "undecided") and found.confounder is None
    against_guessing = f"Against guessing, {p_as_text(p_value)}."
    if is_borderline:
        against_guessing += " That is one-sided, and the verdict asks for under 0.025."
    if found.task == "classification":
        return f"The AUC is {found.auc:.3f}. {against_guessing}"
    guess = "the median" if found.unadjusted is None else "the stratum's mean"
    ranks = f" Spearman's correlation is {found.spearman:.2f}." if math.isfinite(found.spearman) else ""
    return (
        f"The mean absolute error is {number_text(found.mae)}, and that of guessing {guess} is "
        f"{number_text(found.guess_mae)}.{ranks} {against_guessing}"
    )


def about_nearness(found: Goodness) -> str:
    (_, far), (_, near) = next(found.by_nearness.iterrows()), next(found.by_nearness[::-1].iterrows())
    metric = METRIC_OF[found.task]
    if len(found.by_nearness) == 1:
        return "The held-out items are too few, or too much alike, to tell the near from the far."
    if far["score_high"] >= near["score_low"]:
        return f"The {metric.name} is not shown to fall for items that are far from the training items."
    fall = metric.span(near["score"], far["score"], rough=True)
    return f"From the nearest held-out items to the farthest, the {metric.name} falls from {fall}."


def beyond_the_check(found: Goodness, model_score: float) -> tuple[str, ...]:
    """A sentence, if the model's score lies above the check's interval."""
    high = (found.accuracy_interval if found.task == "classification" else found.r2_interval)[1]
    if model_score <= high + _LARGE_GAIN / 2:
        return ()
    return ("The model does clearly better than the check: the values carry the label, though not as a likeness.",)


def about_the_bound(epsilon: float, B: float) -> str:
    return (
        f"On held-out items that weighted mean is off by ε = {number_text(epsilon)} on average, with weights up to "
        f"B = {number_text(B)}."
    )


def p_as_text(p_value: float) -> str:
    """A formula's far tail is not worth quoting."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def _some(names: Sequence[object]) -> str:
    return name_some(names, _as_many_as_fit(names[:5]))


def listed_pairs(pairs: pd.DataFrame, link: str = "from") -> str:
    """The first few rows of class, other class and error."""
    first = pairs.iloc[:_PAIRS_NAMED, :3].to_numpy(object)
    worded = [f"{str(a)!r} {link} {str(b)!r} ({error:.0%} error)" for a, b, error in first]
    count = _as_many_as_fit(worded)
    listed, left = ", ".join(worded[:count]), len(pairs) - count
    return f"{listed}, and {left:,} more {'pairs' if left > 1 else 'pair'}" if left > 0 else listed


def _as_many_as_fit(names: Sequence[object]) -> int:
    """At least one. Long names would otherwise bury the answer."""
    return max(1, sum(total <= _LETTERS_IN_A_LIST for total in accumulate(len(str(name)) for name in names)))


def other_kind(data: Dataset) -> Kind | None:
    """What the values could be instead. None for a named similarity or a mix, which know what they are."""
    if data.origin.matrix is None and (data.measure is None or data.measure.function is None):
        return None
    return "similarity" if data.kind == "distance" else "distance"


def set_kind(kind: str) -> str:
    return f"If {'smaller' if kind == 'distance' else 'larger'} values mean more alike, set kind to {kind!r}."


def backwards_note(overall: Estimate, merged: pd.DataFrame, data: Dataset) -> tuple[str, ...]:
    """Noise is wrong half the time. To be wrong much more often takes a signal, pointing the other way."""
    if overall.low <= _CLEARLY_BACKWARDS and not (merged["low"] > _CLEARLY_BACKWARDS).any():
        return ()
    kind = other_kind(data)
    return ("Some classes are told apart the wrong way round." + ("" if kind is None else f" {set_kind(kind)}"),)


def unproven_note(unproven: pd.DataFrame) -> tuple[str, ...]:
    if not len(unproven):
        return ()
    listed = listed_pairs(unproven)
    return (f"There are too few independent labels to be sure that it tells {listed}.",)
