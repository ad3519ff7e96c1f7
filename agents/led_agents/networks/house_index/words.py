"""The captions' part of the index: how much each node sees of each caption, word and pair of words."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from led_agents.features.captions import require_captions
from led_agents.inputs import HouseInputs
from led_env import House

VIEWS = 4  # a node's own views down, level and up, and then its neighbours' views towards it
OWN_VIEWS = 3
PAIR = 1 << 24  # a pair of token ids is `first * PAIR + second`
_TOWARDS_TOTAL = 8  # the views towards a node weigh as much as the eight of one elevation


class Vocabulary(NamedTuple):
    """The distinct terms of some texts, sorted, and a (texts, terms) matrix that is 1 where a text has a term."""

    terms: np.ndarray
    in_texts: sparse.csr_array


def caption_views(inputs: HouseInputs, guess_headings: bool) -> sparse.csr_array:
    """(VIEWS * nodes, captions): how much each kind of view shows of each of `inputs.caption_tokens`.

    With `guess_headings`, a node whose captions all have the default heading, 0, faces all its neighbours.
    """
    house, nodes = inputs.house, len(inputs.house)
    numbers = {text: number for number, text in enumerate(inputs.caption_tokens)}
    sightings = [
        (node, numbers[caption.text], caption.heading, caption.elevation)
        for node, captions in enumerate(require_captions(house))
        for caption in captions
    ]
    node, caption, heading, elevation = map(np.array, zip(*sightings, strict=True))
    row = np.sign(elevation).astype(np.int64) + 1
    own = sparse.csr_array((np.ones(len(node)), (row * nodes + node, caption)), shape=(OWN_VIEWS * nodes, len(numbers)))
    if guess_headings:
        heading = np.where(np.bincount(node, heading != 0)[node] > 0, heading, np.nan)
    not_up = row < 2
    towards = _looking_towards(house, node[not_up], heading[not_up]) @ _one_hot(caption[not_up], len(numbers))
    return sparse.vstack([own, towards], format="csr")


def own_total(views: sparse.csr_array) -> sparse.csr_array:
    """From (VIEWS * nodes, terms) to (nodes, terms): the sum of each node's own views."""
    nodes = views.shape[0] // VIEWS
    return views[:nodes] + views[nodes : 2 * nodes] + views[2 * nodes : 3 * nodes]


def words_and_pairs(texts: Collection[Sequence[int]], skip_ids: tuple[int, ...]) -> tuple[Vocabulary, Vocabulary]:
    """The tokens of `texts` without `skip_ids`, and the pairs of them that are then adjacent."""
    text = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    token = np.fromiter(chain.from_iterable(texts), np.int64)
    content = ~np.isin(token, skip_ids)
    text, token = text[content], token[content]
    adjacent = text[1:] == text[:-1]
    pairs = token[:-1] * PAIR + token[1:]
    return _vocabulary(token, text, len(texts)), _vocabulary(pairs[adjacent], text[1:][adjacent], len(texts))


def _vocabulary(terms: np.ndarray, texts: np.ndarray, num_texts: int) -> Vocabulary:
    """`texts` says where each of `terms` was found."""
    distinct, columns = np.unique(terms, return_inverse=True)
    counts = sparse.csr_array((np.ones(len(terms)), (texts, columns)), shape=(num_texts, len(distinct)))
    return Vocabulary(distinct, counts.sign())


def _one_hot(columns: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(columns)), columns, np.arange(len(columns) + 1)), shape=(len(columns), width))


def _looking_towards(house: House, nodes: np.ndarray, headings: np.ndarray) -> sparse.csr_array:
    """(nodes, views): how much each view from a neighbour shows of a node. What it shows stands beside that node.

    A view whose heading is NaN faces every way.
    """
    seen, viewer = np.concatenate([house.edges, house.edges[:, ::-1]]).T
    east, north, _ = (house.positions[seen] - house.positions[viewer]).T
    views = _one_hot(nodes, len(house)).T.tocsr()[viewer].tocoo()
    edge, view = views.coords
    aim = np.nan_to_num(np.cos(np.arctan2(east, north)[edge] - headings[view]), nan=1)
    weight = np.exp(4 * (aim - 1) - np.hypot(east, north)[edge] / 2.5)
    shown = sparse.csr_array(
        (weight[aim > 0.3], (seen[edge][aim > 0.3], view[aim > 0.3])), shape=(len(house), len(nodes))
    )
    return sparse.diags_array(_TOWARDS_TOTAL / (shown.sum(axis=1) + 1e-9)) @ shown
