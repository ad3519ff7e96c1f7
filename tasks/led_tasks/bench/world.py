"""The environments and the pictures."""

from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium as gym
import numpy as np
from PIL import Image

from led_agents import ActiveLocator
from led_env import House, Split
from led_env.builtin import generate_house
from led_env.cameras import PANORAMA, SkyboxCamera
from led_env.pictures import Scene, draw, draw_text
from led_tasks.bench.timing import Row, Setup, once, rates, typical
from led_tasks.evaluation.live import play_live
from led_tasks.evaluation.playing import nodes_needed

STEPS = 5000
NUM_ENVS = 1024
Work = tuple[Callable[[], None], int]


def _cartpole() -> Work:
    env, actions = gym.make("CartPole-v1"), np.random.default_rng(0).integers(2, size=STEPS).tolist()
    env.reset(seed=0)

    def work() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return work, STEPS


def single(env_id: str, split: Split, listens: bool = True, steps: int = STEPS, **keywords: Any) -> Work:
    """Listening to the end and then guessing, or else guessing at once. Resets are timed, and not counted."""
    env = gym.make(f"led_env:{env_id}", split=split, max_nodes=(listen := nodes_needed(split.houses)), **keywords)

    def work() -> None:
        obs, _ = env.reset()
        for _ in range(steps):
            obs, _, terminated, _, _ = env.step(listen if listens and obs["action_mask"][-1] else 1)
            if terminated:
                obs, _ = env.reset()

    return work, steps


def vector(split: Split, mode: str = "NextStep") -> Work:
    listen, batches = nodes_needed(split.houses), 40
    envs = gym.make_vec("led_env:LED-v0", NUM_ENVS, split=split, max_nodes=listen, autoreset_mode=mode)
    obs = envs.reset(seed=0)[0]

    def work() -> None:
        nonlocal obs
        for _ in range(batches):
            obs = envs.step(np.where(obs["action_mask"][:, -1], listen, 1))[0]

    return work, batches * NUM_ENVS


def environments(setup: Setup, split: Split) -> list[Row]:
    works = {
        "CartPole-v1": _cartpole(),
        "LED-v0, hearing every round": single("LED-v0", split),
        "LEDOneShot-v0, a reset for each step": single("LEDOneShot-v0", split),
        f"LED-v0 x {NUM_ENVS}": vector(split),
        f"LED-v0 x {NUM_ENVS}, same-step autoreset": vector(split, "SameStep"),
    }
    return rates(works, "steps", setup.seconds)


def live(setup: Setup, split: Split) -> Iterator[Row]:
    work, steps = single("LEDLive-v0", split, steps=1000)
    yield Row("LEDLive-v0, fixed questions", steps / typical(work, setup.seconds), "steps/s")
    house = _average(split)
    env: Any = gym.make("led_env:LEDLive-v0", data=house, split=None, max_rounds=3, max_nodes=len(house))
    first = once(lambda: play_live(ActiveLocator(), env, 1, 0))
    yield Row("ActiveLocator, first game in a house", first, "s", remark=f"{len(house)} nodes")
    yield Row(
        "ActiveLocator, later games", 100 * typical(lambda: play_live(ActiveLocator(), env, 10, 1), setup.seconds), "ms"
    )


def _average(split: Split) -> House:
    return min(split.houses, key=lambda house: abs(len(house) - 117))


def pictures(setup: Setup, split: Split) -> Iterator[Row]:
    house, random = _average(split), np.random.default_rng(0)
    scenes = cycle(
        [
            Scene.of(house, stage, random.dirichlet(np.full(len(house), 0.1)), int(random.integers(len(house))))
            for episode in split.by_house()[house.id]
            for stage in episode.rounds()
        ]
    )
    for name, work in (("rgb_array", lambda: np.array(draw(next(scenes)))), ("ansi", lambda: draw_text(next(scenes)))):
        yield Row(f"map, {name}", 1 / typical(work, setup.seconds), "frames/s", remark=f"{len(house)} nodes")
    with TemporaryDirectory() as folder:
        house = generate_house(0, 2)
        file = Path(folder, house.id, "matterport_skybox_images", f"{house.viewpoint_ids[0]}_skybox_small.jpg")
        file.parent.mkdir(parents=True)
        Image.fromarray(random.integers(256, size=(512, 3072, 3), dtype=np.uint8)).save(file)
        seconds = typical(lambda: SkyboxCamera(folder).render_many(house, 0, PANORAMA), setup.seconds)
    yield Row("skybox, 36 views of 640 x 480", 1000 * seconds, "ms")
