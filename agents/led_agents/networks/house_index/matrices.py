"""Constant matrices that are mostly zeros, such as which words each node sees."""

from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

_DENSE_FROM = 0.15  # with this share of its entries filled, a dense product is the faster one


class SparseMatrix:
    """`matrix @ tensor` for a two-dimensional tensor, with gradients, on any device."""

    def __init__(self, values: sparse.csr_array, device: torch.device) -> None:
        self._shape, self._device = values.shape, device
        self._columns = torch.tensor(values.indices, dtype=torch.int32, device=device)
        self._offsets = torch.tensor(values.indptr, dtype=torch.int32, device=device)
        self._weights = torch.tensor(values.data, dtype=torch.float32, device=device)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense.float())

    @cached_property
    def transposed(self) -> "SparseMatrix":
        parts = tuple(part.cpu().numpy() for part in (self._weights, self._columns, self._offsets))
        return SparseMatrix(sparse.csr_array(parts, shape=self._shape).T.tocsr(), self._device)


class _Product(torch.autograd.Function):
    """The backward pass is a product with the transpose, which is far quicker than that of `embedding_bag`."""

    @staticmethod
    def forward(context: Any, matrix: SparseMatrix, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return F.embedding_bag(
            matrix._columns,
            dense.detach().contiguous(),
            matrix._offsets,
            mode="sum",
            per_sample_weights=matrix._weights,
            include_last_offset=True,
        )

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix.transposed @ gradient.to(context.matrix._device)


Matrix = Tensor | SparseMatrix


def as_matrix(values: sparse.csr_array, device: torch.device) -> Matrix:
    """`values` on a device, in whichever form multiplies faster."""
    if values.nnz >= _DENSE_FROM * values.shape[0] * values.shape[1]:
        return torch.tensor(values.toarray(), dtype=torch.float32, device=device)
    return SparseMatrix(values.tocsr(), device)
