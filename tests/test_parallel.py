"""Runs in several threads, as the dashboard's visitors make them, share one pool of processes."""

import os
import threading
import time

import pytest

from simlearn.parallel import run_jobs, together
from simlearn.progress import report, reporting_to

pytestmark = pytest.mark.filterwarnings("ignore:.*tasks.*:UserWarning")


def test_a_run_that_stops_or_fails_leaves_the_others_running():
    other = run_jobs(time.sleep, 0.05, [()] * 30, 2)
    next(other)
    stopped = run_jobs(time.sleep, 0.05, [()] * 30, 2)
    next(stopped)
    stopped.close()
    with pytest.raises(TypeError):
        list(run_jobs(time.sleep, "a while", [()] * 4, 2))
    assert len(list(other)) == 29


def test_the_only_run_frees_its_workers_when_it_stops():
    def work(_, seconds):
        time.sleep(seconds)
        return os.getpid()

    only = run_jobs(work, None, [(0,), (60,), (60,)], 2)
    worker = next(only)
    only.close()
    assert worker not in run_jobs(work, None, [(0,)] * 4, 2)


def test_two_pieces_of_work_run_at_once_and_either_can_fail():
    meeting = threading.Barrier(2, timeout=30)
    assert sorted(together(meeting.wait, meeting.wait)) == [0, 1]
    for pieces in ((lambda: 1 / 0, int), (int, lambda: 1 / 0)):
        with pytest.raises(ZeroDivisionError):
            together(*pieces)


def test_stopping_ends_the_work_beside_too():
    rounds = []

    def long_work():
        for number in range(3_000):
            rounds.append(number)
            report(0.0)
            time.sleep(0.01)

    def stop(share, doing):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), reporting_to(stop):
        together(int, long_work)
    assert 0 < len(rounds) < 3_000
