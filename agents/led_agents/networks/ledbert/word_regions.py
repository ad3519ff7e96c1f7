"""Compact LED-Bert's regions: the words that best tell a node from the rest of its house.

An embedded caption blurs "piano" with the rest of its sentence, and cannot say that only one room has
a piano. A word region is the word's own vector, plus how much more than elsewhere it is seen there.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor, nn

from led_agents.inputs import HouseInputs
from led_agents.networks.house_index.graph import (
    BLUR_METRES,
    NUM_SHAPE_FEATURES,
    linked_pairs,
    nearby_pairs,
    shape_features,
)
from led_agents.networks.house_index.matrices import as_matrix
from led_agents.networks.house_index.words import VIEWS, caption_views, own_total, words_and_pairs

# Before the words come the means of the embedded captions: the node's own, which is [IMG]; the house's, which
# centring makes blank; those down, level and towards the node; and those around it.
SUMMARIES, BLANK = 6, 1
NEAR_MEASURES = VIEWS + 2  # the views and the two narrow blurs, by which the words are chosen
NUM_MEASURES = VIEWS + len(BLUR_METRES) + 2  # the last two say how common the word is in the house
_SHARE, _FLOOR = 0.7, 0.05  # a count is divided by this share of its mean over the house, plus the floor
_BLOCK_NODES = 256


class HouseWords(NamedTuple):
    words: Tensor  # (words,), token ids
    chosen: Tensor  # (nodes, regions), indices into `words`
    measures: Tensor  # (nodes, regions, NUM_MEASURES)
    summaries: Tensor  # (nodes, SUMMARIES, feature size)
    shape: Tensor  # (nodes, NUM_SHAPE_FEATURES)

    def of_nodes(self, nodes: slice | Tensor) -> "HouseWords":
        return HouseWords(
            self.words, self.chosen[nodes], self.measures[nodes], self.summaries[nodes], self.shape[nodes]
        )


def choose_words(inputs: HouseInputs, skip_ids: tuple[int, ...], count: int) -> HouseWords:
    """For each node, the `count` words that are seen at and around it most out of proportion."""
    house, views = inputs.house, caption_views(inputs, guess_headings=True)
    nodes, nearby = len(house), nearby_pairs(house)
    blurs = [nearby.mean_matrix(nearby.blur(radius)) for radius in BLUR_METRES]
    words, _ = words_and_pairs(inputs.caption_tokens.values(), skip_ids)
    counts = (views @ words.in_texts).astype(np.float32)
    own = own_total(counts)
    by_view = [counts[view * nodes : (view + 1) * nodes] for view in range(VIEWS)]
    means = np.stack([view.mean(axis=0) for view in by_view] + [blur.mean(axis=0) @ own for blur in blurs])
    # Rare words win ties, and then early ones, so that the choice does not depend on how a machine sorts.
    share_seen = own.sign().mean(axis=0)
    tie_break = -1e-4 * share_seen - 1e-12 * np.arange(len(share_seen))

    chosen, ratios, total = [], [], np.zeros(len(words.terms))
    for start in range(0, nodes, _BLOCK_NODES):
        rows = slice(start, start + _BLOCK_NODES)
        amounts = np.stack([part.toarray() for part in [v[rows] for v in by_view] + [b[rows] @ own for b in blurs]])
        ratio = np.log1p(amounts / (_SHARE * means[:, None] + _FLOOR))
        near = ratio[:NEAR_MEASURES].sum(axis=0)
        total += near.sum(axis=0)
        chosen.append(np.argsort(-near - tie_break, axis=1)[:, :count])
        ratios.append(np.take_along_axis(ratio, chosen[-1][None], axis=2).transpose(1, 2, 0))
    in_house = np.stack([2 * total / (NEAR_MEASURES * nodes), -np.log(share_seen + 0.01) / 2 - 1], axis=1)
    indices = np.concatenate(chosen)
    return HouseWords(
        inputs.tensor(words.terms, torch.long),
        inputs.tensor(indices, torch.long),
        inputs.tensor(np.concatenate([np.concatenate(ratios), in_house[indices]], axis=2)),
        _summaries(inputs, views, blurs[1]),
        inputs.tensor(shape_features(house, linked_pairs(house), nearby)),
    )


def _summaries(inputs: HouseInputs, views: sparse.csr_array, blur: sparse.csr_array) -> Tensor:
    """Means of the embedded captions, relative to the house's mean."""
    own, vectors = own_total(views), inputs.caption_vectors
    centred = vectors - inputs.tensor(own.sum(axis=0) / own.sum()) @ vectors

    def mean(weights: sparse.csr_array) -> Tensor:
        return as_matrix(sparse.diags_array(1 / (weights.sum(axis=1) + 1e-9)) @ weights, inputs.device) @ centred

    nodes, of_own = own.shape[0], mean(own)
    summaries = of_own.new_zeros(nodes, SUMMARIES, of_own.shape[1], dtype=torch.float32)
    summaries[:, 0], summaries[:, -1] = of_own, as_matrix(blur, inputs.device) @ of_own
    for place, view in enumerate((0, 1, VIEWS - 1), start=BLANK + 1):
        summaries[:, place] = mean(views[view * nodes : (view + 1) * nodes])
    return summaries


class WordProjection(nn.Linear):
    """From a word's vector in the frozen encoder to one of fixed length, so that a match is a cosine."""

    mean: Tensor

    def __init__(self, source_width: int, width: int) -> None:
        super().__init__(source_width, width, bias=False)
        self.register_buffer("mean", torch.zeros(source_width))

    def forward(self, input: Tensor) -> Tensor:
        projected = super().forward(F.normalize(input - self.mean, dim=-1))
        return F.normalize(projected, dim=-1) * word_channels(self.out_features) ** 0.5


def word_channels(width: int) -> int:
    """How many of a stream's channels start by saying which word a token is. The rest start with all else."""
    return 2 * width // 3


class WordEmbedding(nn.Module):
    """What word regions add to LED-Bert: each stream's projection of words, and those of the regions' numbers."""

    def __init__(self, source_width: int, text_width: int, vision_width: int) -> None:
        super().__init__()
        self.in_dialog, self.in_house = (
            WordProjection(source_width, text_width),
            WordProjection(source_width, vision_width),
        )
        self.measures, self.shape = nn.Linear(NUM_MEASURES, vision_width), nn.Linear(NUM_SHAPE_FEATURES, vision_width)

    def forward(self, house: HouseWords, word_vectors: Tensor, summaries: Tensor) -> Tensor:
        """(nodes, SUMMARIES + regions, width), given the vectors of `house.words` and the projected summaries."""
        dtype = self.shape.weight.dtype
        words = F.embedding(house.chosen, self.in_house(word_vectors)) + self.measures(house.measures.to(dtype))
        return torch.cat([summaries + self.shape(house.shape.to(dtype))[:, None], words], dim=1)
