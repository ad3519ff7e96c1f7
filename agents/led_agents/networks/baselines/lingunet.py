"""LingUNet-Skip: the dialog becomes convolution kernels over the floor plans, with one softmax over all floors."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from led_agents.inputs import HouseInputs
from led_agents.networks.base import BuildContext, Start
from led_agents.networks.baselines.initialisation import Baseline, load_resnet
from led_agents.networks.baselines.lstm import BaselineConfig, DialogLstm, marked
from led_agents.tokens import Tokens
from led_env import InputError
from led_env.houses.scenery import PLAN_SIZE

LEVELS = 3
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_UPSAMPLING = 4  # before snapping to nodes


class LingUNetConfig(BaselineConfig, frozen=True, kw_only=True):
    width: int = 600
    channels: int = 128
    plan_height: int = 455
    plan_width: int = 780
    map_dropout: float = 0.25
    target_metres: float = 1.0


class _Plans(NamedTuple):
    images: Tensor  # (floors, 3, height, width), from 0 to 1
    floors: Tensor  # (nodes,)
    pixels: Tensor  # (nodes, 2)
    pixels_per_metre: Tensor  # (floors,)


class _Encoded(NamedTuple):
    levels: list[Tensor]
    plans: _Plans
    nearest: Tensor  # for each upsampled pixel of each floor, its nearest node


def _plans(inputs: HouseInputs, height: int, width: int) -> _Plans:
    plans = inputs.house.floor_plans
    if plans is None:
        raise InputError(
            f"house {inputs.house.id} has no floor plans; add floorplans/ to the data (`led data download`)"
        )
    images = torch.stack([inputs.tensor(image) for image in plans.images]).permute(0, 3, 1, 2) / 255
    return _Plans(
        F.interpolate(images, (height, width), mode="bilinear", antialias=True),
        inputs.tensor(plans.floors, torch.long),
        inputs.tensor(plans.pixels),
        inputs.tensor(plans.pixels_per_metre),
    )


def _centres(rows: int, columns: int, device: torch.device) -> Tensor:
    """Where the cells of a map lie on the plan, (rows * columns, 2)."""
    y, x = ((torch.arange(count, device=device) + 0.5) / count for count in (rows, columns))
    return torch.cartesian_prod(y * PLAN_SIZE[1], x * PLAN_SIZE[0]).flip(1)


def _nearest(inputs: HouseInputs, size: tuple[int, int], rows: int, columns: int) -> Tensor:
    plans = inputs.derived(_plans, *size)
    centres, nearest = _centres(rows, columns, inputs.device), []
    for floor in range(len(plans.images)):
        (nodes,) = torch.where(plans.floors == floor)
        nearest.append(nodes[torch.cdist(centres, plans.pixels[nodes]).argmin(dim=1)])
    return torch.cat(nearest)


def _block(convolution: nn.Module, channels: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Dropout2d(dropout), convolution, nn.BatchNorm2d(channels), nn.ReLU())


class LingUNet(Baseline):
    Config = LingUNetConfig
    needs_regions = False

    def __init__(self, config: LingUNetConfig) -> None:
        from transformers import ResNetConfig, ResNetModel

        super().__init__(config)
        channels, dropout = config.channels, config.map_dropout
        # ResNet-18 through its second stage.
        self.resnet = ResNetModel(ResNetConfig(depths=[2, 2], hidden_sizes=[64, 128], layer_type="basic"))
        self.resnet.requires_grad_(False)
        self.text = DialogLstm(config)
        self.kernels = nn.ModuleList(nn.Linear(config.width // LEVELS, channels**2) for _ in range(LEVELS))
        self.down = nn.ModuleList(
            _block(nn.Conv2d(channels if level else 128, channels, 5, padding=2), channels, dropout)
            for level in range(LEVELS)
        )
        self.up = nn.ModuleList(
            _block(
                nn.ConvTranspose2d(channels * (2 if level else 1), channels, 5, padding=2),
                channels,
                0 if level else dropout,
            )
            for level in range(LEVELS)
        )
        self.head = nn.Sequential(nn.Conv2d(channels, channels, 1), nn.ReLU(), nn.Conv2d(channels, 1, 1))

    @classmethod
    def build(cls, options: Any, context: BuildContext) -> Start:
        start = super().build(options, context)
        load_resnet(start.network.get_submodule("resnet"))
        return start

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.resnet.eval()  # frozen means its batch statistics too
        return self

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> list[Tensor]:
        slices = self.text([marked(dialog) for dialog in dialogs]).split(self.config.width // LEVELS, dim=1)
        return [
            kernel(part).unflatten(1, (self.config.channels, -1))
            for kernel, part in zip(self.kernels, slices, strict=False)
        ]

    def encode_house(self, house: HouseInputs) -> _Encoded:
        size = self.config.plan_height, self.config.plan_width
        plans = house.derived(_plans, *size)
        images = _jitter(plans.images) if self.training else plans.images
        mean, spread = (images.new_tensor(values)[:, None, None] for values in (_IMAGENET_MEAN, _IMAGENET_SPREAD))
        maps, levels = self.resnet((images - mean) / spread).last_hidden_state, []
        for block in self.down:
            maps = block(maps)
            levels.append(maps)
        return _Encoded(levels, plans, house.derived(_nearest, size, *(side * _UPSAMPLING for side in maps.shape[2:])))

    def heat_maps(self, kernels: list[Tensor], house: _Encoded) -> Tensor:
        """Logits, (dialogs, floors, rows, columns)."""
        above = None
        for block, kernel, maps in zip(self.up, kernels[::-1], house.levels[::-1], strict=True):
            filtered = torch.relu(torch.einsum("boc,fchw->bfohw", kernel, maps) + maps).flatten(0, 1)
            above = block(filtered if above is None else torch.cat([above, filtered], dim=1))
        return self.head(above)[:, 0].unflatten(0, (len(kernels[0]), -1))

    def combine(self, dialogs: list[Tensor], house: _Encoded) -> Tensor:
        """A node scores as the best pixel that snaps to it, so the best node is the best pixel's."""
        heat = F.interpolate(self.heat_maps(dialogs, house), scale_factor=_UPSAMPLING, mode="bilinear").flatten(1)
        lowest = heat.amin(dim=1, keepdim=True).expand(-1, len(house.plans.floors))
        return lowest.scatter_reduce(1, house.nearest.expand_as(heat), heat, "amax")

    def own_loss(self, dialogs: list[Tensor], house: _Encoded, answers: Tensor) -> Tensor:
        """KL to a Gaussian round the answer on its floor, normalised at the heat maps' own size."""
        heat, plans = self.heat_maps(dialogs, house).float(), house.plans
        floors = plans.floors[answers]
        apart = torch.cdist(plans.pixels[answers], _centres(heat.shape[2], heat.shape[3], heat.device))
        metres = apart / plans.pixels_per_metre[floors, None]
        target = (-0.5 * (metres / self.config.target_metres) ** 2).softmax(dim=1)
        on_floor = (
            heat.flatten(1).log_softmax(dim=1).view(len(heat), heat.shape[1], -1)[torch.arange(len(heat)), floors]
        )
        return F.kl_div(on_floor, target, reduction="none").sum(dim=1)


def _jitter(images: Tensor) -> Tensor:
    """Slightly other brightness and saturation for each floor."""
    brightness, saturation = 1 + 0.2 * (torch.rand(2, len(images), 1, 1, 1, device=images.device) - 0.5)
    return (torch.lerp(images.mean(dim=1, keepdim=True), images, saturation) * brightness).clamp(0, 1)
