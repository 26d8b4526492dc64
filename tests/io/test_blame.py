"""A file is called damaged only for what a file can cause."""

import io
import json
import zipfile

import numpy as np
import pytest
import python_calamine

import simlearn as sl
from simlearn.io.input_file import reading_as
from simlearn.model.file import loading
from simlearn.progress import report, reporting_to
from tests.io.uploads import saved, upload, workbook
from tests.model.test_model_file import members_of, zipped
from tests.problems import blobs

NOT_THE_FILES = [DeprecationWarning, MemoryError, ImportError]


def raising(kind):
    def fail(*_, **__):
        raise kind("failed")

    return fail


@pytest.mark.parametrize("kind", NOT_THE_FILES)
def test_trouble_with_the_installation_passes_through(kind):
    with pytest.raises(kind), reading_as("a table"):
        raise kind


@pytest.mark.parametrize("kind", [ValueError, RuntimeError, OSError])
def test_a_callback_that_stops_the_work_passes_through(kind):
    with pytest.raises(kind, match=r"^failed$"), reporting_to(raising(kind)), reading_as("a table"):
        report(0.5)


@pytest.mark.parametrize(("method", "kind"), [(lambda: None, TypeError), (io.BytesIO, TypeError), (id, AttributeError)])
def test_a_wrong_call_to_a_library_passes_through(monkeypatch, method, kind):
    monkeypatch.setattr(python_calamine, "CalamineWorkbook", type("Workbook", (), {"from_filelike": method}))
    with pytest.raises(kind):
        sl.read_matrix(workbook(one=[[0, 1], [1, 0]]))


@pytest.mark.parametrize("kind", [TypeError, AttributeError, KeyError, ValueError])
def test_what_a_library_raises_over_the_bytes_is_damage(monkeypatch, kind):
    monkeypatch.setattr(python_calamine, "CalamineWorkbook", type("Workbook", (), {"from_filelike": raising(kind)}))
    with pytest.raises(sl.InputError, match="damaged"):
        sl.read_matrix(workbook(one=[[0, 1], [1, 0]]))


@pytest.mark.parametrize("key", ["rows", "columns", "data"])
@pytest.mark.parametrize("value", [None, 1, [1], [[None, 0, {}]], {"id": 1}])
def test_a_biom_table_of_the_wrong_structure_is_damaged(key, value):
    table = {"format": "Biological Observation Matrix 1.0.0", "matrix_type": "sparse", "data": [[0, 0, 1]]}
    table |= {"rows": [{"id": "a"}], "columns": [{"id": "b"}], key: value}
    with pytest.raises(sl.InputError, match="damaged"):
        sl.load(upload(json.dumps(table)))


def test_an_open_document_sheet_is_read():
    """Calamine refuses to look for merged cells in this form."""
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in [(0, 0.5), (0.5, 0)])
    with zipfile.ZipFile(file := upload(b""), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="d">{rows}</table:table></office:body>')
    assert sl.read_matrix(file).values.tolist() == [[0, 0.5], [0.5, 0]]


@pytest.fixture(scope="module")
def model_file():
    data = sl.Dataset.from_items(*blobs(40))
    return saved(sl.fit(data, n_landmarks=4, learner="least-squares", transfer=np.tanh).save)


@pytest.mark.parametrize("kind", [MemoryError, ImportError])
def test_a_model_is_not_blamed_for_the_installation(monkeypatch, model_file, kind):
    monkeypatch.setattr(loading, "unpack", raising(kind))
    with pytest.raises(kind):
        sl.load_model(model_file, transfer=np.tanh)


def test_a_model_is_not_blamed_for_a_wrong_call(monkeypatch, model_file):
    monkeypatch.setattr(loading, "read_form", lambda: None)
    with pytest.raises(TypeError):
        sl.load_model(model_file, transfer=np.tanh)


@pytest.mark.parametrize("label", [{"list": []}, {"tuple": [{"list": []}]}, {"set": [{"list": []}]}, {"row": 1}])
def test_a_model_with_an_impossible_label_is_damaged(model_file, label):
    members = members_of(model_file.getvalue())
    document = json.loads(members["model.json"])
    document["classes"][0] = label
    with pytest.raises(sl.InputError, match="damaged"):
        sl.load_model(zipped(members | {"model.json": json.dumps(document)}), transfer=np.tanh)


def test_a_model_is_not_blamed_for_the_users_function(model_file):
    with pytest.raises(ZeroDivisionError):
        sl.load_model(model_file, transfer=raising(ZeroDivisionError))
