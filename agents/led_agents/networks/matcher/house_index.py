"""What the matcher knows of a house before any weights: where each caption and word is seen, and the graph's shape."""

from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from led_agents.features.captions import require_captions
from led_agents.inputs import HouseInputs
from led_env import House

OUTLOOKS = 4  # a node's views down, level and up, and its neighbours' views towards it
BLUR_METRES = (1.8, 3.5, 7.0)
NUM_PRIORS = 18
PAIR = 1 << 24  # a pair of token ids is `first * PAIR + second`


class HouseIndex(NamedTuple):
    bags: tuple[Tensor, Tensor, Tensor]  # for each outlook of each node: caption numbers, offsets and weights
    first_seen: Tensor  # (2, captions): the node and region at which each distinct caption is first found
    words: Tensor  # (words,), token ids
    word_counts: Tensor  # (outlooks * nodes, words)
    pairs: Tensor  # (pairs,), sorted; the last is a sentinel that no node has
    pair_counts: Tensor  # (pairs, nodes)
    mixers: Tensor  # (4, nodes, nodes): means over each of `BLUR_METRES`, and over neighbours
    priors: Tensor  # (nodes, NUM_PRIORS)


def index_house(inputs: HouseInputs, skip_ids: tuple[int, ...]) -> HouseIndex:
    house, nodes = inputs.house, len(inputs.house)
    numbers = {text: number for number, text in enumerate(inputs.caption_tokens)}
    sightings = [
        (node, region, numbers[caption.text], caption.heading, caption.elevation)
        for node, captions in enumerate(require_captions(house))
        for region, caption in enumerate(captions)
    ]
    node, region, caption, heading, elevation = map(np.array, zip(*sightings, strict=True))
    row = np.sign(elevation).astype(np.int64) + 1
    own = sparse.csr_array((np.ones(len(node)), (row * nodes + node, caption)), shape=(3 * nodes, len(numbers)))
    not_up = row < 2
    towards = _looking_towards(house, node[not_up], heading[not_up]) @ _one_hot(caption[not_up], len(numbers))
    outlooks = sparse.vstack([own, 4 * towards], format="csr")

    texts = inputs.caption_tokens.values()
    text, token = np.repeat(range(len(texts)), list(map(len, texts))), np.fromiter(chain(*texts), np.int64)
    content = ~np.isin(token, skip_ids)
    text, token = text[content], token[content]
    adjacent = text[1:] == text[:-1]
    words, has_word = _vocabulary(token, text, len(numbers))
    pairs, has_pair = _vocabulary((token[:-1] * PAIR + token[1:])[adjacent], text[1:][adjacent], len(numbers))
    pair_counts = (own @ has_pair).toarray().reshape(3, nodes, -1).sum(axis=0).T

    def longs(values: object) -> Tensor:
        return inputs.tensor(values, torch.long)

    first = np.unique(caption, return_index=True)[1]
    return HouseIndex(
        (longs(outlooks.indices), longs(outlooks.indptr[:-1]), inputs.tensor(outlooks.data)),
        longs(np.stack([node[first], region[first]])),
        longs(words),
        inputs.tensor((outlooks @ has_word).toarray()),
        longs(np.append(pairs, PAIR * PAIR)),
        inputs.tensor(np.vstack([pair_counts, np.zeros(nodes)])),
        inputs.tensor(_mixers(house)),
        inputs.tensor(_priors(house)),
    )


def _one_hot(columns: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(columns)), columns, np.arange(len(columns) + 1)), shape=(len(columns), width))


def _vocabulary(terms: np.ndarray, texts: np.ndarray, num_texts: int) -> tuple[np.ndarray, sparse.csr_array]:
    """The distinct terms, and which texts hold each. `texts` says where each of `terms` was found."""
    distinct, columns = np.unique(terms, return_inverse=True)
    counts = sparse.csr_array((np.ones(len(terms)), (texts, columns)), shape=(num_texts, len(distinct)))
    return distinct, counts.sign()


def _looking_towards(house: House, nodes: np.ndarray, headings: np.ndarray) -> sparse.csr_array:
    """(nodes, views): how much each view from a neighbour shows of a node. What it shows stands beside that node."""
    seen, viewer = np.concatenate([house.edges, house.edges[:, ::-1]]).T
    east, north, _ = (house.positions[seen] - house.positions[viewer]).T
    views = _one_hot(nodes, len(house)).T.tocsr()[viewer].tocoo()
    edge, view = views.coords
    aim = np.cos(np.arctan2(east, north)[edge] - headings[view])
    weight = np.exp(4 * (aim - 1) - np.hypot(east, north)[edge] / 2.5)
    shown = sparse.csr_array(
        (weight[aim > 0.3], (seen[edge][aim > 0.3], view[aim > 0.3])), shape=(len(house), len(nodes))
    )
    return sparse.diags_array(2 / (shown.sum(axis=1) + 1e-9)) @ shown


def _adjacency(house: House) -> np.ndarray:
    linked = np.zeros((len(house), len(house)), dtype=np.float32)
    linked[tuple(house.edges.T)] = 1
    return linked + linked.T


def _mixers(house: House) -> np.ndarray:
    distances = house.distances.astype(np.float32)
    # Cut off, since numbers near zero make a CPU's arithmetic crawl.
    weights = [np.exp(-((distances / metres) ** 2)) * (distances < 3 * metres) for metres in BLUR_METRES]
    return np.stack([weight / weight.sum(axis=1, keepdims=True) for weight in (*weights, _adjacency(house))])


def _priors(house: House) -> np.ndarray:
    """What a node's place in the graph says: dead end or hub, which storey, stairs, a large room or a small."""
    linked, distances, positions = _adjacency(house), house.distances, house.positions
    height, degree = positions[:, 2], linked.sum(axis=1)
    rise = height[None] - height[:, None]
    straight = np.sqrt(sum((axis[None] - axis[:, None]) ** 2 for axis in positions.T))
    towards = linked / np.maximum(straight, 1e-3)
    links = sparse.csr_array(linked)
    columns = [
        np.log(degree) - 1.2,
        degree == 1,
        degree == 2,
        np.tanh((height - height.min()) / 3),
        np.tanh((height.max() - height) / 3),
        (rise < -1.5).mean(axis=1),
        (rise > 1.5).mean(axis=1),
        2 * (rise * linked).max(axis=1).clip(0, 1),
        2 * (-rise * linked).max(axis=1).clip(0, 1),
        (straight * linked).sum(axis=1) / degree - 2,
        np.where(linked, straight, np.inf).min(axis=1) - 1.4,
        np.log((distances < 3).sum(axis=1)) - 1.5,
        np.log((distances < 6).sum(axis=1)) - 2.7,
        2 * distances.mean(axis=1) / (distances.mean() + 1e-9) - 2,
        # With all its neighbours to one side, a node is against a wall.
        2 * np.linalg.norm(towards @ positions - towards.sum(axis=1)[:, None] * positions, axis=1) / degree - 1,
        (links @ links).multiply(links).sum(axis=1) / np.maximum(degree * (degree - 1), 1),
        np.log(((straight < 4) & (distances < 1.05 * straight + 0.01)).sum(axis=1)) - 1.5,
        np.full(len(house), min(np.log(len(house)) - 5, 1)),
    ]
    return np.stack(columns, axis=1).clip(-4, 4)
