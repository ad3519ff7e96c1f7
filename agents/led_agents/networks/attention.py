"""Attention between two streams, computed in whichever order of products is cheapest for their shapes.

States are (dialogs, nodes, length, width). An axis of size 1 is shared: text before the first
co-attention has one node, and regions have one dialog. Masks are False at padding, or None.
"""

from collections.abc import Sequence
from contextlib import nullcontext

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

NORM_EPSILON = 1e-12
# On recent cards PyTorch prefers cuDNN's attention, which takes tenths of a second to plan each new shape.
_GPU_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class SharedDropout(nn.Dropout):
    """One mask for all of a dialog's nodes.

    So gradients do not depend on how nodes are chunked, and noise does not tell nodes apart.
    """

    def forward(self, input: Tensor, shape: Sequence[int] | None = None) -> Tensor:
        if not (self.training and self.p):
            return input
        return input * F.dropout(input.new_ones(shape or (input.shape[0], 1, *input.shape[2:])), self.p)


class Attention(nn.Module):
    """`x` attends to `source`, with a residual and a norm. Its three methods give the same result."""

    def __init__(self, width: int, source_width: int, inner: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.scale = heads, (inner // heads) ** -0.5
        self.query = nn.Linear(width, inner)
        self.key_value = nn.Linear(source_width, 2 * inner)
        self.output = nn.Linear(inner, width)
        self.norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.dropout = SharedDropout(dropout)

    def forward(self, x: Tensor, source: Tensor, mask: Tensor | None) -> Tensor:
        has_matrices = isinstance(self.query, nn.Linear) and isinstance(self.key_value, nn.Linear)  # not in int8
        if not has_matrices or (self.heads > 1 and x.shape[2] > 1):
            read = self._fused(x, source, mask)
        elif self.heads == 1 and source.shape[1] < x.shape[1]:
            read = self._projecting_source(x, source, mask)
        else:
            read = self._projecting_queries(x, source, mask)
        return self.norm(x + self.dropout(read))

    def _keys_and_values(self, source: Tensor) -> tuple[Tensor, Tensor]:
        key, value = self.key_value(source).unflatten(-1, (2, self.heads, -1)).unbind(-3)
        # Dropping a value drops its attention weight for every query, and keeps the fused kernel.
        return key, self.dropout(value, (value.shape[0], 1, value.shape[2], self.heads, 1))

    def _fused(self, x: Tensor, source: Tensor, mask: Tensor | None) -> Tensor:
        """The usual order, with PyTorch's kernel."""
        pairs = max(x.shape[0], source.shape[0]), max(x.shape[1], source.shape[1])

        def by_head(states: Tensor) -> Tensor:
            return states.expand(*pairs, -1, -1, -1).flatten(0, 1).transpose(1, 2)

        query = self.query(x).unflatten(-1, (self.heads, -1))
        key, value = self._keys_and_values(source)
        keys_kept = None if mask is None else mask.expand(*pairs, -1).flatten(0, 1)[:, None, None]
        with sdpa_kernel(_GPU_BACKENDS) if x.is_cuda else nullcontext():
            mixed = F.scaled_dot_product_attention(by_head(query), by_head(key), by_head(value), keys_kept)
        return self.output(mixed.transpose(1, 2).flatten(2).unflatten(0, pairs))

    def _projecting_queries(self, x: Tensor, source: Tensor, mask: Tensor | None) -> Tensor:
        """For one query or one head. The source's tokens are never projected.

        The queries go back through the key matrix, and the value matrix comes after the weighted sum.
        The keys' bias adds the same to all of a query's logits, so it has no effect.
        """
        key_matrix, value_matrix = self.key_value.weight.unflatten(0, (2, self.heads, -1))
        value_bias = self.key_value.bias.unflatten(0, (2, self.heads, -1))[1]
        query = self.scale * self.query(x).unflatten(-1, (self.heads, -1))
        logits = _product(source, torch.einsum("dnqhc,hcw->dnwqh", query, key_matrix).flatten(3))
        if mask is not None:
            logits = logits.masked_fill(~mask[..., None], -torch.inf)
        weights = logits.softmax(dim=2)  # (dialogs, nodes, source length, queries * heads)
        weights = self.dropout(weights, (source.shape[0], 1, source.shape[2], self.heads))
        sums = (weights.transpose(2, 3) @ source).unflatten(2, (-1, self.heads))
        totals = weights.sum(dim=2).unflatten(2, (-1, self.heads, 1))
        return self.output((torch.einsum("dnqhw,hcw->dnqhc", sums, value_matrix) + totals * value_bias).flatten(3))

    def _projecting_source(self, x: Tensor, source: Tensor, mask: Tensor | None) -> Tensor:
        """For one head, and a source that all nodes share. All four matrices are applied to the source."""
        key, value = (part[..., 0, :] for part in self._keys_and_values(source))
        key = self.scale * key
        offsets = F.linear(key, self.query.bias[None])[..., 0]
        if mask is not None:
            offsets = offsets.masked_fill(~mask, -torch.inf)
        logits = _product(x, (key @ self.query.weight).transpose(2, 3)) + offsets[:, :, None]
        return _product(logits.softmax(dim=-1), F.linear(value, self.output.weight)) + self.output.bias


def _product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`. If all nodes share `right`, it is one large product per dialog instead of a copy per node."""
    if right.shape[1] > 1:
        return left @ right
    return (left.flatten(1, 2) @ right[:, 0]).unflatten(1, left.shape[1:3])
