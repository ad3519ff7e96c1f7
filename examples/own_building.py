"""Your own building, from a NetworkX graph: python own_building.py [FOLDER]

With captions, any Locator trained on captions works as it is. With panoramas in
FOLDER/flat/matterport_skybox_images/, this also extracts image features and trains on them.
"""

import sys
from pathlib import Path

import gymnasium as gym
import networkx as nx

from led_agents import load_locator
from led_env import Episode, House
from led_env.cameras import SkyboxCamera

graph = nx.Graph([("hall", "kitchen"), ("hall", "bedroom")])
graph.add_node("hall", position=(0, 0, 1.5), captions=["a hallway with a green bench"])
graph.add_node("kitchen", position=(6, 0, 1.5), captions=["a kitchen with a red fridge", "a white stove"])
graph.add_node("bedroom", position=(0, 7, 1.5), captions=["a bedroom with a blue bed", "a brown wardrobe"])
house = House.from_networkx(graph, "flat")
episodes = [
    Episode(
        "1",
        "flat",
        ("Where are you?", "I am in a kitchen, by a red fridge.", "Which room?", "The kitchen."),
        answer="kitchen",
    ),
    Episode(
        "2",
        "flat",
        ("Where are you?", "I am in a bedroom, by a blue bed.", "Which room?", "The bedroom."),
        answer="bedroom",
    ),
]


def play(locator):
    env = gym.make("led_env:LEDOneShot-v0", data=house, split=episodes)
    for episode in episodes:
        obs, _ = env.reset(options={"episode_id": episode.id})
        print(episode.dialog[1], "->", env.step(locator.act(obs, house))[4]["viewpoint_id"])


play(load_locator("demo"))

if len(sys.argv) > 1:
    from led_tasks.data.extract import extract_features
    from led_tasks.training.job import Job
    from led_tasks.training.run import train

    folder = Path(sys.argv[1])
    store, run = folder / "features", folder / "run"
    extract_features([house], SkyboxCamera(folder, 224, 224), "microsoft/resnet-50", store)
    # Two dialogs only show the steps. For real use, extract Matterport's houses too, and train on WAY.
    settings = {"epochs": 30, "learning_rate": 0.003}
    train(
        Job("attention", run, house, episodes, features=store, settings=settings, sizes={"width": 64}, overwrite=True)
    )
    play(load_locator(run, features=store))
