"""Houses from NetworkX graphs, and houses saved into data folders."""

import json
import math
import warnings

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from led_env import Caption, House, InputError, NearbyObject, load_houses, save_house
from led_env.builtin import generate_house
from samples import edit_json, line_house


def path_with(attributes):
    graph = nx.path_graph(3)
    for node in graph:
        graph.nodes[node].update(attributes(3.0 * node))
    return graph


@pytest.mark.parametrize(
    "attributes",
    [
        lambda x: {"x": x, "y": 1},
        lambda x: {"x": str(x), "y": "1", "z": "0"},
        lambda x: {"position": {"x": x, "y": 1, "z": 0}},
        lambda x: {"pos": np.array([x, 1])},
        lambda x: {"pos": f"{x},1"},
    ],
)
def test_positions_in_each_form(attributes):
    assert House.from_networkx(path_with(attributes)).positions.tolist() == [[0, 1, 0], [3, 1, 0], [6, 1, 0]]


@pytest.mark.parametrize("attributes", [{"x": 1}, {"x": "left", "y": 0}, {"x": math.nan, "y": 0}, {"pos": [1] * 4}])
def test_a_bad_position_names_its_node(attributes):
    with pytest.raises(InputError, match="node 0 needs position"):
        House.from_networkx(path_with(lambda _: attributes))


def test_a_level_floor_with_y_up_is_one_floor():
    graph = nx.grid_2d_graph(4, 4)
    nx.set_node_attributes(graph, {(i, j): (3 * i, 1.5, -3 * j) for i, j in graph}, "position")
    with pytest.warns(UserWarning, match="y was taken as up"):
        guessed = House.from_networkx(graph)
    told = House.from_networkx(graph, up="y")
    assert told.positions[told.node((1, 2))].tolist() == [3, 6, 1.5] and (guessed.positions == told.positions).all()
    assert not told.floors.any() and House.from_networkx(graph, up="z").floors.max() == 3
    with pytest.raises(InputError, match="x and z"):
        House.from_networkx(path_with(lambda x: {"x": x, "y": 1}), up="y")


def test_a_house_with_stairs_is_not_taken_for_one_with_y_up():
    house = generate_house(3, 200)
    with warnings.catch_warnings(action="error"):
        assert (House.from_networkx(house.graph).positions == house.positions).all()


def test_the_largest_piece_is_kept_on_request():
    graph = nx.DiGraph([("x", "y"), ("a", "b"), ("c", "b")])
    nx.set_node_attributes(graph, {name: (x, 0) for x, name in enumerate(graph)}, "pos")
    with pytest.raises(InputError, match=r"from a to x, y.*largest_piece"):
        House.from_networkx(graph)
    assert House.from_networkx(graph, largest_piece=True).viewpoint_ids == ("a", "b", "c")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("bed", ("bed", 0, 1)),
        (["bed"], ("bed", 0, 1)),
        (NearbyObject("sofa", 1, 2), ("sofa", 1, 2)),
        ([["sofa", 1, 2]], ("sofa", 1, 2)),
        ([{"name": "sofa", "heading": 1, "distance": 2}], ("sofa", 1, 2)),
    ],
)
def test_objects_in_each_form(given, expected):
    assert House.from_networkx(path_with(lambda x: {"pos": (x, 0), "objects": given})).objects[0] == [expected]


@pytest.mark.parametrize(
    "scenery", [{"objects": [("bed", "left", 1)]}, {"objects": [{"label": "bed"}]}, {"captions": [3]}, {"room": 4}]
)
def test_scenery_of_another_form_is_refused(scenery):
    with pytest.raises(InputError, match="node '0'"):
        House.from_networkx(path_with(lambda x: {"pos": (x, 0)} | scenery))


def test_empty_cells_of_a_data_frame_are_no_scenery():
    house = House.from_networkx(path_with(lambda x: {"pos": (x, 0), "caption": math.nan, "room": math.nan}))
    assert house.captions is house.rooms is None


def described(house):
    arrays = [house.positions, house.edges, house.ground, house.floors, house.rotations]
    scenery = [column and list(map(list, column)) for column in (house.captions, house.objects)]
    rooms = house.rooms and list(house.rooms)
    return house.id, house.viewpoint_ids, [np.asarray(array).tolist() for array in arrays], scenery, rooms


numbers, texts = st.floats(-7, 7), st.text(min_size=1).filter(str.strip) | st.sampled_from(["down: a\nb", "lamp_2"])


@given(
    st.lists(st.builds(Caption, texts, numbers, numbers), max_size=3),
    st.lists(st.builds(NearbyObject, texts, numbers, numbers), max_size=3),
    st.none() | texts,
)
def test_a_saved_house_reads_back_equal(tmp_path_factory, captions, objects, room):
    graph = path_with(lambda x: {"pos": (x, x / 7, x / 11)})
    graph.nodes[1].update(captions=captions, objects=objects, room=room)
    house, folder = House.from_networkx(graph, "my flat"), tmp_path_factory.mktemp("saved")
    save_house(house, folder)
    assert described(load_houses(folder)["my flat"]) == described(house)


def test_rotations_heights_and_a_large_graph_read_back(tmp_path):
    count, random = 1001, np.random.default_rng(0)
    edges = [(node, node + 1) for node in range(count - 1)]
    extras = {"rotations": random.normal(size=(count, 3, 3)), "heights": random.random(count)}
    house = House(7, range(count), random.random((count, 3)), edges, **extras)
    save_house(house, tmp_path)
    assert described(load_houses(tmp_path)["7"]) == described(house)
    assert (tmp_path / "connectivity/7_connectivity.json").stat().st_size < 1000 * count


def test_adding_a_house_loses_nothing(own_data):
    before, house = [described(house) for house in load_houses(own_data)], generate_house(5, 12, "new")
    save_house(house, own_data)
    *others, added = load_houses(own_data)
    assert [described(other) for other in others] == before and described(added) == described(house)
    assert all(other.floor_plans for other in others)
    assert (added.floor_plans.images[0] == house.floor_plans.images[0]).all()


def test_a_house_is_replaced_only_on_request_and_then_whole(own_data):
    with pytest.raises(InputError, match=r"h8_connectivity\.json exists"):
        save_house(line_house(id="h8"), own_data)
    assert len(load_houses(own_data)["h8"]) == 8
    save_house(line_house(id="h8"), own_data, overwrite=True)
    house = load_houses(own_data)["h8"]
    assert len(house) == 3 and house.captions is house.objects is house.rooms is house.floor_plans is None


@pytest.mark.parametrize("name", ["../out", "a/b", ".hidden", "", "house_pano_info"])
def test_an_id_that_cannot_name_a_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="give it another"):
        save_house(line_house(id=name), tmp_path / "data")
    assert not any(tmp_path.iterdir())


def test_saved_files_carry_a_version(tmp_path):
    save_house(line_house(captions=["a bed"]), tmp_path)
    assert json.loads((tmp_path / "connectivity/line_connectivity.json").read_text())[0]["formatVersion"] == 1
    edit_json(tmp_path / "observations_list/line.json", lambda content: content.update(formatVersion=2))
    with pytest.raises(InputError, match="upgrade led-env"):
        _ = load_houses(tmp_path)[0].captions
