"""Keeping one piece of a connectivity file whose graph is not connected."""

from pathlib import Path

import networkx as nx

from led_env import InputError
from led_env.data.folder import edges_of, read_viewpoints
from led_env.files import read_json, write_json
from led_env.ids import id_text


def keep_piece(path: Path, viewpoint: str | None = None) -> list[str]:
    """Keep the piece that holds `viewpoint`, or else the largest. Return the ids of the viewpoints left out.

    Those only get `"included": false`, so the file loses nothing.
    """
    viewpoints = read_viewpoints(path)
    ids = [id_text(found.image_id) for found in viewpoints]
    graph = nx.Graph([(a, b) for a, b in edges_of(viewpoints).tolist() if a != b])
    pieces = [piece for piece in nx.connected_components(graph) if viewpoint in (None, *(ids[at] for at in piece))]
    if not pieces:
        wanted = "viewpoint" if viewpoint is None else f"viewpoint {viewpoint!r}"
        raise InputError(f"{path} has no {wanted} that is included and has an edge")
    left_out = sorted(set(graph) - max(pieces, key=len))
    if left_out:
        records = read_json(path, list[dict])
        for index in left_out:
            records[index]["included"] = False
        write_json(path, records)
    return [ids[index] for index in left_out]
