"""LED-Bert (paper, section 3.2): a text stream and a vision stream, joined by co-attention.

    text:     embed, T, ..., T --+-- C, T --+-- C, T -- [CLS] --+
                                 X          X                   * -- score
    regions:  embed -------------+-- C, V --+-- C, V -- [IMG] --+

What lies left of the first co-attention runs once a dialog, or once a house.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from led_agents.features import FeatureKind
from led_agents.inputs import HouseInputs, RegionTensors
from led_agents.networks.base import BuildContext, Network, ParameterGroup, Start, group_parameters, masked_mean, pad
from led_agents.networks.ledbert import initialisation
from led_agents.networks.ledbert.config import LedBertConfig, LedBertOptions
from led_agents.networks.transformer import NORM_EPSILON, Layer, SharedDropout, TextEncoder
from led_agents.tokens import Tokens

PATH_LENGTH = 32
_IMG_GEOMETRY = (0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0)
_AGES = 4
# How many numbers the states of one chunk of nodes may hold. A CPU is fastest within its cache.
_CHUNK = {"cpu": 1 << 21, "cuda": 1 << 26}
# Training keeps about 128 bytes for each number of the states, in each block. Past a third of the device's
# memory, it recomputes each chunk instead.
_KEPT_BYTES, _MEMORY_SHARE, _CPU_MEMORY = 128, 3, 12 << 30


class States(NamedTuple):
    """(dialogs, nodes, length, width), where either of the first two axes may be shared."""

    vectors: Tensor
    mask: Tensor | None

    @classmethod
    def of(cls, vectors: Tensor, mask: Tensor) -> "States":
        return cls(vectors, None if mask.all() else mask)  # attention is faster with no mask

    def pick(self, index: tuple) -> "States":
        return States(self.vectors[index], None if self.mask is None else self.mask[index])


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

    def forward(self, states: Tensor, turns: Tensor) -> Tensor:
        ages = (turns.amax(dim=-1, keepdim=True) // 2 - turns // 2).clamp(max=_AGES - 1)
        return self.norm(self.project(self.dropout(states)) + self.turns(2 * ages + turns % 2))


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


class LedBert(Network):
    Config = LedBertConfig
    Options = LedBertOptions
    config: LedBertConfig
    feature_layers = ("regions.features.", "heads.region_output.")
    half_precision = True
    int8_layers = ("text", "blocks")

    def __init__(self, config: LedBertConfig) -> None:
        super().__init__(config)
        stream, dropout = config.encoder or config.text, 0 if config.encoder else config.dropout
        self.text = TextEncoder(stream, config, anchor=0, dropout=dropout)
        self.text.requires_grad_(config.encoder is None)
        self.bridge = Bridge(stream.width, config) if config.encoder else None
        self.regions = RegionEmbedding(config)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.blocks))
        self.text_pooler = nn.Linear(config.text.width, config.co_width)
        self.vision_pooler = nn.Linear(config.vision.width, config.co_width)
        self.dropout = SharedDropout(config.dropout)
        self.score = nn.Linear(config.co_width, 1)
        self.heads = PretrainingHeads(config) if config.pretraining_heads else None
        self.chunk_nodes: int | None = None  # None chooses by size and device
        self._compiled: Callable[[States, States], Tensor] | None = None
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=config.init_std)
            if isinstance(module, nn.Linear):
                nn.init.zeros_(module.bias)

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> States:
        kept = [self.text.kept(dialog.ids) for dialog in dialogs]
        turns, mask = pad([[d.turns[at] for at in found] for d, found in zip(dialogs, kept, strict=True)], self.device)
        if self.bridge:
            states = pad_sequence(self.text.frozen_states([dialog.ids for dialog in dialogs]), batch_first=True)
        else:
            (ids, spoken), (places, _) = pad([dialog.ids for dialog in dialogs], self.device), pad(kept, self.device)
            encoded = self.text(*States.of(ids[:, None], spoken[:, None]))[:, 0]
            states = encoded.take_along_dim(places[..., None], dim=1)
        return States.of(self.narrowed(states[:, None], turns[:, None]), mask[:, None])

    def prepare(self, dialogs: Sequence[Tokens]) -> None:
        if self.bridge:
            self.text.remember(dialog.ids for dialog in dialogs)

    def narrowed(self, states: Tensor, turns: Tensor) -> Tensor:
        return self.bridge(states, turns) if self.bridge else states

    def encode_house(self, house: HouseInputs) -> States:
        features, geometry, mask, order = panoramas(house, self.config.context_metres)
        return States.of(self.regions(features[None], geometry[None], order), mask[None])

    def combine(self, dialogs: States, house: States) -> Tensor:
        chunk, recompute = self._chunking(dialogs, house)
        starts = range(0, house.vectors.shape[1], chunk)
        scores = []
        for start in starts:
            part = house.pick((slice(None), slice(start, start + chunk)))
            # Every chunk draws the same dropout masks; only the last moves the generator on.
            devices = [self.device] if self.device.type == "cuda" else []
            with torch.random.fork_rng(devices, enabled=self.training and start != starts[-1]):
                if recompute and len(starts) > 1:
                    scores.append(checkpoint(self._scores, dialogs, part, use_reentrant=False))
                elif self._compiled:
                    scores.append(self._compiled(dialogs, part).clone())  # a CUDA graph reuses its output's memory
                else:
                    scores.append(self._scores(dialogs, part))
        return torch.cat(scores, dim=1)

    def combine_some(self, dialogs: States, house: States, nodes: Tensor) -> Tensor:
        return self.combine(dialogs, house.pick((0, nodes)))

    def _chunking(self, dialogs: States, house: States) -> tuple[int, bool]:
        """How many nodes go in a chunk, and whether the backward pass recomputes each."""
        per_node = dialogs.vectors.numel() + len(dialogs.vectors) * house.vectors[0, 0].numel()
        nodes, learning = house.vectors.shape[1], torch.is_grad_enabled()
        budget = self._training_budget() if learning else _CHUNK.get(self.device.type, _CHUNK["cpu"])
        chunks = -(-nodes // max(1, budget // per_node))
        return self.chunk_nodes or -(-nodes // chunks), learning

    def _training_budget(self) -> int:
        on_gpu = self.device.type == "cuda"
        memory = torch.cuda.get_device_properties(self.device).total_memory if on_gpu else _CPU_MEMORY
        return memory // (_MEMORY_SHARE * _KEPT_BYTES * len(self.blocks))

    def _scores(self, text: States, vision: States) -> Tensor:
        return self.score(self.pooled(*self.joined(text, vision, last_rows=1)))[..., 0]

    def joined(self, text: States, vision: States, last_rows: int | None = None) -> tuple[States, States]:
        """Both streams after every block. A score needs only the [CLS] and [IMG] rows of the last."""
        for number, block in enumerate(self.blocks, start=1):
            text, vision = block(text, vision, last_rows if number == len(self.blocks) else None)
        return text, vision

    def pooled(self, text: States, vision: States) -> Tensor:
        cls, img = text.vectors[:, :, 0], vision.vectors[:, :, 0]
        return self.dropout(F.relu(self.text_pooler(cls)) * F.relu(self.vision_pooler(img)))

    def word_logits(self, states: Tensor) -> Tensor:
        assert self.heads
        return F.linear(self.heads.words(states), self.text.words.weight, self.heads.word_bias)

    def region_logits(self, states: Tensor) -> Tensor:
        assert self.heads
        return self.heads.region_output(self.heads.regions(states))

    @classmethod
    def build(cls, options: Any, context: BuildContext) -> Start:
        return initialisation.build(cls, options, context)

    def sizes_for(self, features: FeatureKind, options: Any) -> dict[str, Any]:
        heads = {"num_classes": features.num_classes, "pretraining_heads": options.pretraining_heads}
        return super().sizes_for(features, options) | heads

    def parameter_groups(self) -> list[ParameterGroup]:
        projections: list[nn.Module] = [self.regions.features, *([self.bridge.project] if self.bridge else [])]
        text_stream = [self.text, *(block.get_submodule("text") for block in self.blocks)]
        return group_parameters(self, dict.fromkeys(projections, self.config.projection_rate), text_stream)

    def set_chunk_nodes(self, nodes: int) -> None:
        self.chunk_nodes = nodes

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_compiled": None}  # compiled code cannot be pickled

    def compile_hot_path(self) -> None:
        # On CUDA this mode also records a graph of each shape that recurs, and replays it in one launch.
        self._compiled = torch.compile(self._scores, dynamic=True, mode="reduce-overhead")
        if not self.bridge:
            self.text.compile(dynamic=True, mode="reduce-overhead")


def with_img(regions: RegionTensors) -> RegionTensors:
    """Each set of regions with an [IMG] token in front: their mean, seen straight ahead."""
    return _before(regions, masked_mean(regions.features, regions.mask)[:, None])


def _before(regions: RegionTensors, summaries: Tensor) -> RegionTensors:
    shape = summaries.shape[:2]
    added = summaries, summaries.new_tensor(_IMG_GEOMETRY).expand(*shape, -1), regions.mask.new_ones(shape)
    return RegionTensors(*(torch.cat(pair, dim=1) for pair in zip(added, regions, strict=True)))


def panoramas(house: HouseInputs, context_metres: Sequence[float]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Features, geometry and mask of each node's tokens, and each token's place in the path.

    With `context_metres`, features are taken relative to the house's mean, and a token follows
    [IMG] for each radius: the mean of the nodes within it, marked by its place in the path.
    """
    regions = house.regions
    if context_metres:
        regions = regions._replace(features=regions.features - regions.features[regions.mask].mean(dim=0))
        means, distances = masked_mean(regions.features, regions.mask), house.tensor(house.house.distances)
        around = [(-((distances / metres) ** 2)).softmax(dim=1) @ means for metres in context_metres]
        regions = _before(regions, torch.stack([means, *around], dim=1))
    else:
        regions = with_img(regions)
    order = torch.arange(regions.mask.shape[1], device=house.device)
    return *regions, order * (order <= len(context_metres))
