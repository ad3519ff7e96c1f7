"""A house: its navigation graph, geodesic distances and scenery."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from led_env.errors import InputError
from led_env.houses.cache import per_house
from led_env.houses.floors import LEVEL_M, Nodes, infer_floors, rises
from led_env.houses.geodesics import geodesics, outward
from led_env.houses.graphs import read_positions, read_scenery
from led_env.houses.scenery import Captions, FloorPlans, Objects, Rooms, Scenery
from led_env.ids import Id, id_text
from led_env.limits import MAX_NODES

if TYPE_CHECKING:
    import networkx as nx

Array = TypeVar("Array", bound=np.ndarray)

# The rotation of a panorama whose pose gives none: upright, with its front looking along +y.
UPRIGHT = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_TALLEST_TRIPOD_M = 2.0


class GraphInPieces(InputError):
    """A graph that is not connected. Each way to give a graph has its own `remedy`."""

    def __init__(self, cause: str, remedy: str = "House.from_networkx(graph, largest_piece=True)") -> None:
        super().__init__(f"{cause}; add an edge, or keep the largest piece with {remedy}")
        self.cause = cause

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


class House:
    """A connected graph of viewpoints, and what can be seen from them. Lengths are in metres, and z is up.

    A node is an index, and a viewpoint id is its name: node `i` is `viewpoint_ids[i]`, and `node(id)`
    converts back. Most houses come from `load_split`, `load_houses` or `House.from_networkx`.
    The arrays are read-only, since every episode shares them.

    Args:
        id: the name of the house.
        viewpoint_ids: the names of the places. Those without an edge are dropped, and the rest are sorted.
        positions: where the camera is at each, (viewpoints, 3).
        edges: pairs of indices into `viewpoint_ids` as given.
        scenery: where captions, objects, rooms and floor plans are found on first use.
        rotations: from each panorama's camera axes to the house's, (viewpoints, 3, 3). A singular
            matrix, such as all zeros, stands for an upright panorama.
        heights: of the camera above the ground. The median replaces NaN, and any that is far too tall for a tripod.
    """

    def __init__(
        self,
        id: Id,
        viewpoint_ids: Sequence[Id],
        positions: ArrayLike,
        edges: ArrayLike,
        scenery: Scenery | None = None,
        rotations: ArrayLike | None = None,
        heights: ArrayLike | None = None,
    ) -> None:
        self.id = id_text(id)
        names = [id_text(viewpoint) for viewpoint in viewpoint_ids]
        pairs = _index_pairs(edges, len(names), self.id)
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        kept = sorted(set(pairs.ravel().tolist()), key=names.__getitem__)
        renumbered = np.zeros(len(names), dtype=np.int64)
        renumbered[kept] = np.arange(len(kept))
        ordered = sorted({(min(a, b), max(a, b)) for a, b in renumbered[pairs].tolist()})

        def per_node(name: str, values: ArrayLike, *shape: int) -> NDArray[np.float64]:
            array = np.asarray(values, dtype=np.float64)
            if array.shape not in [(len(names), *shape), (len(names) * math.prod(shape),)]:
                raise InputError(f"house {self.id}: {name} must have shape {(len(names), *shape)}, not {array.shape}")
            return array.reshape(len(names), *shape)[kept]

        self.viewpoint_ids = tuple(names[index] for index in kept)
        self.positions = _read_only(per_node("positions", positions, 3))
        self.edges = _read_only(np.array(ordered, dtype=np.int64).reshape(-1, 2))
        self.rotations = None if rotations is None else _oriented(per_node("rotations", rotations, 3, 3))
        self.heights = None if heights is None else _filled(per_node("heights", heights))
        self._nodes = {viewpoint: node for node, viewpoint in enumerate(self.viewpoint_ids)}
        self._scenery = scenery
        self._check()

    @classmethod
    def from_networkx(
        cls, graph: nx.Graph, id: Id = "house", *, up: str | None = None, largest_piece: bool = False
    ) -> House:
        """A house from a NetworkX graph, whose nodes become viewpoints.

        Each node needs a place in metres: the attributes `x`, `y` and optionally `z`, or a `position`
        (or `pos`) that is a sequence or a mapping of those. A node may also have:

        - `captions` (or `caption`): text, or a list of texts, `Caption`s or (text, heading, elevation);
        - `objects`: a name, or a list of names, `NearbyObject`s or (name, heading, distance);
        - `room`: the kind of room, such as "kitchen".

        A caption or an object may also be a mapping of its fields. Angles are in radians.

        Args:
            graph: the places and the ways between them. Directions and weights of edges are not used.
            id: the name of the house.
            up: the vertical axis, "z" or "y". With "y", as in Habitat, (x, y, z) becomes (x, -z, y).
                The default is "z", unless the edges are level only with y up; then it warns and uses "y".
            largest_piece: if the graph is not connected, keep its largest piece instead of refusing it.
        """
        import networkx as nx

        where = f"house {id_text(id)}"
        if largest_piece and len(graph):
            piece = max(nx.connected_components(graph.to_undirected(as_view=True)), key=len)
            graph = graph.subgraph(piece)
        index = {name: number for number, name in enumerate(graph)}
        edges = np.array([(index[a], index[b]) for a, b in graph.edges()], dtype=np.int64).reshape(-1, 2)
        positions = read_positions(graph.nodes, edges, up, where)
        scenery = read_scenery({id_text(name): graph.nodes[name] for name in graph}, where)
        return cls(id, list(graph), positions, edges, scenery)

    def _check(self) -> None:
        if not 0 < len(self) <= MAX_NODES:
            raise InputError(f"house {self.id} has {len(self)} linked viewpoints; it needs 2 to {MAX_NODES}")
        for node, viewpoint in enumerate(self.viewpoint_ids):
            if self._nodes[viewpoint] != node:
                raise InputError(f"house {self.id}: viewpoint {viewpoint} is listed twice; keep one")
        for name, values in (("position", self.positions), ("rotation", self.rotations), ("height", self.heights)):
            # The bound keeps squared lengths finite too.
            if values is not None and len(wrong := np.argwhere(~(np.abs(values) < 1e9))):
                viewpoint = self.viewpoint_ids[wrong[0, 0]]
                raise InputError(f"house {self.id}: the {name} of {viewpoint} is not finite; correct it")
        reached = set(outward(self.neighbours))
        if len(reached) < len(self):
            apart = [viewpoint for node, viewpoint in enumerate(self.viewpoint_ids) if node not in reached]
            raise GraphInPieces(
                f"house {self.id}: the graph is in pieces, with no path from {self.viewpoint_ids[0]} to "
                f"{', '.join(apart[:5])}{f' and {len(apart) - 5} more' if apart[5:] else ''}"
            )

    def __len__(self) -> int:
        return len(self.viewpoint_ids)

    def __contains__(self, viewpoint_id: object) -> bool:
        return viewpoint_id in self._nodes or id_text(viewpoint_id) in self._nodes

    def __repr__(self) -> str:
        return f"House({self.id!r}, {len(self)} nodes)"

    def __deepcopy__(self, memo: object) -> House:
        # Gymnasium copies an environment's keywords. A house never changes, and a copy would not share its cache.
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        graph = self.id, self.viewpoint_ids, self.positions, self.edges
        return House, (*graph, self._scenery, self.rotations, self.heights)

    def node(self, viewpoint_id: Id) -> int:
        """The node that has this viewpoint id."""
        try:
            return self._nodes[id_text(viewpoint_id)]
        except KeyError:
            raise InputError(f"viewpoint {viewpoint_id!r} is not a node of house {self.id}") from None

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        """For each node, the nodes that share an edge with it."""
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
        """The largest of `distances`."""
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
        """The nodes from `start` to `end`, both included."""
        import networkx as nx

        path = nx.shortest_path(self.graph, self.viewpoint_ids[start], self.viewpoint_ids[end], "weight")
        return [self._nodes[viewpoint] for viewpoint in path]

    @cached_property
    def ground(self) -> NDArray[np.float64]:
        """The height of the ground under each node: z minus the camera's height, or z where that is unknown."""
        return _read_only(self.positions[:, 2] - (0.0 if self.heights is None else self.heights))

    def rise(self, start: Nodes, end: Nodes) -> NDArray[np.float64]:
        """Metres that one climbs from node `start` to node `end`, negative downward. Either may be an array of nodes.

        It is the change in `ground`, unless the camera shows that change to be an error of measurement.
        """
        return rises(self.ground, self.positions[:, 2], start, end)

    @cached_property
    def stairs(self) -> NDArray[np.bool_]:
        """For each of `edges`, whether it climbs or descends."""
        return _read_only(np.abs(self.rise(*self.edges.T)) > LEVEL_M)

    @cached_property
    def floors(self) -> NDArray[np.int64]:
        """Each node's floor, from 0. It comes from the floor plans if there are any, and otherwise from `ground`."""
        plans = self.floor_plans
        return _read_only(plans.floors if plans else infer_floors(self.ground, self.edges))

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

    @property
    @per_house
    def floor_plans(self) -> FloorPlans | None:
        """A top-down picture of each floor, and where the nodes are on them."""
        return self._scenery.floor_plans(self.viewpoint_ids) if self._scenery else None


