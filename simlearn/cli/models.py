"""The commands that fit or use a model: fit, predict and suggest."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import simlearn as sl
from simlearn.cli.options import (
    ClassWeight,
    File,
    Files,
    Json,
    Landmarks,
    Loading,
    Pairs,
    Penalty,
    Seed,
    Unlabelled,
    listed,
    load_each,
    one_value,
    weighting,
    with_data_options,
)
from simlearn.cli.output import answer, print_json, print_notes, print_table, progress_bar, say

if TYPE_CHECKING:
    import pandas as pd

_CLASSES_SHOWN = 12


@with_data_options
def fit(
    loading: Loading,
    files: Files,
    output: Annotated[Path, Option("--output", "-o", help="The model's file.", metavar="MODEL")],
    predictions: Annotated[Path | None, Option(help="A CSV file for the predictions of unlabelled items.")] = None,
    landmark_ids: Annotated[Path | None, Option(help="A CSV file for the ids of the landmarks.")] = None,
    n_landmarks: Landmarks = "auto",
    sampler: Annotated[str, Option(help="How the landmarks are chosen.")] = "auto",
    transfer: Annotated[str, Option(help="Such as curved, none, ramp:5 or ftune-s.")] = "auto",
    learner: Annotated[str, Option(help="Such as svm or l1-margin.")] = "svm",
    C: Penalty = "auto",
    n_pairs: Pairs = "all",
    class_weight: ClassWeight = "auto",
    unlabelled: Unlabelled = False,
    cv: Annotated[int, Option(help="The number of folds, for every choice and for calibration.")] = 5,
    random_state: Seed = 0,
    as_json: Json = False,
) -> None:
    """Fit a classifier or a regressor, and save it. Several files or similarities stand side by side."""
    import pandas as pd

    from simlearn.data.reading import counted
    from simlearn.io.writing import check_outputs

    check_outputs(
        [(output, "model"), (predictions, "table"), (landmark_ids, "table")],
        [*files, loading.get("labels"), loading.get("ids")],
    )
    datasets = load_each(files, loading)
    with progress_bar():
        model = sl.fit(
            datasets if len(datasets) > 1 else next(iter(datasets.values())),
            n_landmarks=one_value(n_landmarks),
            sampler=sampler,
            transfer=transfer,
            learner=learner,
            C=C if C == "auto" else listed(C),
            n_pairs=listed(n_pairs)[0],
            class_weight=weighting(class_weight),
            unlabelled=unlabelled,
            cv=cv,
            random_state=random_state,
        )
    model.save(output)
    if landmark_ids is not None:
        _write(landmark_ids, pd.DataFrame({"id": model.landmark_ids}))
    if predictions is not None:
        with progress_bar():
            _write(predictions, predicted := model.predict())
    if as_json:
        return print_json(model.to_dict())
    answer(model.summary, datasets)
    if (per_class := model.per_class) is not None:
        say(f"Each class, among {counted(int(per_class['items'].sum()), 'held-out item')}:")
        print_table(per_class.sort_values("recall", kind="stable").head(_CLASSES_SHOWN))
        if len(per_class) > _CLASSES_SHOWN:
            say(f"These are the {_CLASSES_SHOWN} classes with the lowest recall; --json lists all.")
    say(f"It is saved as {output}.")
    if predictions is not None:
        say(f"The predictions of {counted(len(predicted), 'unlabelled item')} are in {predictions}.")
    for name, wanted in model.needs.items():
        say(f"For new items{f' under {name!r}' if len(model.needs) > 1 else ''}, give {wanted}.")
    return print_notes(model.notes)


def predict(
    model: Annotated[Path, Argument(help="A file from `simlearn fit`.", metavar="MODEL")],
    new: Annotated[list[Path], Argument(help="The new items: a file for each that was fitted to.", metavar="NEW...")],
    output: Annotated[
        Path,
        Option("--output", "-o", help="A CSV file: id, prediction, confidence or interval, nearness.", metavar="OUT"),
    ],
    name: Annotated[str | None, Option(help="The sheet, variable or value column to read.")] = None,
    lines: Annotated[str | None, Option(help="Only these lines or rows, as FIRST:LAST.")] = None,
    min_confidence: Annotated[float | None, Option(help="From 0 to 1. Below it, leave the prediction empty.")] = None,
    coverage: Annotated[
        float | None, Option(help="For a number: that of its prediction interval. By default, 0.9.")
    ] = None,
    n_jobs: Annotated[int | None, Option(help="Workers for a slow similarity; -1 is one per core.")] = None,
) -> None:
    """Predict new items with a saved model."""
    from simlearn.io.writing import check_outputs
    from simlearn.model.summary import describe_predictions

    check_outputs([(output, "table")], [model, *new])
    with progress_bar():
        predicted = sl.load_model(model).predict(
            *new, name=name, lines=lines, min_confidence=min_confidence, coverage=coverage, n_jobs=n_jobs
        )
    _write(output, predicted)
    say(describe_predictions(predicted, "item"), "bold")
    say(f"The predictions are in {output}.")
    print_notes(predicted.attrs["notes"])


@with_data_options
def suggest(
    loading: Loading,
    file: File,
    count: Annotated[int, Option(help="How many items to pick.")] = 10,
    find: Annotated[str | None, Option(help="A class to find more of; for a number, high or low.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV file for the picks.", metavar="OUT")] = None,
    random_state: Seed = 0,
    as_json: Json = False,
) -> None:
    """Pick the unlabelled items to label next."""
    from simlearn.io.writing import check_outputs

    check_outputs([(output, "table")], [file, loading.get("labels"), loading.get("ids")])
    with progress_bar():
        data = sl.load(file, **loading)
        found = sl.suggest_items(data, count, find, random_state=random_state)
    if output is not None:
        _write(output, found.to_frame())
    if as_json:
        return print_json(found.to_dict())
    answer(found.summary, data)
    return print_table(found.to_frame())


def _write(path: Path, frame: "pd.DataFrame") -> None:
    from simlearn.io.writing import to_csv, write_whole

    write_whole(path, to_csv(frame), "table")
