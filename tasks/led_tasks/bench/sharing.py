"""Many environments and many houses in one process. Each should keep at least half the rate of a few."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium as gym
import msgspec
import networkx as nx

from led_env import House, Split, load_split, save_house
from led_env.builtin import generate_house, simulate
from led_env.wrappers import FlatObservation
from led_tasks.bench.timing import Row, Setup, rates
from led_tasks.bench.world import Work
from led_tasks.evaluation.playing import nodes_needed

STEPS = 3200
NUM_ENVS = (1, 16)
NUM_HOUSES = (50, 400)


def many_environments(setup: Setup, split: Split) -> Iterator[Row]:
    """As in reinforcement learning, each environment loads the train split by itself."""
    max_nodes = nodes_needed(load_split(setup.data, "train").houses)
    works = {
        f"FlatObservation x {count}, train split": _flat_steps(
            count, data=setup.data, split="train", max_nodes=max_nodes
        )
        for count in NUM_ENVS
    }
    yield from rates(works, "steps", setup.seconds)


def many_houses(setup: Setup, split: Split) -> Iterator[Row]:
    """The houses are copies of one, read from a folder, so only their number differs."""
    house = generate_house("many", 40)
    graph = house.graph.copy()
    nx.set_node_attributes(graph, dict(zip(house.viewpoint_ids, house.captions or (), strict=True)), "captions")
    dialogs = [simulate(house, str(number)) for number in range(4)]
    with TemporaryDirectory() as folder:
        for number in range(max(NUM_HOUSES)):
            save_house(House.from_networkx(graph, number), folder)
        works = {}
        for count in NUM_HOUSES:
            episodes = [
                msgspec.structs.replace(episode, id=f"{number}-{episode.id}", house_id=str(number))
                for number, episode in product(range(count), dialogs)
            ]
            works[f"FlatObservation in {count} houses"] = _flat_steps(1, data=Path(folder), split=episodes)
        yield from rates(works, "steps", setup.seconds)


def _flat_steps(num_envs: int, **keywords: Any) -> Work:
    """Environments that take turns, and listen to the end before they guess. Each house has been seen once."""
    envs = [FlatObservation(gym.make("led_env:LED-v0", **keywords)) for _ in range(num_envs)]
    single: Any = envs[0].unwrapped
    for episodes in single.split.by_house().values():
        envs[0].reset(options={"episode_id": episodes[0].id})
    for seed, env in enumerate(envs):
        env.reset(seed=seed)

    def work() -> None:
        for step in range(STEPS):
            env = envs[step % num_envs]
            if env.step(single.listen_action if env.action_masks()[-1] else 0)[2]:
                env.reset()

    return work, STEPS
