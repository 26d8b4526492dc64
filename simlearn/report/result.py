"""Everything that a report says about one dataset."""

from dataclasses import dataclass, field
from importlib.metadata import version
from platform import python_version
from typing import Any

import pandas as pd

from simlearn import __version__
from simlearn.data import Dataset, Reading
from simlearn.data.numeric import task_of
from simlearn.data.splits import as_seed
from simlearn.evaluate.costly import precompute_pairs
from simlearn.evaluate.folds import reusable
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.options import whole_number
from simlearn.progress import step
from simlearn.report.methods_text import describe_methods
from simlearn.results.notes import has_note
from simlearn.results.plain import Result
from simlearn.studies.diagnosis.run import Diagnosis, diagnose_study
from simlearn.studies.embedding import EmbeddingView, view_embedding
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.study import GoodnessStudy
from simlearn.studies.goodness.verdict_text import beyond_the_check
from simlearn.studies.item_map import ItemMap, map_items
from simlearn.studies.overview import Overview, overview
from simlearn.studies.sweep.result import Sweep
from simlearn.studies.sweep.run import sweep_landmarks

_PACKAGES = ("numpy", "scipy", "scikit-learn", "pandas")


@dataclass(frozen=True, eq=False)
class Report(Result):
    """Everything that a report says about one dataset. The HTML, the terminal and the notebook only draw it.

    Attributes
    ----------
    summary, notes, methods
        The answer in plain words, what to bear in mind, and a paragraph for a paper.
    reading, overview, goodness, diagnosis, sweep, embedding, item_map
        What was read, and the result of each study on the same folds.
    settings, versions, classes
        The options, the versions of the software, and the classes.
    """

    summary: str
    reading: Reading
    overview: Overview = field(repr=False)
    goodness: Goodness
    diagnosis: Diagnosis
    sweep: Sweep
    methods: str
    settings: dict[str, Any]
    versions: dict[str, str]
    classes: tuple[Any, ...]
    notes: tuple[str, ...]
    embedding: EmbeddingView | None = field(default=None, repr=False)
    item_map: ItemMap | None = field(default=None, repr=False)
    _data: Dataset | None = field(default=None, repr=False)

    def to_frame(self) -> pd.DataFrame:
        return self.goodness.to_frame()


def study_all(
    data: Dataset, options: dict[str, Any], cv: Any, random_state: Any, max_items: int | None, n_jobs: int | None
) -> Report:
    """`options` are those of the sweep. Every study has the same folds."""
    seed = as_seed(random_state)
    of_the_model = {name: value for name, value in options.items() if name not in ("counts", "baselines")}
    LandmarkMethod.of(task_of(data), **of_the_model)  # refuses a wrong choice before the work
    if options["n_landmarks"] != "auto":  # the methods text must name a limit
        whole_number("n_landmarks", options["n_landmarks"], ', or "auto"')
    with step(0.0, 0.1):
        studied, _ = precompute_pairs(data, cv, max_items, options["unlabelled"], n_jobs)
    cv = reusable(cv, studied, seed)
    shared = {"cv": cv, "n_jobs": n_jobs, "random_state": seed}
    with step(0.1, 0.3):
        study = GoodnessStudy(studied, cv, seed)
        goodness = study.report()
    with step(0.3, 0.4):
        diagnosis = diagnose_study(study, goodness, loaded=data)
    with step(0.4, 0.95):
        sweep = sweep_landmarks(studied, **options, **shared)
    with step(0.95, 1.0):
        embedding = view_embedding(studied, **of_the_model, **shared)
    with step(1.0, 1.0):
        seen, mapped = overview(studied, random_state=seed), map_items(studied, random_state=seed)
    settings = options | {"cv": cv, "random_state": seed}
    return gather(data, seen, goodness, diagnosis, sweep, embedding, mapped, settings)


def gather(
    data: Dataset,
    seen: Overview,
    goodness: Goodness,
    diagnosis: Diagnosis,
    sweep: Sweep,
    embedding: EmbeddingView,
    mapped: ItemMap,
    options: dict[str, Any],
) -> Report:
    versions = {"simlearn": __version__, "python": python_version()} | {name: version(name) for name in _PACKAGES}
    settings = {choice.option: choice.value for choice in data.reading.choices}
    if data.measure is not None:
        settings |= {"similarity": data.measure.name, "similarity_params": data.measure.params}
    settings |= options
    if not isinstance(options["cv"], int):
        settings["cv"] = f"{len(sweep.held_out.splits)} given splits"
    if len(sweep.held_out.data) < len(data):
        settings["max_items"] = len(sweep.held_out.data)
    methods = describe_methods(data, sweep.held_out.whole or sweep.held_out, goodness, sweep)
    summary = " ".join([goodness.summary, sweep.summary, *beyond_the_check(goodness, sweep.score)])
    own = [
        note
        for note in sweep.notes
        if not any(has_note([note], cause) for cause in ("replicates", "order", "confounder"))
    ]
    notes = tuple(dict.fromkeys([*goodness.notes, *own]))  # the check has looked into what the sweep only suspects
    studies = seen, goodness, diagnosis, sweep
    pictures = embedding, mapped, sweep.held_out.data
    return Report(summary, data.reading, *studies, methods, settings, versions, data.classes, notes, *pictures)
