import pytest

from simlearn.progress import each, report, reporting_to, step


def heard(work):
    reports = []
    with reporting_to(lambda share, doing: reports.append((round(share, 6), doing))):
        work()
    report(1.0, "after the end")
    assert reports.pop() == (1.0, reports[-1][1])
    return reports


def test_steps_nest_and_the_outer_name_holds():
    def work():
        with step(0.2, 0.6, "Fitting"):
            for _ in each("ab"):
                with step(0.5, 1.0, "Solving"):
                    report(0.5)
        report(0.9, "Saving")

    assert heard(work) == [*((share, "Fitting") for share in (0.2, 0.3, 0.35, 0.5, 0.55)), (0.9, "Saving")]


def test_a_loop_that_ends_early_leaves_no_trace():
    def work():
        for _ in each("abcd"):
            break
        with pytest.raises(KeyError), step(0.0, 0.1):
            for letter in each("ab"):
                raise KeyError(letter)
        report(0.5, "Half")

    assert heard(work) == [(0.5, "Half")]


def test_a_bar_never_runs_backwards():
    assert [share for share, _ in heard(lambda: [report(share) for share in (0.5, 0.2, 0.7)])] == [0.5, 0.5, 0.7]
