import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import simlearn as sl
from simlearn.learn.learners import LEARNERS
from simlearn.learn.transfers import TRANSFERS
from simlearn.similarities import SIMILARITIES
from tests.model.test_new_items import QUICK

RNG = np.random.default_rng(0)
CODES = np.arange(24) % 3
X = RNG.random((24, 4)) + np.eye(4)[CODES]
MIXED = pd.DataFrame({"size": np.where(X[:, 0] < 0.1, np.nan, X[:, 0]), "colour": np.array(["r", "g", "b"])[CODES]})
WORDS = [f"{'ab' * (code + 1)} é{n % 5}" for n, code in enumerate(CODES)]
LINKS = sparse.csr_array((CODES[:, None] == CODES) & (RNG.random((24, 24)) < 0.5), dtype=float)


def to_bytes(model):
    model.save(stream := io.BytesIO())
    return stream.getvalue()


def assert_round_trip(model, new, **functions):
    content = to_bytes(model)
    loaded = sl.load_model(io.BytesIO(content), **functions)
    pd.testing.assert_frame_equal(loaded.predict_proba(new), model.predict_proba(new), check_exact=True)
    assert loaded.to_dict() == model.to_dict()
    assert to_bytes(loaded) == content
    return loaded


@pytest.mark.parametrize("entry", list(SIMILARITIES), ids=lambda entry: entry.name)
def test_every_similarity_survives(entry):
    kinds = {"counts": X, "mixed": MIXED, "strings": WORDS, "nodes": LINKS}
    samples = [items for kind, items in kinds.items() if kind in entry.suits]
    if entry.name in ("rbf", "cosine"):
        samples.append(sparse.csr_array(X))
    for items in samples:
        assert_round_trip(sl.fit(sl.Dataset.from_items(items, CODES, similarity=entry.name), **QUICK), items)


@pytest.mark.parametrize(
    "options",
    [
        *({"learner": name, "transfer": "sign"} for name in LEARNERS.names),
        *({"transfer": name} for name in (*TRANSFERS.names, "ftune-m:sigmoid", f"ramp:{10 / 3}", f"sigmoid:{1 / 7}")),
        {"transfer": "ramp:5", "n_pairs": 4},
    ],
    ids=str,
)
def test_every_learner_and_transfer_survives(options):
    assert_round_trip(sl.fit(sl.Dataset.from_items(X, CODES), **QUICK | options), X)


@pytest.mark.parametrize("classes", [(1, "1", -1), (True, False), (1.5, 2.0), (True, 2, 2.5), (2**70, -np.inf, b"x")])
def test_labels_keep_their_type(classes):
    labels = [classes[code % len(classes)] for code in CODES]
    loaded = assert_round_trip(sl.fit(sl.Dataset.from_items(X, labels), **QUICK), X)
    for found in (loaded.classes, loaded.predict(X)["prediction"].tolist()):
        assert set(map(repr, found)) == set(map(repr, classes))


@pytest.mark.parametrize(
    ("items", "function"),
    [
        (X.reshape(24, 2, 2).astype("f4"), lambda a, b, power: np.abs(a[1, 0] - b[1, 0]) ** power),
        (WORDS, lambda a, b, power: abs(len(a) - len(b)) ** power),
        ([{code, (n % 2, "x")} for n, code in enumerate(CODES)], lambda a, b, power: len(a ^ b) ** power),
        ([{"v": row} for row in X], lambda a, b, power: np.abs(a["v"] - b["v"]).sum() ** power),
        (MIXED, lambda a, b, power: power * (a["colour"] != b["colour"])),
        (sparse.csr_array(X), lambda a, b, power: abs(a - b).sum() ** power),
    ],
)
def test_a_function_is_asked_for(items, function):
    keep = slice(12)
    items = items[keep]
    data = sl.Dataset.from_items(
        items, CODES[keep], similarity=function, kind="distance", similarity_params={"power": 2}
    )
    model = sl.fit(data, **QUICK | {"n_landmarks": 3})
    with pytest.raises(sl.InputError, match=r"your own similarity.*similarity=\.\.\."):
        sl.load_model(io.BytesIO(to_bytes(model)))
    assert_round_trip(model, items, similarity=function)


def test_other_functions_are_noticed():
    functions = {"one": lambda a, b: a[0] * b[0], "other": lambda a, b: a[1] * b[1]}
    data = {name: sl.Dataset.from_items(X, CODES, similarity=function) for name, function in functions.items()}
    model = sl.fit(data, **QUICK | {"transfer": np.cbrt})
    assert_round_trip(model, X, similarity=functions, transfer=np.cbrt)
    file = io.BytesIO(to_bytes(model))
    with pytest.raises(sl.InputError, match="transfer function, 'cbrt'"):
        sl.load_model(file, similarity=functions)
    with pytest.raises(sl.InputError, match=r"similarity=\{'one': ..., 'other': ...\}"):
        sl.load_model(file, similarity=functions["one"], transfer=np.cbrt)
    with pytest.raises(sl.InputError, match="does not give the values"):
        sl.load_model(file, similarity=functions, transfer=np.tanh)
    with pytest.raises(sl.InputError, match="does not give the values"):
        sl.load_model(file, similarity=functions | {"other": functions["one"]}, transfer=np.cbrt)


