"""What to do about a leak, or a verdict short of "good": only the steps that the evidence supports."""

import math
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.reading import counted
from simlearn.errors import name_some
from simlearn.evaluate.confounders import how_to_answer
from simlearn.evaluate.intervals import GOOD_BELOW, effective_size
from simlearn.evaluate.scored_rows import strata_name
from simlearn.results.metrics import METRIC_OF, R2
from simlearn.studies.diagnosis.alternatives import LEAST_GAIN, Improvement, Trials, try_alternatives
from simlearn.studies.diagnosis.suspects import ItemReview, neighbour_codes
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.study import GoodnessStudy
from simlearn.studies.goodness.verdict_text import listed_pairs, set_kind

_MORE_LABELS = (1.5, 2, 3, 4, 6, 8)
_WIDE_INTERVAL = 0.2
_MOSTLY = 0.8
_SKEWED = 1.3
_ITEMS_FOR_NEIGHBOURS, _NEIGHBOURS = 600, 15
_LEFT_AFTER_A_CAUSE = 0.85
_LEAST_SURE_MISTAKES, _LEAST_SUPPORT = 8, 0.15
# Both ratios are near 1 for labels flipped at random, and near a half for classes that overlap.
_AS_SUPPORTED, _AS_OFTEN_WHEN_SURE = 0.85, 0.75


@dataclass(frozen=True)
class Step:
    """One thing to do.

    Attributes
    ----------
    cause : str
        One of: replicates, confounder, kind, width, similarity, sparse, merge, mislabels, skew, few labels,
        few groups, none.
    sentence, options
        The step with its evidence, and the keywords of `load` that take it, where some do.
    """

    cause: str
    sentence: str
    options: dict[str, Any] = field(default_factory=dict)


def next_steps(study: GoodnessStudy, goodness: Goodness, review: ItemReview, loaded: Dataset) -> tuple[Step, ...]:
    if (column := goodness.confounder) is not None:
        return (Step("confounder", f"Say whether {column!r} is a batch. {how_to_answer(column)}", {"strata": column}),)
    return () if goodness.verdict == "good" else _for_a_poor_verdict(study, goodness, review, loaded)


def _for_a_poor_verdict(
    study: GoodnessStudy, goodness: Goodness, review: ItemReview, loaded: Dataset
) -> tuple[Step, ...]:
    trials = try_alternatives(study, loaded)
    steps = _changes(trials, loaded)
    # Under a reading that is plainly wrong, merged classes and odd labels are symptoms.
    if "kind" in trials.better or any(found.verdict == "good" for found in trials.better.values()):
        return tuple(steps)
    if goodness.task == "regression":
        steps += filter(None, [_sparse(study), _skew(study, goodness)])
    else:
        steps += filter(None, [_sparse(study), _merge(study, goodness), _mislabels(study, goodness, review)])
    steps += filter(None, [_explained(study, goodness)])
    # More labels would only measure a known fault more exactly.
    if (not steps or goodness.verdict == "undecided") and (few := _few_labels(study, goodness)):
        steps.append(few)
    return tuple(steps) or (_no_cause(trials),)


def _changes(trials: Trials, loaded: Dataset) -> list[Step]:
    def evidence(found: Improvement) -> str:
        where = "" if trials.sample is None else f" on a sample of {trials.sample:,} items"
        count = sum(trials.tried.values())
        corrected = f", significant after correcting for {count} comparisons" if count > 1 else ""
        metric = METRIC_OF[loaded.task]
        return f"the held-out {metric.name}{where} rises from {metric.span(found.before, found.after)}{corrected}"

    steps = []
    if kind := trials.better.get("kind"):
        to = kind.options["kind"]
        sentence = f"This looks like a {to} read as a {loaded.kind}. Read as a {to}, {evidence(kind)}. {set_kind(to)}"
        steps.append(Step("kind", sentence, kind.options))
    if (width := trials.better.get("width")) and loaded.measure is not None:
        old, new = loaded.measure.params["width"], width.options["similarity_params"]["width"]
        sentence = f"The width, {old:.3g}, is too {'large' if new < old else 'small'}. At {new:g}, {evidence(width)}."
        steps.append(Step("width", sentence, width.options))
    if (other := trials.better.get("similarity")) and (width is None or other.after >= width.after + LEAST_GAIN):
        sentence = f"Another similarity does clearly better. Under {other.options['similarity']}, {evidence(other)}."
        steps.append(Step("similarity", sentence, other.options))
    return steps


