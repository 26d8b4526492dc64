"""simlearn check"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import simlearn as sl
from simlearn import progress
from simlearn.cli.output import print_json, print_notes, print_table, progress_bar, say
from simlearn.cli.shared import File, Json, Loading, Study, with_study_options
from simlearn.errors import name_some

if TYPE_CHECKING:
    from simlearn.studies.diagnosis.run import Diagnosis
    from simlearn.studies.goodness.result import Goodness

_CLASSES_SHOWN, _NOTES_SHOWN, _SUSPECTS_SHOWN = 4, 3, 5
_MAIN = ["class", "items", "recall", "precision", "nearest_class"]
_OF_R = ["balanced_error", "error_class", "epsilon", "gamma", "tau", "hinge"]


@with_study_options
def check(
    loading: Loading,
    study: Study,
    file: File,
    gamma: Annotated[float | None, Option(help="The margin. It changes the triple, never the verdict.")] = None,
    tau: Annotated[float | None, Option(help="The least share of items in R. Likewise.")] = None,
    focus: Annotated[str | None, Option(help="The class whose triple is shown. By default, the hardest.")] = None,
    transfer: Annotated[str | None, Option(help="Add Kar and Jain's goodness under this, such as ramp:5.")] = None,
    loss: Annotated[str, Option(help="The loss of their goodness.")] = "hinge",
    kernel: Annotated[bool, Option("--kernel", help="Add kernel goodness, if the similarity is a kernel.")] = False,
    probe: Annotated[str, Option(help="What predicts the labels: auto, r, sharpened or neighbours.")] = "auto",
    permutations: Annotated[int, Option(help="Find the p-value from this many shuffles of the labels.")] = 0,
    details: Annotated[bool, Option("--details", help="Print every class, note and likely mislabel.")] = False,
    as_json: Json = False,
) -> None:
    """Say whether the similarity is good for the labels, what to try next, and which labels to check."""
    from simlearn.studies.diagnosis.run import diagnose_study
    from simlearn.studies.goodness.check import open_check

    data = sl.load(file, **loading)
    with study.running(data) as shared:
        shared |= {"probe": probe, "permutations": permutations, "kernel": kernel, "progress": progress.report}
        opened, result = open_check(data, gamma=gamma, tau=tau, focus=focus, transfer=transfer, loss=loss, **shared)
    if as_json:
        return print_json(result.to_dict())
    _print_answer(result, details)
    with progress_bar():
        diagnosis = diagnose_study(opened, result)
    _print_diagnosis(diagnosis, data.task == "regression", details)
    more = "note and the worst residuals" if data.task == "regression" else "class, note and likely mislabel"
    return None if details else say(f"--details prints every {more}.", "dim")


def _print_answer(result: "Goodness", details: bool) -> None:
    from simlearn.studies.goodness.verdict_text import about_the_bound, about_the_figures

    say(result.summary, "bold")
    for warning in result.warnings:
        say(f"Warning: {warning.text}", "bold yellow")
    say(about_the_figures(result))
    if result.task == "regression":
        say(f"Kar and Jain predict by a weighted mean. {about_the_bound(result.epsilon, result.B)}")
    else:
        _print_classes(result, details)
    notes = result.other_notes()
    hidden = 0 if details else max(len(notes) - _NOTES_SHOWN, 0)
    print_notes([*notes[: len(notes) - hidden], *[f"and {hidden} more."] * bool(hidden)])


def _print_classes(result: "Goodness", details: bool) -> None:
    say(
        f"For {str(result.focus.label)!r} against the rest: epsilon {result.epsilon:.2f} at gamma {result.gamma:g} "
        f"and tau {result.tau:.2g}; in hinge loss, {result.hinge:.2f}."
    )
    if (sharp := result.sharpened) is not None:
        say(f"Sharpened: epsilon {sharp.epsilon:.2f} at gamma {sharp.gamma:g} and tau {sharp.tau:.2g}.")
    if details or len(result.per_class) <= _CLASSES_SHOWN:
        print_table(result.per_class[_MAIN + _OF_R * details])
    else:
        say(f"The {_CLASSES_SHOWN} hardest of {len(result.per_class):,} classes:")
        print_table(result.per_class.nsmallest(_CLASSES_SHOWN, "recall")[_MAIN])
    if details and len(result.merged):
        print_table(result.merged)
    if (pairs := result.pair_goodness) is not None:
        say(f"Under {pairs.transfer}: {pairs.loss} loss {pairs.mean_loss:.2f} at gamma / B = {pairs.loss_gamma:g}.")
        print_table(pairs.to_frame())
    if result.kernel_goodness is not None:
        say(result.kernel_goodness.summary)


def _print_diagnosis(diagnosis: "Diagnosis", is_number: bool, details: bool) -> None:
    for sentence in diagnosis.next_steps:
        say(f"Next: {sentence}", "bold")
    if len(suspects := diagnosis.suspects) and details:
        say(diagnosis.about_suspects)
        print_table(suspects if is_number else suspects[["id", "label", "looks_like", "margin"]])
    elif len(suspects):
        which = "Predicted worst" if is_number else "Labels worth a second look"
        say(f"{which}: items {name_some(suspects['id'], _SUSPECTS_SHOWN)}.")
