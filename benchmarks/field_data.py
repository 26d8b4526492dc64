"""The real data sets that the benchmarks share, and the three peers that they are held against.

Each loader takes the folder that holds `fields/` and `benchmarks/`; docs/developers/benchmarks.md lists the files.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.linalg
from sklearn.metrics import balanced_accuracy_score
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

import simlearn as sl

Splits = list[tuple[np.ndarray, np.ndarray]]


def ucr_series(train: Path) -> sl.Dataset:
    """Both sides of a set from the UCR archive, under DTW."""
    table = np.vstack([np.loadtxt(path) for path in (train, train.with_name(train.name.replace("_TRAIN", "_TEST")))])
    return sl.Dataset.from_items(table[:, 1:], table[:, 0].astype(int), similarity="dtw")


def molecules(folder: Path) -> sl.Dataset:
    table = pd.read_csv(folder / "fields/molecules/molecules.csv", dtype={"morgan": str})
    bits = np.array([list(text) for text in table["morgan"]], dtype=np.uint8)
    return sl.Dataset.from_items(bits, table["active"], similarity="tanimoto")


def vowel(folder: Path) -> sl.Dataset:
    """Without its groups, so that a speaker is on both sides of a split."""
    table = sl.load(folder / "fields/tables/vowel.arff", ignore=["Sex", "Speaker Number"])
    return sl.Dataset.from_items(table.originals.select_dtypes("number"), table.labels)


def ravel(column: str, folder: Path) -> sl.Dataset:
    """Bray-Curtis on shares of reads, with a column of the study's metadata as the label."""
    counts = pd.read_csv(folder / "fields/microbiome/ravel/taxatable.txt", sep="\t", index_col=0).T
    about = pd.read_csv(folder / "fields/microbiome/ravel/mapping-orig.txt", sep="\t", index_col=0)
    labels = (about[column] > 4.5 if column == "pH" else about[column]).reindex(counts.index).dropna()
    return sl.Dataset.from_items(counts.loc[labels.index], labels, similarity="intersection")


def gevers(folder: Path) -> sl.Dataset:
    counts = pd.read_csv(folder / "fields/microbiome/gevers/taxatable.txt", sep="\t", index_col=0).T
    labels = pd.read_csv(folder / "fields/microbiome/gevers/task-ileum.txt", sep="\t", index_col=0)["Var"]
    return sl.Dataset.from_items(counts.loc[labels.index], labels, similarity="intersection")


def pendigits(folder: Path) -> sl.Dataset:
    """The first 3,000 rows, since the peers need the whole matrix."""
    return sl.load(folder / "benchmarks/pendigits.arff").take(np.arange(3_000))


def _file(name: str, labels: str | None = None, **options: str) -> Callable[[Path], sl.Dataset]:
    return lambda folder: sl.load(folder / name, labels=labels and folder / labels, **options)


SETS = {
    "proteins": _file("fields/proteins/blast.tsv", "fields/proteins/labels.tsv", label="superfamily"),
    "Banking77": _file("fields/intents/minilm.npy", "fields/intents/queries.csv", label="intent", similarity="cosine"),
    "GunPoint": lambda folder: ucr_series(folder / "benchmarks/GunPoint_TRAIN.tsv"),
    "tic-tac-toe": _file("fields/tables/tic-tac-toe.arff", similarity="gower"),
    "vowel": vowel,
    "car": _file("fields/tables/car.arff", similarity="gower"),
    "football": _file("benchmarks/football.gml", label="value"),
    "molecules": molecules,
    "AuraSonar": _file("benchmarks/AuraSonar.mat", kind="similarity"),
    "Voting": _file("benchmarks/Voting.mat", kind="similarity"),
    "MIREX": _file("benchmarks/MIREX.mat", kind="similarity"),
    "globins": _file("benchmarks/globin_distances.csv", "benchmarks/globin_labels.csv"),
    "globins, corrupt": _file("benchmarks/Protein.mat", kind="similarity"),
    "segment": _file("benchmarks/segment.arff"),
    "pendigits": pendigits,
}
SPARSE = ("proteins", "football", "MIREX")
DENSE = tuple(name for name in SETS if name not in SPARSE)
MICROBIOMES: dict[str, Callable[[Path], sl.Dataset]] = {
    "Nugent category": partial(ravel, "Nugent_score_category"),
    "high pH": partial(ravel, "pH"),
    "ethnic group": partial(ravel, "Ethnic_Group"),
    "community group": partial(ravel, "Community_group"),
    "Crohn's disease": gevers,
}


def folds(data: sl.Dataset, seed: int = 0) -> Splits:
    return list(StratifiedKFold(5, shuffle=True, random_state=seed).split(data.codes, data.codes))


def peers(data: sl.Dataset, splits: Splits) -> dict[str, float]:
    """Held-out balanced accuracy of three methods that compare a new item with every training item.

    They are the nearest neighbour, an SVM on the clipped matrix, and a Gaussian SVM on each item's row of similarities.
    Both SVMs have equal classes, and are tuned on the training side.
    """
    everyone, y = np.arange(len(data)), data.codes
    K, found = data.block(everyone, everyone), np.empty((3, len(y)), dtype=int)
    for train, test in splits:
        train = np.random.default_rng(0).permutation(train)  # ties must not follow the file's order
        found[0, test] = y[train[K[np.ix_(test, train)].argmax(axis=1)]]
        found[1, test] = _clipped_svm((K + K.T) / 2, y, train, test)
        found[2, test] = _svm_on_rows(K, y, train, test)
    names = ("nearest neighbour", "clipped SVM", "SVM on rows")
    return {name: balanced_accuracy_score(y, predicted) for name, predicted in zip(names, found, strict=True)}


def _tuned_svm(kernel: np.ndarray, y: np.ndarray, Cs: np.ndarray) -> GridSearchCV:
    svm = SVC(kernel="precomputed", class_weight="balanced", max_iter=200 * len(y))
    return GridSearchCV(svm, {"C": Cs}, scoring="balanced_accuracy", cv=3).fit(kernel, y)


def _svm_on_rows(K: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    squares = euclidean_distances(K[:, train], K[np.ix_(train, train)], squared=True)
    squares /= np.median(squares[train])
    Cs = np.geomspace(1, 1000, 4)
    searches = {gamma: _tuned_svm(np.exp(-gamma * squares[train]), y[train], Cs) for gamma in (0.25, 1, 4)}
    gamma = max(searches, key=lambda gamma: searches[gamma].best_score_)
    return searches[gamma].predict(np.exp(-gamma * squares[test]))


def _clipped_svm(K: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    K = (K - K.mean()) / K.std()
    values, vectors = scipy.linalg.eigh(K[np.ix_(train, train)], driver="evd")
    kept = vectors[:, values > 0]
    search = _tuned_svm((kept * values[values > 0]) @ kept.T, y[train], np.geomspace(1e-3, 100, 6))
    return search.predict(K[np.ix_(test, train)] @ kept @ kept.T)
