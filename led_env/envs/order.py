"""The seeded order of episodes, in which each comes once before any repeats.

Episode `i` of a pass is `shuffled[(stride * i + offset) % n]`, with a stride that shares no factor
with `n`. A pass is two numbers, so a thousand environments need no thousand permutations.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


@lru_cache(maxsize=8)
def shuffled(n: int) -> NDArray[np.int64]:
    return np.random.RandomState(0).permutation(n)


def draw_pass(random: np.random.Generator, n: int) -> tuple[int, int]:
    """A stride and an offset."""
    while True:
        stride, offset = divmod(int(random.integers(n * n)), n)
        if math.gcd(stride, n) == 1:
            return stride, offset


def one_pass(random: np.random.Generator, n: int) -> list[int]:
    stride, offset = draw_pass(random, n)
    return shuffled(n)[(stride * np.arange(n) + offset) % n].tolist()


class ManyOrders:
    """What `one_pass` gives each of many environments, a step at a time."""

    def __init__(self, num_envs: int, n: int) -> None:
        self._n = n
        self._randoms = [np.random.default_rng() for _ in range(num_envs)]
        self._passes = np.zeros((num_envs, 2), dtype=np.int64)
        self._taken = np.full(num_envs, n)

    def seed(self, env: int, seed: int) -> None:
        self._randoms[env] = np.random.default_rng(seed)
        self._taken[env] = self._n

    def take(self, envs: NDArray[np.int64]) -> NDArray[np.int64]:
        """The next episode of each of `envs`."""
        for env in envs[self._taken[envs] == self._n].tolist():
            self._passes[env] = draw_pass(self._randoms[env], self._n)
            self._taken[env] = 0
        stride, offset = self._passes[envs].T
        episodes = shuffled(self._n)[(stride * self._taken[envs] + offset) % self._n]
        self._taken[envs] += 1
        return episodes
