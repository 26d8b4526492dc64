import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect, sync_playwright

from simlearn.assets import APP_FOLDER

QUIET = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def chromium():
    # The headless shell needs a third less time than the whole browser.
    names = (
        os.environ.get("SIMLEARN_BROWSER", "chromium-headless-shell"),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "No Chromium on PATH. Install it, or set SIMLEARN_BROWSER."
        )
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=QUIET) as browser:
        yield browser


def new_profile(chromium):
    profile = chromium.new_context(reduced_motion="reduce", viewport={"width": 1280, "height": 1000})
    profile.set_default_timeout(PATIENCE_MS)
    return profile


@pytest.fixture(scope="module")
def context(chromium):
    """One profile for all tests, whose cache spares each page compiling the scripts again."""
    with new_profile(chromium) as profile:
        yield profile


@pytest.fixture
def another_browser(chromium):
    """Gives a page of a new visitor, who has no cookie."""
    with new_profile(chromium) as profile:
        yield profile.new_page


@pytest.fixture
def page(context):
    context.clear_cookies()
    page, asked = context.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    yield page
    page.close()
    context.set_offline(False)
    assert not [url for url in asked if re.match(r"https?://(?!127\.0\.0\.1:)", url)], "The app asked another host."


@contextmanager
def server(folder, *arguments, by_streamlit=False, **environment):
    """Start the app on loopback, in `folder`, and give its address. Its log must stay free of errors."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "simlearn", "app", *arguments, f"--port={port}", "--no-browser"]
    if by_streamlit:
        command[2:] = ["streamlit", "run", APP_FOLDER / "app.py", f"--server.port={port}", "--server.headless=true"]
    log = folder / "server.log"
    with log.open("w") as out:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=out, stderr=out)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not answers(f"http://127.0.0.1:{port}/_stcore/health"):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in log.read_text()


def answers(url):
    try:
        build_opener(ProxyHandler({})).open(url).close()
    except OSError:
        return False
    return True


@pytest.fixture(scope="module")
def serve():
    """Starts a server that nobody has visited yet, for as long as the module's tests run."""
    with ExitStack() as servers:
        yield lambda *arguments, **environment: servers.enter_context(server(*arguments, **environment))
