"""What was done and found, as a paragraph for the methods section of a paper."""

from typing import Any

from simlearn.data import Combination, Dataset
from simlearn.data.reading import Topic, counted
from simlearn.evaluate.held_out import Holdout
from simlearn.evaluate.scored_rows import strata_name
from simlearn.learn.options import Recipe
from simlearn.learn.samplers import SAMPLERS
from simlearn.results.metrics import METRIC_OF, R2
from simlearn.results.notes import has_note
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.verdict_text import p_as_text
from simlearn.studies.sweep.result import Sweep, score_text

_PROBES = {"r": "R", "sharpened": "ridge regression", "neighbours": "the neighbours"}
_PROBES_FOR_A_NUMBER = {"r": "the first", "sharpened": "the second", "neighbours": "the neighbours"}
_WORDS = {
    "classification": ("classifiers", "accuracy", "the largest class"),
    "regression": ("regressors", "R²", "the mean"),
}


def describe_methods(data: Dataset, goodness: Goodness, sweep: Sweep, settings: dict[str, Any], version: str) -> str:
    return " ".join(
        [
            *_data(data, sweep.holdout),
            *(_goodness if data.classes else _regression)(goodness, _validation(sweep.holdout, settings["cv"])),
            *_strata(data, goodness),
            *_models(sweep, settings),
            *(warning.text for warning in goodness.warnings),
            f"All analyses used simlearn {version} with random seed {settings['random_state']}.",
        ]
    )


def _data(data: Dataset, holdout: Holdout) -> list[str]:
    findings = {finding.topic: finding.value for finding in data.reading.findings}
    labelled = int((data.codes >= 0).sum())
    target = f"in {counted(len(data.classes), 'class')}" if data.classes else "with a numeric target"
    items = f"{counted(labelled, 'labelled item')} {target}"
    if len(holdout.rows) < labelled:
        items = f"a random sample of {len(holdout.rows):,} of {items}"
    if isinstance(data, Combination):
        sentences = [f"We studied {items} under {data.compared_by} ({findings[Topic.SIMILARITY]})."]
        refitted = "The mixing weights were fitted to the labels, and were refitted within each training fold."
        return sentences + [refitted] * (data.weigh is not None)
    under = (
        f"a precomputed {data.kind} matrix" if data.measure is None else f"the {data.kind} {findings[Topic.SIMILARITY]}"
    )
    sentences = [f"We studied {items} under {under}."]
    if has_note(data.reading.notes, "gaps"):
        sentences.append(f"Missing values, {findings[Topic.GAPS]}, were handled without reference to the labels.")
    if data.scale.shape != "unchanged":
        sentences.append(f"Values were mapped into [−1, 1] without reference to the labels, by {data.scale.formula}.")
    return sentences


def _validation(holdout: Holdout, cv: int | str) -> str:
    count = len(holdout.splits)
    if isinstance(cv, str):
        how = f"{counted(count, 'given split')} into training and test items"
    elif holdout.data.is_test is not None:
        train, test = holdout.splits[0]
        how = f"a fixed split into {len(train):,} training and {len(test):,} test items"
    else:
        how = f"{'stratified ' * (holdout.groups is None)}{count}-fold cross-validation"
    return how if holdout.groups is None else f"{how}, keeping each of the {len(set(holdout.groups)):,} groups whole"


def _goodness(found: Goodness, validation: str) -> list[str]:
    has_many = len(found.per_class) > 2
    low, high = found.accuracy_interval
    sentences = [
        "Goodness in the (ε, γ, τ) sense of Balcan, Blum and Srebro (Learning with Multiple Similarity Functions) was "
        f"estimated by {validation}: the set R was fitted to the training items alone, by minimising the hinge loss "
        f"with both sides weighted equally{', for each class against the rest' * has_many}.",
        "Held-out items were classified by R, by ridge regression on a sharpened similarity, or by a vote of the "
        f"nearest neighbours, whichever did best on the training items (most often {_PROBES[found.probe]}).",
        f"The balanced accuracy was {found.balanced_accuracy:.1%} (95% interval {low:.1%} to {high:.1%}, a widened "
        f"Wilson interval; chance is {100 * found.chance:.3g}%; {p_as_text(found.p_value)}), and the "
        f"{'mean one-vs-rest ' * has_many}AUC {found.auc:.3f}.",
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
        f"R² was {R2.text(found.r2)} (95% jackknife interval {R2.span(low, high)}; {p_as_text(found.p_value)}), "
        f"and the mean absolute error {found.mae:.3g}, against {found.guess_mae:.3g} for guessing.",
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
        f"{metric.text(found.unadjusted)}. The figures that follow are unadjusted."
    ]


def _models(sweep: Sweep, settings: dict[str, Any]) -> list[str]:
    counts, sampler, task = sweep.curves["n_landmarks"], settings["sampler"], sweep.holdout.data.task
    choices = settings["transfer"], settings["learner"], settings.get("C", "auto"), settings["n_pairs"]
    recipe, metric = Recipe.of(sampler, *choices, task=task), sweep.metrics[0]
    models, figure, guessed = _WORDS[task]
    chosen = "chosen greedily or as medoids" if sampler == "auto" else f"chosen by {sampler!r}"
    chosen += f" ({SAMPLERS[sampler].description})" if sampler in SAMPLERS else ""
    features = {
        "none": "similarities",
        "auto": "similarities, sharpened or with their ramped differences where that validated better,",
    }.get(transfer := sweep.splits["transfer"][0], f"differences of similarities, under the transfer {transfer!r},")
    span = f"{counts.min():,} to {counts.max():,}" if counts.nunique() > 1 else f"{counts.max():,}"
    sentences = [
        "Following Kar and Jain (Similarity-based Learning via Data Driven Embeddings), "
        f"{models} ({recipe.learner.description}) were trained on each item's {features} with {span} landmarks "
        f"{chosen}, and scored on the same held-out items; every choice that uses labels was made within the "
        "training items."
    ]
    if recipe.is_open:
        sentences.append("With many landmarks, least squares or a vote of the nearest ones could be chosen instead.")
    if (class_weight := settings.get("class_weight")) is not None:
        sentences.append(f"Classes were weighted {'equally' if class_weight == 'balanced' else f'as {class_weight}'}.")
    guess = f"{score_text(sweep.majority_rate, metric)} for guessing {guessed}"
    if sweep.sufficient_count is None:
        sentences.append(f"No count was shown to do better than the {guess}.")
    else:
        [enough] = sweep.curves[counts == sweep.sufficient_count].to_dict("records")
        score, error = (score_text(enough[name], metric) for name in (metric, f"{metric}_se"))
        sentences.append(
            f"The smallest count within one standard error of the best was {sweep.sufficient_count:,}, with an "
            f"{figure} of {score} (standard error {error}), against {guess}."
        )
    if sweep.is_rising:
        sentences.append("That was the largest count tried, so more landmarks may do better.")
    if len(sweep.baselines):
        baseline = sweep.baselines.loc[sweep.baselines[metric].idxmax()]
        sentences.append(
            f"The best of {len(sweep.baselines)} baselines tuned on the same training items ({baseline['method']}) "
            f"reached {score_text(baseline[metric], metric)} with {baseline['comparisons']:,.0f} comparisons per item."
        )
    return sentences
