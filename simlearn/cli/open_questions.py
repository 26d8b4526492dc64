"""simlearn tune and simlearn tasks"""

from typing import Annotated, Any

from typer import Option

import simlearn as sl
from simlearn.cli.output import print_json, print_notes, print_table, say
from simlearn.cli.shared import File, Json, Loading, Study, listed, with_study_options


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
    say(result.summary, "bold")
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
    say(result.summary, "bold")
    print_table(result.curves[["method", "n_landmarks", "comparisons", "accuracy", "low", "high", "balanced_accuracy"]])
    print_table(result.per_task)
    return print_notes(result.notes)
