"""The app in Chromium. One file, so that its tests share a browser and two servers: the checkout's and a wheel's.

The first test to use a server is the one that needs it cold.
"""

import io
import re
import subprocess
import sys
import zipfile
from contextlib import suppress

import pandas as pd
import pytest
from playwright.sync_api import expect

import simlearn as sl
from simlearn.assets import APP_FOLDER, SAMPLE_FOLDER
from tests.browser.driving import download, go, pick, press, says, settle, upload
from tests.problems import AWKWARD_NAMES

pytestmark = pytest.mark.browser

NAMES = [*AWKWARD_NAMES, ":smile: $x$ www.a.org -> b"]
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
PANELS_ARE_STACKED = """() => {
    const boxes = [...document.querySelectorAll(".nsewdrag")].map(panel => panel.getBoundingClientRect());
    return boxes.length == 3 && boxes.slice(1).every((box, above) => box.top > boxes[above].bottom);
}"""
OVERFLOW = "element => element.scrollHeight - element.clientHeight"


@pytest.fixture(scope="module")
def address(serve, tmp_path_factory):
    return serve(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def awkward_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("wheel") / "mine.csv"
    table = pd.DataFrame({"u": [i % 4 + i / 300 for i in range(48)], "v": [i / 70 for i in range(48)]})
    table.assign(label=[None, *(NAMES * 12)[1:]]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def wheel_address(serve, awkward_file):
    """The app of a wheel that was built from the source distribution, opened on a file."""
    folder = awkward_file.parent
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", folder, APP_FOLDER], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        assert {"simlearn/_app/.streamlit/config.toml", "simlearn/__init__.pyi"} <= set(wheel.namelist())
        wheel.extractall(folder / "site")
    return serve(folder, "mine.csv", "--share-file", PYTHONPATH=str(folder / "site"))


def offers_only_local_tools(page):
    expect(page.locator(".modebar-btn").first).to_be_attached()
    tools = page.locator(".modebar-btn").evaluate_all("buttons => buttons.map(button => button.dataset.title)")
    assert "Download plot" in tools
    assert not [tool for tool in tools if re.search("share|cloud|plotly", tool, re.IGNORECASE)]


def teaches(page, name, **settings):
    expect(page.get_by_test_id("stMain")).to_contain_text(sl.run_lesson(name, **settings).summary.split(". ")[0])
    expect(page.get_by_test_id("stMain")).to_contain_text(sl.run_lesson(name, **settings).summary.split(". ")[-1])
    settle(page)


def test_a_link_opens_its_lesson_on_a_cold_server(page, address):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{address}/lessons?lesson=good&tau=0.5&gamma=nonsense&item=7&seed=3")
    teaches(page, "good", tau=0.5, item=7, seed=3)
    expect(page.get_by_role("spinbutton", name="Item")).to_have_value("7")

    outermost = int(sl.run_lesson("good", seed=3).items["x"].idxmin())
    point = page.locator(".scatterlayer .trace").nth(1).locator(".point").nth(outermost)
    point.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(f"item {outermost}:")
    point.click(force=True)
    expect(page).to_have_url(f"{address}/lessons?lesson=good&tau=0.5&gamma=0.1&item={outermost}&seed=3")
    teaches(page, "good", tau=0.5, item=outermost, seed=3)
    assert page.get_by_test_id("stMain").evaluate(OVERFLOW) == 0

    page.get_by_role("slider", name="Share of R").press("PageDown")
    teaches(page, "psd")
    page.go_back()
    teaches(page, "good", tau=0.5, item=outermost, seed=3)

    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.get_by_test_id("stMain").get_by_text("The claim")).to_be_visible()
    page.wait_for_function(PANELS_ARE_STACKED)
    assert page.get_by_test_id("stMain").evaluate("element => element.scrollWidth - element.clientWidth") == 0


@pytest.mark.slow
def test_from_two_files_to_a_verdict_beside_another_visitor(page, another_browser, address, tmp_path):
    labels = pd.read_csv(SAMPLE_FOLDER / "digits_labels.csv").query("digit < 2")
    labels.to_csv(tmp_path / "labels.csv", index=False)
    distances = pd.read_csv(SAMPLE_FOLDER / "digits_emd.csv", index_col=0)
    distances.loc[labels["id"], labels["id"]].to_csv(tmp_path / "mine.csv")
    theirs = pd.DataFrame({"u": [i % 2 + i / 300 for i in range(62)], "label": ["their a", "their b"] * 31})
    (tmp_path / "theirs").mkdir()
    theirs.to_csv(tmp_path / "theirs" / "mine.csv", index=False)

    page.goto(address)
    says(page, "Good as it is")
    page.get_by_role("link", name="Upload your own data").click()
    says(page, "Digits")
    upload(page, "Your data", tmp_path / "mine.csv")
    says(page, "holds no labels")
    upload(page, "Its labels", tmp_path / "labels.csv")
    says(page, "mine.csv: 60 items in 2 classes")
    expect(page.locator(".heatmaplayer image")).to_be_visible()

    other = another_browser()
    other.goto(f"{address}/data")
    says(other, "Digits")
    upload(other, "Your data", tmp_path / "theirs" / "mine.csv")
    says(other, "mine.csv: 62 items")
    go(other, "Goodness")
    go(page, "Goodness")
    expect(other.locator(".js-plotly-plot").nth(1).locator(".ytick text")).to_have_text(["their a", "their b"])
    other.close()
    expect(page.locator(".js-plotly-plot").nth(1).locator(".ytick text")).to_have_text(["0", "1"])
    says(page, "Good")
    page.get_by_role("tab", name="Class by class").click()
    expect(page.get_by_text("Each class, hardest first")).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("tabpanel", name="Class by class").get_by_role("button", name="Download CSV").click()
    assert pd.read_csv(started.value.path())["items"].tolist() == [30, 30]

    go(page, "Data")
    says(page, "mine.csv: 60 items")
    (tmp_path / "empty.csv").touch()
    upload(page, "Your data", tmp_path / "empty.csv")
    says(page, "is empty")
    says(page, "mine.csv: 60 items")


def test_work_outlasts_a_reload_back_a_lesson_and_the_tab(page, address, tmp_path):
    table = pd.DataFrame({"u": [i * 7 % 12 / 5 for i in range(12)], "label": ["mine a", "mine b"] * 6})
    table.to_csv(tmp_path / "few.csv", index=False)
    verdict = sl.check_goodness(sl.load(tmp_path / "few.csv")).summary.split(":")[0]
    assert verdict != "Good"

    page.goto(f"{address}/data")
    upload(page, "Your data", tmp_path / "few.csv")
    says(page, "few.csv: 12 items")
    go(page, "Goodness")
    says(page, verdict)
    page.get_by_role("tab", name="For a paper").click()
    expect(page.get_by_role("tabpanel", name="For a paper")).to_contain_text("12 labelled items")
    [token] = [one["value"] for one in page.context.cookies() if "workspace" in one["name"]]
    assert token not in page.url
    page.reload()
    says(page, verdict)
    expect(page.get_by_role("tab", name="For a paper")).to_have_attribute("aria-selected", "true")
    page.go_back()
    says(page, "few.csv: 12 items")

    go(page, "Lessons")
    teaches(page, "playground")
    page.keyboard.press("PageDown")
    teaches(page, "good")
    assert token not in page.url
    page.reload()
    teaches(page, "good")
    go(page, "Goodness")
    says(page, verdict)
    go(page, "Lessons")
    teaches(page, "good")
    expect(page).to_have_url(re.compile(r"/lessons\?lesson=good&tau=1&gamma=0.1&item=0&seed=0&data=\w+$"))

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Goodness").click(button="middle")
    other = opened.value
    says(other, verdict)
    other.get_by_role("button", name="Make a report").click()
    with other.expect_download() as started:
        other.get_by_role("button", name="Download it", exact=True).click()
    assert "mine a" in (report := started.value.path().read_text(encoding="utf-8"))
    assert token not in report
    other.goto(f"{address}/data")
    says(other, "few.csv: 12 items")
    other.close()


def test_from_a_cold_link_the_wheel_shows_labels_literally_everywhere(page, wheel_address, tmp_path):
    alerts = []
    page.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.dismiss()))

    def shows(found):
        expect(found.first).to_be_attached()
        assert all(name in " ".join(found.all_text_contents()).replace("\u2060", "") for name in NAMES)
        assert page.locator("img[src=x]").count() == 0

    page.goto(f"{wheel_address}/data")
    says(page, "mine.csv: 48 items in 4 classes")
    assert page.get_by_role("link", name="app", exact=True).count() == 0  # Streamlit's own menu of pages/
    assert page.get_by_role("dialog").count() == 0
    offers_only_local_tools(page)
    shows(page.locator("table.wrapped"))
    for name, answer, labels in (("Goodness", "Good", ".ytick"), ("Embedding", "Each dot", ".legendtext")):
        go(page, name)
        says(page, answer)
        shows(page.locator(labels))
        offers_only_local_tools(page)
    go(page, "Compare")
    says(page, "Their mix")
    said = page.locator("p", has_text="its held-out (ε, γ, τ)").inner_text().replace("\u2060", "")
    assert any(f"For {label!r}" in said for label in NAMES)
    go(page, "Predict")
    says(page, "unlabelled item")
    expect(page.get_by_test_id("stDataFrame").first).to_contain_text(NAMES[0])
    page.get_by_test_id("stDataFrame").first.hover()
    expect(page.get_by_role("button", name="Search").first).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV").first).to_be_hidden()

    page.get_by_role("button", name="Make a report").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download it", exact=True).click()
    started.value.save_as(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    figures = 9
    expect(page.locator(".figure")).to_have_count(figures)
    expect(page.locator(".figure .cartesianlayer .subplot")).to_have_count(figures)
    expect(page.locator(".barlayer .point").first).to_be_attached()
    shows(page.locator(".legendtext"))
    shows(page.locator("td"))
    offers_only_local_tools(page)
    assert not alerts


def click_on(page, mark):
    """Plotly takes a click for the point that the pointer has rested on, and no hand is as quick as Playwright."""
    settle(page)
    for rest in (300, 1_000, 3_000):
        mark.hover(force=True)
        page.wait_for_timeout(rest)
        mark.click(force=True, delay=100)
        with suppress(AssertionError):
            expect(page.get_by_role("dialog")).to_be_visible(timeout=8_000)
            return


def test_a_biologist_finds_why_a_swab_is_named_wrong_and_leaves_its_like_out(page, address):
    files = SAMPLE_FOLDER / "swabs.csv", SAMPLE_FOLDER / "swabs_labels.csv"
    data = sl.load(files[0], labels=files[1], label="site", similarity="bray-curtis")
    reads, before, found = data.described["reads"].astype(int), sl.check_goodness(data), sl.diagnose(data)
    doubtful = reads[found.suspects["id"]].idxmin()
    after = sl.check_goodness(data.subset(data.ids[reads >= 1300]))
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(address)
    says(page, "Good")
    for part in (".st-key-triple", ".stPlotlyChart >> nth=0", ".stPlotlyChart >> nth=1", ".stSlider"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)
    pick(page, "Data", "Body swabs, with metadata")
    says(page, f"{before.score:.1%}")

    click_on(page, page.locator(".js-plotly-plot").nth(1).locator(".scatterlayer .point").first)
    expect(page.get_by_role("dialog")).to_contain_text(f"{found.confusion.iloc[0, 0]} items selected")
    settle(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    click_on(page, page.locator(".barlayer .trace").nth(1).locator(".point").first)
    lowest = before.overall.items.query("label == 'mouth'").nsmallest(1, "margin")["id"].item()
    expect(page.locator(".st-key-card")).to_contain_text(lowest)
    page.get_by_role("link", name="See on the map").click()
    says(page, "Each dot")
    expect(page.locator(".st-key-card")).to_contain_text(lowest)

    pick(page, "Colour by", "reads")
    expect(page.locator(".colorbar")).to_contain_text("reads")
    page.get_by_role("textbox", name="Find an item").fill(doubtful)
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-card")).to_contain_text(
        re.compile(f"{doubtful}.*taken for.*among the lowest", re.DOTALL)
    )
    settle(page)
    page.locator('[data-title="Box Select"]').first.click()
    area = page.locator(".nsewdrag").first.bounding_box()
    page.mouse.move(area["x"] + 5, area["y"] + 5)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] - 5, steps=5)
    page.mouse.up()
    expect(page.get_by_text("items selected")).to_be_visible()
    settle(page)
    x, boxed = sl.map_items(data).points.set_index("id")["x"], pd.read_csv(io.BytesIO(download(page, "CSV")))["id"]
    assert x[boxed].max() < x.drop(boxed).min()

    press(page, "Filter")
    pick(page, "Items whose column", "reads")
    page.get_by_role("spinbutton", name="the value").fill("1300")
    page.keyboard.press("Enter")
    press(page, f"Leave out {(reads < 1300).sum()} items")
    expect(page.locator(".st-key-edits")).to_contain_text(f"was {before.score:.1%}, and is now {after.score:.1%}")
    go(page, "Goodness")
    says(page, f"{after.score:.1%}")
    with page.expect_download() as started:
        page.locator('[data-title="Download plot"]').first.click()
    assert started.value.path().read_text(encoding="utf-8").startswith("<svg")
    page.get_by_role("tab", name="For a paper").click()
    assert "left out for having 'reads' under 1,300" in download(page, "Methods").decode()


