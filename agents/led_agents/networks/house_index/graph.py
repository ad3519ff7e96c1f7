"""The graph's part of the index: averages over nearby nodes, and what a node's place in the graph says about it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from led_env import House

BLUR_METRES = (1.8, 3.5, 7.0)
NUM_SHAPE_FEATURES = 18
_REACH = 3  # a blur is cut off at this many times its radius, since numbers near zero make a CPU's arithmetic crawl
_STOREY_M = 1.5  # a node that is this much higher or lower is on another storey
_BLOCK = 1 << 22  # how many distances are read at once


class NodePairs(NamedTuple):
    """Some ordered pairs of a house's nodes, and the length of the shortest path between each."""

    nodes: int
    first: np.ndarray
    second: np.ndarray
    metres: np.ndarray

    def where(self, kept: np.ndarray) -> "NodePairs":
        return NodePairs(self.nodes, self.first[kept], self.second[kept], self.metres[kept])

    def sum(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of `values` over the pairs in which it is first."""
        return np.bincount(self.first, values, self.nodes)

    def most(self, values: np.ndarray) -> np.ndarray:
        """The same for the maximum."""
        found = np.full(self.nodes, -np.inf)
        np.maximum.at(found, self.first, values)
        return found

    def mean_matrix(self, weights: np.ndarray) -> sparse.csr_array:
        """(nodes, nodes): the matrix that takes each node's weighted mean over its pairs."""
        used = weights > 0
        first, second = self.first[used], self.second[used]
        shares = (weights[used] / self.sum(weights)[first]).astype(np.float32)
        return sparse.csr_array((shares, (first, second)), shape=(self.nodes, self.nodes))

    def blur(self, radius: float) -> np.ndarray:
        """Gaussian weights by distance."""
        metres = self.metres.astype(np.float32)
        return np.exp(-((metres / radius) ** 2)) * (metres < _REACH * radius)


def linked_pairs(house: House) -> NodePairs:
    """Each edge, in both directions."""
    first, second = np.concatenate([house.edges, house.edges[:, ::-1]]).T
    return NodePairs(len(house), first, second, _straight(house, first, second))


def nearby_pairs(house: House, metres: float = _REACH * max(BLUR_METRES)) -> NodePairs:
    """The pairs less than `metres` apart, each node with itself included. By default, those that a blur reaches."""
    nodes = len(house)
    rows = max(1, _BLOCK // nodes)
    places = [
        start * nodes + np.flatnonzero(house.distances[start : start + rows] < metres)
        for start in range(0, nodes, rows)
    ]
    first, second = (part.astype(np.int32) for part in np.divmod(np.concatenate(places), nodes))
    return NodePairs(nodes, first, second, house.distances[first, second])


def shape_features(house: House, linked: NodePairs, nearby: NodePairs) -> np.ndarray:
    """(nodes, NUM_SHAPE_FEATURES): dead end or hub, which storey, stairs, a large room or a small one.

    The constants bring each column near zero, with a spread near one, in Matterport3D's houses.
    """
    nodes, height = len(house), house.positions[:, 2].copy()
    degree, steps = np.bincount(linked.first), house.positions[linked.second] - house.positions[linked.first]
    remoteness = house.distances.mean(axis=1)
    directions = np.stack([linked.sum(axis / np.maximum(linked.metres, 1e-3)) for axis in steps.T], axis=1)
    links = sparse.csr_array((np.ones(len(steps)), (linked.first, linked.second)), shape=(nodes, nodes))
    close = nearby.where(nearby.metres < 6)
    straight = _straight(house, close.first, close.second)
    columns: list[ArrayLike] = [
        np.log(degree) - 1.2,
        degree == 1,
        degree == 2,
        np.tanh((height - height.min()) / 3),
        np.tanh((height.max() - height) / 3),
        [np.count_nonzero(height - own < -_STOREY_M) / nodes for own in height],
        [np.count_nonzero(height - own > _STOREY_M) / nodes for own in height],
        2 * linked.most(steps[:, 2]).clip(0, 1),
        2 * linked.most(-steps[:, 2]).clip(0, 1),
        linked.sum(linked.metres) / degree - 2,
        -linked.most(-linked.metres) - 1.4,
        np.log(close.sum(close.metres < 3)) - 1.5,
        np.log(np.bincount(close.first)) - 2.7,
        2 * remoteness / (remoteness.mean() + 1e-9) - 2,
        2 * np.linalg.norm(directions, axis=1) / degree - 1,  # with all neighbours to one side, it is by a wall
        (links @ links).multiply(links).sum(axis=1) / np.maximum(degree * (degree - 1), 1),
        np.log(close.sum((straight < 4) & (close.metres < 1.05 * straight + 0.01))) - 1.5,  # in line of sight
        np.full(nodes, min(np.log(nodes) - 5, 1)),
    ]
    return np.stack(columns, axis=1).clip(-4, 4)


def _straight(house: House, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.linalg.norm(house.positions[second] - house.positions[first], axis=1)
