import io

import numpy as np
import pytest

import simlearn as sl


def table(labels):
    return io.BytesIO(
        "\n".join(["a;b;pH", *(f"{i * i % 11};{i % 7};{label}" for i, label in enumerate(labels))]).encode()
    )


def test_a_measured_label_offers_both_ways():
    labels = [f"{4 + i / 10:.1f}" for i in range(30)]
    with pytest.raises(sl.ChoiceNeeded, match=r"task to 'regression'.*threshold"):
        sl.load(table(labels), label="pH")
    assert sl.load(table(labels), label="pH", task="regression").values == pytest.approx(4 + np.arange(30) / 10)
    assert len(sl.load(table(labels), label="pH", threshold=5).classes) == 2


def test_few_measured_values_are_classes_only_if_the_user_says_so():
    with pytest.raises(sl.ChoiceNeeded, match="a scale or the codes of classes"):
        sl.load(table(["4.0", "4.5", "5.5"] * 8), label="pH")
    assert len(sl.load(table(["4.0", "4.5", "5.5"] * 8), label="pH", task="classification").classes) == 3
    assert not sl.load(table(["1", "2", "3"] * 8), label="pH").reading.notes


def test_decimal_commas_blanks_and_missing_marks():
    data = sl.load(table(["4,5", "", "NA", "6,25", "7", "-1,5"]), label="pH", task="regression")
    assert data.values == pytest.approx([4.5, np.nan, np.nan, 6.25, 7, -1.5], nan_ok=True)
    assert (data.codes >= 0).tolist() == [True, False, False, True, True, True]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["4", "<5", "6"], {}, "'<5' for item 2"),
        (["4", "4", "4"], {}, "nothing to predict"),
        (["4", "5", "6"], {"threshold": 5}, "threshold"),
        (["4", "5", "6"], {"task": "ranking"}, "Unknown task"),
    ],
)
def test_what_is_no_number_is_refused(labels, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.load(table(labels), label="pH", **{"task": "regression"} | options)


def test_a_stratum_is_not_a_feature():
    data = sl.load(table(["x", "y"] * 14), label="pH", strata="b")
    assert list(data.originals.columns) == ["a"]
    assert data.strata.tolist() == [i % 7 for i in range(28)]
