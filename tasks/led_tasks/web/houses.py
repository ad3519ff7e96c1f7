"""A house as the map's script reads it. Points are in metres, with y downward."""

from typing import Any

import networkx as nx
import numpy as np

from led_env import House
from led_env.houses.scenery import FloorPlans
from led_env.text import printable
from led_tasks.web.images import image_url

_PLAN_MARGIN_M = 4.0
_INSIDE_M = 2.0  # a point this near to a node is taken to be in its room


def house_data(house: House) -> dict[str, Any]:
    plans = house.floor_plans
    if plans:
        points = plans.pixels / np.array(plans.pixels_per_metre)[house.floors, None]
    else:
        points = house.positions[:, :2] * (1, -1)
    floor_count = int(house.floors.max()) + 1
    return {
        "id": printable(house.id),
        "viewpoints": [printable(viewpoint) for viewpoint in house.viewpoint_ids],
        "points": points.round(2).tolist(),
        "floors": house.floors.tolist(),
        "floorCount": floor_count,
        "edges": house.edges[~house.stairs].tolist(),
        "stairs": house.edges[house.stairs].tolist(),
        "rooms": house.rooms and [room and printable(room) for room in house.rooms],
        "roomLabels": _room_labels(house, points),
        "plans": plans and [_plan(plans, floor) for floor in range(floor_count)],
    } | _captions(house)


def _captions(house: House) -> dict[str, list]:
    """Each node's captions, level views first, as indices into `texts`: many nodes share a caption."""
    numbers: dict[str, int] = {}
    captions = []
    for seen in house.captions or [()] * len(house):
        texts = dict.fromkeys(caption.text for caption in sorted(seen, key=lambda caption: abs(caption.elevation)))
        captions.append([numbers.setdefault(text, len(numbers)) for text in texts if text])
    return {"texts": [printable(text) for text in numbers], "captions": captions}


def _room_labels(house: House, points: np.ndarray) -> list[dict[str, Any]]:
    """A label for each group of linked nodes that share a floor and a kind of room, the largest first."""
    rooms, floors = house.rooms, house.floors.tolist()
    if not rooms:
        return []
    graph = nx.Graph()
    graph.add_nodes_from(node for node, room in enumerate(rooms) if room)
    graph.add_edges_from(
        (a, b) for a, b in house.edges.tolist() if rooms[a] and (rooms[a], floors[a]) == (rooms[b], floors[b])
    )
    groups = sorted(map(sorted, nx.connected_components(graph)), key=len, reverse=True)
    return [
        {
            "name": printable(rooms[nodes[0]] or ""),
            "floor": floors[nodes[0]],
            "nodes": len(nodes),
            "centre": _centre(points[nodes]).round(2).tolist(),
        }
        for nodes in groups
    ]


def _centre(points: np.ndarray) -> np.ndarray:
    """The mean of a room's points, or the nearest of them if the mean lies outside, as for a corridor that bends."""
    mean = points.mean(axis=0)
    distances = np.linalg.norm(points - mean, axis=1)
    return mean if distances.min() < _INSIDE_M else points[distances.argmin()]


def _plan(plans: FloorPlans, floor: int) -> dict[str, Any] | None:
    """The part of a floor's plan that lies around its nodes."""
    image, scale = plans.images[floor], plans.pixels_per_metre[floor]
    pixels = plans.pixels[plans.floors == floor]
    if not len(pixels):
        return None
    height, width = image.shape[:2]
    left, top = (pixels.min(axis=0) - _PLAN_MARGIN_M * scale).clip(0, (width - 1, height - 1)).astype(int).tolist()
    right, bottom = (pixels.max(axis=0) + _PLAN_MARGIN_M * scale).clip(1, (width, height)).astype(int).tolist()
    return {
        "image": image_url(image[top:bottom, left:right]),
        "corner": [left / scale, top / scale],
        "size": [(right - left) / scale, (bottom - top) / scale],
    }
