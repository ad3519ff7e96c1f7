"""From probabilities to one node."""

from typing import Annotated

import msgspec
import numpy as np

from led_env import House

NEAR_M = 5.0
Weight = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class Decoding(msgspec.Struct, frozen=True):
    """Guess the node of greatest expected gain. The default is the paper's: the likeliest node.

    A guess gains `exact` if it is right and `near` if within 5 m, and loses `per_metre` of error.
    """

    exact: Weight = 1.0
    near: Weight = 0.0
    per_metre: Weight = 0.0

    def gains(self, probabilities: np.ndarray, house: House) -> np.ndarray:
        gains = self.exact * probabilities
        if self.near:
            gains = gains + self.near * (probabilities @ (house.distances <= NEAR_M))
        if self.per_metre:
            gains = gains - self.per_metre * (probabilities @ house.distances)
        return gains


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def among(probabilities: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The probabilities, given that the answer is an `allowed` node. If they rule all of those out, uniform ones."""
    kept = (probabilities + 1e-300) * allowed
    return kept / kept.sum(axis=-1, keepdims=True)
