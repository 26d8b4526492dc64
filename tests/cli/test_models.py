import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlearn as sl

OPTIONS = {"n_landmarks": 6, "sampler": "greedy", "transfer": "ramp:2", "cv": 2}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
# One process for all the cases, since starting one takes longer than they do.
PREDICT_EACH = """
import json, sys
from simlearn.cli.commands import app
for words in json.loads(sys.argv[1]):
    app(words, standalone_mode=False)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, codes, ids = np.random.default_rng(0), np.arange(36) % 2, [f"{n:03}" for n in range(36)]
    table = pd.DataFrame(rng.normal(size=(36, 2)) + 2 * codes[:, None], pd.Index(ids, name="id"), ["u", "v"])
    distances = pd.DataFrame(cdist(table, table, "chebyshev"), ids, ids)
    records = [
        f">{name}\n{''.join(rng.choice(list('ACGT'[code:]), 15))}\n" for name, code in zip(ids, codes, strict=True)
    ]
    pd.Series(np.array(["-1", "=1+1"])[codes], table.index, name="label")[:28].to_csv("labels.csv")
    table[:30].to_csv("table.csv")
    table[30:].to_csv("new_table.csv")
    distances.iloc[:30, :30].to_csv("far.csv")
    distances.iloc[:29:-1, 29::-1].to_csv("new_far.csv")
    (tmp_path / "seqs.fasta").write_text("".join(records[:30]))
    (tmp_path / "new_seqs.fasta").write_text("".join(records[30:]))
    return tmp_path


def load(file, similarity="auto"):
    return sl.load(file, labels="labels.csv", similarity=similarity)


def assert_written(path, expected):
    written = pd.read_csv(path, dtype={"id": str, "prediction": str, "nearest": str})
    pd.testing.assert_frame_equal(written, expected.replace({"prediction": {"=1+1": "'=1+1"}}), rtol=1e-12)


def test_a_new_process_predicts_as_the_model_in_memory(folder, run):
    both = {"rbf": load("table.csv", "rbf"), "gower": load("table.csv", "gower")}
    cases = [
        (["table.csv"], [], load("table.csv")),
        (["far.csv"], [], load("far.csv")),
        (["seqs.fasta"], [], load("seqs.fasta")),
        (["table.csv"], ["--similarity", "rbf,gower"], both),
        (["table.csv", "far.csv"], ["--similarity", "rbf,gower"], both | {"far": load("far.csv")}),
        (["far.csv", "seqs.fasta"], [], {"far": load("far.csv"), "seqs": load("seqs.fasta")}),
    ]
    commands = []
    for number, (files, flags, _) in enumerate(cases):
        assert run("fit", *files, *flags, *FLAGS, "--labels", "labels.csv", "-o", f"{number}.model")[0] == 0
        commands.append(["predict", f"{number}.model", *(f"new_{file}" for file in files), "-o", f"{number}.csv"])
    subprocess.run([sys.executable, "-c", PREDICT_EACH, json.dumps(commands)], check=True, capture_output=True)
    for number, (files, _, data) in enumerate(cases):
        expected = sl.fit(data, **OPTIONS).predict(*(f"new_{file}" for file in files))
        assert set(expected["prediction"]) == {"-1", "=1+1"}
        assert_written(f"{number}.csv", expected)


def test_fit_writes_unlabelled_items_and_landmarks(folder, run):
    outputs = ("-o", "model", "--predictions", "rest.csv", "--landmark-ids", "marks.csv")
    _, out, _ = run("fit", "far.csv", "--labels", "labels.csv", *FLAGS, *outputs, "--json")
    model = sl.fit(load("far.csv"), **OPTIONS)
    assert json.loads(out) == model.to_dict()
    assert_written("rest.csv", model.predict())
    assert (folder / "marks.csv").read_text().split() == ["id", *model.landmark_ids]


def test_bad_input_gives_a_message_and_overwrites_nothing(folder, run):
    sl.fit(load("table.csv"), **OPTIONS).save("model")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for words, complaint in [
        (("fit", "table.csv", "-o", "table.csv"), "would overwrite"),
        (("fit", "table.csv", "-o", "absent/model"), "folder that exists"),
        (("predict", "model", "new_table.csv", "-o", "model"), "would overwrite"),
        (("predict", "table.csv", "new_table.csv", "-o", "far.csv"), "not a simlearn model"),
        (("predict", "model", "new_far.csv", "-o", "far.csv"), "'u', 'v'"),
    ]:
        status, out, err = run(*words)
        assert (status, out) == (2, "")
        assert complaint in err
    assert before == {path: path.read_bytes() for path in folder.iterdir()}
