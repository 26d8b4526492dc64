"""The oracle is the dataset itself: a new item must get the values that it has as a row of the whole matrix."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import simlearn as sl
from simlearn.io.writing import to_csv
from simlearn.model.examples import example_of
from simlearn.model.new_items import form_of, read_comparisons

OLD, NEW = 24, 4
LANDMARKS = np.array([17, 3, 11, 8, 20])
NAMES = {"text": lambda n: f"s-{n}", "numbers": lambda n: str(100 + 7 * n), "padded": lambda n: f"{n:03}"}


def upload(content, name="new.csv"):
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    stream.name = name
    return stream


def whole_matrix(names="text", *, skew=0.0, gaps=0.0, whole=False):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(OLD + NEW, 3))
    values = 100 * np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 8)
    values *= np.outer(*[rng.uniform(1, 2, len(points))] * 2) * (1 + skew * rng.random(values.shape))
    values[(rng.random(values.shape) < gaps) & ~np.eye(len(values), dtype=bool)] = np.nan
    ids = [NAMES[names](n) for n in range(len(values))]
    return pd.DataFrame(values.round(0 if whole else 3), ids, ids)


def pairs_of(frame):
    return frame.stack().dropna().rename_axis(["query", "target"]).reset_index(name="score")


def melted(frame, header=True):
    return pairs_of(frame).to_csv(index=False, header=header)


class Case:
    def __init__(self, frame, **options):
        self.frame, self.old, self.new = frame, frame.index[:OLD], frame.index[OLD:]
        self.marks = frame.index[np.sort(LANDMARKS)]
        labels = "id,label\n" + "".join(f"{name},c{n % 2}\n" for n, name in enumerate(self.old))
        self.data, whole = (
            sl.load(upload(part.to_csv()), labels=upload(labels), kind="similarity", **options)
            for part in (frame.loc[self.old, self.old], frame)
        )
        self.form = form_of(self.data, LANDMARKS, np.arange(OLD))
        source = replace(whole.origin.matrix, filling=self.data.to_unit.filling)
        self.expected = pd.DataFrame(source.raw_block(np.arange(OLD, OLD + NEW), LANDMARKS), self.new)

    def read(self, given):
        given = upload(given) if isinstance(given, str | bytes) else given
        return read_comparisons(given, self.form, "similarity", self.data.to_unit.filling)

    def check(self, given, ids=None):
        new, ids = self.read(given), self.new if ids is None else ids
        assert sorted(new.ids) == sorted(ids)
        np.testing.assert_allclose(new.values, self.expected.loc[new.ids], rtol=1e-12)
        return new


def saved(write, name):
    stream = upload(b"", name)
    write(stream)
    return stream


LAYOUTS = {
    "new x landmarks": lambda c, new: c.frame.loc[new, c.marks[::-1]].to_csv(),
    "new x all": lambda c, new: c.frame.loc[new, c.old[::-1]].to_csv(sep=";", decimal=",", index_label="id"),
    "beside labels": lambda c, new: c.frame.loc[new, c.marks].assign(label="x").to_csv(),
    "after row numbers": lambda c, new: c.frame.loc[new, c.marks].reset_index(names="id").to_csv(),
    "as R writes it": lambda c, new: c.frame.loc[new, c.marks].to_csv(sep=" ", index_label=False),
    "transposed": lambda c, new: c.frame.loc[c.marks[::-1], new].to_csv(),
    "transposed, ids last": lambda c, new: c.frame.loc[c.marks, new].assign(id=c.marks).to_csv(index=False),
    "square": lambda c, new: c.frame.loc[[*new, *c.old], [*c.old, *new]].to_csv(),
    "square, header only": lambda c, new: c.frame.loc[[*c.old, *new], [*c.old, *new]].to_csv(index=False),
    "triangle": lambda c, new: (f := c.frame.loc[[*c.old, *new], [*c.old, *new]]).where(np.tri(len(f)) > 0).to_csv(),
    "pairs": lambda c, new: melted(c.frame.loc[new, c.marks]),
    "bare pairs": lambda c, new: melted(c.frame.loc[new, c.old], header=False),
    "turned pairs": lambda c, new: melted(c.frame.loc[c.marks, new]),
    "all pairs": lambda c, new: melted(c.frame.loc[[*c.old, *new], [*c.old, *new]]),
    "Excel": lambda c, new: saved(c.frame.loc[new, c.marks].to_excel, "new.xlsx"),
    "Parquet": lambda c, new: saved(c.frame.loc[new, c.old].to_parquet, "new.parquet"),
    "DataFrame": lambda c, new: c.frame.loc[new, c.old[::-1]],
    "DataFrame with ids": lambda c, new: c.frame.loc[new, c.marks].reset_index(names="id"),
    "Parquet pairs": lambda c, new: saved(
        c.frame.loc[new, c.marks].stack().reset_index(name="s").to_parquet, "new.parquet"
    ),
    "value first": lambda c, new: pairs_of(c.frame.loc[new, c.marks])[["score", "query", "target"]].to_csv(),
    "shuffled Parquet pairs": lambda c, new: saved(
        pairs_of(c.frame.loc[new, c.marks]).sample(frac=1, random_state=0).to_parquet, "new.parquet"
    ),
    "ids last": lambda c, new: c.frame.loc[new, c.marks].assign(sample=new).to_csv(index=False),
    "triples": lambda c, new: [(*ends, value) for ends, value in c.frame.loc[new, c.marks].stack().items()],
    "DataFrame of pairs": lambda c, new: c.frame.loc[new, c.marks].stack().reset_index(),
}


@pytest.fixture(scope="module", params=[("text", False), ("numbers", True)], ids=str)
def case(request):
    return Case(whole_matrix(request.param[0], whole=request.param[1]))


@pytest.fixture(scope="module")
def plain():
    return Case(whole_matrix())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_values_of_the_whole_matrix(case, layout):
    for count in (1, NEW):
        case.check(LAYOUTS[layout](case, case.new[:count]), case.new[:count])


def test_values_without_ids_go_by_position(case):
    for columns in (case.marks, case.old):
        block = case.frame.loc[case.new, columns].to_numpy()
        bare = pd.DataFrame(block)
        forms = [block, block.tolist(), sparse.csr_array(block), bare, bare.to_csv()]
        forms += [bare.to_csv(index=False, header=False), saved(lambda file: np.save(file, block), "new.npy")]  # noqa: B023
        for given in forms:
            np.testing.assert_array_equal(case.read(given).values, case.expected)
        for given in (block[0], bare[:1].to_csv(index=False, header=False)):
            np.testing.assert_array_equal(case.read(given).values, case.expected[:1])
    np.testing.assert_array_equal(case.read(case.frame.to_numpy()).values, case.expected)


@pytest.mark.parametrize("count", [NEW, OLD, 2 * OLD])
def test_new_rows_that_are_only_numbered_are_not_taken_for_old_items(count):
    values = whole_matrix(skew=0.3).to_numpy()
    data = sl.Dataset.from_matrix(values[:OLD, :OLD], np.arange(OLD) % 2)
    block = values[OLD + np.arange(count) % NEW, :OLD]
    for given in (block, pd.DataFrame(block), upload(pd.DataFrame(block).to_csv())):
        new = read_comparisons(given, form_of(data, LANDMARKS, np.arange(OLD)), "similarity", data.to_unit.filling)
        np.testing.assert_array_equal(new.values, block[:, LANDMARKS])


def test_pandas_numbers_are_not_taken_for_ids_that_count_from_1():
    values = whole_matrix().to_numpy()
    data = sl.Dataset.from_matrix(values[:OLD, :OLD], np.arange(OLD) % 2, ids=range(1, OLD + 1))
    given = upload(pd.DataFrame(values[OLD:, :OLD]).to_csv())
    new = read_comparisons(given, form_of(data, LANDMARKS, np.arange(OLD)), "similarity", data.to_unit.filling)
    np.testing.assert_array_equal(new.values, values[OLD:, LANDMARKS])


@pytest.mark.parametrize(
    ("gaps", "symmetrize", "normalize"),
    [("auto", False, True), ("auto", True, False), ("far", True, True), ("typical", False, False)],
)
def test_gaps_directions_and_self_scores_are_as_in_training(gaps, symmetrize, normalize):
    case = Case(whole_matrix(skew=0.2, gaps=0.3), gaps=gaps, symmetrize=symmetrize, normalize=normalize)
    needed = [*case.marks, *case.new]
    for given in (case.frame.to_csv(), melted(case.frame), melted(case.frame.loc[needed, needed], header=False)):
        case.check(given)
    assert len(case.read(to_csv(example_of(case.data, case.form.landmarks))).ids) == 5


def test_blast_hits_keep_their_best_score():
    case = Case(whole_matrix("padded", skew=0.2, gaps=0.3), normalize=True)
    hits = "".join(
        f"{query}\t{target}\t90.0\t100\t10\t0\t1\t100\t1\t100\t1e-20\t{score * share}\n"
        for (query, target), score in case.frame.stack().dropna().items()
        for share in (0.5, 1)
    )
    case.check(hits)


def test_self_scores_are_asked_for_and_may_be_a_column():
    case = Case(whole_matrix(), normalize=True)
    block = case.frame.loc[case.new, case.marks]
    for given in (block.to_csv(), melted(block), block.to_numpy()):
        with pytest.raises(sl.InputError, match=r"self scores.*against itself"):
            case.read(given)
    with_self = block.join(pd.Series(np.diag(case.frame), case.frame.index, name="self"))
    for given in (with_self, with_self.to_csv(), with_self.T.to_csv(), case.frame.loc[case.new].to_csv()):
        case.check(given)


def test_a_direction_is_never_taken_for_the_other():
    case = Case(whole_matrix(skew=0.2))
    case.check(case.frame.loc[case.new, case.marks].to_csv())
    turned = case.frame.loc[case.marks, case.new]
    for given in (turned.to_csv(), melted(turned)):
        with pytest.raises(sl.InputError, match="not symmetric"):
            case.read(given)
    case = Case(whole_matrix(skew=0.2), symmetrize=True)
    for given in (case.frame.loc[case.new, case.marks], melted(case.frame.loc[case.new, case.marks])):
        with pytest.raises(sl.InputError, match="both directions"):
            case.read(given)


def test_an_unlisted_pair_is_0_where_the_training_matrix_was_sparse():
    frame = whole_matrix().where(lambda values: values > 100, 0)
    data = sl.Dataset.from_matrix(sparse.csr_array(frame.iloc[:OLD, :OLD]), np.arange(OLD) % 2, ids=frame.index[:OLD])
    given = upload(melted(frame.iloc[OLD:].replace(0, np.nan)))
    new = read_comparisons(given, form_of(data, LANDMARKS, np.arange(OLD)), "similarity", data.to_unit.filling)
    assert (new.values == 0).any()
    np.testing.assert_array_equal(new.values, frame.loc[new.ids].iloc[:, LANDMARKS])


def test_ids_that_r_or_a_download_has_changed_still_match():
    frame = whole_matrix()
    case = Case(frame.rename(index="={}".format, columns="={}".format))
    block = case.frame.loc[case.new, case.marks]
    case.check(block.rename(columns="'{}".format).to_csv())
    case.check(block.rename(columns=lambda name: "X" + name.replace("=", ".").replace("-", ".")).to_csv())


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda block: block.drop(columns=["s-3", "s-20"]).to_csv(), "2 of the 5 landmarks: 's-3', 's-20'"),
        (lambda block: block.drop(columns=["s-8"]).T.to_csv(), "1 of the 5 landmarks: 's-8'"),
        (lambda block: block[["s-3"]], "4 of the 5 landmarks"),
        (lambda block: melted(block.drop(columns="s-11")), "1 of the 5 landmarks: 's-11'"),
        (lambda block: block.rename(columns=lambda name: f"{name}.fa").to_csv(), "landmark"),
        (lambda block: melted(block).rsplit("\n", 2)[0], "lacks 1 pair, such as 's-27' with the landmark 's-20'"),
        (
            lambda block: melted(block).replace("query", "source") + "s-24,s-3,1\n",
            "different values on line 2 and line 22",
        ),
        (lambda block: melted(block).replace("score", "distance"), "look like a distance"),
        (lambda block: block.stack().reset_index().iloc[:, :2].to_csv(index=False), "no values"),
        (lambda block: block.astype(object).mask(block == block.iloc[1, 1], "12 %").to_csv(), "Line 3.*'12 %'"),
        (lambda block: block.to_csv() + "s-99,1,2\n", "Line 6 has 3 cells"),
        (lambda block: pd.concat([block, block[:1]]).to_csv(), "'s-24' is a duplicate"),
        (lambda block: pd.concat([block, block.iloc[:, :1]], axis=1).to_csv(), "'s-3' is a duplicate"),
        (lambda block: block.to_numpy()[:, :3], "4 x 3 and names no landmark"),
        (lambda block: block.to_numpy().T, "5 x 4 and names no landmark"),
        (lambda block: block[:0].to_csv(), "no rows"),
        (lambda block: block * np.nan, "no value"),
        (lambda block: np.vstack([block, block]) * 1000, "outside the training"),
        (lambda block: (whole_matrix() / 2).to_csv(), "not those that the model was fitted to"),
        (lambda block: whole_matrix().to_numpy()[::-1, ::-1], "not those that the model was fitted to"),
        (lambda block: ["a text"], "compares no items itself"),
    ],
)
def test_what_cannot_be_read_is_named(plain, spoil, complaint):
    with pytest.raises(sl.InputError, match=complaint):
        plain.read(spoil(plain.frame.loc[plain.new, plain.marks]))


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, melted])
def test_landmarks_in_another_case_are_the_landmarks(plain, save):
    plain.check(save(plain.frame.loc[plain.new, plain.marks].rename(columns=str.upper)), plain.new)


def test_the_value_column_is_the_one_that_was_fitted_to(plain):
    pairs = plain.frame.stack().rename_axis(["query", "target"]).reset_index(name="overlap").assign(score=1.0)
    labels = upload("id,label\n" + "".join(f"{name},c{n % 2}\n" for n, name in enumerate(plain.old)))
    old = pairs[pairs["query"].isin(plain.old) & pairs["target"].isin(plain.old)]
    data = sl.load(upload(old.to_csv(index=False)), labels=labels, name="overlap")
    how = (form_of(data, LANDMARKS, np.arange(OLD)), "similarity", data.to_unit.filling)
    np.testing.assert_array_equal(read_comparisons(upload(pairs.to_csv()), *how).values, plain.expected)
    renamed = pairs.rename(columns={"overlap": "shared"})
    np.testing.assert_array_equal(read_comparisons(renamed, *how, "shared").values, plain.expected)
    for name, complaint in [(None, "fitted to the column 'overlap'"), ("other", "no value column 'other'")]:
        with pytest.raises(sl.InputError, match=complaint):
            read_comparisons(renamed, *how, name)


def test_a_gap_is_filled_and_noted(plain):
    block = plain.frame.loc[plain.new, plain.marks].copy()
    block.iloc[0, 0] = np.nan
    new = plain.read(block.to_csv())
    assert new.values[0, 1] == plain.data.to_unit.filling.gap
    assert "1 value of 20" in new.notes[0]
