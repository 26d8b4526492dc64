"""How long the dashboard takes to answer in Chromium, and how much memory its visitors take.

python benchmarks/dashboard.py [start] [links] [pages] [controls] [visitors] [crowd]
"""

import io
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, Page, sync_playwright
from scipy.spatial.distance import cdist

from simlearn.ui.shell.router import PAGES
from simlearn.ui.state.workspace import MEMORY_VARIABLE

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
APP = ["simlearn", "app", "--no-browser", "--port"]
BARE = ["streamlit", "run", "--server.headless=true", "--server.address=127.0.0.1", "--server.fileWatcherType=none"]
BARE_PAGE = """import plotly.graph_objects as go
import streamlit as st

st.plotly_chart(go.Figure(go.Scatter(x=[1, 2], y=[1, 2])))
"""
RUNS = 5
A_PLOT = ".js-plotly-plot .subplot :is(.point, .hm, .js-line)"

# Both are timed inside the page, so that the driver's own waiting does not count.
FIRST_RESULT = """([name, result]) => new Promise(done => {
    const drawn = () => [...document.querySelectorAll(result)].filter(found => !found.closest("[data-stale=true]"));
    const words = found => (found.closest(".js-plotly-plot") ?? found).textContent;
    const before = new Set(drawn().map(words)), question = document.querySelector("h1")?.textContent;
    const began = performance.now(), hasLeft = () => document.querySelector("h1")?.textContent !== question;
    document.querySelector(`[data-testid=stTopNavLink][href*="/${name}"]`).click();
    const look = () => hasLeft() && drawn().some(found => !before.has(words(found)))
        ? done(performance.now() - began) : setTimeout(look, 20);
    look();
})"""
STOPWATCH = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    for (const name of ['click', 'keydown']) addEventListener(name, () => window.began = performance.now(), true);
    new MutationObserver(() => {
        window.ended = app.dataset.testScriptState === 'notRunning' ? performance.now() : null;
    }).observe(app, {attributeFilter: ['data-test-script-state']});
}"""


@contextmanager
def server(command: list[str], **environment: str) -> Iterator[tuple[str, psutil.Process]]:
    """`command` is a module and its arguments, of which the last takes the port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": os.environ | environment}
    with subprocess.Popen([sys.executable, "-m", *command, str(port)], **options) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}", psutil.Process(process.pid)
        finally:
            process.kill()


@contextmanager
def at_the_first_plot(browser: Browser, command: list[str], name: str = "") -> Iterator[tuple[Page, float]]:
    """A new server in a new browser profile, and the seconds from its command to its first plot."""
    with browser.new_page() as page:
        started = time.perf_counter()
        with server(command) as (address, _):
            page.goto(f"{address}/{name}", wait_until="commit")
            page.wait_for_function("plot => document.querySelector(plot)", arg=A_PLOT, polling=20)
            yield page, time.perf_counter() - started


def links(browser: Browser) -> Iterator[str]:
    """Each page by its own address, on a new server."""
    return start(browser, list(PAGES), runs=3)


def start(browser: Browser, names: Sequence[str] = ("",), runs: int = RUNS) -> Iterator[str]:
    def seconds(command: list[str], name: str = "") -> float:
        with at_the_first_plot(browser, command, name) as (_, taken):
            return taken

    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "bare.py").write_text(BARE_PAGE)
        bare = [*BARE, "--browser.gatherUsageStats=false", str(script), "--server.port"]
        timed = [(seconds(bare), *(seconds(APP, name) for name in names)) for _ in range(runs)]
    theirs, *ours = map(median, zip(*timed, strict=True))
    for name, own in zip(names, ours, strict=True):
        yield f"to the first plot of /{name}: {own:.2f} s, or {own / theirs:.2f} times a bare page's {theirs:.2f} s"


def to_first_result(page: Page, name: str) -> float:
    """A plot; or on Predict, which has none until there are new items, its answer."""
    result = "[data-testid=stAlert]" if name == "predict" else f"[data-testid=stMain] {A_PLOT}"
    return page.evaluate(FIRST_RESULT, [name, result]) / 1000


def pages(browser: Browser) -> Iterator[str]:
    names = [*list(PAGES)[2:], "data"]
    for name in names:
        with at_the_first_plot(browser, APP) as (page, _):
            yield f"{name}, clicked the moment a new server shows its first plot: {to_first_result(page, name):.2f} s"
    with at_the_first_plot(browser, APP) as (page, _):
        for name in names:
            page.wait_for_timeout(5000)
            yield f"{name}, in menu order with 5 s on each page: {to_first_result(page, name):.2f} s"


