import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from led_env import Episode, House, InputError, load_houses, load_split
from led_env.builtin import generate_house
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


def test_a_low_tripod_is_not_a_staircase(own_data):
    def lower(graph):
        for number, viewpoint in enumerate(graph):
            viewpoint["pose"][11] = viewpoint["height"] = 0.9 if number == 2 else 1.5
        del graph[4]["height"]

    edit_json(own_data / "connectivity/h8_connectivity.json", lower)
    house = pickle.loads(pickle.dumps(load_houses(own_data)["h8"]))
    assert sorted(set(house.positions[:, 2])) == [0.9, 1.5] and not house.ground.any() and not house.stairs.any()


@pytest.mark.parametrize(
    ("z", "height", "rise"),
    [(1.7, 1.2, 0.5), (0.9, 1.5, -0.6), (1.5, 0.9, 0), (1.52, 4.5, 0)],
    ids=["a step up with a lower tripod", "a step down", "a height that is too low", "a height that is far too tall"],
)
def test_a_rise_is_the_grounds_if_the_camera_follows_it(z, height, rise):
    house = House("h", "abc", [(0, 0, 1.5), (1, 0, 1.5), (2, 0, z)], [(0, 1), (1, 2)], heights=[1.5, 1.5, height])
    assert house.rise(1, 2) == pytest.approx(rise, abs=0.03) and house.rise(2, 1) == -house.rise(1, 2)
    assert house.stairs.tolist() == [False, bool(rise)] and house.ground.min() > -1


def test_without_heights_the_ground_is_z():
    house = House("h", "abc", [(0, 0, 1), (1, 0, 1), (2, 0, 2)], [(0, 1), (1, 2)])
    assert house.ground.tolist() == [1, 1, 2] and house.stairs.tolist() == [False, True]


def test_a_rotation_of_zeros_is_upright():
    turned = np.eye(3)[[1, 2, 0]]
    house = House("h", "ab", np.eye(3)[:2], [(0, 1)], rotations=[np.zeros((3, 3)), turned])
    assert house.rotations.tolist() == [[[1, 0, 0], [0, 0, 1], [0, -1, 0]], turned.tolist()]


def test_arrays_that_do_not_fit_the_viewpoints_are_refused():
    with pytest.raises(InputError, match=r"positions must have shape \(3, 3\)"):
        House("h", "abc", [(0, 0), (1, 0), (2, 0)], [(0, 1)])
    with pytest.raises(InputError, match="indices from 0 to 2"):
        House("h", "abc", np.eye(3), [(0, -1)])


def test_splits_and_houses_are_collections(data):
    split = load_split(data)
    assert len(split) == 16 and list(split) == split.episodes and split[0] is split["2000"] and split[-1].id == "2015"
    assert split[0] in split and 2000 in split and "1" not in split
    assert (len(split[:3]), split[:3].houses.ids, split[:3].name) == (3, ("h7",), "part of valUnseen")
    assert split.houses["h8"] is split.houses[1] is split.houses[np.int64(-1)]
    assert "h8" in split.houses and split.houses[0] in split.houses and "h0" not in split.houses
    with pytest.raises(InputError, match="no house 'h0'"):
        split.houses["h0"]


def test_keywords_apply_to_a_loaded_split_too(data, own_data):
    split = load_split(data)
    assert load_split(split=split) is split and load_split(split=split, houses="h8").houses.ids == ("h8",)
    assert load_split(own_data, split).data == str(own_data)
    assert len(load_split(load_houses(data, "h8"))) == 8


@pytest.mark.parametrize("number", [int, float, np.int64, np.float64, str])
def test_ids_may_be_numbers_everywhere(number):
    house = House(number(5), [number(1), number(2)], np.eye(3)[:2], [(0, 1)])
    episode = Episode(number(9), number(5), ["q", "a"], number(2), [[number(1), number(2)]])
    assert episode == Episode("9", "5", ("q", "a"), "2", (("1", "2"),))
    split = load_split(house, [episode], houses=number(5))
    assert split.house_of(episode) is split.houses.by_id(number(5)) is house and split.number(number(9)) == 0
    assert house.node(number(2)) == 1 and number(2) in house


@pytest.mark.parametrize(
    ("load", "cause"),
    [
        (lambda: load_houses([line_house(), line_house((1, 1))]), "two of the given houses have the id 'line'"),
        (lambda: load_houses(nx.path_graph(2)), "not Graph; House.from_networkx"),
        (lambda: load_houses(line_house(), []), "empty"),
        (lambda: Episode("1", "line", "by the fridge"), "one string"),
        (lambda: Episode("1", "line", ("q", "a"), "b", ("a", "b")), "one list of viewpoints for each round"),
        (lambda: load_split(line_house(), [Episode("1", "line", ("q", "a"), "b", [["a"], ["b"]])]), "walk .* has 2"),
        (lambda: load_split(line_house(), [Episode("1", "line", ("q", None))]), "must be text"),
        (lambda: load_split(line_house(), [Episode("1", "line", ("q", "a"), target="end")]), "target must be"),
        (lambda: load_split(line_house(), [{"episodeId": 1}]), "not dict"),
    ],
)
def test_python_input_that_would_be_misread_is_refused(load, cause):
    with pytest.raises(InputError, match=cause):
        load()


def test_the_real_stairs_are_where_the_rooms_are_labelled_stairs(real_data):
    houses = [house for house in load_houses(real_data) if house.rooms]
    labelled = np.concatenate([(np.array(house.rooms) == "stairs")[house.edges].any(axis=1) for house in houses])

    def precision(climbing):
        return labelled[np.concatenate([climbing(house) for house in houses])].mean()

    by_camera = precision(lambda house: np.ptp(house.positions[house.edges, 2], axis=1) > 0.35)
    by_ground_alone = precision(lambda house: np.ptp(house.ground[house.edges], axis=1) > 0.35)
    assert precision(lambda house: house.stairs) > max(by_camera, by_ground_alone) + 0.05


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
        (lambda graph: graph[2].update(height=1e999), "height of"),
        (lambda graph: graph[2].update(neighbours=[8]), "indices from 0 to 7"),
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
    sizes = [len(house) for house in load_houses(real_data)]
    assert (len(sizes), sum(sizes), max(sizes), round(np.mean(sizes), 2)) == (90, 10_559, 345, 117.32)


@pytest.mark.parametrize(("name", "expected"), [("valSeen", 21.55), ("valUnseen", 19.01)])
def test_the_expected_error_of_a_random_real_node(real_data, name, expected):
    split = load_split(real_data, name)
    errors = [
        (house := split.house_of(episode)).distances[house.node(episode.answer)].mean() for episode in split.episodes
    ]
    assert np.mean(errors) == pytest.approx(expected, abs=0.005)
