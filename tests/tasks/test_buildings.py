import re

from led_env import House
from samples import write_skyboxes


def test_the_example_building(example):
    assert re.findall(r"-> (\w+)", example("own_building.py")) == ["kitchen", "bedroom"]


def test_a_building_with_panoramas(example, downloads, tmp_path):
    write_skyboxes(tmp_path, House("flat", ["bedroom", "hall", "kitchen"], [(0, 0, 0)] * 3, [(0, 1), (1, 2)]))
    assert re.findall(r"-> (\w+)", example("own_building.py", tmp_path)) == ["kitchen", "bedroom"] * 2