def _index_pairs(edges: ArrayLike, count: int, house_id: str) -> NDArray[np.int64]:
    pairs = np.asarray(edges)
    if not pairs.size:
        return np.empty((0, 2), np.int64)
    # Reshaping would misread an edge index of shape (2, edges), or an adjacency matrix.
    are_pairs = pairs.shape[1:] == (2,) and pairs.dtype.kind in "iuf"
    if not (are_pairs and ((pairs >= 0) & (pairs < count) & (pairs % 1 == 0)).all()):
        raise InputError(
            f"house {house_id}: edges must be pairs of indices from 0 to {count - 1}, with shape (edges, 2)"
        )
    return pairs.astype(np.int64)


def _oriented(rotations: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """Rotations with the singular ones made upright, or None if they are then all upright."""
    with np.errstate(all="ignore"):
        singular = np.isfinite(rotations).all(axis=(1, 2)) & (np.abs(np.linalg.det(rotations)) < 1e-6)
    rotations[singular] = UPRIGHT
    return None if (rotations == UPRIGHT).all() else _read_only(rotations)


def _filled(heights: NDArray[np.float64]) -> NDArray[np.float64] | None:
    unknown = np.isnan(heights)
    if unknown.all():
        return None
    typical = statistics.median(heights[~unknown].tolist())
    # A few of Matterport's heights are up to 8 m, which would put their nodes on a lower floor.
    unknown |= np.isfinite(heights) & (heights > max(_TALLEST_TRIPOD_M, typical + 0.5))
    heights[unknown] = typical
    return _read_only(heights)


def _read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array
