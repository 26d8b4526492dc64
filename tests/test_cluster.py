"""Work on a real Dask cluster, on loopback."""

import json
import os
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from typer.testing import CliRunner

import simlearn as sl
from simlearn import parallel
from simlearn.assets import SAMPLE_FOLDER
from simlearn.cli import app
from tests.problems import blobs


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


def test_the_data_reaches_each_worker_once_and_is_dropped_afterwards(client, tmp_path):
    log = tmp_path / "arrivals"

    def arrive(values):
        with log.open("a") as out:
            print(os.getpid(), file=out)
        return values

    class Cargo:
        def __reduce__(self):
            return arrive, (np.arange(100_000),)

    with parallel_config("dask"):
        picked = list(parallel.run_jobs(lambda values, at: values[at], Cargo(), [(at,) for at in range(40)], None))
    arrivals = Counter(map(int, log.read_text().split()))
    assert picked == list(range(40))
    assert [arrivals[pid] for pid in client.run(os.getpid).values()] == [1, 1]
    assert list(client.run(lambda: len(parallel._kept)).values()) == [0, 0]


def test_the_command_line_takes_a_scheduler(client):
    def executed():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    rings, before = SAMPLE_FOLDER / "rings.csv", executed()
    words = ["sweep", str(rings), "--counts=3", "--cv=2", "--json", "--scheduler", client.scheduler.address]
    printed = CliRunner().invoke(app, words, catch_exceptions=False).stdout
    assert executed() > before
    assert json.loads(printed) == sl.sweep_landmarks(sl.load(rings), [3], cv=2).to_dict()


# Last, since the others need both workers alive.
def test_the_same_results_as_a_serial_run_when_a_worker_is_killed(client, tmp_path):
    X, y = blobs(90, spread=2)
    here, killed, workers = os.getpid(), tmp_path / "killed", tmp_path / "workers"
    workers.mkdir()

    def similarity(a, b):
        if os.getpid() != here:
            (workers / str(os.getpid())).touch()
            if {a, b} == {50, 60} and not killed.exists():
                killed.touch()
                os._exit(1)
        return -np.abs(X[a] - X[b]).sum()

    def study():
        data = sl.Dataset.from_items(list(range(90)), y, similarity=similarity)
        return sl.sweep_landmarks(data, [2, 6], cv=4).to_frame(), sl.check_goodness(data).to_dict()

    serial = study()
    with parallel_config("dask"):
        on_cluster = study()
    assert killed.exists()
    assert len(list(workers.iterdir())) >= 2
    pd.testing.assert_frame_equal(serial[0], on_cluster[0])
    assert serial[1] == on_cluster[1]
