"""The house index, against its definitions in dense arrays."""

import math

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from led_agents.inputs import HouseInputs, open_features
from led_agents.networks.house_index import graph
from led_agents.networks.house_index.graph import linked_pairs, nearby_pairs, shape_features
from led_agents.networks.house_index.labels import label_features, label_views, room_mean, room_numbers
from led_agents.networks.house_index.matrices import SparseMatrix, as_matrix
from led_agents.networks.house_index.words import caption_views
from led_agents.networks.ledbert import word_regions
from led_agents.networks.ledbert.config import WHOLE_HOUSE_M
from led_agents.networks.ledbert.panoramas import panoramas
from led_agents.networks.ledbert.word_regions import choose_words
from led_agents.networks.matcher.house_index import index_house
from led_agents.tokens import DialogTokenizer
from led_env import House
from led_env.builtin import generate_house
from led_env.houses.cache import size_of
from led_env.houses.scenery import Caption, NearbyObject
from samples import line_house

CPU = torch.device("cpu")


def inputs_of(house):
    texts = sorted({caption.text for captions in house.captions for caption in captions})
    return HouseInputs(house, DialogTokenizer.of_words(texts, min_count=1), open_features(None, "hashed-words"))


@given(st.integers(0, 99), st.integers(1, 30), st.integers(1, 30), st.sampled_from([0, 0.05, 0.5]))
def test_a_matrix_multiplies_like_a_dense_one_gradients_included(seed, rows, columns, density):
    values = sparse.random_array((rows, columns), density=density, format="csr", rng=seed)
    x = torch.randn(columns, 3, generator=torch.Generator().manual_seed(seed), requires_grad=True)
    products = [matrix @ x for matrix in (torch.tensor(values.toarray()).float(), SparseMatrix(values, CPU))]
    torch.testing.assert_close(products[1], products[0])
    torch.testing.assert_close(as_matrix(values, CPU) @ x, products[0])
    torch.testing.assert_close(*(torch.autograd.grad(product.square().sum(), x) for product in products))


@pytest.mark.parametrize("size", [2, 30, 200])
def test_blurs_and_shape_features_follow_their_dense_definitions(monkeypatch, size):
    monkeypatch.setattr(graph, "_BLOCK", 1000)
    house = generate_house(size, size)
    distances, nearby = house.distances, nearby_pairs(house)
    for radius in graph.BLUR_METRES:
        weights = np.exp(-((distances / radius) ** 2)) * (distances < 3 * radius)
        blur = nearby.mean_matrix(nearby.blur(radius)).toarray()
        assert np.allclose(blur, weights / weights.sum(axis=1, keepdims=True), atol=1e-6)
    features = shape_features(house, linked_pairs(house), nearby)
    rise = house.positions[None, :, 2] - house.positions[:, None, 2]
    assert np.allclose(features[:, 0], np.log(list(map(len, house.neighbours))) - 1.2)
    assert np.allclose(features[:, 5:7].T, [(rise < -1.5).mean(axis=1), (rise > 1.5).mean(axis=1)])
    assert np.allclose(features[:, 12], np.log((distances < 6).sum(axis=1)) - 2.7)


def test_context_tokens_follow_their_dense_definition():
    inputs = inputs_of(generate_house(0, 150))
    features, *_ = panoramas(inputs, (2.0, WHOLE_HOUSE_M))
    regions = inputs.regions.features - inputs.regions.features.mean(dim=(0, 1))
    means, distances = regions.mean(dim=1), inputs.tensor(inputs.house.distances)
    around = [(-((distances / metres) ** 2)).softmax(dim=1) @ means for metres in (2.0, WHOLE_HOUSE_M)]
    torch.testing.assert_close(features, torch.cat([torch.stack([means, *around], dim=1), regions], dim=1))
    assert torch.equal(panoramas(inputs, (2.0, WHOLE_HOUSE_M), slice(7, 9))[0], features[7:9])


def test_the_index_grows_in_proportion_to_the_house():
    def corridor(nodes):
        path = nx.path_graph(nodes)
        for node in path:
            path.nodes[node].update(position=(2 * node, 0), captions=[f"a door {node}", "a white wall"])
        return size_of(index_house(inputs_of(House.from_networkx(path)), (), False))

    assert corridor(1200) < 4.5 * corridor(300)


def test_a_neighbour_shows_a_node_what_it_sees_towards_it():
    def towards(house, guess_headings):
        inputs = inputs_of(house)
        rows = caption_views(inputs, guess_headings).toarray()[-len(house) :]
        return [{text for text, weight in zip(inputs.caption_tokens, row, strict=True) if weight} for row in rows]

    facing = [Caption("east", math.pi / 2), Caption("west", -math.pi / 2), Caption("ceiling", math.pi / 2, 0.5)]
    for guess_headings in (False, True):
        assert towards(line_house(captions=[[], facing, []]), guess_headings) == [{"west"}, set(), {"east"}]
    without_headings = line_house(captions=[[], "bed", []])
    assert towards(without_headings, False) == [set(), set(), set()]
    assert towards(without_headings, True) == [{"bed"}, set(), {"bed"}]


def test_an_object_counts_once_and_more_when_it_is_near():
    objects = [[NearbyObject("bed", 0.0, 1.0), NearbyObject("bed", 0.8, 1.0)], [NearbyObject("bed", 0.0, 2.0)]]
    names, views = label_views(objects, [None, "laundryroom"])
    near, counted, rooms = views.toarray().reshape(3, 2, 2)
    assert names == ["bed", "laundry room"] and near[0, 0] > 5 * near[1, 0] > 0
    assert counted.tolist() == [[1, 0], [1, 0]] and rooms.tolist() == [[0, 0], [0, 3]]


def test_a_room_is_a_connected_set_of_nodes_with_one_label():
    house = line_house([1.0] * 5)
    numbers, nearby = room_numbers(house, ["hall", "hall", "hall", "bath", "hall", None]), nearby_pairs(house)
    mean = room_mean(numbers, nearby).toarray()
    assert np.allclose(mean[0], [1 / 3] * 3 + [0] * 3) and mean[4, 4] == 1 and mean[5].all()
    features = label_features(house, [()] * 6, numbers, linked_pairs(house), nearby)
    assert features[:3, 3].argmin() == 1 and features[:3, 6].tolist() == [0, 0, 1] and not features[5].any()


def test_a_nodes_word_regions_are_its_rarest_words():
    inputs = inputs_of(line_house([30.0] * 3, captions=["wall piano", "wall", "wall", "wall door"]))
    found, piano, wall = choose_words(inputs, (), 3), inputs.tokenizer.id("piano"), inputs.tokenizer.id("wall")
    assert found.words[found.chosen[0, :2]].tolist() == [piano, wall]
    level, rarity = found.measures[0, :2, 1], found.measures[0, :2, -1]
    assert level[0] > level[1] and rarity[0] > rarity[1]


def test_word_regions_do_not_depend_on_the_size_of_a_block(monkeypatch):
    inputs = inputs_of(generate_house(0, 40))
    whole = choose_words(inputs, (), 20)
    monkeypatch.setattr(word_regions, "_BLOCK_NODES", 7)
    torch.testing.assert_close(choose_words(inputs, (), 20), whole)
