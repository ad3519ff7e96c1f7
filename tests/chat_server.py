"""A fake OpenAI-compatible endpoint on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-5ecret-0123456789"


class Server(ThreadingHTTPServer):
    """`answer(body)` returns a reply's text, None, an HTTP status, or the bytes of a whole response."""

    request_queue_size = 128

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.requests, self.keys = answer, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def handle_error(self, request, address):
        """A client that timed out has hung up."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.keys.add(self.headers["Authorization"])
        status, answer = 200, self.server.answer(body)
        if isinstance(answer, int):
            status, content = answer, {"error": {"message": f"refused {self.headers['Authorization']}"}}
        else:
            choice = {"message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
            content = {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}
        encoded = answer if isinstance(answer, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(encoded)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(encoded)

    def log_message(self, *arguments):
        pass


@contextmanager
def endpoint(monkeypatch, cache, answer=lambda body: "GUESS: 1"):
    """A running server, to which `openai://` now points, with replies cached under the folder `cache`."""
    with Server(answer) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("LED_CACHE", str(cache))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
