import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from simlearn.data import side_by_side
from simlearn.data.combination import align
from simlearn.data.loading.several import load_several, titles
from tests.problems import blobs, gaussian

X, Y = blobs(30, 3)
IDS = np.array([f"item{number}" for number in range(30)])
K = gaussian(X)
EVERYONE = np.arange(30)


def matrix(rows=EVERYONE, y=Y, ids=IDS, **options):
    return sl.Dataset.from_matrix(
        K[np.ix_(rows, rows)], None if y is None else y[rows], ids=None if ids is None else ids[rows], **options
    )


def test_another_order_and_another_subset_are_aligned():
    shuffled = np.random.default_rng(0).permutation(30)[:25]
    table = sl.Dataset.from_items(X[shuffled], Y[shuffled], ids=IDS[shuffled])
    aligned = align({"a": matrix(EVERYONE[3:]), "b": matrix(shuffled, y=None), "c": table})
    shared = np.intersect1d(shuffled, EVERYONE[3:])
    rows = np.arange(len(shared))
    for member in aligned.members.values():
        assert member.ids.tolist() == IDS[shared].tolist()
        assert member.labels.tolist() == Y[shared].tolist()
    assert aligned.members["b"].block(rows, rows) == pytest.approx(K[np.ix_(shared, shared)])
    assert (aligned.members["c"].originals == X[shared]).all()
    assert aligned.overlap["left_out"].tolist() == [27 - len(shared), 25 - len(shared), 25 - len(shared)]
    assert f"Only the {len(shared)} items" in aligned.reading.notes[0]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({}, {"ids": np.char.upper(IDS)}, "no id in common with 'a'.*'ITEM0'.*'item0'"),
        ({}, {"ids": None}, "'a' names its items and 'b' does not"),
        ({"ids": EVERYONE + 1}, {"ids": None}, "'a' names its items and 'b' does not"),
        ({"ids": None}, {"ids": None, "rows": EVERYONE[:20]}, "30 items and 'b' has 20"),
        ({"ids": None}, {"ids": None, "rows": EVERYONE[::-1]}, "label of item '0' is '0' in 'a' but '2' in 'b'"),
        ({"split": EVERYONE > 20}, {"split": EVERYONE > 21}, "side of the split of item 'item21'"),
        ({"rows": EVERYONE[:10]}, {"rows": EVERYONE[9:]}, "Among the 1 items.*only one class"),
    ],
)
def test_what_cannot_be_matched_is_refused(first, second, cause):
    with pytest.raises(sl.InputError, match=cause):
        align({"a": matrix(**first), "b": matrix(**second)})


def test_frames_are_aligned_by_an_index_of_numbers_too():
    """Within a class the labels cannot show that the order differs."""
    order = np.r_[3, 1, 2, 0, 4:30]
    frames = [pd.DataFrame(K, EVERYONE + 100, EVERYONE + 100).iloc[rows, rows] for rows in (EVERYONE, order)]
    first, second = (sl.Dataset.from_matrix(frame, Y) for frame in frames)
    assert align({"a": first, "b": second}).members["b"].block(EVERYONE, EVERYONE) == pytest.approx(K)
    with pytest.raises(sl.InputError, match="'b' names its items and 'a' does not"):
        align({"a": matrix(ids=None), "b": second})


def test_labels_are_pooled_however_they_are_spelled():
    some = np.where(EVERYONE < 20, Y, None)
    others = np.where(EVERYONE >= 10, Y.astype(str), None)
    assert align({"a": matrix(y=some), "b": matrix(y=others)}).members["b"].labels.tolist() == Y.tolist()


def test_items_that_share_a_group_anywhere_stay_together():
    pairs, bridge = EVERYONE // 2, np.where(EVERYONE == 2, 1, EVERYONE)
    groups = align({"a": matrix(groups=pairs), "b": matrix(groups=bridge), "c": matrix()}).info.groups
    assert len(set(groups[:4])) == 1
    assert len(set(groups)) == 14


