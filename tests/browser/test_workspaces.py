"""A workspace is its browser's alone, and no ordinary step loses or swaps its data."""

import http.client
import io
import re
import time

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import simlearn as sl
from tests.browser.conftest import server
from tests.browser.driving import download, go, heading, pick, press, reload, says, settle, upload
from tests.marks import slow

pytestmark = pytest.mark.browser

RNG = np.random.default_rng(0)
SIDE = np.arange(60) % 2
ITEMS = pd.DataFrame({"id": [f"s{n}" for n in range(60)], "u": RNG.normal(4 * SIDE), "v": RNG.normal(size=60)})
TABLE = ITEMS.assign(label=np.array(["ill", "well"])[SIDE])
SHEET = pd.DataFrame({"id": ITEMS["id"], "status": TABLE["label"], "cage": [f"c{n // 3}" for n in range(60)]})
SHEET = SHEET.assign(sex=[*"ffmm"] * 15, pH=4 + np.arange(60) % 10 / 4, weight=RNG.normal(70, 9, 60).round(2))


def file(name, content):
    content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


@pytest.fixture(scope="module")
def address(serve, tmp_path_factory):
    """As the README starts it. An app with a file has no head start, which would only slow these tests."""
    return serve(tmp_path_factory.mktemp("plain"), by_streamlit=True, SIMLEARN_START='{"key": "nobody has it"}')


def begin(page, address, table=TABLE, name="mine.csv"):
    page.goto(f"{address}/data")
    upload(page, "Your data", file(name, table))
    says(page, f"{name}: {len(table):,} items")
    return page


def with_a_sheet(page, address):
    page.goto(f"{address}/data")
    upload(page, "Its labels", file("sheet.csv", SHEET.rename(columns={"status": "label"})))
    expect(page.get_by_text("sheet.csv is waiting for its data")).to_be_visible()
    upload(page, "Your data", file("items.csv", ITEMS))
    says(page, "items.csv: 60 items in 2 classes")


def names(page, *parts):
    for part in parts:
        expect(heading(page)).to_contain_text(part)
    settle(page)


def test_a_copied_address_shows_another_browser_the_sample(page, another_browser, address):
    go(begin(page, address), "Goodness")
    says(page, "Good")
    other = another_browser()
    other.goto(page.url)
    names(other, "Sample data")
    expect(other.get_by_role("heading", name="Is this similarity good?")).to_be_visible()
    assert "mine.csv" not in other.content()
    go(other, "Data")
    upload(other, "Your data", file("theirs.csv", TABLE[:40]))
    says(other, "theirs.csv: 40 items")
    page.reload()
    names(page, "Your data", "mine.csv")
    press(other, "Delete my files")
    names(other, "Sample data")
    go(page, "Data")
    says(page, "mine.csv: 60 items")
    assert "theirs.csv" not in page.content() and "simlearn" not in page.evaluate("document.cookie")


def status_of(address, host, path="/", **headers):
    """Of the test's own server, asked under a host name."""
    connection = http.client.HTTPConnection(address.removeprefix("http://"))
    connection.request("GET", path, headers={"Host": host, **headers})
    return connection.getresponse().status


def test_loopback_serves_only_its_own_names_and_its_own_pages(address):
    port = address.rpartition(":")[2]
    assert [status_of(address, f"{name}:{port}") for name in ("localhost", "127.0.0.1", "[::1]")] == [200] * 3
    assert status_of(address, f"other.invalid:{port}") == 400
    socket = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    socket["Sec-WebSocket-Key"] = "A" * 22 + "=="
    asked = [(f"localhost:{port}",) * 2, (f"other.invalid:{port}",) * 2, (f"localhost:{port}", "localhost:1")]
    answers = [status_of(address, host, "/_stcore/stream", Origin=f"http://{page}", **socket) for host, page in asked]
    assert answers == [101, 403, 403]


def test_the_launch_file_goes_only_to_the_launch_address(page, another_browser, tmp_path):
    TABLE.to_csv(tmp_path / "secret.csv", index=False)
    with server(tmp_path, "secret.csv", "--allow-host=class.invalid") as address:
        assert [status_of(address, name) for name in ("class.invalid", "other.invalid")] == [200, 400]
        page.goto(f"{address}/data?token={'x' * 32}")
        says(page, "Digits")
        page.goto(re.search(r"http://\S+token=\S+", (tmp_path / "server.log").read_text())[0])
        names(page, "Your data", "secret.csv")
        assert "token" not in page.url
        other = another_browser()
        other.goto(page.url)
        names(other, "Digits")
        assert "secret" not in other.content()


