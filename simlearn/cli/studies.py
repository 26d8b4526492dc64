"""The commands that run a study: check, metadata, sweep, compare, tune, tasks and report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import simlearn as sl
from simlearn.cli.options import (
    ClassWeight,
    Counts,
    File,
    Files,
    Json,
    Landmarks,
    Loading,
    Pairs,
    Penalty,
    Study,
    Unlabelled,
    listed,
    load_each,
    one_value,
    weighting,
    with_study_options,
)
from simlearn.cli.output import answer, print_json, print_notes, print_table, progress_bar, say
from simlearn.errors import InputError, name_some

if TYPE_CHECKING:
    from simlearn.studies.diagnosis.run import Diagnosis
    from simlearn.studies.goodness.result import Goodness

_CLASSES_SHOWN, _NOTES_SHOWN, _SUSPECTS_SHOWN = 4, 3, 5
_MAIN_COLUMNS = ["class", "items", "recall", "precision", "nearest_class"]
_COLUMNS_OF_R = ["balanced_error", "error_class", "epsilon", "gamma", "tau", "hinge"]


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
    permanova: Annotated[bool, Option("--permanova", help="Add PERMANOVA, for a distance.")] = False,
    details: Annotated[bool, Option("--details", help="Print every class, note and likely mislabel.")] = False,
    as_json: Json = False,
) -> None:
    """Say whether the similarity is good for the labels, what to try next, and which labels to check."""
    from simlearn.studies.diagnosis.run import diagnose_study
    from simlearn.studies.goodness.check import open_check

    data = sl.load(file, **loading)
    with study.running(data) as shared:
        shared |= {"probe": probe, "permutations": permutations, "kernel": kernel, "permanova": permanova}
        opened, result = open_check(data, gamma=gamma, tau=tau, focus=focus, transfer=transfer, loss=loss, **shared)
    if as_json:
        return print_json(result.to_dict())
    answer(result.summary, data)
    _print_figures(result, details)
    with progress_bar():
        diagnosis = diagnose_study(opened, result)
    _print_diagnosis(diagnosis, data.task == "regression", details)
    more = "note and the worst residuals" if data.task == "regression" else "class, note and likely mislabel"
    return None if details else say(f"--details prints every {more}.", "dim")


def _print_figures(result: "Goodness", details: bool) -> None:
    from simlearn.studies.goodness.verdict_text import about_the_bound, about_the_figures

    for warning in result.warnings:
        say(warning.text, "bold yellow")
    say(about_the_figures(result))
    if result.permanova is not None:
        say(result.permanova.sentence)
    if result.task == "regression":
        say(f"Kar and Jain predict by a weighted mean. {about_the_bound(result.epsilon, result.B)}")
    else:
        _print_classes(result, details)
    notes = result.other_notes()
    hidden = 0 if details else max(len(notes) - _NOTES_SHOWN, 0)
    print_notes([*notes[:-hidden], f"and {hidden} more."] if hidden else notes)


def _print_classes(result: "Goodness", details: bool) -> None:
    from simlearn.studies.goodness.result import hardest_first

    overall = result.overall
    say(f"Over all classes: epsilon {overall.epsilon:.2f} at gamma {overall.gamma:g} and tau {overall.tau:.2g}.")
    say(
        f"For {str(result.focus.label)!r} against the rest: epsilon {result.epsilon:.2f} at gamma {result.gamma:g} "
        f"and tau {result.tau:.2g}; in hinge loss, {result.hinge:.2f}."
    )
    if details and (sharp := result.sharpened) is not None:
        say(f"Sharpened: epsilon {sharp.epsilon:.2f} at gamma {sharp.gamma:g} and tau {sharp.tau:.2g}.")
    if details or len(result.per_class) <= _CLASSES_SHOWN:
        print_table(result.per_class[_MAIN_COLUMNS + _COLUMNS_OF_R if details else _MAIN_COLUMNS])
    else:
        say(f"The {_CLASSES_SHOWN} hardest of {len(result.per_class):,} classes:")
        print_table(hardest_first(result.per_class)[:_CLASSES_SHOWN][_MAIN_COLUMNS])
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


@with_study_options
def metadata(loading: Loading, study: Study, file: File, as_json: Json = False) -> None:
    """Rank the other columns of the labels file, such as batch or age, by how well the similarity tells each."""
    from simlearn.studies.metadata import MAIN_COLUMNS

    data = sl.load(file, **loading)
    with study.running(data) as shared:
        result = sl.rank_metadata(data, **shared)
    if as_json:
        return print_json(result.to_dict())
    answer(result.summary, data)
    print_table(result.table[list(MAIN_COLUMNS)])
    return print_notes(result.notes)


@with_study_options
def sweep(
    loading: Loading,
    study: Study,
    file: File,
    counts: Counts = None,
    n_landmarks: Annotated[str, Option(help="The model to ring on the curve: a count, or auto.")] = "from counts",
    sampler: Annotated[str, Option(help="One or several, such as random,greedy.")] = "auto",
    transfer: Annotated[str, Option(help="One or several, such as none,curved,ramp:5.")] = "auto",
    learner: Annotated[str, Option(help="One or several, such as svm,l1-margin.")] = "svm",
    C: Penalty = "auto",
    n_pairs: Pairs = "all",
    class_weight: ClassWeight = "auto",
    baselines: Annotated[bool, Option("--baselines", help="Add nearest neighbours and SVMs on the matrix.")] = False,
    unlabelled: Unlabelled = False,
    as_json: Json = False,
) -> None:
    """Measure held-out balanced accuracy, or R squared, against the number of landmarks."""
    from simlearn.results.names import method_name

    lists = {"counts": counts, "sampler": sampler, "transfer": transfer, "learner": learner, "n_pairs": n_pairs}
    options: dict[str, Any] = {name: listed(text) for name, text in lists.items() if text is not None}
    options |= {"n_landmarks": one_value(n_landmarks), "class_weight": weighting(class_weight)}
    data = sl.load(file, **loading)
    with study.running(data) as shared:
        result = sl.sweep_landmarks(
            data, C=C if C == "auto" else listed(C), baselines=baselines, unlabelled=unlabelled, **options, **shared
        )
    if as_json:
        return print_json(result.to_dict())
    answer(result.summary, data)
    names = [method_name(method, "r2" in result.curves) for method in result.curves["method"]]
    print_table(result.curves.drop(columns="comparisons").assign(method=names))
    if baselines:
        print_table(result.baselines)
    return print_notes(result.notes)


@with_study_options
def compare(
    loading: Loading,
    study: Study,
    files: Files,
    n_landmarks: Landmarks = "auto",
    class_weight: ClassWeight = "auto",
    learner: Annotated[str, Option(help="The learner of the row 'all', which sees them side by side.")] = "l1-margin",
    drop_costs: Annotated[bool, Option("--drop-costs", help="Measure what leaving out each would cost.")] = False,
    save_mix: Annotated[
        Path | None, Option(help="Write the mix to this file, as a CSV matrix. It is fitted on all labels.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Rank several similarities, and combine them.

    Give several files, or --similarity with several names (rbf,cosine), or both. --kind takes one kind for all files,
    or one for each (distance,similarity).
    """
    from simlearn.data import side_by_side
    from simlearn.data.combination import align
    from simlearn.io.writing import check_outputs, to_csv, write_whole
    from simlearn.results.names import IN_A_COMPARISON, title_of
    from simlearn.studies.compare.result import check_matrix_size, for_display, main_columns

    check_outputs([(save_mix, "table")], [*files, loading.get("labels"), loading.get("ids")])
    datasets = load_each(files, loading)
    if len(datasets) < 2:
        raise InputError("There is only one similarity. Give a second file, or several names: --similarity rbf,cosine.")
    aligned = align(datasets)
    together = side_by_side(aligned)
    if save_mix is not None:
        check_matrix_size(len(together))
    options = {"n_landmarks": one_value(n_landmarks), "class_weight": weighting(class_weight), "learner": learner}
    with study.running(together) as shared:
        result = sl.compare_similarities(aligned, drop_costs=drop_costs, **options, **shared)
    if as_json:
        print_json(result.to_dict())
    else:
        answer(result.summary, datasets)
        titles = {name: IN_A_COMPARISON.get(name, title_of(name)) for name in main_columns(result.task)}
        table = for_display(result.ranking()).filter([*titles, "epsilon", "gamma", "tau", "B"])
        print_table(table.rename(columns=titles))
        print_table(result.contributions)
        print_notes(result.notes)
    if save_mix is not None:  # last, so that a failure to write does not lose the answer
        write_whole(save_mix, to_csv(result.mix_matrix().reset_index()), "table")


