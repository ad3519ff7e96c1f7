"""Houses, and what is derived from them, are shared within a process and bounded by bytes."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest

from led_env import load_houses, load_split, save_house
from led_env.data.folder import Folder
from led_env.data.sources import LoadedHouses
from led_env.houses.cache import HouseCache, per_house, size_of
from samples import edit_json, line_house


def kilobytes(count):
    return np.zeros(1000 * count, np.uint8)


def test_a_value_is_made_once_for_each_house_and_arguments():
    made = []

    @per_house
    def derived(house, scale):
        made.append((house.id, scale))
        return scale * len(house)

    short, long = line_house(id="short"), line_house((1, 1, 1), "long")
    assert [derived(*call) for call in [(short, 1), (long, 1), (short, 2)] * 2] == [3, 4, 6] * 2
    assert made == [("short", 1), ("long", 1), ("short", 2)]


def test_a_deleted_house_takes_its_values_with_it():
    cache, house = HouseCache(10**6), line_house()
    value = weakref.ref(cache.get(house, "key", lambda: kilobytes(1)))
    assert value() is not None and cache.nbytes == 1000
    del house
    gc.collect()
    assert value() is None and cache.nbytes == 0


def test_a_loop_over_more_houses_than_fit_still_mostly_hits():
    cache, houses, misses = HouseCache(20_000), [line_house() for _ in range(22)], []
    for house in houses * 30:
        cache.get(house, "key", lambda: misses.append(1) or kilobytes(1))
        assert cache.nbytes <= 20_000
    assert 22 < len(misses) < 0.3 * 22 * 30


def test_the_house_in_use_is_kept_even_if_it_alone_is_too_large():
    cache, other, house = HouseCache(1500), line_house(), line_house()
    cache.get(other, "key", lambda: kilobytes(1))
    first = cache.get(house, "key", lambda: kilobytes(5))
    assert cache.get(house, "key", lambda: pytest.fail("made again")) is first and cache.nbytes == 5000
    assert pickle.loads(pickle.dumps(cache)).nbytes == 0


def test_threads_agree_on_one_value():
    cache, house = HouseCache(10**6), line_house()
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda _: cache.get(house, "key", lambda: kilobytes(1)), range(50)))
    assert len({id(value) for value in values}) == 1 and cache.nbytes == 1000


def test_sizes_count_what_containers_and_objects_hold_once():
    class Holder:
        def __init__(self):
            self.arrays = {"twice": [kilobytes(100)] * 2, "once": (kilobytes(50),)}
            self.itself = self

    assert 150_000 < size_of(Holder()) < 152_000


def test_environments_share_their_houses(data):
    envs = [gym.make("led_env:LED-v0", data=data, split=split).unwrapped for split in ("train", "train", "valSeen")]
    assert envs[0].houses["h1"] is envs[1].houses["h1"] is envs[2].houses["h1"] is load_houses(str(data))["h1"]


def test_hundreds_of_houses_are_each_read_once(tmp_path, monkeypatch):
    save_house(line_house(id=0), tmp_path)
    graph = (tmp_path / "connectivity/0_connectivity.json").read_bytes()
    for number in range(1, 400):
        (tmp_path / f"connectivity/{number}_connectivity.json").write_bytes(graph)
    read, original = [], Folder.house
    monkeypatch.setattr(Folder, "house", lambda folder, name: read.append(name) or original(folder, name))
    assert [sum(map(len, load_houses(tmp_path))) for _ in range(2)] == [1200, 1200] and len(read) == 400


def test_loaded_houses_are_released_past_the_bound_unless_in_use(data):
    loaded, folder = LoadedHouses(1), Folder(data)
    in_use, released = loaded.get(folder, "h0"), weakref.ref(loaded.get(folder, "h1"))
    loaded.get(folder, "h2")
    gc.collect()
    assert released() is None and loaded.get(folder, "h0") is in_use


def test_an_edited_file_is_read_again(own_data):
    before = load_split(own_data).houses["h8"]
    assert before.captions[0][0].text != "a harp"
    edit_json(own_data / "observations_list/h8.json", lambda entries: {key: ["a harp"] for key in entries})
    assert load_split(own_data).houses["h8"].captions[0][0].text == "a harp"