def test_large_downloads_that_differ_in_one_id_are_each_visitors_own(page, another_browser, address):
    sl.fit(sl.Dataset.from_items(TABLE[["u", "v"]], TABLE["label"]), n_landmarks=5).save(model := io.BytesIO())
    new = pd.DataFrame({"id": [f"new {n:06}" for n in range(20_000)], "u": 1.0, "v": 0.5})
    visitors = {"AAA 005000": page, "BBB 005000": another_browser()}
    for own, visitor in visitors.items():
        visitor.goto(f"{address}/predict")
        upload(visitor, "Have a saved model", file("model.simlearn", model.getvalue()))
        says(visitor, "This model is ready")
        upload(visitor, "New items", file("new.csv", new.replace("new 005000", own)))
        says(visitor, "Of 20,000 new items")
    for own, visitor in visitors.items():
        content = download(visitor, "Predictions")
        assert len(content) > 2**20 and re.findall(rb"[AB]{3} 005000", content) == [own.encode()]


def test_an_upload_never_touches_the_disk_and_an_idle_workspace_ends_by_itself(page, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import tempfile\n"
        "tempfile.SpooledTemporaryFile.rollover = lambda self: print('Traceback: to the disk', flush=True)\n"
    )
    idle = {"SIMLEARN_IDLE_HOURS": str(4 / 3600), "SIMLEARN_START": '{"key": "nobody has it"}'}
    with server(tmp_path, PYTHONPATH=str(tmp_path), **idle) as address:
        page.goto(f"{address}/data")
        upload(page, "Your data", file("large.csv", TABLE.to_csv(index=False).encode() + b" " * 2**21))
        expect(page.get_by_role("heading", name="This work has expired")).to_be_visible()
        page.reload()
        says(page, "Your files and results are gone")
        press(page, "Start again with a sample")
        says(page, "Digits")


def test_a_refused_upload_leaves_the_good_data_in_its_place(page, address):
    upload(begin(page, address), "Your data", file("paper.pdf", b"%PDF-1.4\n\x00\x01\x02"))
    says(page, "paper.pdf")
    press(page, "Dismiss")
    expect(page.get_by_text("paper.pdf")).to_have_count(0)
    upload(page, "Its labels", file("sex.csv", SHEET[["id", "sex"]]))
    names(page, "mine.csv", "label 'sex'")
    pick(page, "Data", "Rings, not good")
    names(page, "Sample data")
    pick(page, "Data", "mine.csv")
    names(page, "mine.csv", "label 'label'")


def test_a_rejected_labels_file_is_not_joined_to_the_next_upload(page, address):
    wrong = pd.DataFrame({"id": [f"other {n}" for n in range(60)], "kind": [*"aabb"] * 15})
    upload(begin(page, address), "Its labels", file("wrong.csv", wrong))
    says(page, "match")
    press(page, "Try without")
    expect(page.get_by_text("wrong.csv")).to_have_count(0)
    upload(page, "Your data", file("next.csv", TABLE.drop(columns="id")))
    names(page, "next.csv", "label 'label'")
    go(page, "Goodness")
    says(page, "Good")


def test_a_corrected_sheet_keeps_the_choices_and_says_what_it_cleared(page, address):
    with_a_sheet(page, address)
    for menu, column, shown in (("Label", "sex", "label 'sex'"), ("Groups", "cage", "grouped by 'cage'")):
        pick(page, menu, column)
        names(page, shown)
    upload(page, "Its labels", file("corrected.csv", SHEET.replace("c0", "c1")))
    names(page, "corrected.csv", "label 'sex'", "grouped by 'cage'")
    upload(page, "Its labels", file("shorter.csv", SHEET.drop(columns="cage")))
    says(page, "the group 'cage'")
    go(page, "Goodness")
    names(page, "shorter.csv", "label 'sex'")
    expect(heading(page)).not_to_contain_text("cage")


