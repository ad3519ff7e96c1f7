"""The part of the index that comes from objects and room labels. Without them, it is zeros."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from led_agents.networks.house_index.graph import BLUR_METRES, NodePairs
from led_env import House
from led_env.houses.scenery import Objects, Rooms

LABEL_VIEWS = 3  # objects weighted by how near they are, objects counted alike, and the room's name
NUM_LABEL_FEATURES = 11
_ROOM_COUNT = 3  # a room's name counts as this many sightings
_FARTHEST_OBJECT_M, _FARTHEST_DOOR_M = 3.0, 8.0


def label_views(objects: Objects, rooms: Rooms) -> tuple[list[str], sparse.csr_array]:
    """The distinct names, and how much each node has of each, (LABEL_VIEWS * nodes, names)."""
    nodes, names = len(rooms), dict[str, int]()
    entries: list[tuple[int, int, float]] = []
    for node, (items, room) in enumerate(zip(objects, rooms, strict=True)):
        for name, metres in _distinct(items):
            column = names.setdefault(name, len(names))
            entries += [(node, column, min(2 * np.exp(2 * (1 - metres)), 4)), (nodes + node, column, 1)]
        if room:
            entries.append((2 * nodes + node, names.setdefault(_spaced(room), len(names)), _ROOM_COUNT))
    rows, columns, amounts = np.reshape(entries, (-1, 3)).T
    places = rows.astype(np.int64), columns.astype(np.int64)
    return list(names), sparse.csr_array((amounts, places), shape=(LABEL_VIEWS * nodes, len(names)))


def _distinct(items: Sequence) -> list[tuple[str, float]]:
    """An object is listed once for each heading that shows it, always at the same distance."""
    return list(dict.fromkeys((item.name, item.distance) for item in items))


def _spaced(room: str) -> str:
    """Matterport writes these as one word, which no dialog does."""
    return re.sub("^(family|meeting|laundry|utility)room$", r"\1 room", room)


def room_numbers(house: House, rooms: Rooms) -> np.ndarray:
    """Each node's room, or -1 if it has no label. A room is a connected set of nodes with one label."""
    inside = house.edges[[rooms[first] == rooms[second] for first, second in house.edges.tolist()]]
    links = sparse.csr_array((np.ones(len(inside)), tuple(inside.T)), shape=(len(house), len(house)))
    return np.where([bool(room) for room in rooms], connected_components(links, directed=False)[1], -1)


def room_mean(numbers: np.ndarray, nearby: NodePairs) -> sparse.csr_array:
    """(nodes, nodes): the mean over each node's room. For a node without a label, it is the middle blur."""
    own, other = numbers[nearby.first], numbers[nearby.second]
    return nearby.mean_matrix(np.where(own < 0, nearby.blur(BLUR_METRES[1]), own == other))


def label_features(
    house: House, objects: Objects, numbers: np.ndarray, linked: NodePairs, nearby: NodePairs
) -> np.ndarray:
    """(nodes, NUM_LABEL_FEATURES): a room's size, its middle and its doors, and how near the objects are."""
    mean = room_mean(numbers, nearby)
    size = np.maximum(nearby.sum(numbers[nearby.first] == numbers[nearby.second]), 1)
    off_centre = np.linalg.norm(
        house.positions - mean @ (house.positions - house.positions[0]) - house.positions[0], axis=1
    )
    exits = linked.sum(numbers[linked.first] != numbers[linked.second]) / np.bincount(linked.first)
    outside = nearby.where(numbers[nearby.first] != numbers[nearby.second])
    to_door = np.log(np.minimum(-outside.most(-outside.metres), _FARTHEST_DOOR_M) + 0.1)
    of_room = [
        np.ones(len(house)),
        np.log(size) - 1.5,
        size == 1,
        2 * np.tanh(off_centre / 2) - 1,
        off_centre / (mean @ off_centre + 0.3) - 1,
        2 * exits,
        exits > 0,
        to_door - 0.7,
        to_door - mean @ to_door,
    ]
    nearest = [min((item.distance for item in items), default=_FARTHEST_OBJECT_M) for items in objects]
    of_objects = [
        np.log1p([len(_distinct(items)) for items in objects]),
        np.maximum(_FARTHEST_OBJECT_M - np.array(nearest), 0),
    ]
    return np.stack([*(column * (numbers >= 0) for column in of_room), *of_objects], axis=1).clip(-4, 4)
