"""What was done and found, as a paragraph for the methods section of a paper."""

from typing import Any

import pandas as pd

from simlearn.data import Combination, Dataset
from simlearn.data.reading import Topic, counted
from simlearn.evaluate.held_out import HeldOut
from simlearn.evaluate.scored_rows import strata_name
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.samplers import SAMPLERS
from simlearn.results.metrics import METRIC_OF, R2
from simlearn.results.notes import has_note
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.verdict_text import p_as_text
from simlearn.studies.sweep.result import Sweep

_PROBES = {"r": "R", "sharpened": "ridge regression", "neighbours": "the neighbours"}
_PROBES_FOR_A_NUMBER = {"r": "the first", "sharpened": "the second", "neighbours": "the neighbours"}
_OF_THE_METHOD = ("sampler", "transfer", "learner", "C", "n_pairs")


def describe_methods(data: Dataset, goodness: Goodness, sweep: Sweep, settings: dict[str, Any], version: str) -> str:
    every_fold = sweep.held_out.whole or sweep.held_out
    return " ".join(
        [
            *_data(data, every_fold),
            *(_goodness if data.classes else _regression)(goodness, _validation(every_fold, settings["cv"])),
            *_strata(data, goodness),
            *_method(sweep, settings),
            *_count(sweep, settings["n_landmarks"]),
            *_score(sweep),
            *_pooling(sweep.held_out, every_fold),
            *every_fold.scored.conditions[data.strata is not None :],
            *(warning.text for warning in goodness.warnings),
            f"All analyses used simlearn {version} with random seed {settings['random_state']}.",
        ]
    )


def _data(data: Dataset, held_out: HeldOut) -> list[str]:
    findings = {finding.topic: finding.value for finding in data.reading.findings}
    labelled = int((data.codes >= 0).sum())
    target = f"in {counted(len(data.classes), 'class')}" if data.classes else "with a numeric target"
    items = f"{counted(labelled, 'labelled item')} {target}"
    if len(held_out.rows) < labelled:
        items = f"a random sample of {len(held_out.rows):,} of {items}"
    if isinstance(data, Combination):
        sentences = [f"We studied {items} under {data.compared_by} ({findings[Topic.SIMILARITY]})."]
        refitted = "The mixing weights were fitted to the labels, and were refitted within each training fold."
        return sentences if data.weigh is None else [*sentences, refitted]
    under = (
        f"a precomputed {data.kind} matrix" if data.measure is None else f"the {data.kind} {findings[Topic.SIMILARITY]}"
    )
    sentences = [f"We studied {items} under {under}."]
    if has_note(data.reading.notes, "gaps"):
        sentences.append(f"Missing values, {findings[Topic.GAPS]}, were handled without reference to the labels.")
    if data.scale.shape != "unchanged":
        sentences.append(f"Values were mapped into [−1, 1] without reference to the labels, by {data.scale.formula}.")
    return sentences


def _validation(held_out: HeldOut, cv: int | str) -> str:
    count, groups = len(held_out.splits), held_out.groups_of(held_out.rows)
    if isinstance(cv, str):
        how = f"{counted(count, 'given split')} into training and test items"
    elif held_out.is_fixed:
        train, test = held_out.splits[0]
        how = f"a fixed split into {len(train):,} training and {len(test):,} test items"
    else:
        how = f"{'stratified ' if groups is None else ''}{count}-fold cross-validation"
    return how if groups is None else f"{how}, keeping each of the {len(set(groups)):,} groups whole"


def _goodness(found: Goodness, validation: str) -> list[str]:
    has_many = len(found.per_class) > 2
    low, high = found.accuracy_interval
    sentences = [
        "Goodness in the (ε, γ, τ) sense of Balcan, Blum and Srebro (Learning with Multiple Similarity Functions) was "
        f"estimated by {validation}: the set R was fitted to the training items alone, by minimising the hinge loss "
        f"with both sides weighted equally{', for each class against the rest' if has_many else ''}.",
        "Held-out items were classified by R, by ridge regression on a sharpened similarity, or by a vote of the "
        f"nearest neighbours, whichever did best on the training items (most often {_PROBES[found.probe]}).",
        f"This check's balanced accuracy was {found.balanced_accuracy:.1%} (95% interval {low:.1%} to {high:.1%}, a "
        f"widened Wilson interval; chance is {100 * found.chance:.3g}%; {p_as_text(found.p_value)}), and the "
        f"{'mean one-vs-rest ' if has_many else ''}AUC {found.auc:.3f}.",
        (f"For the class with the highest error, {str(found.focus.label)!r}, the" if has_many else "The")
        + f" held-out (ε, γ, τ) was ({found.epsilon:.2f}, {found.gamma:g}, {found.tau:.2g}).",
    ]
    if len(found.merged):
        sentences.append(f"{counted(len(found.merged), 'pair')} of classes could not be told apart.")
    return sentences


def _regression(found: Goodness, validation: str) -> list[str]:
    low, high = found.r2_interval
    best = _PROBES_FOR_A_NUMBER[found.probe]
    return [
        f"Predictions were tested by {validation}. They came from ridge regression on the similarity, from the same on "
        f"a sharpened similarity, or from the nearest neighbours' weighted mean, whichever did best on the training "
        f"items (most often {best}).",
        f"This check's R² was {R2.text(found.r2)} (95% jackknife interval {R2.span(low, high)}; "
        f"{p_as_text(found.p_value)}), and the mean absolute error {found.mae:.3g}, against {found.guess_mae:.3g} "
        "for guessing.",
        "In the sense of Kar and Jain (Supervised Learning with Similarity Functions), the held-out (ε, B) was "
        f"({found.epsilon:.3g}, {found.B:.3g}).",
    ]


