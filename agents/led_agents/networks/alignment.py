"""Tools for initial weights that already match a word with the captions that contain it.

A few thousand dialogs are too few to learn that from random weights. The same encoder reads
dialogs and captions, so projecting both onto the captions' main axes makes a match a dot product.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from led_agents.inputs import HouseInputs
from led_agents.networks.transformer import TextEncoder
from led_agents.tokens import Tokens


def main_axes(vectors: Tensor, count: int, whitening: float = 0.0) -> Tensor:
    """(count, width): the directions in which `vectors` vary most, divided by their variance to a power."""
    variances, axes = torch.linalg.eigh(torch.cov(vectors.double().T))
    variances, axes = variances.flip(0)[:count].clamp(min=1e-9), axes.flip(1).T[:count]
    return (axes * (variances / variances.mean()).clamp(min=0.1)[:, None] ** -whitening).float()


def caption_sample(houses: Sequence[HouseInputs]) -> Tensor:
    """Every third embedded caption, (captions, width)."""
    return torch.cat([house.regions.features[house.regions.mask][::3] for house in houses])


def token_states(text: TextEncoder, dialogs: Sequence[Tokens]) -> Tensor:
    """The states of all the dialogs' tokens, (tokens, width)."""
    return torch.cat(text.frozen_states([dialog.ids for dialog in dialogs]))


def set_linear(layer: nn.Linear, weight: Tensor) -> None:
    """Give `layer` that weight, and no bias."""
    layer.weight.copy_(weight)
    if layer.bias is not None:
        layer.bias.zero_()