def test_what_cannot_be_stored_leaves_the_old_file(tmp_path):
    data = sl.Dataset.from_items(list(map(complex, CODES)), CODES, similarity=lambda a, b: -abs(a - b))
    (path := tmp_path / "model").write_bytes(b"old")
    with pytest.raises(sl.InputError, match="landmarks is a complex"):
        sl.fit(data, **QUICK).save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.fixture(scope="module")
def views():
    return {"rows": MIXED, "words": WORDS, "nodes": LINKS, "matrix": X @ X.T}


@pytest.fixture(scope="module")
def content(views):
    names = {"rows": "rbf", "words": "kmer", "nodes": "shortest-path"}
    data = {view: sl.Dataset.from_items(views[view], CODES, similarity=name) for view, name in names.items()}
    data["matrix"] = sl.Dataset.from_matrix(views["matrix"], CODES)
    return to_bytes(sl.fit(data, **QUICK | {"n_landmarks": 3, "transfer": "ramp:5"}))


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", compression) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return stream


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def test_a_cut_or_changed_file_is_refused_or_unharmed(content):
    for end in np.linspace(0, len(content) - 1, 30).astype(int):
        with pytest.raises(sl.InputError, match=r"cut short|not a simlearn model"):
            sl.load_model(io.BytesIO(content[:end]))
    for place in np.linspace(0, len(content) - 1, 80).astype(int):
        changed = bytearray(content)
        changed[place] ^= 0x11
        try:
            assert (
                to_bytes(sl.load_model(io.BytesIO(changed))) == content
            )  # a byte of the archive's own, such as a date
        except sl.InputError:
            continue


def test_every_key_is_needed_and_checked(content):
    members = members_of(content)
    document = json.loads(members["model.json"])

    def slots(holder):
        for key, value in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
            if isinstance(holder, dict):
                yield holder, key
            if isinstance(value, dict | list):
                yield from slots(value)

    for holder, key in slots(document):
        kept, holder[key] = holder[key], [[]]
        with pytest.raises(sl.InputError):
            sl.load_model(zipped(members | {"model.json": json.dumps(document)}))
        holder[key] = kept


def test_every_array_must_fit_the_others(content):
    members = members_of(content)
    document = json.loads(members["model.json"])
    # There may be any number of held-out items, and a class that is never predicted has no precision.
    free = document["nearness"], document["training"]["held_out"]
    free = [own[key]["array"] for own, key in zip(free, ("distances", "precision"), strict=True) if own]
    for name in set(members) - {"model.json", *free}:
        array = np.load(io.BytesIO(members[name]))
        is_code = array.dtype.kind == "i" or name == document["nearness"]["labels"]["array"]
        out_of_range = np.full_like(array, -1 if is_code else np.nan)
        others = [array[:-1], array.astype(object)]
        if array.shape != (10, 10):  # a probe has gaps
            others.append(out_of_range)
        for other in others:
            with pytest.raises(sl.InputError, match="damaged"):
                sl.load_model(zipped(members | {name: npy(other)}))


def test_foreign_newer_and_absurd_files_are_named(content, tmp_path):
    members = members_of(content)
    newer = members["model.json"].replace(b'"version": 3', b'"version": 4')
    huge = npy(np.zeros(1)).replace(b"(1,), }" + b" " * 12, b"(9999999999999,), }")
    for file, complaint in [
        (io.BytesIO(pickle.dumps({})), "not a simlearn model"),
        (zipped({"x.npy": npy(X)}), "not a simlearn model"),
        (zipped({"model.json": "{}"}), "not a simlearn model"),
        (zipped({"model.json": "[" * 100_000}), "damaged"),
        (zipped({"model.json": newer}), "format 4, from a newer release"),
        (zipped(members | {"arrays/0.npy": huge}), "not as long as its shape"),
        (zipped(members | {"arrays/0.npy": bytes(20_000_000)}, zipfile.ZIP_DEFLATED), "would unpack to"),
        (tmp_path / "absent", "no such file"),
    ]:
        with pytest.raises(sl.InputError, match=complaint):
            sl.load_model(file)
    assert to_bytes(sl.load_model(zipped(members, zipfile.ZIP_DEFLATED))) == content


def test_a_position_just_past_the_end_is_refused(content):
    members = members_of(content)
    pairs = json.loads(members["model.json"])["heads"][0]["pairs"]["array"]
    shape, columns = np.load(io.BytesIO(members[pairs])).shape, 3 * 4
    sl.load_model(zipped(members | {pairs: npy(np.full(shape, columns - 1))}))
    with pytest.raises(sl.InputError, match="points outside"):
        sl.load_model(zipped(members | {pairs: npy(np.full(shape, columns))}))


@pytest.mark.parametrize("symmetrize", [False, True])
def test_the_keys_of_a_matrix_mean_what_the_format_says(symmetrize):
    lopsided = X @ X.T + np.triu(np.ones((24, 24)))
    lopsided[0, 1] = np.nan
    data = sl.Dataset.from_matrix(lopsided, CODES, symmetrize=symmetrize, gaps="far" if symmetrize else "reverse")
    form = json.loads(members_of(to_bytes(sl.fit(data, **QUICK)))["model.json"])["views"][0]["input"]
    assert (form["symmetrize"], form["reverse"]) == (symmetrize, not symmetrize)