def _strata(data: Dataset, found: Goodness) -> list[str]:
    if found.unadjusted is None:
        return []
    metric = METRIC_OF[found.task]
    how = "weighting the classes equally within each" if data.classes else "centring values and predictions within each"
    return [
        f"The {metric.name} was adjusted for the {strata_name(data)}, by {how}; unadjusted, it was "
        f"{metric.text(found.unadjusted)}. The model was fitted and scored in the same way."
    ]


def _method(sweep: Sweep, settings: dict[str, Any]) -> list[str]:
    sampler, data = settings["sampler"], sweep.held_out.data
    method = LandmarkMethod.of(data.task, **{name: settings[name] for name in _OF_THE_METHOD if name in settings})
    sampler = "spread" if sampler == "auto" and data.costly_to_predict else sampler
    chosen = "chosen greedily or as in k-means++" if sampler == "auto" else f"chosen by {sampler!r}"
    chosen += f" ({SAMPLERS[sampler].description})" if sampler in SAMPLERS else ""
    ramped = "" if method.may_curve else " or with their ramped differences"
    features = {
        "none": "similarities",
        "curved": "similarities, under a Gaussian kernel,",
        "auto": f"similarities, sharpened{ramped} where that validated better,",
    }.get(transfer := method.transfer.name, f"differences of similarities, under the transfer {transfer!r},")
    sentences = [
        "Following Kar and Jain (Similarity-based Learning via Data Driven Embeddings), a "
        f"{'classifier' if data.classes else 'regressor'} ({method.learner.description}) was trained on each item's "
        f"{features} with landmarks {chosen}. Every choice that uses labels was made within the training items."
    ]
    if method.may_curve:
        sentences.append("Unless it validated clearly worse, a Gaussian kernel on those similarities took its place.")
    if method.is_default:
        sentences.append("Least squares or a vote of the nearest landmarks could be chosen as the learner.")
    if (class_weight := settings.get("class_weight", "auto")) is not None and data.classes:
        sentences.append(
            f"Classes were weighted {'equally' if isinstance(class_weight, str) else f'as {class_weight}'}."
        )
    return sentences


def _count(sweep: Sweep, asked: int | str) -> list[str]:
    landmarks, held_out = counted(sweep.n_landmarks, "landmark"), sweep.held_out
    fitted_to = "the training items" if held_out.is_fixed else "all labelled items"
    if asked != "auto":
        return [
            f"The number of landmarks was limited to {int(asked):,}. Fitted to {fitted_to}, the model had {landmarks}."
        ]
    sentences = [
        "The number of landmarks was chosen by inner validation, as the fewest that did as well as any larger number.",
        f"Fitted to {fitted_to}, the model took {landmarks}.",
    ]
    if not held_out.is_fixed:
        splits = sweep.splits[~sweep.splits["is_baseline"]]
        own = splits.loc[splits["n_landmarks"] == sweep.n_landmarks, "comparisons"]
        sentences.append(f"To score it, each training fold chose its own number ({_span(own)}).")
    return sentences


def _score(sweep: Sweep) -> list[str]:
    metric, counts = METRIC_OF[sweep.held_out.data.task], sweep.curves["n_landmarks"]
    error = sweep.curves.loc[counts == sweep.n_landmarks, f"{metric.column}_se"].item()
    guess = f"{100 * sweep.chance_rate:.3g}% for guessing" if metric.is_share else "0 for guessing the mean"
    sentences = [
        f"The model's held-out {metric.name} was {metric.text(sweep.score)} (standard error {metric.text(error)}), "
        f"against {guess}."
    ]
    if len(counts) > 1:
        sentences.append(
            f"The same method was also scored at fixed counts of {_span(counts[counts != sweep.n_landmarks])}."
        )
    if sweep.sufficient_count is None:
        sentences.append("No count was shown to do better than guessing.")
    if sweep.is_rising:
        sentences.append("The largest count that was tried was needed, so more landmarks may do better.")
    if len(sweep.baselines):
        best = sweep.baselines.loc[sweep.baselines[metric.column].idxmax()]
        sentences.append(
            f"The best of {len(sweep.baselines)} baselines tuned on the same training items ({best['method']}) "
            f"reached {metric.text(best[metric.column])} with {best['comparisons']:,.0f} comparisons per item."
        )
    return sentences


def _pooling(for_models: HeldOut, every_fold: HeldOut) -> list[str]:
    used, folds = len(for_models.splits), len(every_fold.splits)
    if folds == 1:
        return []
    sentences = ["Each score was computed from the pooled held-out predictions, not as a mean over the folds."]
    if used < folds:
        sentences.append(
            f"To save time, the model and any baselines were scored on only {used} of the {folds} folds, "
            f"with {len(for_models.scored):,} held-out items."
        )
    return sentences


def _span(counts: pd.Series) -> str:
    return f"{counts.min():,.0f} to {counts.max():,.0f}" if counts.nunique() > 1 else f"{counts.max():,.0f}"
