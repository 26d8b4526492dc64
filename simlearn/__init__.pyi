# The public names. Editors read this file, and so does __init__.py, which imports each on first use.
from . import bounds as bounds
from . import plots as plots
from .assets import sample_file as sample_file
from .data import Dataset as Dataset
from .data.loading import load as load
from .errors import ChoiceNeeded as ChoiceNeeded
from .errors import InputError as InputError
from .io import read_matrix as read_matrix
from .lessons.catalog import run_lesson as run_lesson
from .model.estimators.classifier import LandmarkClassifier as LandmarkClassifier
from .model.estimators.embedding import LandmarkEmbedding as LandmarkEmbedding
from .model.estimators.regressor import LandmarkRegressor as LandmarkRegressor
from .model.examples import example_items as example_items
from .model.fitting import fit as fit
from .model.model import Model as Model
from .model.model import load_model as load_model
from .report import write_report as write_report
from .similarities.functions import cached as cached
from .studies.compare.run import compare_similarities as compare_similarities
from .studies.diagnosis.run import diagnose as diagnose
from .studies.embedding import view_embedding as view_embedding
from .studies.goodness.check import check_goodness as check_goodness
from .studies.item_map import map_items as map_items
from .studies.metadata import rank_metadata as rank_metadata
from .studies.overview import overview as overview
from .studies.suggest import suggest_items as suggest_items
from .studies.sweep.run import sweep_landmarks as sweep_landmarks
from .studies.tasks.run import share_landmarks as share_landmarks
from .studies.tune.run import tune_similarity as tune_similarity
from .theory.representatives import fit_representatives as fit_representatives

__version__: str
