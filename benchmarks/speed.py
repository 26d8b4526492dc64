"""Each job beside what a user would otherwise run, in the same run: python benchmarks/speed.py [JOB ...]

Run it on an idle machine. It needs no data files. docs/developers/benchmarks.md gives the method and the figures.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from dashboard import dashboard
from reading import reading
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

import simlearn as sl
from simlearn.solvers.l1_hinge import minimise_l1_hinge

HIGHS_METHODS = ("highs-ds", "highs-ipm")
COUNTS = (10, 20, 30, 50, 75, 100, 150, 200, 300)


def timed(job: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median time, and the last answer."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        answer = job()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds)), answer


def at_its_best(job: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """A peer gets the faster of one BLAS thread and all of them."""
    with threadpool_limits(1):
        alone = timed(job, repeats)
    return min(alone, timed(job, repeats), key=lambda run: run[0])


def beside(name: str, ours: float, peer: str, theirs: float, remark: str) -> str:
    return f"{name}: {ours:.3g} s; {peer}: {theirs:.3g} s; {theirs / ours:.3g} times faster; {remark}"


def table(rows: int, classes: int = 2) -> tuple[np.ndarray, np.ndarray]:
    return make_classification(rows, 20, n_informative=10, n_classes=classes, class_sep=1.5, random_state=0)


def representatives() -> Iterator[str]:
    X, digits = load_digits(return_X_y=True)
    distances, signs, n = cdist(X, X, "cityblock"), 2.0 * (digits % 2) - 1, len(X)
    K, taus, gammas = 1 - 2 * distances / distances.max(), np.geomspace(0.02, 0.7, 6), np.geomspace(0.005, 0.2, 8)
    ours, found = timed(lambda: sl.fit_representatives(K, signs, gammas=gammas, taus=taus), 5)
    pull = (K - np.diag(K.diagonal())) * np.outer(signs, signs)

    def highs(t: int, g: int, method: str, time_limit: float = np.inf) -> float:
        costs, total = np.r_[np.zeros(n), np.full(n, 1 / n)], [np.r_[np.ones(n), np.zeros(n)]]
        rows = -sparse.hstack([pull / gammas[g], sparse.eye(n)])
        bounds = [(0, 1 / (taus[t] * n))] * n + [(0, None)] * n
        options = {"presolve": False, "time_limit": time_limit}  # on a dense program, presolve only costs time
        return linprog(costs, rows, -np.ones(n), total, [1], bounds, method=method, options=options).fun

    simplex = timed(lambda: highs(3, 4, "highs-ds"))[0]
    faster = "highs-ipm" if timed(lambda: highs(3, 4, "highs-ipm", time_limit=2 * simplex))[0] < simplex else "highs-ds"
    # HiGHS takes many minutes over the grid, so it solves every third diagonal, and its time is tripled.
    cells = [(t, g) for t, g in product(range(len(taus)), range(len(gammas))) if (t + g) % 3 == 0]
    theirs, optima = timed(lambda: [highs(t, g, faster) for t, g in cells])
    agrees = all(
        abs(found.hinge[cell] - best) <= found.gap[cell] + 1e-6 for cell, best in zip(cells, optima, strict=True)
    )
    remark = f"largest gap {found.gap.max():.2g}; within it of HiGHS: {agrees}"
    yield beside("fit_representatives", ours, faster, 3 * theirs, remark)


def sweep() -> Iterator[str]:
    X, y = table(12_500)
    train, test = np.arange(10_000), np.arange(10_000, 12_500)
    recipe = {"sampler": "random", "transfer": None, "cv": [(train, test)]}

    def loop(model: Any) -> float:
        """The same random landmarks as the sweep, with the similarities computed once for all counts."""
        data = sl.Dataset.from_items(X, y)
        features = data.block(np.arange(len(X)), train[np.random.default_rng([0, 0, 0]).permutation(len(train))[:300]])
        return float(
            np.mean([model.fit(features[train, :m], y[train]).score(features[test, :m], y[test]) for m in COUNTS])
        )

    for C in (1, 100):
        ours, result = timed(lambda C=C: sl.sweep_landmarks(sl.Dataset.from_items(X, y), COUNTS, C=C, **recipe), 7)
        for peer in (LinearSVC(C=C), LogisticRegression(C=C, solver="newton-cholesky")):
            theirs, accuracy = at_its_best(lambda peer=peer: loop(peer), 1 if isinstance(peer, LinearSVC) else 3)
            remark = f"mean accuracy {result.curves['accuracy'].mean():.4f} against {accuracy:.4f}"
            yield beside(f"sweep_landmarks, C={C}", ours, type(peer).__name__, theirs, remark)


def l1_margin() -> Iterator[str]:
    X, y = table(2_000)
    Z = np.c_[sl.LandmarkEmbedding(n_landmarks=300).fit_transform(X), np.ones(len(X))] * (2 * y - 1)[:, None]
    n, d = Z.shape

    def highs(radius: float, method: str) -> float:
        """The dual program: maximise sum(u) - radius t over 0 <= u <= 1 / n, with |Z' u| <= t."""
        rows, bounds = np.c_[np.r_[Z.T, -Z.T], -np.ones(2 * d)], [(0, 1)] * n + [(0, None)]
        return -linprog(np.r_[-np.ones(n), radius], rows, np.zeros(2 * d), bounds=bounds, method=method).fun / n

    for radius in (10, 100, 1000):
        with threadpool_limits(1):  # as the estimator runs it
            ours, found = timed(lambda radius=radius: minimise_l1_hinge(Z, np.full(n, 1 / n), radius), 3)
        (theirs, optimum), method = min((timed(lambda r=radius, m=m: highs(r, m)), m) for m in HIGHS_METHODS)
        yield beside(f"l1-margin, C={radius}", ours, method, theirs, f"loss {found.loss:.4f} against {optimum:.4f}")


