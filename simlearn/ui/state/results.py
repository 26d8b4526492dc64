"""The studies that several places ask for: a page, the report and the head start. Each is computed once."""

from collections.abc import Callable
from typing import Any

import simlearn as sl
from simlearn.data import Dataset
from simlearn.model.model import Model
from simlearn.studies.embedding import EmbeddingView, view_embedding
from simlearn.studies.sweep.result import Sweep
from simlearn.studies.sweep.run import FIRST_COUNTS, sweep_landmarks
from simlearn.studies.sweep.scoring import score_baselines
from simlearn.ui.state import classifier, work

Options = dict[str, Any]


def embedding(data: Dataset, recipe: Options, preview: Callable[[EmbeddingView], None] | None = None) -> EmbeddingView:
    recipe = classifier.for_a_picture(recipe)
    return work.result(
        data, ("embedding", recipe), lambda: view_embedding(data, **recipe, so_far=work.publish), preview
    )


def sweep_options(recipe: Options) -> Options:
    """The keywords of the sweep of one classifier, whose own count is among those tried."""
    own = [] if recipe["n_landmarks"] in ("auto", *FIRST_COUNTS) else [recipe["n_landmarks"]]
    return {"counts": ["auto", *own]} | {name: value for name, value in recipe.items() if name != "n_landmarks"}


def sweep(data: Dataset, options: Options, preview: Callable[[Sweep], None] | None = None) -> Sweep:
    return work.result(data, ("sweep", options), lambda: sweep_landmarks(data, **options, so_far=work.publish), preview)


def with_baselines(data: Dataset, found: Sweep, class_weight: Any) -> Sweep:
    return found.with_baselines(
        *work.result(
            data, ("baselines", class_weight), lambda: score_baselines(found.holdout, class_weight=class_weight)
        )
    )


def model(data: Dataset, recipe: Options) -> Model:
    return work.result(data, ("model", recipe), lambda: sl.fit(data, **recipe))
