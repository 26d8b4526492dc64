import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlearn as sl
from simlearn.assets import SAMPLE_FOLDER
from simlearn.cli.options import Study
from simlearn.data import combination
from simlearn.io import READERS
from simlearn.learn.learners import LEARNERS
from simlearn.learn.samplers import SAMPLERS
from simlearn.learn.transfers import TRANSFERS
from simlearn.similarities import SIMILARITIES
from simlearn.theory.pairs import LOSSES
from tests.problems import two_halves

RINGS = SAMPLE_FOLDER / "rings.csv"


def test_check_prints_the_librarys_result_as_json(run):
    options = {"gamma": 0.02, "tau": 0.3, "transfer": "sign", "loss": "quadratic", "cv": 3, "random_state": 9}
    data = sl.load(RINGS, similarity_params={"width": 0.5})
    options["focus"] = next(label for label in data.classes if label != sl.check_goodness(data, **options).focus.label)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    status, out, err = run("check", RINGS, "--similarity-params", "width=0.5", *flags, "--kernel", "--json")
    expected = sl.check_goodness(data, **options, kernel=True)
    assert (status, err) == (0, "")
    assert json.loads(out) == expected.to_dict()
    assert expected.verdict == "good"


def test_check_answers_first(run):
    _, out, _ = run("check", RINGS, "--similarity", "cosine", "--kernel", "--transfer", "ramp")
    assert out.startswith("Not good")
    assert "As a kernel" in out
    assert "Under ramp:5" in out
    assert "Next: Another similarity does clearly better" in out


@pytest.mark.parametrize("command", ["check", "sweep --counts 4", "tune --values 1,2", "fit -o MODEL", "suggest"])
def test_a_command_says_what_it_guessed_under_its_answer(run, write, tmp_path, command):
    rows = [f"{i % 2 * 9 + i / 100},{i * 7 % 11},,{'ab'[i % 2] if i > 3 else ''}" for i in range(40)]
    name, *words = command.replace("MODEL", str(tmp_path / "m.simlearn")).split()
    _, out, _ = run(name, write("\n".join(["u,v,note,kind", *rows])), *words)
    assert out.split("\n")[1] == "Read with the label 'kind'; the rbf similarity; 'note' set aside."


def test_check_lists_the_first_five_likely_mislabels(run, write):
    rows = [f"n{i},{i % 2 * 9 + i / 100},{i % 2 * 9 - i / 70},{'ab'[i % 2 != (i % 15 == 7)]}" for i in range(90)]
    path = write("\n".join(["id,u,v,label", *rows]))
    suspects = sl.diagnose(sl.load(path)).suspects[["id", "label", "looks_like"]]
    assert set(suspects["id"]) == {f"n{i}" for i in range(7, 90, 15)}
    assert f"items {', '.join(map(repr, suspects['id'][:5]))} and 1 more." in run("check", path)[1]
    listed = run("check", path, "--details")[1].partition("before changing any.")[2].split("\n")
    assert [line.split()[:3] for line in listed if line.strip()][2:] == suspects.to_numpy().tolist()


