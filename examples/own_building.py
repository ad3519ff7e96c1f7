"""Your own building, from a NetworkX graph: python own_building.py [FOLDER]

With captions, any Locator trained on captions works as it is. With panoramas in
FOLDER/flat/matterport_skybox_images/, this also extracts image features and trains on them.
"""

import sys
from pathlib import Path

import networkx as nx

from led_agents import load_locator, locate
from led_env import Episode, House
from led_env.cameras import SkyboxCamera

graph = nx.Graph([("hall", "kitchen"), ("hall", "bedroom")])
graph.add_node("hall", position=(0, 0, 1.5), captions=["a hallway with a green bench"])
graph.add_node("kitchen", position=(6, 0, 1.5), captions=["a kitchen with a red fridge", "a white stove"])
graph.add_node("bedroom", position=(0, 7, 1.5), captions=["a bedroom with a blue bed", "a brown wardrobe"])
house = House.from_networkx(graph, "flat")
dialogs = {
    "kitchen": ("Where are you?", "I am in a kitchen, by a red fridge.", "Which room?", "The kitchen."),
    "bedroom": ("Where are you?", "I am in a bedroom, by a blue bed.", "Which room?", "The bedroom."),
}


def play(locator):
    for dialog in dialogs.values():
        found = locate(dialog, house, locator)
        print(dialog[1], "->", found.guess, [evidence.word for evidence in found.guessed.evidence])


play(load_locator("demo"))  # it needs no download; "general" knows many more words

if len(sys.argv) > 1:
    from led_tasks.data.extract import extract_features
    from led_tasks.training.job import Job
    from led_tasks.training.run import train

    folder = Path(sys.argv[1])
    store, run = folder / "features", folder / "run"
    extract_features([house], SkyboxCamera(folder, 224, 224), "microsoft/resnet-50", store)
    # Two dialogs only show the steps. For real use, extract Matterport's houses too, and train on WAY.
    episodes = [Episode(place, "flat", dialog, answer=place) for place, dialog in dialogs.items()]
    settings = {"epochs": 30, "learning_rate": 0.003}
    train(
        Job("attention", run, house, episodes, features=store, settings=settings, sizes={"width": 64}, overwrite=True)
    )
    play(load_locator(run, features=store))