def check() -> Iterator[str]:
    X, y = table(2_000, classes=10)
    distances = cdist(X, X, "cityblock")
    K = 1 - 2 * distances / distances.max()

    def clipped_svc() -> float:
        scores = []
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(K, y % 2):
            values, vectors = np.linalg.eigh(K[train][:, train])
            kept = vectors[:, values > 0]
            model = SVC(kernel="precomputed").fit(kept * values[values > 0] @ kept.T, y[train] % 2)
            scores.append(model.score(K[test][:, train] @ kept @ kept.T, y[test] % 2))
        return float(np.mean(scores))

    ours, result = timed(lambda: sl.check_goodness(sl.Dataset.from_matrix(K, y % 2)), 5)
    theirs, accuracy = at_its_best(clipped_svc)
    remark = f"accuracy {result.balanced_accuracy:.3f} against {accuracy:.3f}"
    yield beside("check_goodness", ours, "clipped SVC", theirs, remark)


def many_classes() -> Iterator[str]:
    """One matrix of 3,000 items, whose 1,000 small classes lie within 100 and those within ten."""
    rng, items = np.random.default_rng(0), np.arange(3_000)
    X = rng.normal(sum(rng.normal(size=(classes, 20))[items % classes] for classes in (10, 100, 1_000)), 1.5)
    K, seconds = -cdist(X, X, "cityblock"), {}
    for classes in (10, 100, 1_000):
        seconds[classes], result = timed(lambda k=classes: sl.check_goodness(sl.Dataset.from_matrix(K, items % k)), 3)
        times = f"{seconds[classes]:.3g} s ({seconds[classes] / seconds[10]:.2g} times)"
        yield f"check_goodness, {classes:,} classes: {times}; {result.verdict}, {result.balanced_accuracy:.3f}"


def _measured(job: Callable[..., str], *arguments: Any) -> tuple[float, float, str]:
    seconds, remark = timed(lambda: job(*arguments))
    return (
        seconds,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6),
        remark,
    )


