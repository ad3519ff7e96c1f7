"""The places of a building, from a CSV, GraphML or node-link JSON file.

Every reader returns a graph for `House.from_networkx`, whose nodes also have `photos`.
"""

import io
import math
import re
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import msgspec
import networkx as nx

from led_env import Caption, InputError
from led_env.files import parse, read_bytes, read_json
from led_env.ids import id_text
from led_tasks.data.building.sheet import Row, read_rows

_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


class Photo(NamedTuple):
    file: Path
    heading: float  # of the picture's centre, in radians


def read_places(path: Path, up: str | None) -> nx.Graph:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _SPREADSHEETS:
        raise InputError(f'{path}: save this spreadsheet as "CSV UTF-8", and import that file')
    if suffix in (".graphml", ".xml"):
        graph = _read_graphml(path)
    else:
        graph = _read_node_link(path) if suffix == ".json" else _read_csv(path, up)
    if len(graph) < 2:
        raise InputError(f"{path}: a building needs at least 2 places, and this has {len(graph)}")
    return graph


def _read_csv(path: Path, up: str | None) -> nx.Graph:
    graph, rows = nx.Graph(), read_rows(path)
    for row in rows:
        _add_row(graph, row, path.parent, "xz" if up == "y" else "xy")
    for row in rows:
        name = _id(row.texts["id"])
        graph.add_edges_from((name, other) for other in _neighbours(row, graph) if other != name)
    return graph


def _id(text: str) -> str:
    """Data frames write 12 as 12.0. A room number such as 1.10 stays as it is."""
    return text.removesuffix(".0") if re.fullmatch(r"\d+\.0", text) else text


def _add_row(graph: nx.Graph, row: Row, folder: Path, level_axes: str) -> None:
    if "id" not in row.texts:
        raise InputError(f"{row.where} has no id; name the place, or repeat its id to add a caption or a photo")
    name = _id(row.texts["id"])
    fixed = {key: value for key, value in (row.texts | row.numbers).items() if key in ("x", "y", "z", "room")}
    if name not in graph:
        graph.add_node(name, captions=[], photos=[])
    place = graph.nodes[name]
    for key, value in fixed.items():
        if place.setdefault(key, value) != value:
            raise InputError(
                f"{row.where}: {key} of {name!r} is {value!r}, but {place[key]!r} on an earlier line; "
                "give each place its own id"
            )
    missing = [axis for axis in level_axes if axis not in place]
    if missing:
        raise InputError(f"{row.where}: {name!r} has no {missing[0]}; give it in metres on the place's first row")
    heading = math.radians(row.numbers.get("heading", 0) % 360)
    if "caption" in row.texts:
        place["captions"].append(Caption(row.texts["caption"], heading))
    if "photo" in row.texts:
        place["photos"].append(_photo(row.texts["photo"], heading, folder, row.where))


def _neighbours(row: Row, graph: nx.Graph) -> list[str]:
    """Ids are separated by spaces. Commas or semicolons also serve, and let an id hold spaces."""
    parts = [part.strip() for part in re.split("[,;]", row.texts.get("neighbours", ""))]
    names = [_id(name) for part in parts for name in ([part] if part in graph else part.split())]
    unknown = [name for name in names if name not in graph]
    if unknown:
        raise InputError(
            f"{row.where}: the neighbour {unknown[0]!r} is not the id of any place; "
            "correct it, and separate ids that hold spaces with commas"
        )
    return names


def _photo(name: str, heading: float, folder: Path, where: str) -> Photo:
    file = folder / Path(name.replace("\\", "/")).expanduser()
    if not file.is_file():
        raise InputError(f"{where}: there is no photo {file}; give its path from the folder {folder}")
    return Photo(file, heading)


class _Link(msgspec.Struct):
    source: Any
    target: Any


class _NodeLink(msgspec.Struct):
    nodes: list[dict[str, Any]]
    edges: list[_Link] = []
    links: list[_Link] = []  # their name before NetworkX 3.6, and in D3


class _Seen(msgspec.Struct):
    photo: str | list[str] | None = None
    heading: float | None = None


def _read_node_link(path: Path) -> nx.Graph:
    content, graph = read_json(path, _NodeLink), nx.Graph()
    for number, attributes in enumerate(content.nodes):
        name = id_text(attributes.get("id", number))
        if name in graph:
            raise InputError(f"{path}: two nodes have the id {name!r}; give each its own")
        graph.add_nodes_from([(name, _with_photos(attributes, path, name))])
    for link in content.edges + content.links:
        ends = id_text(link.source), id_text(link.target)
        if not all(end in graph for end in ends):
            raise InputError(f"{path}: the link from {ends[0]!r} to {ends[1]!r} names a node that is not listed")
        graph.add_edge(*ends)
    return graph


def _read_graphml(path: Path) -> nx.Graph:
    content = read_bytes(path)
    try:
        read = nx.read_graphml(io.BytesIO(content))
    except (ParseError, nx.NetworkXError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not valid GraphML ({error}); save it again") from None
    graph, defaults = nx.Graph(), read.graph["node_default"]
    graph.add_nodes_from((name, _with_photos(defaults | given, path, name)) for name, given in read.nodes(data=True))
    graph.add_edges_from(read.edges())
    return graph


def _with_photos(attributes: dict[str, Any], path: Path, name: str) -> dict[str, Any]:
    """`photo` and `heading` mean what they do in a CSV file."""
    where = f"{path}: node {name!r}"
    seen = parse(attributes, _Seen, where)
    heading = math.radians((seen.heading or 0) % 360)
    files = seen.photo if isinstance(seen.photo, list) else [seen.photo]
    attributes = attributes | {"photos": [_photo(file, heading, path.parent, where) for file in files if file]}
    if isinstance(caption := attributes.get("caption"), str) and caption.strip():
        attributes["caption"] = Caption(caption, heading)
    return attributes
