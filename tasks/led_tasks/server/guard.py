"""Who may use the server: the checks on the Host and Origin headers, and on the token."""

import ipaddress
import re
import secrets
from hashlib import sha256

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?", re.IGNORECASE)


def is_loopback(host: str) -> bool:
    """Whether `host` can only mean this computer. Any name but localhost could be made to point elsewhere."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def token_for(host: str, given: str | None) -> str | None:
    """The token that a server on `host` requires: the one given, or else a new one unless `host` is loopback."""
    return given or (None if is_loopback(host) else secrets.token_urlsafe(24))


class Guard:
    """ASGI middleware that refuses requests from other sites and, if there is a `token`, from strangers.

    Without a token the Host header must name loopback, which stops DNS rebinding. With one, any name will
    do, since a browser sends the token's cookie only to the name that set it.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token
        # Cookies are shared between ports, so each token needs a name of its own.
        self._cookie = f"led-{sha256((token or '').encode()).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send)

    def _intercept(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        parts = _HOST_HEADER.fullmatch(host)
        if parts is None or not (self.token or is_loopback(parts["ipv6"] or parts["name"])):
            return PlainTextResponse("This server answers only as localhost. To use another name, give --token.", 403)
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        return self._check_token(request, self.token) if self.token else None

    def _check_token(self, request: Request, token: str) -> Response | None:
        def is_right(offered: str) -> bool:
            return secrets.compare_digest(offered.encode(), token.encode())

        if request.method == "GET" and is_right(request.query_params.get("token", "")):
            # Move the token to a cookie, so that it does not stay in the address bar.
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, token, httponly=True, samesite="lax")
            return response
        if is_right(request.cookies.get(self._cookie, "")):
            return None
        return PlainTextResponse("This server needs its token. Open the whole address that `led serve` printed.", 401)
