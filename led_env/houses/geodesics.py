"""Shortest paths between all pairs of nodes.

This is Bellman and Ford's method for all sources at once, a row of the table at a time. SciPy's
Dijkstra saves a few milliseconds a house, but importing it takes as long as all of `led score`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Neighbours = Sequence[Sequence[int]]
_ROUNDING_M = 1e-9


def outward(neighbours: Neighbours) -> list[int]:
    """The nodes that can be reached from node 0, breadth first."""
    order, reached = [0], {0}
    for node in order:
        new = [other for other in neighbours[node] if other not in reached]
        reached.update(new)
        order += new
    return order


def geodesics(positions: NDArray[np.float64], neighbours: Neighbours) -> NDArray[np.float64]:
    distances = np.full((len(positions), len(positions)), np.inf)
    np.fill_diagonal(distances, 0)
    others = [np.array(found) for found in neighbours]
    steps = [
        np.linalg.norm(positions[found] - here, axis=1)[:, None] for found, here in zip(others, positions, strict=True)
    ]
    # Sweeping in and out by turns carries news across the house in a few passes.
    order = outward(neighbours)
    stale = set(order)
    while stale:
        order.reverse()
        for node in order:
            if node in stale:
                stale.remove(node)
                best = (distances.take(others[node], axis=0) + steps[node]).min(axis=0)
                if (best + _ROUNDING_M < distances[node]).any():
                    np.minimum(distances[node], best, out=distances[node])
                    stale.update(neighbours[node])
    return distances