@with_study_options
def tune(
    loading: Loading,
    study: Study,
    file: File,
    parameter: Annotated[str | None, Option(help="The parameter to tune. By default, the main one.")] = None,
    values: Annotated[str | None, Option(help="Its values, such as 2,4,8. By default, a grid.")] = None,
    as_json: Json = False,
) -> None:
    """Tune a parameter of the similarity inside the training folds."""
    from simlearn.studies.tune.grid import members_of, shown

    data = sl.load(file, **loading)
    grid = None if values is None else listed(values)
    with study.running(data, members_of(data, parameter, grid).plan) as shared:
        result = sl.tune_similarity(data, parameter=parameter, values=grid, **shared)
    if as_json:
        return print_json(result.to_dict())
    answer(result.summary, data)
    print_table(result.curve.assign(value=result.ticks).rename(columns={"value": result.parameter}))
    if result.value != result.current:
        say(f"To use the best value: --similarity-params {result.parameter}={shown(result.value, exact=True)}")
    return print_notes(result.notes)


@with_study_options
def tasks(
    loading: Loading,
    study: Study,
    file: File,
    also: Annotated[
        list[str] | None, Option(help="A further label column. May be repeated. With none, the classes are the tasks.")
    ] = None,
    counts: Annotated[str | None, Option(help="Landmark counts over all tasks, such as 5,10,30.")] = None,
    n_landmarks: Annotated[int, Option(help="The count that the summary describes.")] = 10,
    n_candidates: Annotated[int, Option(help="The training items that landmarks are chosen from.")] = 300,
    as_json: Json = False,
) -> None:
    """Learn several label columns, or the classes of one, over shared landmarks."""
    from simlearn.data.loading.several import load_label_columns

    data = sl.load(file, **loading)
    columns = load_label_columns(data, also or [], lambda changes: sl.load(file, **(loading | changes)))
    options: dict[str, Any] = {"n_landmarks": n_landmarks, "n_candidates": n_candidates}
    options |= {} if counts is None else {"counts": listed(counts)}
    with study.running(data) as shared:
        result = sl.share_landmarks(columns, **options, **shared)
    if as_json:
        return print_json(result.to_dict())
    answer(result.summary, data)
    print_table(result.curves[["method", "n_landmarks", "comparisons", "balanced_accuracy", "low", "high", "accuracy"]])
    print_table(result.per_task)
    return print_notes(result.notes)


