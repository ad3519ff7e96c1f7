"""The house index in the form that the matcher reads, on its device."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from led_agents.inputs import HouseInputs
from led_agents.networks.house_index.graph import BLUR_METRES, linked_pairs, nearby_pairs, shape_features
from led_agents.networks.house_index.labels import label_features, label_views, room_mean, room_numbers
from led_agents.networks.house_index.matrices import Matrix, as_matrix
from led_agents.networks.house_index.words import PAIR, caption_views, own_total, words_and_pairs


class Mixers(NamedTuple):
    """(nodes, nodes) matrices, each a mean over other nodes. The first three are the blurs of `BLUR_METRES`."""

    narrow: Matrix
    middle: Matrix
    wide: Matrix
    neighbours: Matrix


class HouseIndex(NamedTuple):
    caption_counts: Matrix  # (views * nodes, captions)
    words: Tensor  # (words,), token ids
    word_counts: Matrix  # (views * nodes, words)
    pairs: np.ndarray  # (pairs,), sorted; the last is one that no node has
    pair_counts: sparse.csr_array  # (pairs, nodes)
    mixers: Mixers
    shape: Tensor  # (nodes, NUM_SHAPE_FEATURES)

    def count_pairs(self, pairs: np.ndarray) -> Tensor:
        """How often each node's captions hold each of `pairs`, (nodes, pairs)."""
        found = np.searchsorted(self.pairs, pairs)
        counts = self.pair_counts[np.where(self.pairs[found] == pairs, found, len(self.pairs) - 1)]
        return torch.as_tensor(counts.T.toarray(order="C"), device=self.words.device)


class LabelIndex(NamedTuple):
    words: Tensor  # (words,), the token ids in the names of objects and rooms
    word_counts: Matrix  # (label views * nodes, words)
    room_mean: Matrix  # (nodes, nodes)
    features: Tensor  # (nodes, NUM_LABEL_FEATURES)


def index_house(inputs: HouseInputs, skip_ids: tuple[int, ...], guess_headings: bool) -> HouseIndex:
    house, device, views = inputs.house, inputs.device, caption_views(inputs, guess_headings)
    words, pairs = words_and_pairs(inputs.caption_tokens.values(), skip_ids)
    pair_counts = (own_total(views) @ pairs.in_texts).T.tocsr().astype(np.float32)
    pair_counts.resize((len(pairs.terms) + 1, len(house)))
    linked, nearby = linked_pairs(house), nearby_pairs(house)
    means = [
        *(nearby.mean_matrix(nearby.blur(radius)) for radius in BLUR_METRES),
        linked.mean_matrix(np.ones(len(linked.first))),
    ]
    return HouseIndex(
        as_matrix(views, device),
        inputs.tensor(words.terms, torch.long),
        as_matrix(views @ words.in_texts, device),
        np.append(pairs.terms, PAIR * PAIR),
        pair_counts,
        Mixers(*(as_matrix(mean, device) for mean in means)),
        inputs.tensor(shape_features(house, linked, nearby)),
    )


def index_labels(inputs: HouseInputs, skip_ids: tuple[int, ...], with_objects: bool, with_rooms: bool) -> LabelIndex:
    """Objects or rooms that are left out are treated exactly like those that the data does not have."""
    house, device = inputs.house, inputs.device
    objects = (house.objects if with_objects else None) or [()] * len(house)
    rooms = (house.rooms if with_rooms else None) or [None] * len(house)
    names, views = label_views(objects, rooms)
    words, _ = words_and_pairs(inputs.tokenizer.words(names), skip_ids)
    numbers, nearby = room_numbers(house, rooms), nearby_pairs(house)
    return LabelIndex(
        inputs.tensor(words.terms, torch.long),
        as_matrix(views @ words.in_texts, device),
        as_matrix(room_mean(numbers, nearby), device),
        inputs.tensor(label_features(house, objects, numbers, linked_pairs(house), nearby)),
    )
