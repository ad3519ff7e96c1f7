"""The paper's graph baselines (section 4.1). Each reads the dialog with a bidirectional LSTM."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from led_agents.inputs import HouseInputs
from led_agents.networks.baselines.initialisation import Baseline
from led_agents.networks.baselines.lstm import BaselineConfig, DialogLstm, marked
from led_agents.tokens import Tokens


class Views(NamedTuple):
    vectors: Tensor  # (nodes, regions, width)
    mask: Tensor

    def pooled(self, logits: Tensor) -> Tensor:
        """Attention over each node's regions. `logits` are (..., nodes, regions)."""
        weights = logits.masked_fill(~self.mask, torch.finfo(logits.dtype).min).softmax(dim=-1)
        return torch.einsum("...nr,nrw->...nw", weights, self.vectors)

    def attended_by(self, text: Tensor) -> Tensor:
        return self.pooled(torch.einsum("bw,nrw->bnr", text, self.vectors) / text.shape[-1] ** 0.5)


class _JointEmbedding(Baseline):
    feature_layers = ("project.",)

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__(config)
        self.text = DialogLstm(config)
        self.project = nn.Sequential(nn.LayerNorm(config.feature_size), nn.Linear(config.feature_size, config.width))
        self.mlp = nn.Sequential(
            nn.LayerNorm(config.width),
            nn.Linear(config.width, config.width // 4),
            nn.ReLU(),
            nn.Linear(config.width // 4, 1),
        )

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> Tensor:
        return self.text([marked(dialog) for dialog in dialogs])

    def views(self, house: HouseInputs) -> Views:
        return Views(self.project(house.regions.features), house.regions.mask)

    def fuse(self, text: Tensor, nodes: Tensor) -> Tensor:
        return self.mlp(text[:, None] * nodes)[..., 0]


class LateFusion(_JointEmbedding):
    """Self-attention makes one vector of a node, which meets the dialog only at the end."""

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__(config)
        self.importance = nn.Linear(config.width, 1)

    def nodes(self, house: HouseInputs) -> Tensor:
        views = self.views(house)
        return views.pooled(self.importance(views.vectors)[..., 0])

    def encode_house(self, house: HouseInputs) -> object:
        return self.nodes(house)

    def combine(self, dialogs: Tensor, house: Tensor) -> Tensor:
        return self.fuse(dialogs, house)


class DialogAttention(_JointEmbedding):
    """The dialog attends over each node's regions."""

    def encode_house(self, house: HouseInputs) -> Views:
        return self.views(house)

    def combine(self, dialogs: Tensor, house: Views) -> Tensor:
        return self.fuse(dialogs, house.attended_by(dialogs))


class HistoryAttention(DialogAttention):
    """The history attends over regions; a second LSTM reads the last message, which is fused with the result."""

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__(config)
        self.current = DialogLstm(config)
        self.join = nn.Linear(2 * config.width, config.width)

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> Tensor:
        history = self.text([marked(dialog, slice(-1)) for dialog in dialogs])
        return torch.stack([history, self.current([marked(dialog, slice(-1, None)) for dialog in dialogs])])

    def combine(self, dialogs: Tensor, house: Views) -> Tensor:
        history, current = dialogs
        return self.fuse(self.join(torch.cat([history, current], dim=-1)), house.attended_by(history))


class _Graph(NamedTuple):
    sources: Tensor
    targets: Tensor
    poses: Tensor  # (edges, 5): the step across and up, its length and its slope
    degrees: Tensor


def _graph(inputs: HouseInputs) -> _Graph:
    edges = inputs.tensor(inputs.house.edges, torch.long)
    sources, targets = torch.cat([edges, edges.flip(1)]).T
    positions = inputs.tensor(inputs.house.positions)
    steps = positions[sources] - positions[targets]
    lengths = steps.norm(dim=1, keepdim=True)
    poses = torch.cat([steps, lengths, steps[:, 2:] / lengths.clamp(min=1e-3)], dim=1)
    return _Graph(sources, targets, poses, targets.bincount()[:, None])


class _Convolution(nn.Module):
    """A node takes the mean of its neighbours' messages, each gated by the pose of the edge it comes along."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.own, self.message, self.gate = (nn.Linear(width, width), nn.Linear(width, width), nn.Linear(5, width))

    def forward(self, nodes: Tensor, graph: _Graph) -> Tensor:
        normed = self.norm(nodes)
        messages = self.message(normed).index_select(1, graph.sources) * self.gate(graph.poses).sigmoid()
        received = messages.new_zeros(nodes.shape).index_add(1, graph.targets, messages) / graph.degrees
        return nodes + torch.relu(self.own(normed) + received)


class GraphConvolution(LateFusion):
    """Nodes fused with the dialog, then mixed along the navigation graph."""

    unused_sizes = ()

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__(config)
        self.layers = nn.ModuleList(_Convolution(config.width) for _ in range(config.graph_layers))
        self.norm = nn.LayerNorm(config.width)

    def encode_house(self, house: HouseInputs) -> tuple[Tensor, _Graph]:
        return self.nodes(house), house.derived(_graph)

    def combine(self, dialogs: Tensor, house: tuple[Tensor, _Graph]) -> Tensor:  # type: ignore[override]
        nodes, graph = house
        fused = self.norm(dialogs[:, None] * nodes)
        for layer in self.layers:
            fused = layer(fused, graph)
        return self.mlp(fused)[..., 0]
