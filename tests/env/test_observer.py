"""The live game, its three environments and the scripted Observer."""

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from led_env import Caption, Episode, House
from led_env.observers import ScriptedObserver
from led_env.observers.perception import Noise
from led_env.observers.requests import Ask, understand
from led_env.observers.scripted import NOT_UNDERSTOOD
from samples import line_house

FROM_A = [Episode("1", "line", ("q", "a"), "c", (("a", "b", "c"),))]


def live(observer, house=None, split=FROM_A, **keywords):
    env = gym.make("led_env:LEDLive-v0", data=house or line_house(), split=split, observer=observer, **keywords)
    env.reset(seed=0)
    return env


@pytest.fixture(scope="module")
def flat():
    graph = nx.path_graph(["bed", "door", "hall", "step", "loft"])
    east, down = np.pi / 2, -0.5
    for name, x, z, room, captions in [
        ("bed", 0, 0, "bedroom", [Caption("a blue bed", 0, down), Caption("a red sofa", east)]),
        ("door", 2, 0, "bedroom", [Caption("a red sofa", east, down)]),
        ("hall", 4, 0, "hallway", [Caption("a staircase", east)]),
        ("step", 6, 1.5, "stairs", []),
        ("loft", 8, 3, "office", []),
    ]:
        graph.add_node(name, position=(x, 0, z), room=room, captions=captions)
    return House.from_networkx(graph, "flat")


@pytest.mark.parametrize(
    ("message", "said", "node"),
    [
        ("What kind of room are you in?", "bedroom", "bed"),
        ("hi, what do you see", "red", "bed"),
        ("Is there a couch?", "Yes", "bed"),
        ("Is there a piano?", "No", "bed"),
        ("Is the couch green?", "No, it is a red", "bed"),
        ("What colour is the bed?", "bed", "bed"),
        ("What are you standing next to?", "bed", "bed"),
        ("Which floor are you on?", "can't tell", "bed"),
        ("Can you go to the couch?", "red", "door"),
        ("Leave the room.", "hall", "hall"),
        ("Go upstairs. Which floor are you on?", "came upstairs", "loft"),
        ("Go to the piano.", "couldn't", None),
        ("Sing me a song.", NOT_UNDERSTOOD, "bed"),
    ],
)
def test_the_scripted_observer_answers_and_obeys(flat, message, said, node):
    env = live(ScriptedObserver(Noise(0, 0, 0, 0)), flat, [Episode("1", "flat", ("q", "a"), "bed")])
    assert said in env.step(message)[0]["dialog"][1]
    assert node in (None, env.step(0)[4]["walk"][-1])


def test_a_question_about_stairs_is_no_order():
    assert Ask.GO_UP not in [request.ask for request in understand("Do the stairs go up?")]


@given(st.text(st.characters()), st.integers(0, 1000))
def test_the_scripted_observer_always_replies(message, seed):
    env = gym.make("led_env:LEDLive-v0", starts="random")
    env.reset(seed=seed)
    assert env.step(message)[0]["dialog"][1]


def test_most_real_questions_are_understood(led, real_data):
    assert led.json("observer", "--data", real_data)["understood"]["questions"] > 0.75
