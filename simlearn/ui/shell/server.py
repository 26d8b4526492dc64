"""The server of `simlearn app` and of `streamlit run app.py`, and what makes it safe to host.

It imports the library while the browser is loading its own code.
"""

import asyncio
import gc
import sys
import time
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import net_util
from streamlit.runtime import media_file_manager

from simlearn.assets import APP_FOLDER, LESSON_KEYS, launch
from simlearn.ui import visitors

_SECONDS_BETWEEN_SWEEPS = _SECONDS_FOR_A_DOWNLOAD = 60
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def serve(host: str, port: int | None, allowed_hosts: list[str], opens_browser: bool) -> None:
    def announce() -> None:
        key = (launch() or {}).get("key")
        address = _address(host) + (f"/?{visitors.KEY_IN_THE_ADDRESS}={key}" if key else "")
        whose = " Whoever opens this address sees your file." if key else ""
        print(f"simlearn is at {address}\nPress Ctrl+C to stop it.{whose}", flush=True)
        if opens_browser:
            webbrowser.open(address)

    config: dict[str, Any] = {"server.address": host, "logger.hideWelcomeMessage": True}
    config |= {} if port is None else {"server.port": port}
    config |= {"server.allowedHosts": [*_LOOPBACK, *allowed_hosts]} if allowed_hosts else {}
    sys.argv = [str(APP_FOLDER / "app.py")]  # Streamlit looks for its configuration beside this
    st.App(sys.argv[0], **settings(announce)).run(config=config)


def settings(announce: Callable[[], None] = lambda: None) -> dict[str, Any]:
    """The keywords of `st.App`."""
    is_imported = asyncio.Event()

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        loop.run_in_executor(None, _import_the_library).add_done_callback(lambda _: is_imported.set())
        loop.run_in_executor(None, announce)
        sweeper = loop.create_task(free_idle_workspaces())
        yield
        sweeper.cancel()

    async def free_idle_workspaces() -> None:
        await is_imported.wait()
        workspace = import_module("simlearn.ui.state.workspace")
        while True:
            await asyncio.sleep(min(_SECONDS_BETWEEN_SWEEPS, workspace.IDLE_SECONDS))
            await asyncio.to_thread(workspace.free_the_idle)

    def after_the_imports(app: ASGIApp) -> ASGIApp:
        """A page runs over a websocket, and two threads that import one package can see it half made."""

        async def answer(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "websocket":
                await is_imported.wait()
            await app(scope, receive, send)

        return answer

    disable_ip_lookup()
    media_file_manager.MediaFileMetadata = WaitingDownload  # type: ignore[misc, assignment]
    MultiPartParser.spool_max_size = sys.maxsize  # an upload over 1 MB would pass through a temporary file
    middleware = [Middleware(visitors.admit), Middleware(after_the_imports)]
    routes = [Route(f"/{name}", _first_page) for name in ("", *(page.stem for page in APP_FOLDER.glob("pages/*.py")))]
    return {"lifespan": lifespan, "routes": routes, "middleware": middleware}


async def _first_page(_: Request) -> HTMLResponse:
    """Streamlit's own, with the code for plots and for the lessons' keys, which would otherwise come a second late."""
    static = Path(st.__file__).with_name("static")
    plotters = (path.relative_to(static).as_posix() for path in static.glob("static/js/PlotlyChart.*.js"))
    scripts = "".join(f'<script type="module" async src="./{path}"></script>' for path in plotters)
    scripts += LESSON_KEYS.read_text(encoding="utf-8")
    page = (static / "index.html").read_text(encoding="utf-8").replace("</head>", f"{scripts}</head>")
    return HTMLResponse(page, headers={"Cache-Control": "no-cache"})


def _import_the_library() -> None:
    gc.disable()  # imports make many objects and no garbage
    try:
        import_module("simlearn.ui.shell.router")
    finally:
        gc.freeze()
        gc.enable()


def _address(host: str) -> str:
    reachable = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{reachable}:{st.get_option('server.port')}"


def disable_ip_lookup() -> None:
    """Streamlit asks a web service for this machine's public address: to print it, and to judge a foreign origin."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


class WaitingDownload(media_file_manager.MediaFileMetadata):
    """Streamlit deletes a download once any two visitors' scripts have ended, which can be before it is fetched."""

    def __init__(self, kind: media_file_manager.MediaFileKind) -> None:
        super().__init__(kind)
        self._kept_until = time.monotonic() + _SECONDS_FOR_A_DOWNLOAD

    @property
    def is_marked_for_delete(self) -> bool:
        return time.monotonic() > self._kept_until


def hide_unguarded_downloads() -> None:
    """A table's own download button would write a label such as =1+1 as a formula. Ours, below it, does not.

    Streamlit's switch for this would also take away the copy button of code, and the pictures of plots.
    """
    st.html('<style>[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) {display: none}</style>')
