"""A numeric observation for reinforcement learning."""

import zlib
from functools import lru_cache
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces

from led_env.game.overlap import overlap

NODE_FEATURES = 3
_BAG = 128


class FlatObservation(gymnasium.ObservationWrapper):
    """One float32 vector. Node numbers mean nothing across houses, so the dialog is given node by node.

    For each action, three numbers: whether it is allowed; and how well that node's captions match
    all the replies, and the last reply alone, from 0 to 1 (0 for the last action, which listens).
    Then 128 that count the replies' words by their hash, and last the round, in tenths.
    """

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._base = cast(Any, env.unwrapped)
        self._actions = self._base.listen_action + 1
        self.action_space = spaces.Discrete(self._actions)
        self.observation_space = spaces.Box(0, 1, (NODE_FEATURES * self._actions + _BAG + 1,), np.float32)

    def observation(self, observation: dict[str, Any]) -> np.ndarray:
        house, replies = self._base.house, observation["dialog"][1::2]
        by_action = np.zeros((self._actions, NODE_FEATURES), dtype=np.float32)
        by_action[:, 0] = observation["action_mask"]
        for column, heard in enumerate((replies, replies[-1:]), start=1):
            scores = overlap(house, heard)
            by_action[: len(house), column] = scores / (scores.max() or 1)
        bag = np.tanh(sum(map(_bag, replies), np.zeros(_BAG)))
        return np.concatenate([by_action.ravel(), bag, [min(observation["round"] / 10, 1)]], dtype=np.float32)

    def action_masks(self) -> np.ndarray:
        return self._base.action_masks()


@lru_cache(maxsize=1 << 14)
def _bag(reply: str) -> np.ndarray:
    words = [word.strip(".,!?").encode(errors="replace") for word in reply.lower().split()]
    return np.bincount(np.array([zlib.crc32(word) % _BAG for word in words], dtype=np.int64), minlength=_BAG)
