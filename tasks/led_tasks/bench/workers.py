"""Many workers against one, with a language model that takes 100 ms to reply."""

import json
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

from led_agents import ChatLocator, OpenAIChat
from led_env import Split
from led_tasks.bench.timing import Row, Setup, once
from led_tasks.console import note
from led_tasks.evaluation.playing import evaluate

REPLY_SECONDS = 0.1
WORKERS = 16


class _SlowModel(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # one packet per response

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(REPLY_SECONDS)
        body = json.dumps({"choices": [{"message": {"content": "GUESS: 0"}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = WORKERS


def workers(setup: Setup, split: Split) -> list[Row]:
    """Through `led eval`'s own code and a real HTTP client. The server is on loopback, in this process."""
    if find_spec("openai") is None:
        note("skipped, as it needs the extra `openai`")
        return []
    rates = {}
    with _Server(("127.0.0.1", 0), _SlowModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        chat = OpenAIChat("slow", base_url=f"http://127.0.0.1:{server.server_port}/v1", cache=False)
        locator = ChatLocator(chat, live=False)
        each = max(1, min(round(3 * setup.seconds / REPLY_SECONDS), len(split) // WORKERS))
        many = split[: each * WORKERS]
        evaluate(ChatLocator(lambda messages: "GUESS: 0", live=False), many)  # reads the houses, for both alike
        for count, episodes in ((1, many[:each]), (WORKERS, many)):
            rates[count] = len(episodes) / once(partial(evaluate, locator, episodes, workers=count))
        server.shutdown()
    return [Row(f"--workers {count}", rate, "episodes/s", rate / rates[1]) for count, rate in rates.items()]