def _explained(study: GoodnessStudy, goodness: Goodness) -> Step | None:
    """The score is poor only once the batch or the near-duplicates are taken away."""
    if study.predictions.beats_chance():
        return None
    if study.unadjusted is not None and study.unadjusted.beats_chance():
        what = f"the {strata_name(study.data)}"
        return Step("confounder", f"The similarity tells {what}, but little else. Try one that {what} does not affect.")
    if study.on_random_folds is not None and study.on_random_folds.predictions.beats_chance():
        what = " and ".join(goodness.kept_apart)
        return Step("replicates", f"The similarity recognises {what}, but that does not carry over to new ones.")
    return None


def _sparse(study: GoodnessStudy) -> Step | None:
    """Items without links are guesses. That is a cause if the others do clearly better, or are few."""
    found, is_blind = study.predictions, study.probed.is_unlinked
    share, rest = float(is_blind.mean()), ""
    if share < _MOSTLY:
        whole = found.estimate
        linked = replace(whole.with_more(1 - share), error=1 - found.score_among(~is_blind))
        if not linked.beats_chance() or linked.error >= _LEFT_AFTER_A_CAUSE * whole.error:
            return None
        rest = f" On the others, the {found.metric.name} is {found.metric.text(1 - linked.error)}."
    return Step(
        "sparse",
        f"The similarity is very sparse: {share:.0%} of the held-out items have no link to any training item.{rest} "
        "Keep the weaker links too, use a similarity that links more pairs, or label more items.",
    )


def _skew(study: GoodnessStudy, goodness: Goodness) -> Step | None:
    """A few large values make up most of the variance, and the logarithm is predicted clearly better."""
    data, values = study.data, study.data.labels
    if np.nanmin(values) <= 0 or np.nanmean(values) < _SKEWED * np.nanmedian(values):
        return None
    logged = study.again(data._with_info(data._info.with_values(np.log(values))))
    if not logged.beats_chance() or logged.interval[0] < goodness.score + LEAST_GAIN:
        return None
    return Step(
        "skew",
        "A few large values make up most of the target's variance. Use its logarithm, for which R² is "
        f"{R2.text(logged.score, rough=True)} ({logged.verdict}).",
    )


def _merge(study: GoodnessStudy, goodness: Goodness) -> Step | None:
    """Only pairs that are shown to be poor, and only if the similarity does tell some other pair apart."""
    merged, classes = goodness.merged, study.classes
    if goodness.verdict != "weak" or len(merged) == math.comb(len(classes), 2):
        return None
    # Where many items lack links, a class is not confused with another but unseen.
    unseen = list(
        compress(
            classes, np.bincount(study.scored.codes, study.probed.is_unlinked) > np.bincount(study.scored.codes) / 3
        )
    )
    shown = merged[(merged["low"] > GOOD_BELOW) & ~merged["class"].isin(unseen) & ~merged["other_class"].isin(unseen)]
    if not len(shown):
        return None
    return Step(
        "merge",
        f"It confuses {listed_pairs(shown, 'and')}. If they are one thing for your purpose, "
        "give them one label; if not, they need a similarity that sees what differs between them.",
    )


