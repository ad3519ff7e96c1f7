"""Floors and stairs, from the heights of nodes alone."""

import numpy as np
from numpy.typing import NDArray

STOREY_M = 1.9  # levels closer than this cannot lie over each other, so split levels share a floor
LEVEL_M = 0.35  # tripods stand this much higher or lower on one floor


def stairs(positions: NDArray[np.float64], edges: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which edges climb."""
    return np.abs(positions[edges[:, 0], 2] - positions[edges[:, 1], 2]) > LEVEL_M


def infer_floors(positions: NDArray[np.float64], edges: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each node's floor, from 0. A floor is a height at which many nodes stand on level ground."""
    heights = positions[:, 2]
    level = np.sort(heights[np.unique(edges[~stairs(positions, edges)])])
    support = np.searchsorted(level, level + LEVEL_M) - np.searchsorted(level, level - LEVEL_M)
    floors: list[float] = []
    for index in np.argsort(-support, kind="stable"):
        # Two nodes are a landing, unless the house is tiny.
        if support[index] >= min(3, support.max()) and all(abs(level[index] - z) > STOREY_M for z in floors):
            floors.append(level[index])
    return np.abs(heights[:, None] - np.sort(floors or [0.0])).argmin(axis=1)
