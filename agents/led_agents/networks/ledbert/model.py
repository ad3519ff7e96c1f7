"""LED-Bert (paper, section 3.2): a text stream and a vision stream, joined by co-attention.

    text:     embed, T, ..., T --+-- C, T --+-- C, T -- [CLS] --+
                                 X          X                   * -- score
    regions:  embed -------------+-- C, V --+-- C, V -- [IMG] --+

What lies left of the first co-attention runs once per dialog, or once per house.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from led_agents.features import FeatureKind
from led_agents.inputs import HouseInputs
from led_agents.networks.attention import SharedDropout
from led_agents.networks.base import BuildContext, Network, ParameterGroup, Start, group_parameters, pad
from led_agents.networks.buckets import bucket_length, padded, uses_buckets
from led_agents.networks.ledbert import initialisation
from led_agents.networks.ledbert.config import LedBertConfig, LedBertOptions
from led_agents.networks.ledbert.layers import Block, Bridge, PretrainingHeads, RegionEmbedding, States
from led_agents.networks.ledbert.panoramas import panoramas
from led_agents.networks.ledbert.word_regions import SUMMARIES, HouseWords, WordEmbedding, choose_words
from led_agents.networks.transformer import TextEncoder
from led_agents.tokens import Tokens

_MATCHING_RATE = 0.2  # of the learning rate, for co-attention that starts by matching each word region to its word
_BLOCK_NODES = 512  # how many nodes' regions are embedded at once
_CHUNK = 1 << 21  # how many numbers the states of one chunk of nodes may hold; a CPU is fastest within its cache
# A GPU predicts for this many dialogs, and this many pairs, at once. Narrower networks take more pairs.
_BUCKET_DIALOGS, _BUCKET_PAIRS, _BUCKET_WIDTH = 4, 128, 1024
# Training keeps about 128 bytes for each number of the states, in each block. Past a third of the device's
# memory, it recomputes each chunk instead.
_KEPT_BYTES, _MEMORY_SHARE, _CPU_MEMORY = 128, 3, 12 << 30


class LedBert(Network):
    """The paper's network. It scores each pair of a dialog and a node, a chunk of nodes at a time.

    `LedBertConfig` has its sizes, and `PRESETS` the named ones.
    """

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
        self.words = (
            WordEmbedding(stream.width, config.text.width, config.vision.width) if config.word_regions else None
        )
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
            if isinstance(module, nn.Linear) and module.bias is not None:
                nn.init.zeros_(module.bias)

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> States:
        kept = [self.text.kept(dialog.ids) for dialog in dialogs]

        def at_kept(rows: Iterable[Sequence[int]]) -> tuple[Tensor, Tensor]:
            return pad([[row[at] for at in places] for row, places in zip(rows, kept, strict=True)], self.device)

        turns, mask = at_kept(dialog.turns for dialog in dialogs)
        if self.bridge:
            states = pad_sequence(self.text.frozen_states([dialog.ids for dialog in dialogs]), batch_first=True)
            words = (
                self.words.in_dialog(self.text.words(at_kept(d.ids for d in dialogs)[0])[:, None])
                if self.words
                else 0.0
            )
            states = self.bridge(states[:, None], turns[:, None], words)
        else:
            states = self._read(dialogs).take_along_dim(pad(kept, self.device)[0][:, None, :, None], dim=2)
        has_padding = len(set(map(len, kept))) > 1
        return States(states, mask[:, None] if has_padding else None)  # attention is faster with no mask

    def _read(self, dialogs: Sequence[Tokens]) -> Tensor:
        """The states of all the tokens after the first text layers, (dialogs, 1, tokens, width)."""
        ids, mask = (part[:, None] for part in pad([dialog.ids for dialog in dialogs], self.device))
        if not self._pads_to_buckets():
            return self.text(*States.of(ids, mask))
        length = self.text.bucket_length(ids.shape[2])
        rows = -(-len(dialogs) // _BUCKET_DIALOGS) * _BUCKET_DIALOGS
        repeated = torch.arange(rows, device=self.device).clamp(max=len(dialogs) - 1)
        ids, mask = (padded(part, 2, length)[repeated].split(_BUCKET_DIALOGS) for part in (ids, mask))
        # Each is copied, since a CUDA graph reuses its output's memory.
        return torch.cat([self.text(*batch).clone() for batch in zip(ids, mask, strict=True)])[: len(dialogs)]

    def _pads_to_buckets(self) -> bool:
        """Training keeps the axes of dialogs and nodes, by which dropout is shared."""
        return uses_buckets(self.device) and not self.training

    def prepare(self, dialogs: Sequence[Tokens]) -> None:
        if self.bridge:
            self.text.remember(dialog.ids for dialog in dialogs)

    def narrowed(self, states: Tensor, turns: Tensor) -> Tensor:
        return self.bridge(states, turns) if self.bridge else states

    def encode_house(self, house: HouseInputs) -> States | HouseWords:
        """A large house's word regions are left unembedded, which takes a third of the memory."""
        # In training there is one block, since all nodes share one dropout mask.
        blocks = [slice(None)] if self.training else _blocks(len(house.house))
        if self.words:
            found = house.derived(choose_words, self.config.skip_ids, self.config.word_regions)
            return found if len(blocks) > 1 else self._embed_words(found)
        vectors, masks = [], []
        for block in blocks:
            features, geometry, mask, order = panoramas(house, self.config.context_metres, block)
            vectors.append(self.regions(features[None], geometry[None], order))
            masks.append(mask[None])
        return States.of(torch.cat(vectors, dim=1), torch.cat(masks, dim=1))

    def _embed_words(self, found: HouseWords) -> States:
        assert self.words
        regions = self.regions
        summaries = regions.features(found.summaries.to(regions.norm.weight.dtype)) + regions.order.weight[:SUMMARIES]
        vectors = regions.norm(self.words(found, self.text.words(found.words), summaries))
        return States(regions.dropout(vectors[None]), None)

    def combine(self, dialogs: States, house: States | HouseWords) -> Tensor:
        if isinstance(house, HouseWords):
            blocks = (self._embed_words(house.of_nodes(block)) for block in _blocks(len(house.chosen)))
            return torch.cat([self.combine(dialogs, block) for block in blocks], dim=1)
        if self._pads_to_buckets():
            nodes = torch.arange(house.vectors.shape[1], device=self.device)
            return self._scores_in_buckets(dialogs, house, nodes.expand(len(dialogs.vectors), -1))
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
                else:
                    scores.append(self._hot_scores(dialogs, part))
        return torch.cat(scores, dim=1)

    def combine_some(self, dialogs: States, house: States | HouseWords, nodes: Tensor) -> Tensor:
        if isinstance(house, HouseWords):
            house = self._embed_words(house.of_nodes(nodes.flatten()))
            nodes = torch.arange(nodes.numel(), device=self.device).view(nodes.shape)
        if self._pads_to_buckets():
            return self._scores_in_buckets(dialogs, house, nodes)
        return self.combine(dialogs, house.of_nodes(nodes))

    def _scores_in_buckets(self, dialogs: States, house: States, nodes: Tensor) -> Tensor:
        """The (dialog, node) pairs in one row, in chunks of one size. So each length of text has a single shape."""
        vectors, mask = dialogs
        mask = torch.ones_like(vectors[..., 0], dtype=torch.bool) if mask is None else mask
        length = bucket_length(vectors.shape[2])
        text = States(padded(vectors, 2, length), padded(mask, 2, length))
        size = self.chunk_nodes or _BUCKET_PAIRS * max(1, _BUCKET_WIDTH // self.config.vision.width)
        pairs = torch.arange(-(-nodes.numel() // size) * size, device=self.device).clamp(max=nodes.numel() - 1)
        chunks = zip((pairs // nodes.shape[1]).split(size), nodes.flatten()[pairs, None].split(size), strict=True)
        scores = [self._hot_scores(text.pick((rows,)), house.of_nodes(columns)) for rows, columns in chunks]
        return torch.cat(scores)[: nodes.numel()].view(nodes.shape)

    def _hot_scores(self, text: States, vision: States) -> Tensor:
        # The copy is needed because a CUDA graph reuses its output's memory.
        return self._compiled(text, vision).clone() if self._compiled else self._scores(text, vision)

    def _chunking(self, dialogs: States, house: States) -> tuple[int, bool]:
        """How many nodes go in a chunk, and whether the backward pass recomputes each."""
        per_node = dialogs.vectors.numel() + len(dialogs.vectors) * house.vectors[0, 0].numel()
        nodes, learning = house.vectors.shape[1], torch.is_grad_enabled()
        budget = self._training_budget() if learning else _CHUNK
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
        words = {} if initialisation.can_read_words(features, options) else {"word_regions": 0}
        return super().sizes_for(features, options) | heads | words

    def parameter_groups(self) -> list[ParameterGroup]:
        projections: list[nn.Module] = [self.regions.features, *([self.bridge.project] if self.bridge else [])]
        rates = dict.fromkeys(projections, self.config.projection_rate)
        if self.words:
            rates |= dict.fromkeys((self.words.in_dialog, self.words.in_house), self.config.projection_rate)
            for stream in ("text_reads_vision", "vision_reads_text"):
                attention = self.blocks[0].get_submodule(f"{stream}.attention")
                rates |= {attention.get_submodule(name): _MATCHING_RATE for name in ("query", "key_value")}
        text_stream = [self.text, *(block.get_submodule("text") for block in self.blocks)]
        return group_parameters(self, rates, text_stream)

    def set_chunk_nodes(self, nodes: int) -> None:
        self.chunk_nodes = nodes

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_compiled": None}  # compiled code cannot be pickled

    def compile_hot_path(self) -> None:
        # On CUDA this mode also records a graph of each shape that recurs, and replays it in one launch.
        self._compiled = torch.compile(self._scores, dynamic=True, mode="reduce-overhead")
        if not self.bridge:
            self.text.compile(dynamic=True, mode="reduce-overhead")


def _blocks(nodes: int) -> list[slice]:
    return [slice(start, start + _BLOCK_NODES) for start in range(0, nodes, _BLOCK_NODES)]
