"""BERT's parts, which both of LED-Bert's streams and its co-attention are made of. See `attention` for shapes."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import cast

import msgspec
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from led_agents.networks.attention import NORM_EPSILON, Attention, SharedDropout
from led_agents.networks.base import NetworkConfig, pad
from led_agents.networks.buckets import bucket_length, padded, uses_buckets

_REMEMBERED_TOKENS = 3_000_000
_BATCH_TOKENS = 1536

Ids = tuple[int, ...]


class Stream(msgspec.Struct, frozen=True):
    width: int
    heads: int
    inner: int


class TextSizes(NetworkConfig, frozen=True, kw_only=True):
    """The part of a network's config that sizes its `TextEncoder`."""

    text_layers: int
    skip_ids: tuple[int, ...] = ()  # tokens left out after those layers


class FeedForward(nn.Module):
    def __init__(self, stream: Stream, dropout: float) -> None:
        super().__init__()
        self.up = nn.Linear(stream.width, stream.inner)
        self.down = nn.Linear(stream.inner, stream.width)
        self.norm = nn.LayerNorm(stream.width, eps=NORM_EPSILON)
        self.dropout = SharedDropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(x + self.dropout(self.down(F.gelu(self.up(x)))))


class Layer(nn.Module):
    """A BERT layer. Given the sizes of another stream to attend to, it is half of a co-attention."""

    def __init__(self, stream: Stream, dropout: float, source_width: int = 0, inner: int = 0, heads: int = 0) -> None:
        super().__init__()
        width = stream.width
        self.attention = Attention(width, source_width or width, inner or width, heads or stream.heads, dropout)
        self.feed_forward = FeedForward(stream, dropout)

    def forward(self, x: Tensor, source: Tensor, mask: Tensor | None) -> Tensor:
        return self.feed_forward(self.attention(x, source, mask))


class TextEncoder(nn.Module):
    """BERT's embeddings and first layers. Its network reads no `skip_ids`, except the token at index `anchor`."""

    def __init__(self, stream: Stream, config: TextSizes, anchor: int, dropout: float) -> None:
        super().__init__()
        self._skipped, self._anchor = frozenset(config.skip_ids), anchor
        self.words = nn.Embedding(config.vocab_size, stream.width)
        self.positions = nn.Embedding(config.max_tokens, stream.width)
        self.types = nn.Embedding(2, stream.width)
        self.norm = nn.LayerNorm(stream.width, eps=NORM_EPSILON)
        self.dropout = SharedDropout(dropout)
        self.layers = nn.ModuleList(Layer(stream, dropout) for _ in range(config.text_layers))
        self._remembered: dict[Ids, Tensor] = {}

    def forward(self, ids: Tensor, mask: Tensor | None, rows: Tensor | None = None) -> Tensor:
        """(dialogs, 1, tokens) to (dialogs, 1, tokens, width); or to some `rows` of it, with the tokens end to end."""
        x = self.words(ids) + self.positions.weight[: ids.shape[-1]] + self.types.weight[0]
        x = self.dropout(self.norm(x))
        for layer in cast(list[Layer], self.layers):
            if rows is not None and layer is self.layers[-1]:
                return layer.feed_forward(layer.attention(x, x, mask).flatten(0, 2)[rows])
            x = layer(x, x, mask)
        return x if rows is None else x.flatten(0, 2)[rows]

    def bucket_length(self, length: int) -> int:
        """The length to which a GPU pads a sequence, within the positions that this encoder has."""
        return min(bucket_length(length), self.positions.num_embeddings)

    def kept(self, ids: Sequence[int]) -> list[int]:
        """The places of the tokens that the network reads."""
        anchor = self._anchor % len(ids)
        return [at for at, token in enumerate(ids) if token not in self._skipped or at == anchor]

    @torch.no_grad()
    def frozen_states(self, sequences: Sequence[Ids]) -> list[Tensor]:
        """(kept tokens, width) for each sequence."""
        waiting = sorted({ids for ids in sequences if ids not in self._remembered}, key=lambda ids: (len(ids), ids))
        states: dict[Ids, Tensor] = {}
        device = self.norm.weight.device
        for batch in _bucketed(waiting) if uses_buckets(device) else _of_like_length(waiting):
            ids, mask = pad(batch, device)
            if uses_buckets(device):
                length = self.bucket_length(ids.shape[1])
                ids, mask = padded(ids, 1, length), padded(mask, 1, length)
            has_padding = uses_buckets(device) or len(batch[0]) < len(batch[-1])
            kept = list(map(self.kept, batch))
            rows = ids.new_tensor([row * ids.shape[1] + at for row, places in enumerate(kept) for at in places])
            encoded = self(ids[:, None], mask[:, None] if has_padding else None, rows)
            states |= zip(batch, encoded.split(list(map(len, kept))), strict=True)
        return [states[ids] if ids in states else self._remembered[ids] for ids in sequences]

    def remember(self, sequences: Iterable[Ids]) -> None:
        """Keep the states of as many of `sequences` as fit, in place of those kept before, unless all are there."""
        distinct = list(dict.fromkeys(sequences))
        if all(ids in self._remembered for ids in distinct):
            return
        kept = distinct[: bisect(list(accumulate(map(len, distinct))), _REMEMBERED_TOKENS)]
        self._remembered = dict(zip(kept, self.frozen_states(kept), strict=True))


def _of_like_length(sequences: list[Ids]) -> Iterator[list[Ids]]:
    """Batches with little padding, from sequences sorted by length."""
    start = 0
    while start < len(sequences):
        shortest = len(sequences[start])
        batch = [ids for ids in sequences[start : start + 1 + _BATCH_TOKENS // shortest] if len(ids) <= 1.2 * shortest]
        yield batch
        start += len(batch)


def _bucketed(sequences: list[Ids]) -> Iterator[list[Ids]]:
    """Batches of one size for each bucket, from sequences sorted by length. The last is filled with repeats."""
    for length, found in groupby(sequences, key=lambda ids: bucket_length(len(ids))):
        group, size = list(found), 1 + _BATCH_TOKENS // length
        for start in range(0, len(group), size):
            batch = group[start : start + size]
            yield batch + batch[-1:] * (size - len(batch))
