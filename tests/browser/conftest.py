import os
import re
import shutil
import socket
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 120_000


@pytest.fixture
def page():
    names = (os.environ.get("SIMLEARN_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "No Chromium on PATH. Install it, or set SIMLEARN_BROWSER."
        )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        page = browser.new_context(viewport={"width": 1280, "height": 1000}, reduced_motion="reduce").new_page()
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        yield page
        browser.close()
        assert not [url for url in asked if re.match(r"https?://(?!127\.0\.0\.1:)", url)], "The app asked another host."


@pytest.fixture
def serve(tmp_path):
    """Start a cold server on loopback, in an empty folder, and give its address. Its log must stay free of errors."""
    servers, log = [], tmp_path / "server.log"

    def serve(*arguments, **environment):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        command = [sys.executable, "-m", "simlearn", "app", *arguments, f"--port={port}", "--no-browser"]
        with log.open("w") as out:
            servers.append(
                subprocess.Popen(command, cwd=tmp_path, env=os.environ | environment, stdout=out, stderr=out)
            )
        for _ in range(300):
            try:
                build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/_stcore/health").close()
            except OSError:
                time.sleep(0.2)
            else:
                return f"http://127.0.0.1:{port}"
        return pytest.fail(f"The server did not start:\n{log.read_text()}")

    yield serve
    for server in servers:
        server.kill()
        server.wait()
        assert "Traceback" not in log.read_text()
