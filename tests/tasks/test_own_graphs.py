"""Connectivity files that do not come from Matterport: in pieces, or with y up."""

import json
import shlex

import networkx as nx
import numpy as np
import pytest

from led_env import load_houses


def write_graph(folder, graph, positions):
    records = []
    for node in graph:
        pose = np.eye(4)
        pose[:3, 3] = positions[node]
        links = [graph.has_edge(node, other) for other in graph]
        records.append({"image_id": str(node), "pose": pose.ravel().tolist(), "included": True, "unobstructed": links})
    path = folder / "connectivity/flat_connectivity.json"
    path.parent.mkdir()
    path.write_text(json.dumps(records))
    return path


@pytest.mark.parametrize(("choice", "kept"), [((), ("a", "b", "c")), (("--with", "x"), ("x", "y"))])
def test_the_command_that_the_error_names_keeps_one_piece(led, tmp_path, choice, kept):
    graph = nx.Graph(["xy", "ab", "bc"])
    path = write_graph(tmp_path, graph, {node: (3 * number, 0, 0) for number, node in enumerate(graph)})
    command = shlex.split(led.refuses("locate", "a bed", "--data", tmp_path, "--locator", "center").split("`")[1])
    assert "no viewpoint 'z'" in led.refuses(*command[1:], "--with", "z")
    led(*command[1:], *choice)
    assert load_houses(tmp_path)[0].viewpoint_ids == kept and len(json.loads(path.read_text())) == 5


def test_a_graph_with_y_up_has_one_floor_unless_the_file_says_that_z_is_up(tmp_path):
    graph = nx.grid_2d_graph(4, 4)
    path = write_graph(tmp_path, graph, {(x, z): (2 * x, 1.5, 2 * z) for x, z in graph})
    with pytest.warns(UserWarning, match="y was taken as up"):
        house = load_houses(tmp_path)[0]
    assert not house.floors.any() and not house.stairs.any() and house.diameter == 12 and house.rotations is None
    path.write_text(path.read_text().replace("{", '{"formatVersion": 1, ', 1))
    assert load_houses(tmp_path)[0].floors.max() == 3


def test_a_spreadsheet_without_links_that_may_have_y_up_gets_a_hint(led, tmp_path):
    rows = "".join(f"p{x}{z},{2 * x},1.5,{2 * z}\n" for x in range(3) for z in range(3))
    (tmp_path / "flat.csv").write_text(f"id,x,y,z\n{rows}")
    assert "--up y" in led.run("data", "import", "building", tmp_path / "flat.csv", "--out", tmp_path / "out").err
