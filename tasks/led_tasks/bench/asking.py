"""The live game with many houses and with a camera. Neither may slow it down or fill the memory."""

import tracemalloc
from collections.abc import Iterator

import numpy as np

from led_agents import ActiveLocator
from led_env import House, Split
from led_env.builtin import generate_house
from led_env.envs.live import LiveEnv
from led_tasks.bench.timing import Row, Setup, rates
from led_tasks.bench.world import Work

NUM_HOUSES = (5, 40)
GAMES = 100


def live_at_scale(setup: Setup, split: Split) -> Iterator[Row]:
    works = {f"ActiveLocator in {count} houses": _active_games(count) for count in NUM_HOUSES}
    yield from rates(works, "games", setup.seconds)
    yield Row(f"{GAMES} live games with a camera", _memory_growth() / 1e6, "MB", remark="memory growth")


def _active_games(num_houses: int) -> Work:
    """Copies of one house, met in random order. Each game has been played before, so nothing is left to rehearse."""
    houses = [generate_house("asking", 8, str(number)) for number in range(num_houses)]
    env, asker = LiveEnv(houses, None, max_rounds=3), ActiveLocator()

    def work() -> None:
        for seed in range(GAMES):
            obs, _ = env.reset(seed=seed)
            while env.finished is None:
                obs = env.step(asker.act(obs, env.house))[0]

    work()
    return work, GAMES


class _BlankCamera:
    def render(self, house: House, node: int, heading: float, elevation: float) -> np.ndarray:
        return np.zeros((240, 320, 3), dtype=np.uint8)


def _memory_growth() -> int:
    """The bytes still held after the games. One view's pictures take 1.8 MB."""
    env = LiveEnv(generate_house("camera", 117), None, camera=_BlankCamera(), max_rounds=1)
    tracemalloc.start()
    try:
        for seed in range(GAMES):
            env.reset(seed=seed)
            env.step(env.listen_action)
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
