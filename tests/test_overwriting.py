"""No result replaces a file that it was made from, or a read-only one."""

import io
import os
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import simlearn as sl
from simlearn.cli import app
from simlearn.data import side_by_side
from tests.problems import blobs

QUICK = {"sampler": "random", "transfer": None, "C": 1}


def save(data, path):
    sl.fit(data, n_landmarks=3, **QUICK).save(path)


def report(data, path):
    sl.write_report(data, path, counts=[3], baselines=False, **QUICK)


@pytest.fixture(autouse=True)
def files_stay_as_they_are(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = blobs(30)
    ids = [f"item{number}" for number in range(30)]
    for name in ("data.csv", "other.csv"):
        pd.DataFrame(X).add_prefix("f").assign(id=ids).to_csv(name, index=False)
    pd.DataFrame({"id": ids, "label": y}).to_csv("labels.csv", index=False)
    Path("soft").symlink_to("data.csv")
    os.link("labels.csv", "hard")
    Path("locked").write_text("old")
    Path("locked").chmod(0o444)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    yield
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("write", [save, report])
@pytest.mark.parametrize("name", ["data.csv", "labels.csv", "soft", "hard", "locked"])
def test_in_python(write, name):
    with pytest.raises(sl.InputError, match="read-only" if name == "locked" else "overwrite"):
        write(sl.load("data.csv", labels="labels.csv"), name)


@pytest.mark.parametrize("write", [save, report])
@pytest.mark.parametrize("name", ["data.csv", "other.csv", "labels.csv"])
def test_every_file_of_a_mix(write, name):
    first = sl.load("data.csv", labels="labels.csv")
    with pytest.raises(sl.InputError, match="overwrite"):
        write(side_by_side({"a": first, "b": sl.load("other.csv", labels=first)}), name)


def test_borrowed_labels_an_open_file_and_another_similarity(tmp_path, monkeypatch):
    with Path("other.csv").open("rb") as stream:
        data = sl.load(stream, labels=sl.load("data.csv", labels="labels.csv"))
    model = sl.fit(data.with_params({"width": 2}), similarity=["rbf", "cosine"], n_landmarks=3, **QUICK)
    monkeypatch.chdir(tmp_path.parent)
    for name in ("other.csv", "labels.csv"):
        with pytest.raises(sl.InputError, match="overwrite"):
            model.save(tmp_path / name)


def test_an_earlier_result_is_replaced_even_under_the_name_of_an_upload():
    upload = io.BytesIO(Path("data.csv").read_bytes())
    upload.name = "upload.csv"
    sl.fit(sl.load("other.csv", labels="labels.csv"), n_landmarks=2, **QUICK).save("upload.csv")
    save(sl.load(upload, labels="labels.csv"), "upload.csv")
    assert len(sl.load_model("upload.csv").landmark_ids) == 3


@pytest.mark.parametrize("name", ["soft", "hard", "locked"])
@pytest.mark.parametrize(
    "command",
    [
        "fit -o",
        "fit -o model --predictions",
        "fit -o model --landmark-ids",
        "report -o",
        "compare other.csv --save-mix",
    ],
)
def test_on_the_command_line(command, name):
    with pytest.raises(sl.InputError, match="read-only" if name == "locked" else "overwrite"):
        CliRunner().invoke(app, [*command.split(), name, "data.csv", "--labels", "labels.csv"], catch_exceptions=False)


def test_a_result_replaces_only_a_file_of_its_own_type():
    data, commands = sl.load("data.csv", labels="labels.csv"), CliRunner()

    def predict(_, path):
        result = commands.invoke(app, ["predict", "first", "other.csv", "-o", path])
        if result.exception:
            raise sl.InputError(str(result.exception) + result.output)

    save(data, "first")
    Path("notes.txt").write_text("Dear diary")
    for write, own in ((save, "a.model"), (report, "a.html"), (predict, "a.out")):
        Path(own).touch()
        write(data, own)
        write(data, own)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for write, others in ((save, "a.html a.out other.csv"), (report, "a.model other.csv"), (predict, "a.model a.html")):
        for other in (*others.split(), "notes.txt"):
            with pytest.raises(sl.InputError, match="so it was not replaced"):
                write(data, other)
    assert {path: path.read_bytes() for path in before} == before
