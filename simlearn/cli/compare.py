"""simlearn compare"""

from pathlib import Path
from typing import Annotated

from typer import Option

import simlearn as sl
from simlearn.cli.output import print_json, print_notes, print_table, say
from simlearn.cli.shared import Files, Json, Loading, Study, load_each, with_study_options
from simlearn.errors import InputError


@with_study_options
def compare(
    loading: Loading,
    study: Study,
    files: Files,
    n_landmarks: Annotated[int, Option(help="The landmarks of every model.")] = 50,
    learner: Annotated[str, Option(help="The learner of every model.")] = "l1-margin",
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
    from simlearn.studies.compare.result import MIX_IS_OPTIMISTIC, check_matrix_size, for_display, main_columns

    check_outputs([save_mix], [*files, loading.get("labels"), loading.get("ids")])
    datasets = load_each(files, loading)
    if len(datasets) < 2:
        raise InputError("There is only one similarity. Give a second file, or several names: --similarity rbf,cosine.")
    aligned = align(datasets)
    together = side_by_side(aligned)
    if save_mix is not None:
        check_matrix_size(len(together))
    with study.running(together) as shared:
        result = sl.compare_similarities(
            aligned, n_landmarks=n_landmarks, learner=learner, drop_costs=drop_costs, **shared
        )
    if as_json:
        print_json(result.to_dict())
    else:
        say(result.summary, "bold")
        print_table(for_display(result.ranking()).filter([*main_columns(result.task), "epsilon", "gamma", "tau", "B"]))
        print_table(result.contributions)
        print_notes([*result.notes, *[MIX_IS_OPTIMISTIC] * (save_mix is not None)])
    if save_mix is not None:  # last, so that a failure to write does not lose the answer
        write_whole(save_mix, to_csv(result.mix_matrix().reset_index(names="")))
