"""Maps and replays: as pictures, in the terminal, and in a browser."""

import gymnasium as gym
import numpy as np
import pytest
from PIL import ImageColor

from led_env.builtin import generate_house
from led_env.pictures import Scene, draw, draw_text
from led_env.pictures.panels import arrange
from led_env.pictures.raster import MAP_HEIGHT, MAP_WIDTH
from led_env.pictures.scene import COLOURS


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
