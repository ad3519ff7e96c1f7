"""A house: its navigation graph, geodesic distances and scenery."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from led_env.errors import InputError
from led_env.houses.floors import infer_floors
from led_env.houses.geodesics import geodesics, outward
from led_env.houses.scenery import Captions, FloorPlans, GraphScenery, Objects, Rooms, Scenery
from led_env.limits import MAX_NODES

if TYPE_CHECKING:
    import networkx as nx

Array = TypeVar("Array", bound=np.ndarray)


class House:
    """A connected graph of viewpoints. Node `i` is `viewpoint_ids[i]`; lengths are metres, z is up.

    `edges` are pairs of indices into the `viewpoint_ids` given. Viewpoints without an edge are
    dropped and the rest sorted by id. `rotations` turn each panorama's camera axes into the house's.
    Arrays are read-only, since every episode shares them.
    """

    def __init__(
        self,
        id: str,
        viewpoint_ids: Sequence[str],
        positions: ArrayLike,
        edges: ArrayLike,
        scenery: Scenery | None = None,
        rotations: ArrayLike | None = None,
    ) -> None:
        pairs = np.asarray(edges, dtype=np.int64).reshape(-1, 2)
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        kept = sorted(set(pairs.ravel().tolist()), key=viewpoint_ids.__getitem__)
        renumbered = np.zeros(len(viewpoint_ids), dtype=np.int64)
        renumbered[kept] = np.arange(len(kept))
        ordered = sorted({(min(a, b), max(a, b)) for a, b in renumbered[pairs].tolist()})

        self.id = id
        self.viewpoint_ids = tuple(viewpoint_ids[index] for index in kept)
        self.positions = _read_only(np.asarray(positions, dtype=np.float64).reshape(-1, 3)[kept])
        self.edges = _read_only(np.array(ordered, dtype=np.int64).reshape(-1, 2))
        self.rotations = None if rotations is None else _read_only(np.reshape(rotations, (-1, 3, 3))[kept])
        self._nodes = {viewpoint: node for node, viewpoint in enumerate(self.viewpoint_ids)}
        self._scenery = scenery
        self._check()

    @classmethod
    def from_networkx(cls, graph: nx.Graph, id: str = "house") -> House:
        """A house from a graph whose nodes have a `position` (or `pos`): x, y and optionally z.

        Nodes may also have `captions` (strings or `Caption`s), `objects` and `room`.
        """
        positions = []
        for name, attributes in graph.nodes(data=True):
            try:
                position = np.array(attributes.get("position", attributes.get("pos")), dtype=np.float64)
            except (TypeError, ValueError):
                position = np.empty(0)
            if position.shape not in ((2,), (3,)):
                raise InputError(f"house {id}: node {name!r} needs position=(x, y, z), in metres")
            positions.append([*position, 0.0][:3])
        index = {name: number for number, name in enumerate(graph)}
        scenery = GraphScenery({str(name): dict(found) for name, found in graph.nodes(data=True)})
        edges = [(index[a], index[b]) for a, b in graph.edges()]
        return cls(id, [str(name) for name in graph], positions, edges, scenery)

    def _check(self) -> None:
        if not 0 < len(self) <= MAX_NODES:
            raise InputError(f"house {self.id} has {len(self)} linked viewpoints; it needs 2 to {MAX_NODES}")
        for node, viewpoint in enumerate(self.viewpoint_ids):
            if self._nodes[viewpoint] != node:
                raise InputError(f"house {self.id}: viewpoint {viewpoint} is listed twice; keep one")
        # The bound keeps squared lengths finite too.
        for node in np.flatnonzero(~(np.abs(self.positions) < 1e9).all(axis=1)).tolist():
            raise InputError(
                f"house {self.id}: the position of {self.viewpoint_ids[node]} is not finite; give it in metres"
            )
        if self.rotations is not None:
            for node in np.flatnonzero(~np.isfinite(self.rotations).all(axis=(1, 2))).tolist():
                raise InputError(f"house {self.id}: the rotation of {self.viewpoint_ids[node]} is not finite; mend it")
        reached = set(outward(self.neighbours))
        if len(reached) < len(self):
            apart = self.viewpoint_ids[min(set(range(len(self))) - reached)]
            raise InputError(
                f"house {self.id}: the graph is in pieces, with no path from {self.viewpoint_ids[0]} "
                f"to {apart}; add an edge, or leave one piece out"
            )

    def __len__(self) -> int:
        return len(self.viewpoint_ids)

    def __contains__(self, viewpoint_id: object) -> bool:
        return viewpoint_id in self._nodes

    def __repr__(self) -> str:
        return f"House({self.id!r}, {len(self)} nodes)"

    def __reduce__(self) -> tuple[Any, ...]:
        return House, (self.id, self.viewpoint_ids, self.positions, self.edges, self._scenery, self.rotations)

    def node(self, viewpoint_id: str) -> int:
        """The index of a viewpoint."""
        try:
            return self._nodes[viewpoint_id]
        except KeyError:
            raise InputError(f"viewpoint {viewpoint_id!r} is not a node of house {self.id}") from None

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        found: list[list[int]] = [[] for _ in self.viewpoint_ids]
        for a, b in self.edges.tolist():
            found[a].append(b)
            found[b].append(a)
        return tuple(map(tuple, found))

    @cached_property
    def distances(self) -> NDArray[np.float64]:
        """Geodesic distances, (nodes, nodes)."""
        return _read_only(geodesics(self.positions, self.neighbours))

    @cached_property
    def diameter(self) -> float:
        return float(self.distances.max())

    @cached_property
    def graph(self) -> nx.Graph:
        """The graph by viewpoint id, with `position` on the nodes and `weight` on the edges."""
        import networkx as nx

        ids = self.viewpoint_ids
        graph = nx.Graph()
        graph.add_nodes_from((name, {"position": self.positions[node]}) for node, name in enumerate(ids))
        graph.add_weighted_edges_from((ids[a], ids[b], math.dist(*self.positions[[a, b]])) for a, b in self.edges)
        return nx.freeze(graph)

    def shortest_path(self, start: int, end: int) -> list[int]:
        import networkx as nx

        path = nx.shortest_path(self.graph, self.viewpoint_ids[start], self.viewpoint_ids[end], "weight")
        return [self._nodes[viewpoint] for viewpoint in path]

    @cached_property
    def floors(self) -> NDArray[np.int64]:
        """Each node's floor, from 0: the floor plans' where there are any, else inferred from heights."""
        plans = self.floor_plans
        return _read_only(plans.floors if plans else infer_floors(self.positions, self.edges))

    @cached_property
    def captions(self) -> Captions | None:
        """For each node, captions of the views from it."""
        return self._scenery.captions(self.viewpoint_ids) if self._scenery else None

    @cached_property
    def objects(self) -> Objects | None:
        """For each node, the objects near it."""
        return self._scenery.objects(self.viewpoint_ids) if self._scenery else None

    @cached_property
    def rooms(self) -> Rooms | None:
        """For each node, the kind of room that it is in."""
        return self._scenery.rooms(self.viewpoint_ids) if self._scenery else None

    @cached_property
    def floor_plans(self) -> FloorPlans | None:
        return self._scenery.floor_plans(self.viewpoint_ids) if self._scenery else None


def _read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array
