"""Where a label could be read in two ways with very different results, the user is asked."""

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from tests.problems import wave

X, Y = wave(200)


def table(label, name="level"):
    return pd.DataFrame(X, columns=["u", "v"]).assign(**{name: label})


def question(load):
    with pytest.raises(sl.ChoiceNeeded) as asked:
        load()
    return asked.value.option, asked.value.choices


@pytest.mark.parametrize(("mark", "count", "times"), [(-999, 2, 1), (9999, 1, 1), (0, 5, 1), (-9, 1, 1e5)])
def test_a_far_or_usual_mark_for_missing(write, mark, count, times):
    y = np.where(np.arange(200) < count, mark, times * Y)
    path, expected = write(table(y)), ("missing", (str(mark), "none"))
    for load in (
        lambda **more: sl.load(path, label="level", task="regression", **more),
        lambda **more: sl.load(path, label="level", threshold=10 * times, **more),
        lambda **more: sl.Dataset.from_items(X, y, task="regression", **more),
    ):
        assert question(load) == expected
        assert [(load(missing=answer).codes < 0).sum() for answer in expected[1]] == [count, 0]
        assert not load(missing="none").reading.notes


@pytest.mark.parametrize("y", [np.exp(3 * X[:, 0]), np.maximum(X[:, 0], 0), (30 * X[:, 0]).round().clip(-9)])
def test_a_long_tail_and_a_floor_are_no_marks(y):
    np.testing.assert_array_equal(sl.Dataset.from_items(X, y, task="regression").values, y)


def test_numbers_of_which_a_fifth_are_words(write):
    path = write(table(np.where(np.arange(200) % 5, Y.round(2).astype(str), ["<0.5", "ND"] * 100)))
    assert question(lambda: sl.load(path, label="level")) == ("missing", ("<0.5", "ND", "none"))
    assert question(lambda: sl.load(path, label="level", task="regression")) == ("missing", ("<0.5", "ND"))
    assert (sl.load(path, label="level", task="regression", missing=["<0.5", "ND"]).codes >= 0).sum() == 160


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pain", np.arange(200) % 11),
        ("total score", np.arange(200) % 7),
        ("rings", np.sqrt(np.arange(200)).astype(int)),
    ],
)
def test_a_score_or_a_count(write, name, values):
    path = write(table(values, name))
    assert question(lambda: sl.load(path, label=name)) == ("task", ("regression", "classification"))
    assert sl.load(path, label=name, task="regression").values.tolist() == values.tolist()


@pytest.mark.parametrize(("name", "count"), [("digit", 10), ("class", 11), ("letter", 20)])
def test_numbered_classes_are_not_asked_about(write, name, count):
    assert len(sl.load(write(table(np.arange(200) % count, name)), label=name).classes) == count


def test_fractions_in_an_array_are_asked_about():
    assert question(lambda: sl.Dataset.from_items(X, Y.round(1)))[0] == "task"
    assert question(lambda: sl.Dataset.from_items(X, [*Y.round(1)[1:], "ND"]))[0] == "task"


def test_one_answer_does_not_settle_another_mark(write):
    path = write(table(["ND"] * 40 + [-999] * 2 + Y[42:].round(2).tolist()))
    options = {"label": "level", "task": "regression"}
    assert question(lambda: sl.load(path, missing="ND", **options)) == ("missing", ("-999", "none"))
    assert [(sl.load(path, missing=["ND", more], **options).codes < 0).sum() for more in ("-999", "none")] == [42, 40]