def in_new_process(job: Callable[..., str], *arguments: Any) -> tuple[float, float, str]:
    """Seconds, the peak resident gigabytes, and the job's remark."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measured, job, *arguments).result()


def _classify(rows: int, count: int | str) -> str:
    X, y = table(rows + 20_000)
    model = sl.LandmarkClassifier(n_landmarks=count).fit(X[:rows], y[:rows])
    return f"accuracy {model.score(X[rows:], y[rows:]):.4f} with {len(model.landmark_indices_):,} landmarks"


def million() -> Iterator[str]:
    for count in ("auto", 100):
        runs = {rows: in_new_process(_classify, rows, count) for rows in (100_000, 1_000_000)}
        for rows, (seconds, peak, remark) in runs.items():
            times = f"{seconds:.3g} s ({seconds / runs[100_000][0]:.2g} times)"
            yield f"LandmarkClassifier, {count}, {rows:,} rows: {times}; {peak:.2f} GB; {remark}"


def auto_count() -> Iterator[str]:
    """In processor time, on 2,000 items. Small clusters with arbitrary classes need many landmarks."""
    rng = np.random.default_rng(0)
    cluster = rng.integers(400, size=2_000)
    problems = {
        "two classes": table(2_000),
        "ten classes": table(2_000, 10),
        "400 clusters": (rng.normal(size=(400, 6))[cluster] + 0.12 * rng.normal(size=(2_000, 6)), cluster % 3),
        "noise": (rng.normal(size=(2_000, 20)), cluster % 2),
    }
    sl.LandmarkClassifier().fit(*table(100))  # the imports
    for name, (X, y) in problems.items():
        seconds = {}
        for count in (100, "auto"):
            started = time.process_time()
            model = sl.LandmarkClassifier(n_landmarks=count).fit(X, y)
            seconds[count] = time.process_time() - started
        times = f"{seconds['auto']:.2g} s, {seconds['auto'] / seconds[100]:.2g} times as long as with 100"
        yield f"auto, {name}: {times}; {len(model.landmark_indices_):,} landmarks"


def _check_items() -> str:
    return sl.check_goodness(sl.Dataset.from_items(*table(200_000))).verdict


def _check_file(folder: Path) -> str:
    return sl.check_goodness(sl.load(folder / "K.npy", labels=folder / "y.npy")).verdict


def memory() -> Iterator[str]:
    seconds, peak, verdict = in_new_process(_check_items)
    yield f"check_goodness, 200,000 rows: {seconds:.3g} s; {peak:.2f} GB; {verdict}"
    X, y = table(20_000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "y.npy", y)
        with (folder / "K.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(
                file, {"descr": "<f4", "fortran_order": False, "shape": (len(X), len(X))}
            )
            for rows in np.array_split(X, 40):
                file.write(cdist(rows, X).astype("<f4").tobytes())
        seconds, peak, verdict = in_new_process(_check_file, folder)
        beyond = peak - (folder / "K.npy").stat().st_size / 1e9
    yield f"check_goodness, 20,000 x 20,000 mapped: {seconds:.3g} s; {beyond:.2f} GB beyond the file; {verdict}"


def write_hits(folder: Path, count: int, classes: int = 100) -> None:
    """A search's twenty hits for each item. Those within its class score higher, and are three in four."""
    rng, first = np.random.default_rng(0), np.arange(count).repeat(20)
    is_related = rng.random(len(first)) < 0.75
    steps = rng.integers(1, count // classes, len(first)) * classes + ~is_related * rng.integers(1, classes, len(first))
    names = np.char.add("p", np.arange(count).astype(str))
    scores = rng.gamma(4, np.where(is_related, 30, 12)).round(1)
    hits = pd.DataFrame({"query": names[first], "target": names[(first + steps) % count], "bitscore": scores})
    hits.drop_duplicates(["query", "target"]).to_csv(folder / "hits.tsv", sep="\t", index=False)
    pd.DataFrame({"id": names, "label": np.arange(count) % classes}).to_csv(folder / "labels.csv", index=False)


def _check_hits(folder: Path) -> str:
    result = sl.check_goodness(sl.load(folder / "hits.tsv", labels=folder / "labels.csv"))
    return f"{result.verdict}, {result.balanced_accuracy:.3f}"


def pair_list() -> Iterator[str]:
    runs = {}
    for count in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as name:
            write_hits(Path(name), count)
            seconds, peak, remark = runs[count] = in_new_process(_check_hits, Path(name))
        times = f"{seconds:.3g} s ({seconds / runs[10_000][0]:.2g} times)"
        yield f"From a list of {20 * count:,} pairs to the verdict: {times}; {peak:.2f} GB; {remark}"


def _predict_hits(folder: Path) -> str:
    """A fifth of the labels is hidden. Those items are predicted from the file, by the saved model."""
    labels = pd.read_csv(folder / "labels.csv", index_col="id")["label"]
    labels.sample(frac=0.8, random_state=0).to_csv(folder / "known.csv")
    sl.fit(sl.load(folder / "hits.tsv", labels=folder / "known.csv")).save(folder / "model")
    model = sl.load_model(folder / "model")
    predicted = model.predict(folder / "hits.tsv").set_index("id")["prediction"]
    right = np.mean(predicted.astype(int) == labels[predicted.index])
    return f"accuracy {right:.3f} on {len(predicted):,} items, with {len(model.landmark_ids):,} landmarks"


def sparse_model() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        write_hits(Path(name), 100_000, 1_000)
        seconds, peak, remark = in_new_process(_predict_hits, Path(name))
    yield f"From a list of 100,000 items in 1,000 classes to predictions: {seconds:.3g} s; {peak:.2f} GB; {remark}"


def _check_sequences(folder: Path) -> str:
    result = sl.check_goodness(sl.load(folder / "genes.fasta", labels=folder / "labels.csv"))
    return f"{result.verdict}, {result.balanced_accuracy:.3f}"


def fasta() -> Iterator[str]:
    """40 MB of DNA in four families. A fifth of each sequence's letters is drawn again."""
    rng, letters = np.random.default_rng(0), np.frombuffer(b"ACGT", np.uint8)
    for count, length in ((400, 100_000), (4_000, 10_000), (40_000, 1_000)):
        with tempfile.TemporaryDirectory() as name:
            folder, ancestors = Path(name), rng.choice(letters, (4, length))
            with (folder / "genes.fasta").open("wb") as file:
                for item in range(count):
                    own = np.where(rng.random(length) < 0.2, rng.choice(letters, length), ancestors[item % 4])
                    file.write(b">s%d\n%s\n" % (item, own.tobytes()))
            labels = {"id": [f"s{item}" for item in range(count)], "label": np.arange(count) % 4}
            pd.DataFrame(labels).to_csv(folder / "labels.csv", index=False)
            seconds, peak, remark = in_new_process(_check_sequences, folder)
        yield f"From {count:,} sequences of {length:,} letters to the verdict: {seconds:.3g} s; {peak:.2f} GB; {remark}"


def help_text() -> Iterator[str]:
    seconds, _ = timed(
        lambda: subprocess.run([sys.executable, "-m", "simlearn", "--help"], capture_output=True, check=True), 7
    )
    yield f"simlearn --help: {seconds:.2f} s"


if __name__ == "__main__":
    of_the_check = (memory, pair_list, fasta, check, many_classes, representatives)
    of_a_fit = (million, auto_count, sparse_model)
    jobs = {job.__name__: job for job in (*of_the_check, *of_a_fit, help_text, sweep, l1_margin, reading, dashboard)}
    for chosen in sys.argv[1:] or jobs:
        for line in jobs[chosen]():
            print(line, flush=True)
