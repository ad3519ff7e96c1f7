"""How a game ends: the guess, its error and the reward. Every environment ends here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from led_env.data.episodes import Episode
from led_env.errors import InputError, choose
from led_env.houses.house import House

Reward = Callable[[float], float]


class ArrayReward:
    """A reward that takes a whole array of errors as well as one."""

    def __call__(self, error: Any) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class MinusError(ArrayReward):
    """A reward of minus the error in metres."""

    def __call__(self, error: Any) -> Any:
        return 0.0 - error


@dataclass(frozen=True)
class SuccessWithin(ArrayReward):
    """A reward of 1 for a guess whose error is at most `metres`, and 0 otherwise."""

    metres: float = 3.0

    def __post_init__(self) -> None:
        if not self.metres >= 0:
            raise InputError(f"SuccessWithin needs a length of 0 or more, not {self.metres}")

    def __call__(self, error: Any) -> Any:
        return (error <= self.metres) * 1.0


@dataclass(frozen=True)
class Exponential(ArrayReward):
    """A reward of exp(-error / `metres`): 1 for the exact node, and less with distance."""

    metres: float = 3.0

    def __post_init__(self) -> None:
        if not self.metres > 0:
            raise InputError(f"Exponential needs a positive length, not {self.metres}")

    def __call__(self, error: Any) -> Any:
        return np.exp(-error / self.metres)


REWARDS: dict[str, Reward] = {"error": MinusError(), "success": SuccessWithin(), "exponential": Exponential()}


class Rules:
    """Judges guesses. `reward` is one of `REWARDS` by name, or any function of the error in metres."""

    def __init__(self, reward: str | Reward = "error") -> None:
        self.reward = reward if callable(reward) else choose("reward", reward, REWARDS)

    def rewards(self, errors: np.ndarray) -> np.ndarray:
        if isinstance(self.reward, ArrayReward):
            return self.reward(errors)
        return np.array([self.reward(error) for error in errors.tolist()], dtype=np.float64)

    def judge(self, house: House, episode: Episode, guess: int | None) -> tuple[float, dict[str, Any]]:
        """The last reward and `info`, for the episode so far. A masked action is a guess of None."""
        info: dict[str, Any] = {
            "episode_id": episode.id,
            "viewpoint_id": None if guess is None else house.viewpoint_ids[guess],
            "invalid_action": guess is None,
            "labelled": episode.answer is not None,
        }
        if episode.answer is None:
            return 0.0, info
        error = house.diameter if guess is None else house.distances.item(guess, house.node(episode.answer))
        info["error_m"] = error
        info["walk"] = episode.path
        if guess is None and isinstance(self.reward, SuccessWithin):
            error = math.inf  # a house may be smaller than the radius
        return float(self.reward(error)), info


def check_cost(name: str, cost: float) -> float:
    if not 0 <= cost < math.inf:
        raise InputError(f"{name} is {cost}; it is subtracted from the reward, so give 0 or more")
    return float(cost)
