"""A node's tokens in the paper's form: [IMG], and then its regions."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from led_agents.inputs import HouseInputs, RegionTensors
from led_agents.networks.base import masked_mean
from led_agents.networks.house_index.graph import nearby_pairs
from led_agents.networks.house_index.matrices import as_matrix
from led_agents.networks.ledbert.config import WHOLE_HOUSE_M

_IMG_GEOMETRY = (0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0)
_REACH = 4.5  # this many radii away, a node's weight is too small for float32 to add


def with_img(regions: RegionTensors) -> RegionTensors:
    """Each set of regions with an [IMG] token in front: their mean, seen straight ahead."""
    return _before(regions, masked_mean(regions.features, regions.mask)[:, None])


def _before(regions: RegionTensors, summaries: Tensor) -> RegionTensors:
    shape = summaries.shape[:2]
    added = summaries, summaries.new_tensor(_IMG_GEOMETRY).expand(*shape, -1), regions.mask.new_ones(shape)
    return RegionTensors(*(torch.cat(pair, dim=1) for pair in zip(added, regions, strict=True)))


def panoramas(
    house: HouseInputs, context_metres: Sequence[float], nodes: slice = slice(None)
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Features, geometry and mask of the tokens of `nodes`, and each token's place in the path.

    With `context_metres`, features are taken relative to the house's mean, and a token follows
    [IMG] for each radius: the mean of the nodes within it, marked by its place in the path.
    """
    regions = RegionTensors(*(part[nodes] for part in house.regions))
    if context_metres:
        centre, summaries = house.derived(_context, tuple(context_metres))
        regions = _before(regions._replace(features=regions.features - centre), summaries[nodes])
    else:
        regions = with_img(regions)
    order = torch.arange(regions.mask.shape[1], device=house.device)
    return *regions, order * (order <= len(context_metres))


def _context(house: HouseInputs, context_metres: tuple[float, ...]) -> tuple[Tensor, Tensor]:
    """The house's mean region; and relative to it, each node's mean, and the mean within each radius of it."""
    with torch.autocast(house.device.type, enabled=False):  # the result is kept
        counts, sums = house.regions.mask.sum(dim=1, keepdim=True), house.regions.features.sum(dim=1)
        centre = sums.sum(dim=0) / counts.sum()
        means = (sums - counts * centre) / counts.clamp(min=1)
        return centre, torch.stack([means, *(_around(house, means, metres) for metres in context_metres)], dim=1)


def _around(house: HouseInputs, means: Tensor, metres: float) -> Tensor:
    if metres >= WHOLE_HOUSE_M:
        return means.mean(dim=0).expand_as(means)
    nearby = nearby_pairs(house.house, _REACH * metres)
    return as_matrix(nearby.mean_matrix(np.exp(-((nearby.metres / metres) ** 2))), house.device) @ means
