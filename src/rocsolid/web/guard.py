"""Refuse requests that another site made, and tell the browser to load nothing from elsewhere."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that a tunnel may forward one of its own.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")
_HEADERS = {
    # plotly.js writes its styles inline.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, is_api = Headers(scope=scope), scope["path"].startswith("/api/")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if is_api else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        host = headers.get("host", "")
        is_own = (
            _LOOPBACK.fullmatch(host)
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and (not is_api or headers.get("sec-fetch-site", "none") in ("none", "same-origin"))
        )
        refusal = {"error": "This server answers only its own page, at 127.0.0.1 or localhost."}
        await (self._app if is_own else JSONResponse(refusal, 403))(scope, receive, send_guarded)
