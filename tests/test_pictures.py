"""Maps and replays: as pictures, in the terminal, and in a browser."""

import json
import shutil

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright

from led_env.builtin import generate_house
from led_env.folder import Folder
from led_env.pictures import Scene, draw, draw_text
from led_env.pictures.panels import arrange
from led_env.pictures.raster import MAP_HEIGHT, MAP_WIDTH
from led_env.pictures.scene import COLOURS
from samples import edit_json, write_skyboxes

HOSTILE = '</script><img src=x onerror="window.ran=1"> [bold]{{7*7}}[/] \x1b[2J\u202e\ud83d $\\frac'
AS_TEXT = '</script><img src=x onerror="window.ran=1"> [bold]{{7*7}}[/] \\x1b[2J\\u202e\\ud83d $\\frac'


def shows(frame, mark):
    return (frame[:MAP_HEIGHT, :MAP_WIDTH] == ImageColor.getrgb(COLOURS[mark])).all(axis=-1).any()


def test_a_frame_gives_the_answer_away_only_at_the_end(data):
    env = gym.make("led_env:LED-v0", data=data, render_mode="rgb_array")
    env.reset(options={"episode_id": "2000"})
    before = env.render()
    env.step(0)
    after = env.render()
    assert before.dtype == np.uint8 and before.shape == after.shape == (640, 1120, 3)
    assert [(shows(before, mark), shows(after, mark)) for mark in ("truth", "guess", "shortest path")] == [
        (False, True)
    ] * 3


@pytest.mark.parametrize("size", [2, 8, 345])
def test_every_node_lies_in_its_floors_panel(size):
    house = generate_house(1, size)
    panels = arrange(house, MAP_WIDTH, MAP_HEIGHT, 20)
    boxes = panels.boxes[house.floors]
    assert (panels.points > boxes[:, :2]).all() and (panels.points < boxes[:, 2:]).all()
    scene = Scene(house, belief=np.eye(size)[0], guess=0, truth=1)
    assert shows(np.array(draw(scene)), "guess") and draw_text(scene).count("Floor") == house.floors.max() + 1


def test_gymnasium_records_video(tmp_path):
    env = gym.wrappers.RecordVideo(gym.make("led_env:LED-v0", render_mode="rgb_array"), str(tmp_path / "video"))
    env.reset(seed=0)
    env.step(345)
    env.step(0)
    env.close()
    assert next(tmp_path.glob("video/*.mp4")).stat().st_size > 5000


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