def controls(browser: Browser) -> Iterator[str]:
    """From the click to the end of the script, once the background work is done."""

    def seconds(action: Callable[[], object]) -> float:
        page.wait_for_timeout(700)
        page.evaluate("window.began = window.ended = null")
        action()
        page.wait_for_function("window.began && window.ended > window.began", polling=100)
        return page.evaluate("window.ended - window.began") / 1000

    def line(name: str, *actions: Callable[[], object]) -> str:
        times = [seconds(action) for action in actions * 3]
        return f"{name}: {median(times):.2f} s (slowest {max(times):.2f} s)"

    def tab(name: str) -> Callable[[], object]:
        return page.get_by_role("tab", name=name, exact=True).click

    def gamma(key: str) -> Callable[[], object]:
        return lambda: page.get_by_role("slider", name="γ, the").press(key)

    def choice(name: str) -> Callable[[], object]:
        return page.get_by_role("radiogroup").get_by_text(name, exact=True).click

    def colour(name: str) -> Callable[[], object]:
        def act() -> None:
            page.get_by_role("combobox", name="Colour by").click()
            page.get_by_role("option", name=name).click()

        return act

    def search(text: str) -> Callable[[], object]:
        return lambda: page.get_by_role("textbox", name="Find an item").type(f"{text}\n")

    with at_the_first_plot(browser, APP) as (page, _):
        page.wait_for_timeout(30_000)
        page.evaluate(STOPWATCH)
        yield line("a tab of Goodness", tab("Class by class"), tab("For a paper"), tab("Likely mislabels"))
        yield line("moving γ", gamma("ArrowRight"), gamma("ArrowLeft"))
        to_first_result(page, "embedding")
        yield line("colouring", colour("right or wrong"), colour("digit"))
        yield line("searching", search("digit0148"), search("digit1591"))
        to_first_result(page, "landmarks")
        yield line("the landmark curve's score", choice("accuracy"), choice("balanced accuracy"))


def visitors(browser: Browser, count: int = 50, items: int = 1_000, megabytes: int = 200) -> Iterator[str]:
    """Each uploads a matrix of their own, sees its picture and closes the tab."""
    with server(APP, **{MEMORY_VARIABLE: str(megabytes)}) as (address, process), browser.new_context() as profile:
        for visitor in range(1, count + 1):
            profile.clear_cookies()
            X, stream = np.random.default_rng(visitor).normal(size=(items, 5)), io.BytesIO()
            np.savez(stream, D=cdist(X, X), y=np.arange(items) % 2)
            with profile.new_page() as page:
                page.goto(f"{address}/data")
                file = {"name": "mine.npz", "mimeType": "application/zip", "buffer": stream.getvalue()}
                page.get_by_role("region", name="Your data").locator("input").set_input_files(file)
                page.get_by_text("Each cell is the mean").wait_for()
            if visitor == 1 or visitor % 10 == 0:
                held = process.memory_info().rss
                yield f"after {visitor} uploads of {stream.tell() / 1e6:.0f} MB: {held / 1e6:.0f} MB"


def crowd(browser: Browser, count: int = 20, items: int = 500, megabytes: int = 200) -> Iterator[str]:
    """All stay in the app. Each step is begun by everyone before anyone's result is read."""

    def others_in(text: str, visitor: int) -> int:
        found = re.findall(r"visitor(\d+)_", text)
        assert found, f"Visitor {visitor} sees no id at all."
        return sum(int(number) != visitor for number in found)

    with server(APP, **{MEMORY_VARIABLE: str(megabytes)}) as (address, process):
        pages, strays = [browser.new_page() for _ in range(count)], 0
        for page in pages:
            page.set_default_timeout(600_000)
            page.goto(f"{address}/data")
            page.get_by_text("Yellow is similar").wait_for()
        before = process.memory_info().rss
        for visitor, page in enumerate(pages):
            X = np.random.default_rng(visitor).normal(size=(items, 5))
            ids = np.array([f"visitor{visitor}_{row}" for row in range(items)])
            y = np.where(np.arange(items) % 5, np.where(X[:, 0] > 0, "high", "low"), "")
            table = pd.DataFrame(cdist(X, X), ids, ids).assign(label=y)
            file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": table.to_csv().encode()}
            page.get_by_role("region", name="Your data").locator("input").set_input_files(file)
        for visitor, page in enumerate(pages):
            page.get_by_text(f"mine.csv: {items} items").wait_for()
            page.locator("table.wrapped").get_by_text("visitor").first.wait_for()
            strays += others_in(page.content(), visitor)
            page.get_by_test_id("stTopNavLink").filter(has_text="Predict").click()
        for visitor, page in enumerate(pages):
            with page.expect_download(timeout=600_000) as started:
                page.get_by_role("button", name="Predictions").click()
            strays += others_in(page.content(), visitor) + others_in(started.value.path().read_text(), visitor)
        grown = (process.memory_info().rss - before) / 1e6
        yield f"{count} visitors saw {strays} ids of others. The server grew by {grown:.0f} MB of {megabytes} allowed."


def dashboard(*names: str) -> Iterator[str]:
    parts = {part.__name__: part for part in (start, links, pages, controls, visitors, crowd)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for name in names or parts:
            yield from parts[name](browser)


if __name__ == "__main__":
    for result in dashboard(*sys.argv[1:]):
        print(result, flush=True)