def test_each_tab_keeps_its_own_dataset(page, address):
    begin(page, address)
    second = page.context.new_page()
    second.goto(f"{address}/data")
    says(second, "mine.csv: 60 items")
    upload(second, "Your data", file("second.csv", TABLE[:40]))
    says(second, "second.csv: 40 items")
    go(page, "Goodness")
    says(page, "Good")
    reload(page)
    names(page, "mine.csv")
    go(page, "Lessons")
    expect(page).to_have_url(re.compile("lesson=playground"))
    page.reload()
    expect(page.get_by_text("The claim")).to_be_visible()
    go(page, "Data")
    names(page, "mine.csv")
    pick(page, "Data", "second.csv")
    names(page, "second.csv")
    second.close()


@pytest.mark.parametrize(
    ("menu", "option", "shown"), [("Similarity", "linear", "the linear"), slow("Data", "mine.csv", "mine.csv")]
)
def test_a_choice_made_during_background_work_stands(page, address, menu, option, shown):
    slow = pd.DataFrame(np.random.default_rng(len(menu)).normal(size=(2_500, 5))).add_prefix("f")
    begin(begin(page, address), address, slow.assign(label=np.arange(2_500) % 10), "slow.csv")
    go(page, "Predict")
    expect(page.get_by_role("progressbar")).to_be_visible()
    go(page, "Data")
    expect(page.get_by_text("Still running")).to_be_visible()
    pick(page, menu, option)
    names(page, shown)
    time.sleep(1.5)  # the sidebar looks again each second
    for name, question in (
        ("Lessons", "The claim"),
        ("Data", "Was your data read right?"),
        ("Goodness", "Is this similarity good?"),
    ):
        go(page, name)
        expect(page.get_by_text(question).first).to_be_visible()
    expect(heading(page)).to_contain_text(shown)
    press(page, "Delete my files")
    expect(heading(page)).to_contain_text("Sample data")


def test_new_data_takes_the_place_of_a_saved_model_and_its_confidence(page, address):
    sl.fit(sl.Dataset.from_items(TABLE[["u", "v"]], SIDE), n_landmarks=5).save(model := io.BytesIO())
    page.goto(f"{address}/data")
    upload(page, "Your data", file("old.simlearn", model.getvalue()))
    names(page, "Saved model")
    slider = page.get_by_role("slider", name="Leave a prediction empty")
    slider.press("End")
    expect(page.get_by_text(re.compile("At this setting|so high a confidence"))).to_be_visible()
    reload(page)
    names(page, "Saved model")
    go(page, "Data")
    upload(page, "Your data", file("mine.csv", TABLE))
    says(page, "mine.csv: 60 items")
    go(page, "Predict")
    expect(page.get_by_text("Fitted to 60 labelled items")).to_be_visible()
    names(page, "Your data", "mine.csv")
    expect(page.get_by_text("What you gain by leaving")).to_be_visible()
    press(page, "Open old.simlearn again")
    names(page, "Saved model")


def test_a_numeric_label_is_on_offer_can_be_undone_and_is_asked_about_once(page, address):
    with_a_sheet(page, address)
    pick(page, "Label", "weight")
    says(page, "different numbers")
    press(page, "Undo this change")
    expect(page.get_by_text("different numbers")).to_have_count(0)
    names(page, "label 'label'")
    pick(page, "Label", "weight")
    press(page, "Or predict the number itself")
    names(page, "label 'weight'")
    for label, kind in (("pH", "with a numeric label"), ("sex", "in 2 classes"), ("weight", "with a numeric label")):
        pick(page, "Label", label)
        names(page, f"label {label!r}")
        says(page, kind)


def test_quick_steps_in_a_lesson_do_not_kill_the_page(page, address):
    sizes = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame))))
    page.goto(f"{address}/lessons?lesson=local")
    says(page, sl.run_lesson("local").summary.split(". ")[0])
    slider = page.get_by_role("slider", name="Share of R")
    for key in (["ArrowLeft"] * 3 + ["ArrowRight"] * 3) * 2:
        slider.press(key)
        time.sleep(0.4)
    settle(page)
    assert page.get_by_role("dialog").count() == 0
    for key, tau in (("ArrowLeft", "tau=0."), ("ArrowRight", "tau=1")):
        sizes.clear()
        slider.press(key)
        expect(page).to_have_url(re.compile(re.escape(tau)))
        settle(page)
    assert max(sizes) > 10_000  # a picture that it has had before comes whole, not from a cache that may have lost it
    press(page, "Back")
    expect(page.get_by_role("heading", name="8. ")).to_be_visible()
