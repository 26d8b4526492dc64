"""What was done and found, as three to five sentences for the methods section of a paper."""

from simlearn import __version__
from simlearn.data import Combination, Dataset
from simlearn.data.reading import Topic, counted
from simlearn.evaluate.held_out import HeldOut
from simlearn.evaluate.scored_rows import strata_name
from simlearn.results.metrics import METRIC_OF
from simlearn.results.notes import has_note
from simlearn.results.numbers import number_text
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.verdict_text import p_as_text
from simlearn.studies.sweep.result import Sweep

_PROBES = {
    "r": "the similarity as it is",
    "sharpened": "ridge regression on the sharpened similarity",
    "neighbours": "the nearest neighbours",
}


def describe_methods(data: Dataset, held_out: HeldOut, goodness: Goodness, sweep: Sweep | None = None) -> str:
    """`data` is as it was loaded, and `held_out` has every fold of the check."""
    sentences = [_data(data, held_out), _validation(held_out, goodness), _score(data, goodness), _triple(goodness)]
    return " ".join([*sentences, *([] if sweep is None else [_model(sweep)])])


def _data(data: Dataset, held_out: HeldOut) -> str:
    findings = {finding.topic: finding.value for finding in data.reading.findings}
    labelled, studied = int((data.codes >= 0).sum()), int((held_out.data.codes >= 0).sum())
    items = counted(labelled, "labelled item")
    items += f" in {counted(len(data.classes), 'class')}" if data.classes else " with a numeric target"
    items = f"a random sample of {studied:,} of {items}" if studied < labelled else items
    if isinstance(data, Combination):
        under = f"{data.compared_by} ({findings[Topic.SIMILARITY]})"
    elif data.measure is None:
        under = f"a precomputed {data.kind} matrix"
    else:
        under = f"the {data.kind} {findings[Topic.SIMILARITY]}"
    edits = f", with {findings[Topic.EDITS]}" if findings.get(Topic.EDITS) else ""
    return f"We used simlearn {__version__} (random seed {held_out.seed}) to study {items} under {under}{edits}."


def _validation(held_out: HeldOut, goodness: Goodness) -> str:
    data, count = held_out.data, len(held_out.splits)
    if held_out.is_fixed:
        train, test = held_out.splits[0]
        how = f"a fixed split into {len(train):,} training and {len(test):,} test items"
    elif isinstance(held_out.cv, int):
        how = f"{'stratified ' if data.groups is None else ''}{count}-fold cross-validation"
    else:
        how = counted(count, "given split")
    kept = list(goodness.kept_apart)
    if data.groups is not None and (not kept or data._info.separation.named_groups is not None):
        kept.insert(0, f"items of the same {data.origin.group_column!r}" if data.origin.group_column else "each group")
    how += f", keeping {' and '.join(kept)} on one side" if kept else ""
    how += "" if data.strata is None else f", and comparing only items of the same {strata_name(data)}"
    if data._tuning is not None or (isinstance(data, Combination) and data.weigh is not None):
        fitted = "mixing weights" if data._tuning is None else data._tuning.parameter
        how += f", with the {fitted} refitted within each training fold"
    return f"Held-out items were predicted by {_PROBES[goodness.probe]} (chosen within the training items), in {how}."


def _score(data: Dataset, found: Goodness) -> str:
    metric = METRIC_OF[found.task]
    guess = f"chance {100 * found.chance:.3g}%; " if metric.is_share else ""
    figures = f"95% interval {metric.span(*found.score_interval)}; {guess}{p_as_text(found.p_value)}"
    sentence = f"The {metric.name} was {metric.text(found.score)} ({figures})"
    if found.unadjusted is not None:
        sentence += f", or {metric.text(found.unadjusted)} unadjusted"
    if found.confounder is not None:
        sentence += f", but this could not be told from an effect of {found.confounder!r}"
    if has_note(data.reading.notes, "flattered"):
        before = next(one.value for one in data.reading.findings if one.topic == Topic.BEFORE_EDITS)
        after = f"{metric.text(found.score)} after them"
        return f"The {metric.name} was {before} before the edits by hand, and {after}."
    return f"{sentence}."


def _triple(found: Goodness) -> str:
    if found.task == "regression":
        figures = f"({number_text(found.epsilon)}, {number_text(found.B)})"
        return f"In the sense of Kar and Jain (2012), the held-out (ε, B) was {figures}."
    triple = found.overall
    margin = ", with each item's margin taken over its closest rival class" if len(found.per_class) > 2 else ""
    return (
        "In the sense of Balcan, Blum and Srebro (2008), the held-out (ε, γ, τ) was "
        f"({triple.epsilon:.2f}, {triple.gamma:g}, {triple.tau:.2g}){margin}."
    )


def _model(sweep: Sweep) -> str:
    data = sweep.held_out.data
    metric, kind = METRIC_OF[data.task], "classifier" if data.classes else "regressor"
    scored, whole = sweep.held_out.scored, sweep.held_out.whole or sweep.held_out
    sample = f", on a sample of {len(scored):,} items" if len(sweep.held_out.splits) < len(whole.splits) else ""
    return (
        f"A {kind} on the similarities to {counted(sweep.n_landmarks, 'landmark')} (Kar and Jain 2011) had a held-out "
        f"{metric.name} of {metric.text(sweep.score)}{sample}."
    )