def test_the_zoom_outlasts_a_search_and_a_new_colour(page, address):
    def width():
        return page.locator(".js-plotly-plot").first.evaluate("({layout: {xaxis: {range}}}) => range[1] - range[0]")

    def find(item):
        page.get_by_role("textbox", name="Find an item").fill(item)
        page.keyboard.press("Enter")
        expect(page.locator(".st-key-card")).to_contain_text(item)
        settle(page)

    points = sl.map_items(sl.load(SAMPLE_FOLDER / "digits_emd.csv", label="none")).points.set_index("id")
    central, outermost = (points**2).sum(axis=1).idxmin(), points["x"].idxmin()
    page.goto(f"{address}/embedding")
    expect(page.locator(".legend2text", has_text="landmark")).to_be_visible()
    settle(page)
    whole = width()
    page.locator('[data-title="Zoom in"]').first.click()
    find(central)
    pick(page, "Colour by", "right or wrong")
    expect(page.locator(".legendtext").first).to_have_text("right")
    settle(page)
    assert width() < 0.8 * whole
    find(outermost)
    assert width() > 0.8 * whole
    find(central)
    assert width() < 0.8 * whole
    page.locator('[data-title="Autoscale"]').first.click()
    pick(page, "Colour by", "digit")
    expect(page.locator(".legendtext").first).to_have_text("0")
    assert width() > 0.8 * whole
