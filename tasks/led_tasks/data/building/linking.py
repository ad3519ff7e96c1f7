"""Guessing which places of a building are next to each other, from their positions alone."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from led_env.houses.floors import LEVEL_M, STOREY_M

_NEAREST = 16
_STEEPEST = 1.0  # rise per metre; stairs are less steep


def link_nearby(positions: NDArray[np.float64], on_stairs: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Pairs of indices that make a connected graph.

    Two places are linked if the slope between them can be walked, and no third place that both
    can reach is nearer to both (a relative neighbourhood graph). This follows corridors, and makes
    no links that cross. Pieces that remain, such as floors, are joined where they are closest,
    or where they are `on_stairs` if any of their places is.
    """
    _, nearest = KDTree(positions).query(positions, min(_NEAREST + 1, len(positions)))
    links = set()
    for place, near in enumerate(nearest):
        others = near[(near != place) & _walkable(positions[near] - positions[place])]
        away = np.linalg.norm(positions[others] - positions[place], axis=1)
        steps = positions[others, None] - positions[others]
        between = (np.maximum(away, np.linalg.norm(steps, axis=2)) < away[:, None] - 1e-6) & _walkable(steps)
        links |= {(min(place, other), max(place, other)) for other in others[~between.any(axis=1)].tolist()}
    while joining := _join_pieces(positions, on_stairs, links):
        links |= joining
    return sorted(links)


def _walkable(steps: NDArray[np.float64]) -> NDArray[np.bool_]:
    run, rise = np.linalg.norm(steps[..., :2], axis=-1), np.abs(steps[..., 2])
    return rise <= (_STEEPEST * run).clip(LEVEL_M, STOREY_M)


def _join_pieces(
    positions: NDArray[np.float64], on_stairs: NDArray[np.bool_], links: set[tuple[int, int]]
) -> set[tuple[int, int]]:
    """One link from the smallest piece to the rest, or nothing if there is one piece."""
    ends = np.array(list(links), dtype=np.int64).reshape(-1, 2).T
    count, pieces = connected_components(coo_array((np.ones(len(links)), ends), (len(positions),) * 2), directed=False)
    if count == 1:
        return set()
    inside = pieces == np.bincount(pieces).argmin()
    a, b = _closest(positions, inside, ~inside)
    if not _walkable(positions[a] - positions[b]):
        # The other end stays at the nearest level, or stairs marked on only some floors would skip the rest.
        level = ~inside & (np.abs(positions[:, 2] - positions[b, 2]) < STOREY_M)
        here, there = (side & on_stairs if (side & on_stairs).any() else side for side in (inside, level))
        a, b = _closest(positions, here, there)
    return {(min(a, b), max(a, b))}


def _closest(positions: NDArray[np.float64], some: NDArray[np.bool_], others: NDArray[np.bool_]) -> tuple[int, int]:
    distances, nearest = KDTree(positions[others]).query(positions[some])
    best = distances.argmin()
    return int(np.flatnonzero(some)[best]), int(np.flatnonzero(others)[nearest[best]])
