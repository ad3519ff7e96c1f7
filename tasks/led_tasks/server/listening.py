"""Opening the server's port, and serving on it."""

import socket
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette

from led_env import InputError


def listen(host: str, port: int) -> socket.socket:
    """A socket that accepts connections from now on. Port 0 is any free port."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}; change --host or --port") from None


def address(host: str, port: int, token: str | None) -> str:
    """The address to open in a browser."""
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def make_server(app: Starlette) -> uvicorn.Server:
    # The access log would print the token.
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, lifespan="off", ws="none"))


def serve(app: Starlette, listener: socket.socket) -> None:
    """Serve until Ctrl+C."""
    with suppress(KeyboardInterrupt):
        make_server(app).run([listener])
