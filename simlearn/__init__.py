"""Find out whether a similarity is good for your labels, and turn it into a classifier."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Each name is imported on first use, so that the command line starts fast.
_HOMES = {
    "Dataset": "simlearn.data",
    "InputError": "simlearn.errors",
    "LandmarkClassifier": "simlearn.models.classifier",
    "LandmarkEmbedding": "simlearn.models.transformer",
    "Model": "simlearn.models.model",
    "check_goodness": "simlearn.studies.check",
    "compare_similarities": "simlearn.studies.compare",
    "fit": "simlearn.models.model_fitting",
    "diagnose": "simlearn.studies.diagnosis",
    "fit_representatives": "simlearn.goodness.representatives",
    "share_landmarks": "simlearn.studies.shared_landmarks",
    "tune_similarity": "simlearn.studies.family",
    "sweep_landmarks": "simlearn.studies.sweep",
    "load": "simlearn.data",
    "load_model": "simlearn.models.model",
    "overview": "simlearn.studies.overview",
    "view_embedding": "simlearn.studies.embedding_view",
    "read_matrix": "simlearn.io",
    "run_lesson": "simlearn.lessons.catalog",
    "sample_file": "simlearn.assets",
    "write_report": "simlearn.report",
}

_MODULES = ("bounds", "plots")

__all__ = [*sorted(_HOMES), *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"simlearn.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'simlearn' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
