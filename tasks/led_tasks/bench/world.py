"""The environments and the pictures."""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium as gym
import numpy as np
from PIL import Image

from led_agents import ActiveLocator, load_locator
from led_env import House, Split
from led_env.builtin import generate_house
from led_env.cameras import PANORAMA, SkyboxCamera
from led_env.envs.live import LiveEnv
from led_env.limits import MAX_ROUNDS
from led_env.observers import ScriptedObserver
from led_env.pictures import Scene, draw, draw_text
from led_env.wrappers import QuestionMenu, ReplyMenu
from led_tasks.bench.timing import Row, Setup, once, rates, typical
from led_tasks.evaluation.live import play_live
from led_tasks.evaluation.playing import nodes_needed

STEPS = 5000
NUM_ENVS = 1024
Work = tuple[Callable[[], object], int]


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
    works = {
        "LEDLive-v0, fixed questions": single("LEDLive-v0", split, steps=2000),
        "LEDLive-v0, the split's own messages": _own_messages(split),
        "QuestionMenu, random actions": _random_actions(QuestionMenu, "LEDLive-v0", split),
        "ReplyMenu, random actions": _random_actions(ReplyMenu, "LEDObserver-v0", split),
    }
    for name, (work, steps) in works.items():
        work()  # reads the captions of each place, once per process
        yield Row(name, steps / typical(work, setup.seconds), "steps/s")

    house = copy.copy(_average(split))  # nothing has been derived from a copy
    env = LiveEnv(house, None, max_rounds=3, max_nodes=len(house))
    first = once(lambda: play_live(ActiveLocator(), env, 1, 0))
    yield Row("ActiveLocator, first game in a house", first, "s", remark=f"{len(house)} nodes")
    later = once(lambda: play_live(ActiveLocator(), env, 30, 1))
    yield Row("ActiveLocator, the next 30 games", 1000 * later / 30, "ms", remark="per game")

    locator = load_locator(setup.locator, setup.features, setup.device)
    one_by_one = env.with_observer(ScriptedObserver())
    one_by_one.observer.costly = True
    works = {
        f"{setup.locator}, one game per call": (partial(play_live, locator, one_by_one, 64, 0), 64),
        f"{setup.locator}, a house's games in one call": (partial(play_live, locator, env, 64, 0), 64),
    }
    yield from rates(works, "games", setup.seconds)


def _own_messages(split: Split) -> Work:
    """The messages of the split's Locators, orders included, from the same starts. Each game ends with a guess."""
    env = LiveEnv(split=split, max_rounds=MAX_ROUNDS, max_nodes=nodes_needed(split.houses))
    games: dict[str, list[int | str]] = {episode.id: [*episode.dialog[::2], 0] for episode in split.episodes[:600]}

    def work() -> None:
        for episode_id, actions in games.items():
            env.reset(options={"episode_id": episode_id})
            for action in actions:
                env.step(action)

    return work, sum(map(len, games.values()))


def _random_actions(menu: Callable[[gym.Env], Any], env_id: str, split: Split, steps: int = 1000) -> Work:
    env = menu(gym.make(f"led_env:{env_id}", split=split, max_nodes=nodes_needed(split.houses)))
    random = Random(0)

    def work() -> None:
        env.reset(seed=0)
        for _ in range(steps):
            if env.step(random.choice(env.action_masks().nonzero()[0]))[2]:
                env.reset()

    return work, steps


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
