"""Long work reports as it goes, and ends when its callback raises."""

import gzip
import io

import numpy as np
import pytest

import simlearn as sl
from simlearn.io import input_file
from simlearn.io.cells import grid
from simlearn.learn import final_fit
from simlearn.learn.baselines import BASELINES_OF
from simlearn.learn.learners import LEARNERS
from simlearn.learn.method import TrainingSet
from simlearn.progress import report, reporting_to, step
from tests.fitting import fitted
from tests.io.uploads import read
from tests.problems import blobs

X, y = blobs(120, classes=3, spread=2.0)
ROWS = [(f"{a:.3f}", f"{b:.3f}", label) for (a, b), label in zip(X[:, :2], y, strict=True)]
CSV = "u,v,label\n" + "".join(f"{a},{b},c{label}\n" for a, b, label in ROWS)
FILES = {
    "csv": CSV.encode(),
    "gzip": gzip.compress(CSV.encode()),
    "svmlight": "".join(f"{label} 1:{a} 2:{b}\n" for a, b, label in ROWS).encode(),
    "arff": ("@attribute u real\n@attribute v real\n@attribute class string\n@data\n" + CSV[10:]).encode(),
    "fasta": "".join(f">s{n}\nACGT\n" for n in range(60)).encode(),
    "phylip": ("30\n" + "".join(f"n{n}" + " 0.5" * n + "\n" for n in range(30))).encode(),
    "mtx": ("%%MatrixMarket matrix array real general\n8 8\n" + "0.5\n" * 64).encode(),
}


class Stop(Exception):
    pass


def shares_of(work):
    """What the work reports, having checked that it can be stopped at its first, middle and last report."""
    shares = []
    work(lambda share, doing: shares.append(share))
    assert all(0 <= share <= 1 for share in shares)
    for allowed in (0, len(shares) // 2, len(shares) - 1):
        left = iter(range(allowed))

        def stop(share, doing, left=left):
            if next(left, None) is None:
                raise Stop

        with pytest.raises(Stop):
            work(stop)
    return shares


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(input_file, "_TEXT_BLOCK_BYTES", 200)
    monkeypatch.setattr(grid, "_BATCH_CHARACTERS", 200)


@pytest.mark.parametrize("form", FILES)
def test_reading(form, small_blocks):
    def work(progress):
        with reporting_to(progress):
            read(io.BytesIO(FILES[form]))

    shares = shares_of(work)
    assert shares == sorted(shares)
    assert np.diff([0, *shares, 1]).max() < 0.25


def test_a_callback_may_pass_its_reports_on(small_blocks):
    def work(progress):
        with reporting_to(progress), step(0.0, 0.5):
            sl.read_matrix(io.BytesIO(FILES["phylip"]), progress=report)

    assert shares_of(work)[-2:] == [0.5, 1.0]


def test_loading_with_progress_is_loading(small_blocks):
    shares = shares_of(lambda progress: sl.load(io.BytesIO(FILES["csv"]), similarity="cosine", progress=progress))
    assert shares == sorted(shares)
    watched = sl.load(io.BytesIO(FILES["csv"]), similarity="cosine", progress=lambda *_: None)
    assert watched.digest == sl.load(io.BytesIO(FILES["csv"]), similarity="cosine").digest


def test_the_overview():
    assert len(set(shares_of(lambda progress: sl.overview(sl.Dataset.from_items(X, y), progress=progress)))) > 5


def fit(learner, progress):
    options = {"sampler": "random", "transfer": "sign", "learner": learner, "C": 3, "n_landmarks": 5}
    with reporting_to(progress):
        return fitted(sl.Dataset.from_items(X, y), np.arange(len(y)), **options)


@pytest.mark.parametrize("learner", [name for name in LEARNERS.names if name != "least-squares"])
def test_a_final_fit_reports_from_inside(learner):
    shares = shares_of(lambda progress: fit(learner, progress))
    assert shares == sorted(shares)
    assert len({share for share in shares if share > 0.85}) >= 2


def test_the_screening_of_many_rows(monkeypatch):
    monkeypatch.setattr(final_fit, "_MOST_CELLS", 1)
    monkeypatch.setattr(final_fit, "_LEAST_SAMPLE", 80)
    shares = shares_of(lambda progress: fit("svm", progress))
    assert shares == sorted(shares)
    assert max(shares) > 0.92


def test_a_baseline_reports_each_setting_on_each_fold():
    data, rows = sl.Dataset.from_items(X, y), np.arange(len(y))

    def work(progress):
        with reporting_to(progress):
            BASELINES_OF["classification"]["k nearest neighbours"].fit(TrainingSet.of(data, rows[:60]))

    shares = shares_of(work)
    assert len(set(shares)) > 5 * 6