def _mislabels(study: GoodnessStudy, goodness: Goodness, review: ItemReview) -> Step | None:
    """Where classes overlap, mistakes lie along the border. Wrong labels lie as deep in a class as right ones do."""
    if goodness.verdict != "weak" or len(review.suspects) < _LEAST_SURE_MISTAKES:
        return None
    guesses = np.where(study.class_predictions.predicted < 0, study.scored.codes, study.class_predictions.predicted)
    # A sure answer is one whose class is far ahead of the item's own, or far ahead of the next if it is its own.
    firmness = np.abs(study.class_predictions.lead)
    is_wrong, is_sure = guesses != study.scored.codes, firmness >= np.median(firmness)
    asked = np.random.default_rng(study.held_out.seed).permutation(len(guesses))[:_ITEMS_FOR_NEIGHBOURS]
    around = neighbour_codes(study, study.scored.rows[asked], _NEIGHBOURS)
    by_chance = (np.bincount(study.scored.codes) / len(guesses))[guesses[asked]]
    support = (around == guesses[asked, None]).sum(axis=1) / np.maximum((around >= 0).sum(axis=1), 1) - by_chance
    if is_wrong[is_sure].sum() < _LEAST_SURE_MISTAKES or is_wrong[asked].all() or not is_wrong[asked].any():
        return None
    for_wrong, for_right = support[is_wrong[asked]].mean(), support[~is_wrong[asked]].mean()
    is_supported = for_right >= _LEAST_SUPPORT and for_wrong >= _AS_SUPPORTED * for_right
    if not is_supported or is_wrong[is_sure].mean() < _AS_OFTEN_WHEN_SURE * is_wrong.mean():
        return None
    return Step(
        "mislabels",
        f"Check the labels, starting with {name_some(review.suspects['id'][:3])}. The mistakes lie deep inside other "
        f"classes, not along their borders: {is_wrong[is_sure].mean():.0%} of the items that are placed most firmly "
        "have another label. Either those labels are wrong, or the similarity misses what sets those items apart.",
    )


def _few_labels(study: GoodnessStudy, goodness: Goodness) -> Step | None:
    """The error, or a pair's, is one that more labels could show to be small."""
    errors, metric, merged = study.predictions.held_out_errors, study.predictions.metric, goodness.merged
    error, size, groups, weights = errors.estimate.error, errors.estimate.size, errors.groups, errors.weights
    is_groups = size < effective_size(weights, None) / 2
    cause, more = ("few groups", "groups") if is_groups else ("few labels", "labels")
    why = " The items of a group count as one, so more items in the same groups would not help." if is_groups else ""
    if goodness.verdict == "weak" and errors.estimate.verdict == "good":
        if (merged["low"] > GOOD_BELOW).any():
            return None
        pairs = listed_pairs(merged)
        return Step(cause, f"There are too few {more} to say whether it tells {pairs}. Add some to these classes.{why}")

    wanted = ("good",) if goodness.verdict == "weak" else ("good", "weak", "not good")
    enough = [times for times in _MORE_LABELS if errors.estimate.with_more(times).verdict in wanted]
    low, high = goodness.score_interval
    is_open = enough or (1 - high < errors.chance / 2 and high - low >= _WIDE_INTERVAL)
    if goodness.verdict == "not good" or (goodness.verdict == "weak" and not is_open):
        return None
    sizes = np.bincount(study.scored.codes)
    have = counted(len(np.unique(groups)), "group") if is_groups and groups is not None else None
    if not is_groups and study.classes and sizes.min() < sizes.max() / 3:
        why = f" Start with {str(study.classes[sizes.argmin()])!r}, which has {sizes.min():,}."
    outcome = "show it to be good" if goodness.verdict == "weak" else "settle the verdict"
    advice = f"Four times as many {more} would about halve that range."
    if enough:
        advice = (
            f"If it stayed at {metric.text(1 - error, rough=True)}, about {enough[0]:g} times as many would {outcome}."
        )
    return Step(
        cause,
        f"There are too few {more}: with {have or counted(len(study.scored), 'held-out item')}, the {metric.name} "
        f"could be anything from {metric.span(low, high, rough=True)}. {advice}{why}",
    )


def _no_cause(trials: Trials) -> Step:
    names = {
        "kind": "the other kind (distance or similarity)",
        "width": "another width",
        "similarity": "another similarity",
    }
    tried = " or ".join(names[cause] for cause in trials.tried)
    return Step(
        "none",
        "No cause was found"
        + (f": a quick trial of {tried} did not do clearly better. " if tried else ". ")
        + "The labels may depend on something that this similarity does not measure.",
    )