@with_study_options
def report(
    loading: Loading,
    study: Study,
    file: File,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")] = Path("report.html"),
    counts: Counts = None,
    n_landmarks: Landmarks = "auto",
    sampler: Annotated[str, Option(help="How landmarks are chosen.")] = "auto",
    transfer: Annotated[str, Option(help="The transfer function, such as ramp:5.")] = "auto",
    learner: Annotated[str, Option(help="The learner.")] = "svm",
    C: Penalty = "auto",
    n_pairs: Pairs = "all",
    class_weight: ClassWeight = "auto",
    baselines: Annotated[bool, Option(help="Nearest neighbours and SVMs on the matrix.")] = True,
    unlabelled: Unlabelled = False,
    as_json: Json = False,
) -> None:
    """Write the reading, verdict, suspects, landmark curve and methods as one HTML file."""
    from simlearn.io.writing import check_outputs

    check_outputs([(output, "report")], [file, loading.get("labels"), loading.get("ids")])
    options = {"sampler": sampler, "transfer": transfer, "learner": learner, "n_pairs": listed(n_pairs)[0]}
    options |= {"n_landmarks": one_value(n_landmarks)}
    options |= {"C": C if C == "auto" else listed(C)} | ({} if counts is None else {"counts": listed(counts)})
    options["class_weight"] = weighting(class_weight)
    data = sl.load(file, **loading)
    with study.running(data) as shared:
        found = sl.write_report(
            data, output, title=file.name, baselines=baselines, unlabelled=unlabelled, **options, **shared
        )
    if as_json:
        return print_json(found.to_dict())
    answer(found.goodness.summary, data)
    say(found.sweep.summary, "bold")
    print_notes(found.notes)
    return say(f"The report is in {output}.")
