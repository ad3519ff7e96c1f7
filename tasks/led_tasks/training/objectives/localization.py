"""Stage 4, and every other Locator's objective: a softmax over the house's nodes (paper, section 3.3)."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp
from torch import Tensor

from led_agents.batching import Batch, DialogDataset, Example, HouseBatchSampler, collate
from led_agents.checkpoint import Checkpoint
from led_agents.decoding import softmax
from led_agents.features import FeatureSource
from led_agents.inputs import HouseInputs
from led_agents.locators.learned import LearnedLocator, score_all
from led_agents.networks import Network
from led_env import Dialog, Episode
from led_env.data.splits import by_house
from led_env.game.rules import Rules
from led_tasks.console import progress
from led_tasks.evaluation.metrics import summarize
from led_tasks.evaluation.playing import result_of
from led_tasks.processes import shared_map
from led_tasks.training.corpus import Corpus
from led_tasks.training.settings import Settings
from led_tasks.training.simulating import simulated_episodes

GOALS_PER_DIALOG = 3  # goals are short, so a batch takes this many times more
_SIMULATED_EPOCHS = 2  # dialogs are simulated for this many epochs, and later ones draw from the same
_HARDNESS = 0.6  # negatives are drawn by the teacher's probabilities to this power


class Localization:
    """Dialogs, and in the first `goal_epochs` the ends of routes, each labelled with a node."""

    workers = 0

    def __init__(
        self,
        checkpoint: Checkpoint,
        corpus: Corpus,
        features: FeatureSource | None,
        settings: Settings,
        goals: Sequence[Episode] = (),
        teacher: LearnedLocator | None = None,
    ) -> None:
        self.checkpoint, self.corpus, self.features, self.settings = checkpoint, corpus, features, settings
        self.teacher = teacher
        self._dialogs, self._goals = self._dataset(corpus.training), self._dataset(goals)
        count = round(_SIMULATED_EPOCHS * settings.simulated_share * len(corpus.training)) if settings.epochs > 1 else 0
        self._simulated = self._dataset(simulated_episodes(corpus.split, corpus.training, count, settings.seed))
        held_out = checkpoint.tokenizer.encode(
            [episode.dialog for episode in corpus.held_out.episodes], checkpoint.network.config
        )
        examples = [*self._dialogs.examples, *self._goals.examples, *self._simulated.examples]
        rows = [row for example in examples for row in (*example.earlier, example)]
        checkpoint.network.prepare([*held_out, *(row.tokens for row in rows)])
        if teacher:
            teacher.prepare([row.dialog for row in rows])
        self._known_targets = self._teach_dialogs() if teacher else {}

    def _dataset(self, episodes: Sequence[Episode]) -> DialogDataset:
        split = replace(self.corpus.split, episodes=[one for group in by_house(episodes).values() for one in group])
        return DialogDataset(
            split, self.checkpoint.tokenizer, self.checkpoint.network.config, self.settings.every_round
        )

    def _inputs(self, house_id: str) -> HouseInputs:
        house = self.corpus.split.houses.by_id(house_id)
        return HouseInputs(house, self.checkpoint.tokenizer, self.features, self.checkpoint.network.device)

    def batches(self, epoch: int, random: Random) -> list[list[Example]]:
        settings = self.settings
        if epoch < settings.goal_epochs and len(self._goals):
            return self._goal_batches(random)
        sampler = HouseBatchSampler(self._dialogs, settings.batch_size)
        drawn = [indices for _ in range(settings.passes) for indices in sampler.batches(random)]
        batches = [[self._dialogs[index] for index in indices] for indices in drawn]
        if self.teacher:
            for batch in random.sample(batches, round(settings.elsewhere * len(batches))):
                other = random.choice(sampler.house_ids)
                batch[:] = [example._replace(house_id=other, answer=None) for example in batch]
        if epoch < settings.epochs - 1 and (settings.goal_share or settings.simulated_share):
            count = len(batches)
            batches += self._goal_batches(random)[: round(settings.goal_share * count)]
            batches += _batches_of(self._simulated, settings.batch_size, random)[
                : round(settings.simulated_share * count)
            ]
            random.shuffle(batches)
        return batches

    def _goal_batches(self, random: Random) -> list[list[Example]]:
        return _batches_of(self._goals, self.settings.batch_size * GOALS_PER_DIALOG, random)

    def load(self, batch: list[Example]) -> Batch:
        return collate(batch)

    def loss(self, network: Network, batch: Batch) -> Tensor:
        inputs = self._inputs(batch.house_id)
        taught = self._taught(batch)
        if batch.answers is None:
            assert taught is not None
            answers = torch.multinomial(taught.exp(), 1)[:, 0]
        else:
            answers = batch.answers.to(inputs.device)
        dialogs = network.encode_dialogs(batch.tokens)
        house = network.encode_house(inputs)
        losses = network.own_loss(dialogs, house, answers)
        if losses is None:
            losses = self._cross_entropy(network, dialogs, house, inputs, answers, taught)
        weights = batch.weights.to(inputs.device)
        return (losses * weights).sum() * batch.num_episodes / weights.sum()

    def _teach_dialogs(self) -> dict[tuple[str, Dialog], Tensor]:
        """The teacher's answer to each dialog in its own house, which every epoch needs again."""
        dialogs: dict[str, list[Dialog]] = {}
        for example in self._dialogs.examples:
            dialogs.setdefault(example.house_id, []).extend(row.dialog for row in (*example.earlier, example))
        return {
            (house_id, dialog): target
            for house_id, group in progress(dialogs.items(), "asking the teacher")
            for dialog, target in zip(group, self._ask_teacher(group, house_id), strict=True)
        }

    def _taught(self, batch: Batch) -> Tensor | None:
        """The teacher's log-probabilities, if there is a teacher."""
        if self.teacher is None:
            return None
        keys = [(batch.house_id, dialog) for dialog in batch.dialogs]
        if all(key in self._known_targets for key in keys):
            return torch.stack([self._known_targets[key] for key in keys])
        return self._ask_teacher(batch.dialogs, batch.house_id)

    def _ask_teacher(self, dialogs: Sequence[Dialog], house_id: str) -> Tensor:
        assert self.teacher
        with torch.autocast(self.teacher.device.type, enabled=False):
            logits = self.teacher.logits(dialogs, self.corpus.split.houses.by_id(house_id))
        return (logits / self.teacher.temperature).log_softmax(dim=1)

    def _cross_entropy(
        self, network: Network, dialogs: Any, house: Any, inputs: HouseInputs, answers: Tensor, teacher: Tensor | None
    ) -> Tensor:
        settings, nodes = self.settings, len(inputs.house)
        if settings.target_metres:
            target = -inputs.tensor(inputs.house.distances[answers.tolist()]) / settings.target_metres
        else:
            target = F.one_hot(answers, nodes).float().log()
        if 0 < settings.negatives < nodes - 1:
            chosen, log_chance = _sample(answers, nodes, settings.negatives, teacher)
            logits = network.combine_some(dialogs, house, chosen).float()
            target, teacher = target.gather(1, chosen), None if teacher is None else teacher.gather(1, chosen)
        else:
            logits, log_chance = network.combine(dialogs, house).float(), torch.zeros_like(target)
        # Subtracting the log of its chance of being drawn lets a negative stand in for those left out.
        losses = -(target.softmax(-1) * (logits - log_chance).log_softmax(-1)).sum(-1)
        if teacher is not None:
            losses = torch.lerp(losses, -(teacher.softmax(-1) * logits.log_softmax(-1)).sum(-1), settings.distil)
        return losses.view(-1, len(answers)).mean(dim=0)

    def validate(self, network: Network) -> dict[str, Any]:
        """The paper's metrics on the held-out episodes, at the temperature that makes them likeliest."""
        groups = list(self.corpus.held_out.by_house().values())
        if not groups:
            return {}
        logits = shared_map(lambda group: self._logits(network, group), groups, "validating")
        houses = [self.corpus.split.house_of(group[0]) for group in groups]
        answers = [
            [house.node(str(episode.answer)) for episode in group] for house, group in zip(houses, groups, strict=True)
        ]

        def loss(temperature: float) -> float:
            return sum(
                (logsumexp(z / temperature, axis=1) - z[np.arange(len(z)), right] / temperature).sum()
                for z, right in zip(logits, answers, strict=True)
            ) / len(self.corpus.held_out.episodes)

        fit = minimize_scalar(loss, bounds=(0.1, 10), method="bounded")
        rules, results = Rules(), []
        for house, group, z in zip(houses, groups, logits, strict=True):
            chances = softmax(z / fit.x)
            guesses = self.checkpoint.decoding.gains(chances, house).argmax(axis=1).tolist()
            for episode, guess, belief in zip(group, guesses, chances, strict=True):
                results.append(result_of(house, episode, rules.judge(house, episode, guess)[1], belief))
        return {"loss": float(fit.fun), "temperature": float(fit.x)} | summarize(results)

    def _logits(self, network: Network, episodes: Sequence[Episode]) -> np.ndarray:
        inputs = self._inputs(episodes[0].house_id)
        tokens = self.checkpoint.tokenizer.encode([episode.dialog for episode in episodes], network.config)
        return (
            score_all(network, tokens, network.encode_house(inputs), num_nodes=len(inputs.house)).double().cpu().numpy()
        )


def _batches_of(dataset: DialogDataset, size: int, random: Random) -> list[list[Example]]:
    return [[dataset[index] for index in indices] for indices in HouseBatchSampler(dataset, size).batches(random)]


def _sample(answers: Tensor, nodes: int, negatives: int, teacher: Tensor | None) -> tuple[Tensor, Tensor]:
    """The answer, then negatives without replacement; and the log of each one's chance of being drawn."""
    rows = torch.arange(len(answers), device=answers.device)
    weights = torch.full((len(answers), nodes), 1 / nodes, device=answers.device)
    if teacher is not None:
        weights = torch.lerp(weights, (_HARDNESS * teacher).softmax(dim=1), 0.75)
    weights[rows, answers] = 0
    drawn = torch.multinomial(weights, negatives)
    chances = (negatives * weights.gather(1, drawn) / weights.sum(dim=1, keepdim=True)).clamp(max=1)
    return torch.cat([answers[:, None], drawn], dim=1), F.pad(chances.log(), (1, 0))
