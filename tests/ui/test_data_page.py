import pytest

import simlearn as sl
from simlearn.ui.state.requests import File
from tests.ui.driving import control, draft_of, loaded, request_of, snippet, upload, want, words

MATRIX = ",a,b,c,d\na,0,1,5,6\nb,1,0,4,5\nc,5,4,0,2\nd,6,5,2,0\n"
LABELS = "id,class\nd,y\nc,y\nb,x\na,x\n"


@pytest.mark.parametrize(
    ("content", "labels", "cause"),
    [
        (MATRIX.removesuffix("d,6,5,2,0\n"), LABELS, "not square"),
        (MATRIX, LABELS.replace("y", "x"), "only one class"),
        (MATRIX, "id,class\np,y\nq,y\nr,x\ns,x\n", "match"),
        (MATRIX.replace("b,1,0,4", "b,1,0,oops"), LABELS, "'oops'"),
        ("", None, "empty"),
    ],
)
def test_bad_input_is_a_message_and_the_data_stays(app, tmp_path, content, labels, cause):
    before = loaded(app)
    upload(app, content, labels)
    assert cause in words(app.error[0])
    assert loaded(app) is before

    (tmp_path / "mine.csv").write_text(content)
    (tmp_path / "labels.csv").write_text(labels or "")
    with pytest.raises(sl.InputError, match=cause):
        sl.load(tmp_path / "mine.csv", labels=labels and tmp_path / "labels.csv")


def test_a_question_is_asked_and_its_answer_can_be_corrected(app):
    upload(app, MATRIX.replace("a,0,", "a,3,").replace("5,4,0", "5,4,9"), LABELS)
    assert "similarity or a distance" in words(app.warning[0])
    control(app.selectbox, "The file holds").select("distance").run()
    assert not app.warning
    assert (loaded(app).kind, loaded(app).labels.tolist()) == ("distance", ["x", "x", "y", "y"])
    control(app.selectbox, "The file holds").select("similarity").run()
    assert loaded(app).kind == "similarity"


def test_one_changed_cell_is_new_data(app):
    first, second = (loaded(upload(app, content, LABELS)) for content in (MATRIX, MATRIX.replace("a,0,1", "a,0,2")))
    assert first.digest != second.digest
    assert second.raw_block([0], [1]) == 2


def test_a_look_at_a_sample_does_not_lose_the_upload(app):
    mine = loaded(upload(app, MATRIX, LABELS))
    app.sidebar.selectbox[0].select("Co-authors, a graph").run()
    assert len(loaded(app)) > 200
    app.sidebar.selectbox[0].select("mine.csv").run()
    assert loaded(app).digest == mine.digest


def test_a_parameter_is_applied_and_a_bad_one_is_put_back(app):
    control(app.number_input, "Width").set_value(0.7).run()
    assert loaded(app).measure.params["width"] == 0.7
    control(app.number_input, "Width").set_value(-1.0).run()
    assert "'width'" in words(app.error[0])
    assert control(app.number_input, "Width").value == 0.7


def test_the_reading_options_mend_a_refused_file(app):
    hits = "".join(f"9\t{a}\t{b}\t{9 - abs(a - b)}.5\t7\n" for a in range(6) for b in range(6))
    labels = "id,label\n" + "".join(f"{name},{label}\n" for name, label in zip("abcdef", "xxyyuu", strict=True))
    upload(app, hits, labels)
    assert draft_of(app).error
    control(app.text_input, "Names of the columns").set_value("qlen qseqid sseqid bitscore slen").run()
    want(app, request_of(app).with_ids(File.uploaded("ids.txt", b"a\nb\nc\nd\ne\nf\n")))
    control(app.run().multiselect, "Values that mean missing").select("u").run()
    assert loaded(app).labels.tolist() == ["x", "x", "y", "y", None, None]
    assert "ids='ids.txt'" in snippet(app)


def test_the_reading_options_overrule_transposing(app):
    upload(app, "taxon,a,b,c,d\nt1,5,4,0,0\nt2,0,1,6,7\nt3,1,0,0,2\n", "id,label\na,x\nb,x\nc,y\nd,y\n")
    assert loaded(app).ids.tolist() == ["a", "b", "c", "d"]
    control(app.selectbox, "The items are in").set_value(False).run()
    assert "3 items and 4 rows of labels" in str(draft_of(app).error)


def first_rows_of(app):
    return next(frame.value for frame in app.dataframe if frame.value.index.name == "line")


def test_a_refused_file_shows_its_rows_and_can_be_pointed_at(app):
    rows = "".join(f"s{row};{row % 2 * 5},{row}5;{row};{'ab'[row % 2]}\n" for row in range(12))
    upload(app, f"key;mass;batch no;kind\n{rows}checked;twice\n")
    assert "Set “Lines to read”" in str(app.error[0].value).replace("set “", "Set “")
    shown = first_rows_of(app)
    assert (list(shown), shown.loc[2].tolist()) == (["1", "2", "3", "4"], ["s0", "0,05", "0", "a"])
    control(app.text_input, "Lines to read").set_value(":13").run()
    control(app.multiselect, "Ignore columns").select("batch no").run()
    assert list(first_rows_of(app)) == ["1: id", "2: feature", "3: set aside", "4: label"]
    assert any("batch no" in caption.value and "set aside" in caption.value for caption in app.caption)
    assert "lines=':13'" in snippet(app)


def test_the_marks_for_missing_outlast_a_change_of_label(app):
    rows = "".join(f"{row % 5 or -9},{'ab'[row % 2]},{'xyz'[row % 3]}\n" for row in range(12))
    upload(app, f"dose,label,site\n{rows}")
    want(app, request_of(app).with_option("missing", ["-9"]).with_option("label", "site"))
    assert loaded(app.run()).originals["dose"].isna().sum() == 3
