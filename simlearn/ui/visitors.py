"""Who may come in, and how a browser is known again: host names and cookies, as middleware of the server."""

import re
import secrets
from collections.abc import Mapping
from fnmatch import fnmatch
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from simlearn.assets import launch

WORKSPACE, UPLOADED, LAUNCHER = "workspace", "uploaded", "launcher"
"""The cookies: the workspace's token; a mark that it once held a file; and the key of the launch address."""
KEY_IN_THE_ADDRESS = "token"

_TOKEN = re.compile(r"[\w-]{22,64}", re.ASCII)
_REFUSAL = "simlearn does not answer under this host name. Use localhost, or start it with --allow-host NAME."


def new_token() -> str:
    return secrets.token_urlsafe(24)


def cookie(name: str, cookies: Mapping[str, str] | None = None) -> str | None:
    """By default, of the browser that the script runs for."""
    value = (st.context.cookies if cookies is None else cookies).get(_full_name(name))
    return value if isinstance(value, str) and _TOKEN.fullmatch(value) else None


def is_the_launch_key(given: str | None) -> bool:
    key = (launch() or {}).get("key")
    return bool(key and given and secrets.compare_digest(key.encode(), given.encode()))


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def admit(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        request = HTTPConnection(scope)
        if not _is_welcome(request):
            refusal = WebSocketClose(1008) if scope["type"] == "websocket" else PlainTextResponse(_REFUSAL, 400)
            return await refusal(scope, receive, send)
        new = _new_cookies(request)

        async def with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in new.items():
                    MutableHeaders(scope=message).append("set-cookie", _set_cookie(request, name, value))
            await send(message)

        # The key must not stay in the address, which its owner may pass on.
        onward = RedirectResponse("./", 303) if LAUNCHER in new else app
        return await onward(scope, receive, with_cookies)

    return answer


def _is_welcome(request: HTTPConnection) -> bool:
    """A web page can point its own name at 127.0.0.1, so on loopback only the names that were listed are served."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    try:
        name, source = urlsplit(f"//{host}").hostname, urlsplit(origin or "")
    except ValueError:
        return False
    # Streamlit trusts every port of localhost, and a browser sends its cookies from any of them.
    if is_loopback(source.hostname) and source.netloc != host:
        return False
    listed = st.get_option("server.allowedHosts") or ([] if is_loopback(st.get_option("server.address")) else ["*"])
    return is_loopback(name) or any(fnmatch((name or "").rstrip("."), pattern.lower()) for pattern in listed)


def _new_cookies(request: HTTPConnection) -> dict[str, str]:
    if request.scope["type"] != "http":
        return {}
    new = {}
    if "text/html" in request.headers.get("accept", "") and cookie(WORKSPACE, request.cookies) is None:
        new[WORKSPACE] = new_token()
    if request.scope["method"] == "PUT" and "/upload_file/" in request.url.path:
        new[UPLOADED] = new_token()
    if is_the_launch_key(key := request.query_params.get(KEY_IN_THE_ADDRESS)):
        new[LAUNCHER] = str(key)
    return new


def _set_cookie(request: HTTPConnection, name: str, value: str) -> str:
    """It ends with the browser's session, and no script can read it."""
    response = Response()
    is_secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(_full_name(name), value, httponly=True, secure=is_secure)
    return response.headers["set-cookie"]


def _full_name(name: str) -> str:
    """A browser keeps one set of cookies for all ports, so two apps on one machine need two names."""
    return f"simlearn-{name}-{st.get_option('server.port')}"
