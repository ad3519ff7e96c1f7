"""Reading the positions and scenery of a house from the attributes of a NetworkX graph."""

import math
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from led_env.errors import InputError, choose
from led_env.houses.scenery import Caption, NearbyObject, StoredScenery

Item = TypeVar("Item", Caption, NearbyObject)

# Rotations into the house's frame. Habitat and glTF have y up and -z ahead, which becomes +y.
UP_AXES = {"z": np.eye(3), "y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])}
_STEEP_SHARE = 0.25  # a level floor seen from the side has about half of its edges steeper than 45 degrees
_FEWEST_STEEP = 4


def read_positions(
    nodes: Mapping[Any, Mapping[str, Any]], edges: NDArray[np.int64], up: str | None, where: str
) -> NDArray[np.float64]:
    """The nodes' positions, (nodes, 3), turned so that z is up."""
    given = [_position(attributes, up, f"{where}: node {name!r}") for name, attributes in nodes.items()]
    positions = np.reshape(given, (-1, 3))
    if up is None:
        up = guess_up_axis(positions, edges, where, "to choose, give up as y or z")
    return positions @ choose("up axis", up, UP_AXES).T


def guess_up_axis(positions: NDArray[np.float64], edges: NDArray[np.int64], where: str, advice: str) -> str:
    """Return "z", unless the edges are level only with y up. Then warn, and return "y"."""
    squares = (positions[edges[:, 0]] - positions[edges[:, 1]]) ** 2
    _, steep_in_y, steep_in_z = (2 * squares > squares.sum(axis=1, keepdims=True)).sum(axis=0)
    if steep_in_z < max(_FEWEST_STEEP, _STEEP_SHARE * len(edges), 3 * steep_in_y):
        return "z"
    warnings.warn(f"{where}: its edges are level only if y is up, so y was taken as up; {advice}", stacklevel=4)
    return "y"


def _position(attributes: Mapping[str, Any], up: str | None, where: str) -> NDArray[np.float64]:
    given = attributes.get("position", attributes.get("pos", attributes))
    if isinstance(given, Mapping):
        given = [given.get(axis, 0.0 if axis == (up or "z") else None) for axis in "xyz"]
    elif isinstance(given, str):
        given = given.strip("()[] ").replace(",", " ").split()
    try:
        position = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        position = np.empty(0)
    if position.shape == (2,) and up != "y":
        position = np.append(position, 0.0)
    if position.shape != (3,) or not np.isfinite(position).all():
        level = "x and z" if up == "y" else "x and y"
        raise InputError(f"{where} needs position=(x, y, z), or the attributes {level}, as finite numbers of metres")
    return position


def read_scenery(nodes: Mapping[str, Mapping[str, Any]], where: str) -> StoredScenery:
    """The captions, objects and rooms of nodes, which are given by viewpoint id."""
    captions, objects, rooms = {}, {}, {}
    for name, attributes in nodes.items():
        node = f"{where}: node {name!r}"
        captions[name] = _items(Caption, attributes.get("captions"), node)
        captions[name] += _items(Caption, attributes.get("caption"), node)
        objects[name] = _items(NearbyObject, attributes.get("objects"), node)
        room = attributes.get("room")
        if not (isinstance(room, str) or _absent(room)):
            raise InputError(f"{node}: the room is {room!r}; give its kind as text, such as 'kitchen'")
        rooms[name] = None if _absent(room) else str(room).strip()
    return StoredScenery(captions, objects, rooms)


def _absent(value: object) -> bool:
    """Data frames give NaN for an empty cell."""
    blank = isinstance(value, str) and not value.strip()
    return value is None or blank or (isinstance(value, float) and math.isnan(value))


def _items(kind: type[Item], given: Any, where: str) -> list[Item]:
    """Captions or objects from one or a list of: text alone, a tuple of the fields, or a mapping of them."""
    alone = isinstance(given, str | Mapping | kind) or not isinstance(given, Iterable)
    items = []
    for item in [given] if alone else given:
        if _absent(item):
            continue
        try:
            fields = [item] if isinstance(item, str) else item
            text, first, second = kind(**fields) if isinstance(fields, Mapping) else kind(*fields)
            valid = isinstance(text, str) and math.isfinite(first) and math.isfinite(second)
        except TypeError:
            valid = False
        if not valid:
            raise InputError(f"{where}: cannot read {item!r}; give text, or ({', '.join(kind._fields)})")
        items.append(kind(str(text), float(first), float(second)))
    return items
