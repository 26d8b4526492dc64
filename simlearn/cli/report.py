"""simlearn report"""

from pathlib import Path
from typing import Annotated

from typer import Option

import simlearn as sl
from simlearn.cli.data_options import with_data_options
from simlearn.cli.output import print_json, say
from simlearn.cli.shared import File, Folds, Jobs, Json, Loading, MaxItems, Scheduler, Seed, listed, study


@with_data_options
def report(
    loading: Loading,
    file: File,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")] = Path("report.html"),
    counts: Annotated[str | None, Option(help="Landmark counts, such as 10,30,100.")] = None,
    sampler: Annotated[str, Option(help="How landmarks are chosen.")] = "auto",
    transfer: Annotated[str, Option(help="The transfer function, such as ramp:5.")] = "auto",
    learner: Annotated[str, Option(help="The learner.")] = "svm",
    C: Annotated[str, Option("--C", help="auto, a number, or several to choose from.")] = "auto",
    n_pairs: Annotated[str, Option(help="all, or the pairs per task of Kar and Jain's embedding.")] = "all",
    baselines: Annotated[bool, Option(help="Nearest neighbours and SVMs on the matrix.")] = True,
    unlabelled: Annotated[bool, Option("--unlabelled", help="Let unlabelled items be landmarks.")] = False,
    cv: Folds = 5,
    max_items: MaxItems = None,
    n_jobs: Jobs = None,
    scheduler: Scheduler = None,
    random_state: Seed = 0,
    as_json: Json = False,
) -> None:
    """Write the reading, verdict, suspects, landmark curve and methods as one HTML file."""
    from simlearn.io.outputs import check_outputs

    check_outputs([output], [file, loading.get("labels")])
    options = {"sampler": sampler, "transfer": transfer, "learner": learner, "n_pairs": listed(n_pairs)[0]}
    options |= {"C": C if C == "auto" else listed(C)} | ({} if counts is None else {"counts": listed(counts)})
    with study(sl.load(file, **loading), max_items, n_jobs, scheduler) as shared:
        found = sl.write_report(
            **shared,
            **options,
            path=output,
            title=file.name,
            baselines=baselines,
            unlabelled=unlabelled,
            cv=cv,
            random_state=random_state,
        )
    if as_json:
        return print_json(found.to_dict())
    say(found.goodness.summary, "bold")
    return say(f"The report is in {output}.")
