"""Stage 3: R2R's instructions against the panoramas along their paths."""

import math
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from led_agents.batching import house_batches
from led_agents.features import FeatureSource
from led_agents.inputs import HouseInputs
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.ledbert.panoramas import panoramas
from led_agents.tokens import DialogTokenizer
from led_env import House, InputError
from led_env.data.routes import R2R, Route
from led_env.data.splits import by_house
from led_tasks.processes import shared_map
from led_tasks.training.corpus import Corpus
from led_tasks.training.objectives.masking import Pictures, masked_losses, run_pairs, sentences
from led_tasks.training.settings import Settings

MAX_TOKENS = 60
MAX_PANORAMAS = 8
WRONG_PATHS = 3
GOAL_M = 3.0
_VALIDATION_BATCHES = 20

Walk = tuple[list[int], float]  # nodes, and the heading at the first


class Paths:
    """Masked words and regions; with `ranking`, also the true path against three that miss its goal."""

    workers = 0

    def __init__(
        self,
        corpus: Corpus,
        tokenizer: DialogTokenizer,
        features: FeatureSource,
        settings: Settings,
    ) -> None:
        self.houses, self.tokenizer, self.features, self.settings = corpus.split.houses, tokenizer, features, settings
        self.routes, self._held_out = corpus.routes(R2R[:1]), corpus.routes(R2R[:1], held_out=True)
        if not self.routes:
            raise InputError(
                f"{corpus.split.data}: no {R2R[0]} with routes in the training houses; run `led data download`"
            )

    def _batches(self, routes: Sequence[Route], random: Random) -> list[list[Route]]:
        groups = by_house(routes).values()
        return house_batches(groups, self.settings.batch_size, random, lambda route: len(route.path))

    def batches(self, epoch: int, random: Random) -> list[list[Route]]:
        return self._batches(self.routes, random)

    def load(self, batch: list[Route]) -> list[Route]:
        return batch

    def loss(self, network: LedBert, batch: list[Route]) -> Tensor:
        inputs = HouseInputs(self.houses.by_id(batch[0].house_id), self.tokenizer, self.features, network.device)
        walks = [([inputs.house.node(viewpoint) for viewpoint in route.path], route.heading) for route in batch]
        limit = min(MAX_TOKENS, network.config.max_tokens)
        ids, mask = sentences(self.tokenizer, [route.instruction for route in batch], limit, inputs.device)
        pictures = self._pictures(network, inputs, walks, classes=True)
        loss, _ = masked_losses(network, self.tokenizer, ids, mask, pictures, mask[:, 0])
        if self.settings.ranking:
            choices = [choice for walk in walks for choice in (walk, *_wrong_walks(inputs.house, walk))]
            repeated = (part.repeat_interleave(1 + WRONG_PATHS, dim=0) for part in (ids, mask))
            states = run_pairs(network, next(repeated), next(repeated), self._pictures(network, inputs, choices))
            scores = network.score(network.pooled(*states)).view(len(batch), -1).float()
            loss = loss - scores.log_softmax(dim=1)[:, 0].mean()
        return loss * len(batch)

    def _pictures(
        self, network: LedBert, inputs: HouseInputs, walks: Sequence[Walk], classes: bool = False
    ) -> Pictures:
        features, geometry, mask, order = panoramas(inputs, network.config.context_metres)
        summaries = 1 + len(network.config.context_metres)
        # The paths are laid out on the CPU and sent over together, since each transfer makes a GPU wait.
        present = mask.cpu().numpy()
        layout = pad_sequence([_tokens_along(inputs.house, walk, present) for walk in walks], True, -1)
        on_device = layout.to(inputs.device)
        kept, (node, token, step) = on_device[..., 0] >= 0, on_device[..., :3].long().clamp(min=0).unbind(-1)
        parts = [
            features[node, token] * kept[..., None],
            _facing(geometry[node, token], on_device[..., 3:]) * kept[..., None],
            kept,
            (order[token] + summaries * step) * kept,
            kept & (token >= summaries),
        ]
        if classes and self.features.kind.num_classes:
            visited, rows = np.unique(layout[..., 0].clamp(min=0).long().numpy(), return_inverse=True)
            found = self.features.regions(inputs.house, visited.tolist(), classes=True).classes
            assert found is not None
            regions = (layout[..., 1].long().numpy() - summaries).clip(0, found.shape[1] - 1)
            parts.append(inputs.tensor(found[rows, regions]) * parts[-1][..., None])
        return Pictures(*parts)

    def validate(self, network: LedBert) -> dict[str, Any]:
        batches = self._batches(self._held_out, Random(0))[:_VALIDATION_BATCHES]

        def loss(batch: list[Route]) -> float:
            torch.manual_seed(0)  # the same masks in every epoch
            return float(self.loss(network, batch))

        return {"loss": sum(shared_map(loss, batches, "validating")) / sum(map(len, batches))} if batches else {}


def _headings(house: House, nodes: list[int], first: float) -> list[float]:
    """The heading on arriving at each node, and once more, since there is no turn at the last."""
    steps = (house.positions[b] - house.positions[a] for a, b in pairwise(nodes))
    headings = [first, *(math.atan2(east, north) for east, north, _ in steps)]
    return [*headings, headings[-1]]


def _tokens_along(house: House, walk: Walk, present: np.ndarray) -> Tensor:
    """(tokens, 5): each token's node, place in that panorama and step, and the headings on arriving and leaving."""
    nodes, headings = walk[0][-MAX_PANORAMAS:], np.array(_headings(house, *walk)[-MAX_PANORAMAS - 1 :])
    steps, tokens = present[nodes].nonzero()
    columns = np.array(nodes)[steps], tokens, steps, headings[steps], headings[steps + 1]
    return torch.tensor(np.stack(columns, axis=1), dtype=torch.float32)


def _facing(geometry: Tensor, headings: Tensor) -> Tensor:
    """Tokens' geometry, (..., 11), for an agent that arrives and leaves at `headings`, (..., 2)."""
    arriving, leaving = (torch.atan2(geometry[..., 5:6], geometry[..., 6:7]) - headings).split(1, dim=-1)
    turned = geometry[..., :5], arriving.sin(), arriving.cos(), geometry[..., 7:9], leaving.sin(), leaving.cos()
    return torch.cat(turned, dim=-1)


def _wrong_walks(house: House, walk: Walk) -> list[Walk]:
    """From the same start, and about as long, so that only what is seen tells them from the true one."""
    (start, *_), goal, distances = walk[0], walk[0][-1], house.distances
    unlike = torch.tensor(abs(distances[start] - distances[start, goal]) + 100.0 * (distances[goal] < GOAL_M))
    ends = torch.multinomial((-unlike).softmax(dim=0), WRONG_PATHS, replacement=True)
    return [(house.shortest_path(start, end), walk[1]) for end in ends.tolist()]