def test_side_by_side_gives_each_landmark_under_each_similarity_at_one_spread():
    both = side_by_side({"wide": matrix(), "narrow": sl.Dataset.from_matrix(K / 10, Y, ids=IDS)})
    seen = both.to_landmarks(EVERYONE, np.array([4, 7]))
    assert seen == pytest.approx(K[:, [4, 4, 7, 7]] / 10)
    assert both.mixed(np.array([0.5, 0.5])).block(EVERYONE, EVERYONE) == pytest.approx(0.55 * K)
    assert both.without("wide").to_landmarks(EVERYONE, np.array([4])) == pytest.approx(K[:, [4]] / 10)


def test_a_mix_has_a_digest_of_its_weights_and_its_members():
    def digest(weights, values):
        members = {"a": matrix(), "b": sl.Dataset.from_matrix(values, Y, ids=IDS)}
        return side_by_side(members).mixed(np.array(weights)).digest

    changed = K.copy()
    changed[3, 4] += 1e-9
    assert digest([0.5, 0.5], K) == digest([0.5, 0.5], K)
    assert len({digest([0.5, 0.5], K), digest([0.50001, 0.49999], K), digest([0.5, 0.5], changed)}) == 3


@pytest.fixture
def files(tmp_path):
    pd.DataFrame(X).add_prefix("x").assign(id=IDS, kind=Y).to_csv(tmp_path / "table.csv", index=False)
    pd.DataFrame(K, IDS, IDS).iloc[::-1, ::-1].to_csv(tmp_path / "scores.csv")
    return [tmp_path / "table.csv", tmp_path / "scores.csv"]


@pytest.mark.parametrize("options", [{}, {"label": "kind"}])
def test_a_matrix_takes_the_labels_of_the_table_before_it(files, options):
    found = load_several(files, ["rbf", "cosine"], similarity_params={"width": "3"}, **options)
    assert list(found) == ["table rbf", "table cosine", "scores"]
    assert found["table rbf"].measure.params["width"] == 3
    assert found["scores"].labels.tolist() == Y[::-1].astype(str).tolist()


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"smoker": EVERYONE % 2 == 0},
        {"kind": Y},
        {"KIND": np.where(EVERYONE < 20, Y, np.nan)},
        {"digit": np.array(["x", "y", "z"])[Y]},
        {"site": EVERYONE // 2, "kind": Y},
    ],
)
def test_a_second_table_is_compared_by_its_features_and_never_by_the_label(files, tmp_path, more):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    pd.read_csv(files[0]).assign(site=EVERYONE // 2).to_csv(first, index=False)
    pd.DataFrame({"id": IDS, "u": X[:, 0] ** 2, "v": X[:, 1] ** 2, **more}).iloc[::-1].to_csv(second, index=False)
    found = load_several([first, second], label="kind", group="site")
    for data in (align(found).members["second"], sl.load(second, labels=found["first"])):
        assert list(data.originals) == ["u", "v", *(name for name in more if name == "smoker")]
        assert dict(zip(data.ids, data.labels, strict=True)) == dict(zip(IDS, Y.astype(str), strict=True))


def test_tables_without_ids_are_held_to_the_same_order_by_their_own_labels(tmp_path):
    table = pd.DataFrame(X).add_prefix("x")
    table.assign(kind=Y).to_csv(tmp_path / "a.csv", index=False)
    table.assign(label=Y).iloc[::-1].to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(sl.InputError, match="the same order if they have no ids"):
        align(load_several([tmp_path / "a.csv", tmp_path / "b.csv"]))


def test_each_file_may_have_its_own_kind(files):
    assert load_several(files, kind="items,distance")["scores"].kind == "distance"
    with pytest.raises(sl.InputError, match="3 kinds for 2 files"):
        load_several(files, kind="items,distance,distance")


def test_titles_tell_files_apart():
    assert titles(["x/a.csv", "b.npy"]) == ["a", "b"]
    assert titles(["all.csv", "b.npy"]) == ["all.csv", "b.npy"]
    assert titles(["x/a.csv", "y/a.csv"]) == ["x/a.csv", "y/a.csv"]
    assert titles(["a.csv", "a.csv"]) == ["a.csv (1)", "a.csv (2)"]
