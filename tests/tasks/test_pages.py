"""Maps and replays: as pictures, in the terminal, and in a browser."""

import json
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from led_env.data.folder import Folder
from samples import edit_json, write_skyboxes

HOSTILE = '</script><img src=x onerror="window.ran=1"> [bold]{{7*7}}[/] \x1b[2J\u202e\ud83d $\\frac'
AS_TEXT = '</script><img src=x onerror="window.ran=1"> [bold]{{7*7}}[/] \\x1b[2J\\u202e\\ud83d $\\frac'


@pytest.fixture
def hostile(own_data):
    edit_json(
        own_data / "way_splits/valUnseen_data.json", lambda records: records[8]["dialogArray"].__setitem__(1, HOSTILE)
    )
    edit_json(
        own_data / "observations_list/h8.json", lambda entries: entries[min(entries)].__setitem__(0, f"down: {HOSTILE}")
    )
    return own_data


def test_replay_in_the_terminal_and_as_pictures(led, hostile, tmp_path):
    command = ("replay", "--data", hostile, "--episode", "2008", "--locator", "demo")
    text = led(*command)
    assert AS_TEXT in text and "\x1b" not in text and "error" in text
    led(*command, "--out", tmp_path / "replay.gif")
    led(*command, "--out", tmp_path / "replay.png")
    assert Image.open(tmp_path / "replay.gif").n_frames == text.count("Round ") and Image.open(
        tmp_path / "replay.png"
    ).size == (1120, 640)
    assert ".html" in led.refuses(*command, "--out", tmp_path / "replay.pdf")


@pytest.fixture
def visit():
    """Opens a file in a browser that has no network, and fails on any error in the page."""
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=chromium).new_page(offline=True), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or errors.append(request.url))
        yield lambda path: page.goto(path.as_uri()) and page
        assert not errors and page.evaluate("window.ran") is None


def test_the_replay_page(led, hostile, tmp_path, visit):
    skyboxes = write_skyboxes(tmp_path / "skyboxes", Folder(hostile).house("h8"))
    command = "replay", "--data", hostile, "--episode=2008", "--locator=demo"
    led(*command, "--skyboxes", skyboxes, "--out", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    messages = page.locator("#dialog li")
    assert messages.all_text_contents()[1:] == [AS_TEXT] and page.locator("#photo").is_visible()
    first_round = page.inner_html("#game")
    page.keyboard.press("ArrowRight")
    assert messages.count() == 4 and page.inner_html("#game") != first_round and page.locator("#game .belief").count()
    page.locator("#round").fill("1")
    assert messages.count() == 2
    page.locator(".target").first.hover()
    expect(page.locator("#captions")).to_contain_text(AS_TEXT)


def test_the_report_page(led, hostile, tmp_path, visit):
    figures = led.json("eval", "--data", hostile, "--locator", "demo", "--report", tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    errors = [float(text) for text in page.locator("#episodes td:nth-child(2)").all_text_contents()]
    assert len(errors) == 16 and errors == sorted(errors, reverse=True) and page.locator("#curve polyline").count()
    assert all(text in page.inner_text("#tables") for text in (f"{figures['le']:.2f}", "By house", "By round"))
    page.get_by_role("link", name="2008").click()
    expect(page.locator("#dialog")).to_contain_text(AS_TEXT)
    page.get_by_role("link", name="All episodes").click()
    expect(page.locator("#episodes")).to_be_visible()


def test_the_report_of_the_real_split_is_small(led, real_data, tmp_path):
    figures = json.loads(
        led("eval", "--data", real_data, "--locator", "center", "--report", tmp_path / "report.html", "--json")
    )
    assert figures["episodes"] == 579 and (tmp_path / "report.html").stat().st_size < 10e6
