"""Bad input to the houses, the data and the environments is refused with its cause."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.machinery import ModuleSpec
from unittest.mock import MagicMock

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

from led_env import Episode, InputError, load_houses, load_split, read_episodes
from led_env.cameras import HabitatCamera, SkyboxCamera, habitat
from led_env.cameras.photos import read_photo
from led_env.data.routes import read_routes
from led_env.pictures import Scene
from samples import line_house

EPISODE = Episode("1", "line", ("Where are you?", "By a bed."), "a")


@pytest.mark.parametrize(
    ("read", "records", "cause"),
    [
        (read_episodes, [], "holds no episodes"),
        (read_routes, [{"scan": "line", "path": [], "heading": 0, "instructions": []}], "record 1: its path is empty"),
    ],
)
def test_a_file_with_nothing_to_read(tmp_path, read, records, cause):
    (tmp_path / "file.json").write_text(json.dumps(records))
    with pytest.raises(InputError, match=f"file.json: {cause}"):
        read(tmp_path / "file.json")


def test_a_folder_in_place_of_a_file(tmp_path):
    with pytest.raises(InputError, match="is a folder; name a file"):
        read_episodes(tmp_path)


@pytest.mark.parametrize(("name", "cause"), [(".", "no graphs in connectivity/"), ("absent", "no such folder")])
def test_a_data_folder_without_houses(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        load_houses(tmp_path / name)


@pytest.mark.parametrize(
    ("houses", "split", "cause"),
    [
        ([], [EPISODE], "data holds no house"),
        ([line_house()], "valSeen", "your own houses have no valSeen split"),
        ([line_house()], [EPISODE, EPISODE], "two episodes have the id '1'"),
    ],
)
def test_own_houses_and_episodes_that_make_no_split(houses, split, cause):
    with pytest.raises(InputError, match=cause):
        load_split(houses, split)


def test_chosen_houses_that_are_not_in_the_split(data):
    with pytest.raises(InputError, match="has no episode in the chosen houses"):
        load_split(data, "valUnseen", houses=["h0"])


def test_an_unknown_viewpoint():
    with pytest.raises(InputError, match="viewpoint 'z' is not a node of house line"):
        line_house().node("z")


@pytest.mark.parametrize("belief", [[0.5, 0.5], [-1, 1, 1], [np.nan, 0, 1]])
def test_a_belief_that_is_not_one_probability_per_node(belief):
    with pytest.raises(InputError, match="3 probabilities, one per node"):
        Scene.of(line_house(), EPISODE, belief)


def test_reset_options_that_are_not_a_dict(data):
    with pytest.raises(InputError, match=r"must be a dict.*episode_id"):
        gym.make("LED-v0", data=data).reset(options=["episode_id"])


@pytest.mark.parametrize("sizes", [{"num_envs": 0}, {"max_episode_steps": 0}])
def test_a_vector_environment_with_nothing_to_play(data, sizes):
    with pytest.raises(InputError, match="must be at least 1"):
        gym.make_vec("LED-v0", data=data, **sizes)


@pytest.mark.parametrize("arguments", [{"seed": [1, 2, 3]}, {"options": {"reset_mask": np.ones(3, bool)}}])
def test_a_reset_for_another_number_of_environments(data, arguments):
    with pytest.raises(InputError, match="need 2 entries"):
        gym.make_vec("LED-v0", 2, data=data).reset(**arguments)


def test_an_observers_view_as_json(data):
    env = gym.make("LEDObserver-v0", data=data)
    with pytest.raises(InputError, match="a View has no JSON form"):
        env.observation_space.to_jsonable([env.reset(seed=0)[0]])


def test_an_opponent_that_is_not_a_locator(data):
    with pytest.raises(InputError, match="object is not a Locator"):
        gym.make("LEDObserver-v0", data=data, locator=object())


@pytest.mark.parametrize(("width", "height"), [(0, 8), (8, 0)])
def test_a_view_without_pixels(tmp_path, width, height):
    with pytest.raises(InputError, match=f"{width} x {height} pixels is empty"):
        SkyboxCamera(tmp_path, width, height)


def test_a_photo_with_too_many_pixels(tmp_path, monkeypatch):
    Image.new("RGB", (8, 8)).save(tmp_path / "hall.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    with pytest.raises(InputError, match=r"hall\.png: too large"):
        read_photo(tmp_path / "hall.png")


@pytest.fixture
def habitat_sim(monkeypatch):
    """A stand-in for the module, on a device that is taken to work."""
    module = MagicMock(__spec__=ModuleSpec("habitat_sim", None))
    module.Simulator().get_sensor_observations.return_value = {"rgb": np.zeros((4, 4, 4), np.uint8)}
    monkeypatch.setitem(sys.modules, "habitat_sim", module)
    monkeypatch.setattr(habitat, "_probe", lambda setup: None)
    monkeypatch.setattr(habitat, "_simulator", cache(habitat._Simulator))
    return module


@pytest.fixture
def camera(habitat_sim, tmp_path):
    (tmp_path / "line").mkdir()
    (tmp_path / "line/line.glb").touch()
    return HabitatCamera(tmp_path)


def test_a_house_without_a_mesh(camera):
    with pytest.raises(InputError, match=r"other\.glb: no such mesh"):
        camera.render(line_house(id="other"), 0, 0, 0)


def test_a_mesh_that_habitat_cannot_read(camera, habitat_sim):
    habitat_sim.Simulator.side_effect = AssertionError
    with pytest.raises(InputError, match=r"line\.glb: habitat-sim cannot read this mesh"):
        camera.render(line_house(), 0, 0, 0)


def test_rendering_from_a_second_thread(camera):
    camera.render(line_house(), 0, 0, 0)
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="renders from one thread"):
        pool.submit(camera.render, line_house(), 0, 0, 0).result()
