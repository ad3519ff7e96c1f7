"""The parts that LED-Bert adds to BERT's layers."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from led_agents.networks.attention import NORM_EPSILON, SharedDropout
from led_agents.networks.ledbert.config import LedBertConfig
from led_agents.networks.transformer import Layer

PATH_LENGTH = 32
_AGES = 4


class States(NamedTuple):
    """(dialogs, nodes, length, width), where either of the first two axes may be shared."""

    vectors: Tensor
    mask: Tensor | None

    @classmethod
    def of(cls, vectors: Tensor, mask: Tensor) -> "States":
        return cls(vectors, None if mask.all() else mask)  # attention is faster with no mask

    def pick(self, index: tuple) -> "States":
        return States(self.vectors[index], None if self.mask is None else self.mask[index])

    def of_nodes(self, nodes: Tensor) -> "States":
        """From a house's states to those of each dialog's `nodes`, which is (dialogs, k)."""
        vectors = self.vectors[0].index_select(0, nodes.flatten()).unflatten(0, nodes.shape)
        return States(vectors, None if self.mask is None else self.mask[0, nodes])


class RegionEmbedding(nn.Module):
    def __init__(self, config: LedBertConfig) -> None:
        super().__init__()
        width = config.vision.width
        self.features = nn.Linear(config.feature_size, width)
        self.box, self.bearing, self.next_bearing = (nn.Linear(5, width), nn.Linear(4, width), nn.Linear(2, width))
        self.order = nn.Embedding(PATH_LENGTH, width)
        self.norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.dropout = SharedDropout(config.dropout)

    def forward(self, features: Tensor, geometry: Tensor, order: Tensor) -> Tensor:
        dtype = self.norm.weight.dtype
        box, bearing, next_bearing = geometry.to(dtype).split([5, 4, 2], dim=-1)
        place = self.box(box) + self.bearing(bearing) + self.next_bearing(next_bearing) + self.order(order)
        return self.dropout(self.norm(self.features(features.to(dtype)) + place))


class Block(nn.Module):
    """Co-attention, in which each stream reads the other, and then a layer of each stream's own."""

    def __init__(self, config: LedBertConfig) -> None:
        super().__init__()
        text, vision, dropout = config.text, config.vision, config.dropout
        self.text_reads_vision = Layer(text, dropout, vision.width, config.co_width, config.co_heads)
        self.vision_reads_text = Layer(vision, dropout, text.width, config.co_width, config.co_heads)
        self.text, self.vision = Layer(text, dropout), Layer(vision, dropout)

    def forward(self, text: States, vision: States, rows: int | None) -> tuple[States, States]:
        """Only the first `rows` of each stream come out; None is all."""
        t = self.text_reads_vision(text.vectors, *vision)
        v = self.vision_reads_text(vision.vectors, *text)
        t, v = self.text(t[:, :, :rows], t, text.mask), self.vision(v[:, :, :rows], v, vision.mask)
        return States(t, text.mask), States(v, vision.mask)


class Bridge(nn.Module):
    """From a wide, frozen text encoder to a narrow text stream, adding who spoke and how long ago."""

    def __init__(self, source_width: int, config: LedBertConfig) -> None:
        super().__init__()
        self.project = nn.Linear(source_width, config.text.width)
        self.turns = nn.Embedding(2 * _AGES, config.text.width)
        self.norm = nn.LayerNorm(config.text.width, eps=NORM_EPSILON)
        self.dropout = SharedDropout(config.dropout)

    def forward(self, states: Tensor, turns: Tensor, words: Tensor | float = 0.0) -> Tensor:
        ages = (turns.amax(dim=-1, keepdim=True) // 2 - turns // 2).clamp(max=_AGES - 1)
        return self.norm(self.project(self.dropout(states)) + self.turns(2 * ages + turns % 2) + words)


class PretrainingHeads(nn.Module):
    """Words, regions (their classes, or where they have none, their features) and alignment."""

    def __init__(self, config: LedBertConfig) -> None:
        super().__init__()

        def transform(source: int, width: int) -> nn.Sequential:
            return nn.Sequential(nn.Linear(source, width), nn.GELU(), nn.LayerNorm(width, eps=NORM_EPSILON))

        self.words = transform(config.text.width, (config.encoder or config.text).width)
        self.word_bias = nn.Parameter(torch.zeros(config.vocab_size))
        self.regions = transform(config.vision.width, config.vision.width)
        self.region_output = nn.Linear(config.vision.width, config.num_classes or config.feature_size)
        self.alignment = nn.Linear(config.co_width, 2)