def test_check_fits_one_screen_with_a_hundred_classes(run, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    rng, y = np.random.default_rng(0), np.arange(300) % 100
    table = pd.DataFrame(rng.normal(rng.normal(size=(100, 8))[y], 0.45)).add_prefix("f")
    out = run("check", write(table.assign(label=[f"family {code}" for code in y])))[1]
    assert "hardest of 100 classes" in out
    assert len(out.splitlines()) <= 30


def test_sweep_takes_lists(run):
    words = "sweep", RINGS, "--counts=2,8", "--sampler=random,dselect", "--transfer=none", "--C=10", "--cv=2"
    words += ("--n-landmarks=8",)
    assert len(json.loads(run(*words, "--json")[1])["splits"]) == 8
    assert "k nearest neighbours" in run(*words, "--baselines")[1]


def test_inspect_reads_a_matrix_that_has_no_labels(run):
    status, out, _ = run("inspect", SAMPLE_FOLDER / "digits_emd.csv", "--json")
    reading = json.loads(out)
    found = {finding["topic"]: finding["value"] for finding in reading["findings"]}
    assert (status, found["Size"], found["Kind"], found["Gaps"]) == (0, "300 x 300", "distance", "none")
    assert "holds no labels" in reading["notes"][0]


@pytest.mark.parametrize("registry", [READERS, SIMILARITIES, SAMPLERS, TRANSFERS, LEARNERS, LOSSES])
def test_choices_lists_every_name(run, registry):
    rows = [" ".join(line.split()) for line in run("choices")[1].splitlines()]
    for entry in registry:
        assert any(row.startswith(f"{entry.name} {entry.description[:20]}") for row in rows), entry.name


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "absent.csv"], "absent.csv"),
        (["app", "absent.csv"], "absent.csv"),
        (["app", "--label", "y"], "no FILE"),
        (["inspect", RINGS, "--label", "nothing"], "no column"),
        (["check", RINGS, "--similarity-params", "width"], "NAME=VALUE"),
        (["compare", RINGS], "--similarity rbf,cosine"),
        (["check", RINGS, "--cv", 1], "at least 2"),
        (["sweep", RINGS, "--counts", "ten"], "'ten'"),
        (["sweep", RINGS, "--sampler", "best"], "Choose one of"),
    ],
)
def test_bad_input_is_a_message_and_status_2(run, words, message):
    status, out, err = run(*words)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(("asked", "used"), [(None, -1), (3, 3)])
def test_a_long_run_is_announced_and_takes_every_core_unless_told(asked, used, capsys):
    plan = SimpleNamespace(is_long=True, estimate="About an hour.")
    with Study(n_jobs=asked).running(None, lambda max_items: plan) as keywords:
        assert keywords["n_jobs"] == used
    assert capsys.readouterr().err == "About an hour.\n"


def test_help_imports_nothing_heavy():
    code = "import sys, simlearn.cli; print({'numpy', 'pandas', 'sklearn', 'streamlit'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.fixture
def matrices(tmp_path):
    """Two views of the same items, the second in another order, and a third whose ids differ."""
    views, y = two_halves(60)
    ids = [f"item{number}" for number in range(60)]
    first, second = (pd.DataFrame(cdist(view, view), ids, ids) for view in views)
    first.to_csv(tmp_path / "a.csv")
    second.iloc[::-1, ::-1].to_csv(tmp_path / "b.csv")
    second.rename(index="other{}".format, columns="other{}".format).to_csv(tmp_path / "c.csv")
    pd.DataFrame({"id": [*ids, *map("other{}".format, ids)], "y": [*y, *y]}).to_csv(tmp_path / "y.csv", index=False)
    return {name: tmp_path / f"{name}.csv" for name in ("a", "b", "c", "y", "mix")}


def test_compare_aligns_its_files_once_and_saves_a_mix_that_loads(run, matrices, monkeypatch):
    calls, shared_rows = [], combination._shared_rows
    monkeypatch.setattr(combination, "_shared_rows", lambda named: calls.append(1) or shared_rows(named))
    a, b, _, labels, mix = matrices.values()
    status, out, _ = run("compare", a, b, "--labels", labels, "--learner=svm", "--cv=3", "--save-mix", mix, "--json")
    assert len(calls) == 1
    expected = sl.compare_similarities(
        {path.stem: sl.load(path, labels=labels) for path in (a, b)}, learner="svm", cv=3
    )
    assert (status, json.loads(out)) == (0, expected.to_dict())
    assert expected.table["accuracy"][2] > 0.85
    saved = sl.read_matrix(mix)
    assert (saved.kind, list(saved.row_ids)) == ("similarity", expected.mix.ids.tolist())
    assert saved.values == pytest.approx(expected.mix_matrix().to_numpy(), abs=1e-6)


def test_compare_refuses_files_without_a_common_id_and_spares_its_inputs(run, matrices):
    status, out, err = run("compare", matrices["a"], matrices["c"], "--labels", matrices["y"])
    assert (status, out) == (2, "")
    assert "'c' has no id in common with 'a'" in err
    assert "would overwrite" in run("compare", matrices["a"], matrices["b"], "--save-mix", matrices["b"])[2]
