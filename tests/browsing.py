"""A real browser, a real server on loopback, and text that must stay text."""

import json
import re
import shutil
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import Any, NamedTuple
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from led_tasks.server import listening
from samples import edit_json

HOSTILE = '</script><img src=x onerror="window.ran=1"> [bold]{{7*7}}[/] \x1b[2J\u202e\ud83d $\\frac'
AS_TEXT = '</script><img src=x onerror="window.ran=1"> [bold]{{7*7}}[/] \\x1b[2J\\u202e\\ud83d $\\frac'
LAPTOP = {"viewport": {"width": 1280, "height": 760}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


def make_hostile(data):
    """Puts HOSTILE in the first reply of episode 2008, and in a caption of every node of its house, h8."""

    def in_captions(entries):
        for views in entries.values():
            views[0] = f"middle: {HOSTILE}"

    edit_json(
        data / "way_splits/valUnseen_data.json", lambda records: records[8]["dialogArray"].__setitem__(1, HOSTILE)
    )
    edit_json(data / "observations_list/h8.json", in_captions)
    return data


def page_data(path):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', path.read_text())[1])


@contextmanager
def chromium():
    program = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def visitor(browser):
    """Yields `visit(url, device)`. An error in a page, or a request to anywhere else, fails the test."""
    contexts, faults = [], []

    def visit(url, device=LAPTOP):
        allowed = ("data:", "file:" if url.startswith("file:") else "http://127.0.0.1:")
        context = browser.new_context(offline=url.startswith("file:"), **device)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: request.url.startswith(allowed) or faults.append(request.url))
        context.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        contexts.append(context)
        page = context.new_page()
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        faults += [page.url for page in context.pages if page.evaluate("window.ran")]
        context.close()
    assert not faults


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def centre(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Reply(NamedTuple):
    status: int
    text: str
    headers: Any

    @property
    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Client:
    def __init__(self, url):
        self.address, self.port = url, urlsplit(url).port
        self.url = f"http://127.0.0.1:{self.port}"

    def __call__(self, path, body=None, **headers):
        """GET, or POST `body`, which is bytes or anything for JSON."""
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("GET" if body is None else "POST", path, content, headers)
        with connection.getresponse() as response:
            reply = Reply(response.status, response.read().decode(), response.headers)
        connection.close()
        return reply

    def start(self, role, **more):
        return self("/api/games", {"role": role, **more}).json

    def play(self, game, action):
        return self(f"/api/games/{game['key']}", {"action": action})


@contextmanager
def serving(led, *arguments):
    """Runs `led serve`, which then serves from a thread, and yields a `Client`."""
    running = []

    def in_a_thread(app, listener):
        server = listening.make_server(app)
        thread = threading.Thread(target=server.run, args=([listener.dup()],), daemon=True)
        thread.start()
        running.extend([server, thread])

    with patch.object(listening, "serve", in_a_thread):
        url = led("serve", "--port", 0, *arguments).strip()
    server, thread = running
    try:
        yield Client(url)
    finally:
        server.should_exit = True
        thread.join()


def wait_until(page, condition, argument=None):
    """Playwright's `wait_for_function` calls `eval` when it polls, which our pages forbid."""
    script = f"""async argument => {{
        const holds = {condition}, deadline = Date.now() + 30000;
        while (!holds(argument) && Date.now() < deadline) await new Promise(done => setTimeout(done, 20));
        return holds(argument);
    }}"""
    assert page.evaluate(script, argument), condition
