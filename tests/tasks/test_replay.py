"""`led replay` in the terminal and as pictures."""

import weakref

import numpy as np
import pytest
from PIL import Image, ImageSequence

from browsing import AS_TEXT, make_hostile, page_data
from led_env.pictures import Scene, draw
from led_tasks.replay import writing
from samples import line_house


def test_replay_in_the_terminal_and_as_pictures(led, own_data, tmp_path):
    command = ("replay", "--data", make_hostile(own_data), "--episode", "2008", "--locator", "demo")
    text = led(*command)
    assert AS_TEXT in text and "\x1b" not in text and "error" in text
    led(*command, "--out", tmp_path / "replay.gif")
    led(*command, "--out", tmp_path / "replay.png")
    assert Image.open(tmp_path / "replay.gif").n_frames == text.count("Round ")
    assert Image.open(tmp_path / "replay.png").size == (1120, 640)


@pytest.mark.parametrize(
    "options, named",
    [
        (("--out", "replay.pdf"), ".html"),
        (("--skyboxes", "."), "--skyboxes has no effect without --out"),
        (("--device", "cpu"), "--device has no effect without --locator"),
        (("--network", "mine:Net"), "--network has no effect without --locator"),
        (("--seed", 3), "--seed has no effect without --locator"),
        (("--split", "test", "--episode", 3000, "--skyboxes", ".", "--out", "a.png"), "has no label"),
    ],
)
def test_replay_refuses_what_would_have_no_effect(led, data, tmp_path, monkeypatch, options, named):
    monkeypatch.chdir(tmp_path)
    assert named in led.refuses("replay", "--data", data, "--episode", 2008, *options)
    assert not list(tmp_path.iterdir())


def test_a_replay_and_a_report_give_random_the_same_guesses(led, data, tmp_path):
    shared = ("--data", data, "--locator", "random", "--seed", 5)
    led("eval", *shared, "--report", tmp_path / "report.html")
    led("replay", *shared, "--episode", 2003, "--out", tmp_path / "replay.html")
    (reported,) = [episode for episode in page_data(tmp_path / "report.html")["episodes"] if episode["id"] == "2003"]
    (replayed,) = page_data(tmp_path / "replay.html")["episodes"]
    one, other = ([found["guess"] for found in each["plays"][0]["outcomes"].values()] for each in (reported, replayed))
    assert one == other and len(set(one)) > 1


def test_a_gif_shows_each_scene_without_keeping_the_frames(tmp_path, monkeypatch):
    house, drawn, alive = line_house(), [], []
    scenes = [Scene(house, ("Where?", f"At {turn // 2}."), guess=turn // 2 % 3, truth=0) for turn in range(8)]

    def watched(scene, photo):
        alive.append(sum(frame() is not None for frame in drawn))
        picture = draw(scene, photo)
        drawn.append(weakref.ref(picture))
        return picture

    monkeypatch.setattr(writing, "draw", watched)
    writing.write_replay(tmp_path / "replay.gif", "title", scenes)
    assert len(alive) == 8 and max(alive) <= 1
    gif, durations = Image.open(tmp_path / "replay.gif"), []
    for scene, frame in zip(scenes, ImageSequence.Iterator(gif), strict=True):
        difference = np.abs(np.asarray(frame.convert("RGB"), int) - np.asarray(draw(scene)))
        assert difference.mean() < 0.2 and difference.max() < 80
        durations.append(frame.info["duration"])
    assert durations == [2200] * 7 + [4000] and gif.info["loop"] == 0
