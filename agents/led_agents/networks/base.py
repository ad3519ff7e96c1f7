"""What the trainer, checkpoints and the Locator ask of a network."""

from collections.abc import Sequence
from typing import Any, ClassVar

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from led_agents.inputs import HouseInputs
from led_agents.tokens import Tokens


class NetworkConfig(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Sizes, saved with the weights. A subclass adds its own, with defaults."""

    vocab_size: int
    feature_size: int = 0
    max_tokens: int = 512


class Network(nn.Module):
    """Scores dialogs against one house in three parts, so that each dialog and house is encoded once."""

    Config: ClassVar[type[NetworkConfig]] = NetworkConfig
    needs_regions: ClassVar[bool] = True
    feature_layers: ClassVar[tuple[str, ...]] = ()  # they start afresh when training goes on with other features
    half_precision: ClassVar[bool] = False  # whether its weights may be cast to 16 bits for prediction
    int8_layers: ClassVar[tuple[str, ...]] = ()  # the modules whose linear layers may predict in 8 bits

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config = config

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> Any:
        raise NotImplementedError

    def encode_house(self, house: HouseInputs) -> Any:
        raise NotImplementedError

    def combine(self, dialogs: Any, house: Any) -> Tensor:
        """Logits, (dialogs, nodes). While training, an ensemble gives (members, dialogs, nodes)."""
        raise NotImplementedError

    def combine_some(self, dialogs: Any, house: Any, nodes: Tensor) -> Tensor:
        """The logits of `nodes`, (dialogs, k). Override this if fewer nodes cost less."""
        logits = self.combine(dialogs, house)
        return logits.gather(-1, nodes.expand(*logits.shape[:-1], -1))

    def own_loss(self, dialogs: Any, house: Any, answers: Tensor) -> Tensor | None:
        """A loss a dialog, for a network that is not trained through its logits."""
        return None

    def prepare(self, dialogs: Sequence[Tokens]) -> None:
        """Told which dialogs are coming, before training or a prediction, so as to run frozen parts once, in bulk."""

    def rate_of(self, parameter: str) -> float:
        """The share of the learning rate that a parameter gets."""
        return 1.0

    def compile_hot_path(self) -> None:
        """Apply `torch.compile` where it pays, once for all shapes."""


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Rows as one tensor padded with 0, and a mask that is False at the padding."""
    lengths = torch.tensor([len(row) for row in rows])
    padded = pad_sequence([torch.tensor(row, dtype=torch.long) for row in rows], batch_first=True)
    return padded.to(device), (torch.arange(padded.shape[1]) < lengths[:, None]).to(device)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """The mean over the second last axis, of the entries that `mask` keeps."""
    return (values * mask[..., None]).sum(dim=-2) / mask.sum(dim=-1, keepdim=True).clamp(min=1)
