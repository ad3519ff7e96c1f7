import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from led_env import House, InputError, load_split
from led_env.builtin import generate_house
from led_env.data.splits import Houses, open_source
from led_env.houses.floors import infer_floors
from samples import edit_json, line_house

houses = st.builds(generate_house, st.integers(0, 10_000), st.integers(2, 150))


def test_distances_follow_edges_not_straight_lines():
    graph = nx.Graph([("c", "b"), ("b", "a")])
    graph.add_node("alone")
    nx.set_node_attributes(graph, {"a": (0, 0), "b": (3, 0), "c": (3, 4), "alone": (9, 9)}, "pos")
    house = House.from_networkx(graph)
    assert house.viewpoint_ids == ("a", "b", "c")
    assert house.distances.tolist() == [[0, 3, 7], [3, 0, 4], [7, 4, 0]]
    assert house.shortest_path(0, 2) == [0, 1, 2]


def test_two_viewpoints_in_one_place_are_still_linked():
    assert line_house((0.0, 2.0)).distances[0].tolist() == [0, 0, 2]


@given(houses)
def test_the_error_is_a_metric(house):
    d = house.distances
    assert np.allclose(d, d.T) and ((d == 0) == np.eye(len(house))).all()
    assert (d[:, None] <= d[:, :, None] + d[None] + 1e-9).all()
    expected = nx.single_source_dijkstra_path_length(house.graph, house.viewpoint_ids[0])
    assert np.allclose(d[0], [expected[viewpoint] for viewpoint in house.viewpoint_ids])


@given(st.integers(0, 1000), st.integers(2, 400))
def test_generated_houses_have_the_size_asked_and_repeat(seed, size):
    house, again = generate_house(seed, size), generate_house(seed, size)
    assert len(house) == size and house.viewpoint_ids == again.viewpoint_ids
    assert house.captions[0] == again.captions[0] and len(house.captions[0]) == 24


def test_a_house_pickles_and_stays_read_only():
    house = pickle.loads(pickle.dumps(generate_house(0, 20)))
    assert house.captions == generate_house(0, 20).captions
    with pytest.raises(ValueError, match="read-only"):
        house.distances[0, 0] = 1


def test_floors_are_inferred_from_heights():
    house = generate_house(3, 200)
    inferred, drawn = infer_floors(house.ground, house.edges), house.floor_plans.floors
    in_rooms = np.array(house.rooms) != "stairs"
    assert drawn.max() > 0 and (inferred == drawn)[in_rooms].all()


def test_a_split_level_shares_its_floor():
    heights = [0, 0, 0, 0.8, 0.8, 0.8, 2.0, 3.4, 3.4, 3.4]
    positions = np.array([(x, 0, z) for x, z in enumerate(heights)])
    floors = infer_floors(positions[:, 2], np.array([(node, node + 1) for node in range(9)]))
    assert floors[:6].tolist() == [0] * 6 and floors[7:].tolist() == [1] * 3


def test_a_folder_gives_back_the_house_that_was_written(data):
    read, made = load_split(data).houses[0], generate_house("h7", 64)
    assert np.allclose(read.distances, made.distances) and read.rooms == made.rooms
    assert [c.text for c in read.captions[5]] == [c.text for c in made.captions[5]]
    assert np.allclose([c[1:] for c in read.captions[5]], [c[1:] for c in made.captions[5]])
    assert (read.floor_plans.images[1] == made.floor_plans.images[1]).all()


def _cut_in_two(graph):
    for number, viewpoint in enumerate(graph):
        viewpoint["unobstructed"] = [other == number ^ 1 for other in range(len(graph))]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda graph: graph[2]["pose"].__setitem__(3, float("nan")), "not finite"),
        (lambda graph: graph[2]["pose"].__setitem__(0, float("nan")), "rotation of"),
        (lambda graph: graph[2].update(image_id=graph[1]["image_id"]), "listed twice"),
        (lambda graph: graph[2].update(unobstructed=[True]), "flags"),
        (lambda graph: graph[2].update(pose=[1, 2]), r"\$\[2\].pose"),
        (_cut_in_two, "in pieces"),
    ],
)
def test_bad_graphs_are_refused(own_data, change, cause):
    edit_json(own_data / "connectivity/h8_connectivity.json", change)
    with pytest.raises(InputError, match=f"h8_connectivity.json.*{cause}"):
        load_split(own_data, houses="h8").houses[0]


def test_a_graph_needs_positions_and_has_a_limit():
    with pytest.raises(InputError, match="node 0 needs position"):
        House.from_networkx(nx.path_graph(2))
    with pytest.raises(InputError, match="10000"):
        House("huge", list(map(str, range(10_002))), np.zeros((10_002, 3)), [(n, n + 1) for n in range(10_001)])


def test_the_real_graphs_are_the_papers(real_data):
    sizes = [len(house) for house in Houses.select(open_source(real_data), None)]
    assert (len(sizes), sum(sizes), max(sizes), round(np.mean(sizes), 2)) == (90, 10_559, 345, 117.32)


@pytest.mark.parametrize(("name", "expected"), [("valSeen", 21.55), ("valUnseen", 19.01)])
def test_the_expected_error_of_a_random_real_node(real_data, name, expected):
    split = load_split(real_data, name)
    errors = [
        (house := split.house_of(episode)).distances[house.node(episode.answer)].mean() for episode in split.episodes
    ]
    assert np.mean(errors) == pytest.approx(expected, abs=0.005)
