"""How well a model's confidences match its accuracy on items whose labels were hidden.

python benchmarks/calibration.py [FILE...]
"""

import sys

import numpy as np
import pandas as pd

import simlearn as sl
from simlearn.assets import SAMPLE_FOLDER
from simlearn.data.item_info import gather_info

FOLDS, LANDMARKS, DOUBTFUL = 5, 30, 0.8
SAMPLES = {
    "digits_emd.csv": {"labels": SAMPLE_FOLDER / "digits_labels.csv"},
    "breast_cancer.csv": {},
    "coauthors.csv": {"labels": SAMPLE_FOLDER / "coauthors_labels.csv"},
    "rings.csv": {"similarity": "cosine"},
}


def hidden_in_turn(data: sl.Dataset) -> pd.DataFrame:
    """Each item's prediction by the model that was fitted without its fold's labels."""
    folds, predictions = np.random.default_rng(0).permutation(len(data)) % FOLDS, []
    for fold in range(FOLDS):
        targets = gather_info(len(data), np.where(folds == fold, None, data.labels), data.ids, None, None)
        predicted = sl.fit(data.take(np.arange(len(data)), targets), n_landmarks=LANDMARKS).predict()
        predictions.append(predicted.assign(right=predicted["prediction"].to_numpy() == data.labels[folds == fold]))
    return pd.concat(predictions, ignore_index=True)


def calibration_error(confidence: np.ndarray, is_right: np.ndarray, weights: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over ten bands of confidence."""
    gaps = np.bincount(np.ceil(10 * confidence).astype(int), weights * (confidence - is_right))
    return float(np.abs(gaps).sum() / weights.sum())


def figures(predicted: pd.DataFrame) -> dict[str, float]:
    confidence, is_right = predicted["confidence"].to_numpy(), predicted["right"].to_numpy(bool)
    doubtful = predicted[predicted["confidence"] < DOUBTFUL]
    return {
        "items": len(predicted),
        "mean confidence": predicted["confidence"].mean(),
        "accuracy": predicted["right"].mean(),
        "calibration error": calibration_error(confidence, is_right, np.ones(len(predicted))),
        "doubtful": len(doubtful),
        "their confidence": doubtful["confidence"].mean(),
        "their accuracy": doubtful["right"].mean(),
    }


if __name__ == "__main__":
    datasets = {name: sl.load(SAMPLE_FOLDER / name, **options) for name, options in SAMPLES.items()}
    datasets |= {path: sl.load(path) for path in sys.argv[1:]}
    print(pd.DataFrame({name: figures(hidden_in_turn(data)) for name, data in datasets.items()}).T.round(3).to_string())
