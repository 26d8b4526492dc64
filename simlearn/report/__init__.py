"""The report: one HTML file that needs no network."""

import os
from collections.abc import Sequence
from typing import Any

from simlearn.data import Dataset
from simlearn.io.writing import check_outputs, write_whole
from simlearn.progress import Progress, reporting_to
from simlearn.report.page import render
from simlearn.report.result import Report, study_all


def write_report(
    data: Dataset,
    path: str | os.PathLike[str],
    *,
    title: str = "",
    counts: Sequence[int | str] | str = "auto",
    n_landmarks: int | str = "auto",
    sampler: str = "auto",
    transfer: Any = "auto",
    learner: str = "svm",
    C: Any = "auto",
    n_pairs: Any = "all",
    class_weight: Any = "auto",
    baselines: bool = True,
    unlabelled: bool = False,
    cv: Any = 5,
    max_items: int | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: Progress | None = None,
) -> Report:
    """Check, diagnose and sweep the data, and write it all as one HTML file that needs no network.

    Parameters
    ----------
    data : Dataset
        The items, their labels and the similarity.
    path, title
        The file to write, and the name in its heading. An input or a read-only file is refused.
    counts, sampler, transfer, learner, C, n_pairs, class_weight, baselines, unlabelled
        As in `sweep_landmarks`, with one choice of each.
    n_landmarks : "auto" or int
        As in `fit`. The report states that model's score, rings it on the curve and draws its embedding.
    cv, random_state, max_items, n_jobs, progress
        As in `check_goodness`.

    Returns
    -------
    Report

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> data = Dataset.from_items(*load_iris(return_X_y=True))
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     report = write_report(data, f"{folder}/iris.html", counts=[5], transfer=None, baselines=False, cv=2)
    >>> report.goodness.verdict
    'good'
    """
    inputs = data.files if isinstance(data, Dataset) else ()
    check_outputs([(path, "report")], inputs)
    recipe = {"sampler": sampler, "transfer": transfer, "learner": learner, "C": C, "n_pairs": n_pairs}
    recipe["class_weight"] = class_weight
    options = {"counts": counts, "n_landmarks": n_landmarks, **recipe, "baselines": baselines, "unlabelled": unlabelled}
    with reporting_to(progress):
        report = study_all(data, options, cv, random_state, max_items, n_jobs)
    write_whole(path, render(report, title), "report", inputs)
    return report
