"""Floors and stairs, inferred from the height of the ground under each node."""

import numpy as np
from numpy.typing import NDArray

Nodes = int | NDArray[np.int64]

STOREY_M = 1.9  # levels closer than this cannot lie over each other, so split levels share a floor
LEVEL_M = 0.35  # a smaller rise is a threshold, a ramp or an error of measurement
_CAMERA_RISE_M = 0.1


def rises(ground: NDArray[np.float64], z: NDArray[np.float64], start: Nodes, end: Nodes) -> NDArray[np.float64]:
    """How far the ground rises from the nodes `start` to the nodes `end`. `z` is where the cameras are.

    Some of Matterport's tripod heights are wrong. So where the ground seems to change but the camera
    does not follow it, the way counts as level.
    """
    rise, camera_rise = ground[end] - ground[start], z[end] - z[start]
    followed = camera_rise * np.sign(rise) > _CAMERA_RISE_M
    return np.where(followed | (np.abs(rise) <= LEVEL_M), rise, 0.0)


def infer_floors(ground: NDArray[np.float64], edges: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each node's floor, from 0. A floor is a height at which many nodes stand on level ground."""
    level = np.sort(ground[np.unique(edges[np.ptp(ground[edges], axis=1) <= LEVEL_M])])
    support = np.searchsorted(level, level + LEVEL_M) - np.searchsorted(level, level - LEVEL_M)
    floors: list[float] = []
    for index in np.argsort(-support, kind="stable"):
        # Two nodes are a landing, unless the house is tiny.
        if support[index] >= min(3, support.max()) and all(abs(level[index] - z) > STOREY_M for z in floors):
            floors.append(level[index])
    return np.abs(ground[:, None] - np.sort(floors or [0.0])).argmin(axis=1)
