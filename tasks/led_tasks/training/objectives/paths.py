"""Stage 3: R2R's instructions against the panoramas along their paths."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from led_agents.features import FeatureSource
from led_agents.inputs import HouseInputs
from led_agents.networks.ledbert.model import LedBert, panoramas
from led_agents.tokens import DialogTokenizer
from led_env import House, InputError
from led_env.data.routes import R2R, Route
from led_env.data.splits import by_house
from led_tasks.processes import shared_map
from led_tasks.training.corpus import Corpus, house_batches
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

    def __init__(
        self,
        corpus: Corpus,
        tokenizer: DialogTokenizer,
        features: FeatureSource,
        inputs: Callable[[str], HouseInputs],
        settings: Settings,
    ) -> None:
        self.tokenizer, self.features, self.inputs, self.settings = tokenizer, features, inputs, settings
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

    def loss(self, network: LedBert, batch: list[Route]) -> Tensor:
        inputs = self.inputs(batch[0].house_id)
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
        examples = []
        for nodes, heading in walks:
            headings = _headings(inputs.house, nodes, heading)
            nodes, headings = nodes[-MAX_PANORAMAS:], headings[-MAX_PANORAMAS - 1 :]
            places = order + summaries * torch.arange(len(nodes), device=inputs.device)[:, None]
            real = mask[nodes] & (torch.arange(len(order), device=inputs.device) >= summaries)
            parts = [features[nodes], _facing(geometry[nodes], inputs.tensor(headings)), mask[nodes], places, real]
            if classes and self.features.kind.num_classes:
                found = inputs.tensor(self.features.regions(inputs.house, nodes, classes=True).classes)
                parts.append(F.pad(found, (0, 0, summaries, len(order) - summaries - found.shape[1])))
            examples.append([part[mask[nodes]] for part in parts])
        return Pictures(*(pad_sequence(list(column), batch_first=True) for column in zip(*examples, strict=True)))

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


def _facing(geometry: Tensor, headings: Tensor) -> Tensor:
    """Panoramas' geometry, for an agent that arrives at `headings[i]` and leaves at `headings[i + 1]`."""
    absolute = torch.atan2(geometry[..., 5], geometry[..., 6])
    turned = geometry.clone()
    for column, agent in ((5, headings[:-1]), (9, headings[1:])):
        angle = absolute - agent[:, None]
        turned[..., column], turned[..., column + 1] = angle.sin(), angle.cos()
    return turned


def _wrong_walks(house: House, walk: Walk) -> list[Walk]:
    """From the same start, and about as long, so that only what is seen tells them from the true one."""
    (start, *_), goal, distances = walk[0], walk[0][-1], house.distances
    unlike = torch.tensor(abs(distances[start] - distances[start, goal]) + 100.0 * (distances[goal] < GOAL_M))
    ends = torch.multinomial((-unlike).softmax(dim=0), WRONG_PATHS, replacement=True)
    return [(house.shortest_path(start, end), walk[1]) for end in ends.tolist()]
