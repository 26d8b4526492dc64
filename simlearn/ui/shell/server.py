"""The server of `simlearn app`, and what makes the app safe to host beyond its configuration file.

It imports the library while the browser is loading its own code. `streamlit run app.py` works too, and its first page
comes a second later.
"""

import asyncio
import gc
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import net_util

from simlearn.assets import APP_FOLDER


def serve(host: str, port: int | None, opens_browser: bool) -> None:
    is_imported = asyncio.Event()

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        loop.run_in_executor(None, _import_the_library).add_done_callback(lambda _: is_imported.set())
        if opens_browser:
            loop.run_in_executor(None, webbrowser.open, _address(host))
        yield

    def after_the_imports(app: ASGIApp) -> ASGIApp:
        """A page runs over a websocket, and two threads that import one package can see it half made."""

        async def answer(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "websocket":
                await is_imported.wait()
            await app(scope, receive, send)

        return answer

    disable_ip_lookup()
    sys.argv = [str(APP_FOLDER / "app.py")]  # Streamlit looks for its configuration beside this
    app = st.App(
        sys.argv[0], lifespan=lifespan, routes=[Route("/", _first_page)], middleware=[Middleware(after_the_imports)]
    )
    app.run(config={"server.address": host} | ({} if port is None else {"server.port": port}))


async def _first_page(_: Request) -> HTMLResponse:
    """Streamlit's own, with the code for plots. The browser would otherwise sit idle, and then take a second for it."""
    static = Path(st.__file__).with_name("static")
    plotters = (path.relative_to(static).as_posix() for path in static.glob("static/js/PlotlyChart.*.js"))
    scripts = "".join(f'<script type="module" async src="./{path}"></script>' for path in plotters)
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


def hide_unguarded_downloads() -> None:
    """A table's own download button would write a label such as =1+1 as a formula. Ours, below it, does not.

    Streamlit's switch for this would also take away the copy button of code, and the pictures of plots.
    """
    st.html('<style>[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) {display: none}</style>')
