"""From probabilities to one node."""

from typing import Annotated, Any

import msgspec
import numpy as np

from led_env import House
from led_env.houses.cache import per_house

NEAR_M = 5.0
_DENSE_NODES = 1000  # up to here a dense table is small, and saves importing SciPy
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
            gains = gains + self.near * (probabilities @ _near(house))
        if self.per_metre:
            gains = gains - self.per_metre * (probabilities @ house.distances)
        return gains


@per_house
def _near(house: House) -> Any:
    """(nodes, nodes): whether two nodes are within `NEAR_M` of each other."""
    near = house.distances <= NEAR_M
    if len(house) <= _DENSE_NODES:
        return near
    from scipy.sparse import csr_array

    return csr_array(near, dtype=np.float64)


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def among(probabilities: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The probabilities, given that the answer is an `allowed` node. If they rule all of those out, uniform ones."""
    kept = (probabilities + 1e-300) * allowed
    return kept / kept.sum(axis=-1, keepdims=True)
