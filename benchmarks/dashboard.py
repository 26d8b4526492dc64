"""How long the dashboard takes to answer, from the click to the end of the run, in Chromium."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Page, sync_playwright
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# Timed inside the page, so that the driver's own waiting does not count.
STOPWATCH = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    window.began = window.ended = null;
    for (const name of ['click', 'keydown']) addEventListener(name, () => window.began = performance.now(), true);
    new MutationObserver(() => {
        window.ended = app.dataset.testScriptState === 'notRunning' ? performance.now() : null;
    }).observe(app, {attributeFilter: ['data-test-script-state']});
}"""


@contextmanager
def server(*arguments: str | Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "simlearn", "app", *arguments, f"--port={port}", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def seconds(page: Page, action: Callable[[], object]) -> float:
    page.wait_for_timeout(1000)
    page.evaluate("window.began = window.ended = null")
    action()
    page.wait_for_function("window.began && window.ended > window.began", polling=100)
    return page.evaluate("window.ended - window.began") / 1000


def interactions(page: Page) -> Iterator[tuple[str, list[float]]]:
    def nudge(symbol: str, key: str) -> float:
        return seconds(page, lambda: page.get_by_role("slider", name=f"{symbol}, the").press(key))

    def go(name: str) -> float:
        return seconds(page, page.get_by_role("link", name=name).click)

    def transfer(name: str) -> float:
        page.get_by_role("combobox", name="Transfer function").click()
        return seconds(page, page.get_by_role("option", name=name, exact=True).click)

    yield "moving gamma", [nudge("γ", key) for key in ("ArrowRight", "ArrowRight", "ArrowLeft")]
    yield "a new tau", [nudge("τ", "ArrowLeft") for _ in range(2)]
    yield "a computed tau", [nudge("τ", key) for key in ("ArrowRight", "ArrowRight", "ArrowLeft")]
    yield "the Embedding page, first time", [go("Embedding")]
    yield "a new transfer function", [transfer(name) for name in ("sign", "ramp", "sigmoid")]
    yield "a computed transfer function", [transfer(name) for name in ("sign", "ramp", "sigmoid")]
    yield "the Data page, first time", [go("Data")]
    yield "going back to a page", [go(name) for name in ("Goodness", "Embedding", "Data")]


def landmarks_page(page: Page) -> str:
    """The seconds to each thing that the page shows in turn, as it is first offered."""
    page.wait_for_timeout(2000)
    signs = {
        "first curves": "the count that suffices",
        "answer": "any count tried",
        "baselines": "comparisons per item",
    }
    page.get_by_role("link", name="Landmarks").click()
    started, times = time.perf_counter(), []
    for name, words in signs.items():
        page.wait_for_function("words => document.body.innerText.includes(words)", arg=words, polling=200)
        times.append(f"{name} {time.perf_counter() - started:.1f} s")
    return f"the Landmarks page, on the opening sample: {', '.join(times)}"


def dashboard() -> Iterator[str]:
    X, y = make_classification(2_000, 20, n_informative=10, random_state=0)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page()
        started = time.perf_counter()
        with server() as address:
            listening = time.perf_counter() - started
            page.goto(f"{address}/goodness", wait_until="commit")
            page.wait_for_function("document.body?.innerText.includes('Good:')", polling=50)
            yield f"cold start to a verdict: {time.perf_counter() - started:.2f} s ({listening:.2f} s to listen)"
            yield landmarks_page(page)

        np.savez(Path(folder) / "matrix.npz", D=cdist(X, X), y=y)
        with server(Path(folder) / "matrix.npz") as address:
            page.goto(f"{address}/goodness")
            page.locator(".barlayer").wait_for(state="attached")
            page.evaluate(STOPWATCH)
            for name, times in interactions(page):
                yield f"2,000 x 2,000, {name}: {median(times):.2f} s (slowest {max(times):.2f} s)"
