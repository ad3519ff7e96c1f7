"""Stage 4, and every other Locator's objective: a softmax over the house's nodes (paper, section 3.3)."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp
from torch import Tensor

from led_agents.checkpoint import Checkpoint
from led_agents.decoding import softmax
from led_agents.inputs import HouseInputs
from led_agents.locators.learned import LearnedLocator, score_all
from led_agents.networks import Network
from led_agents.tokens import Tokens
from led_env import Dialog, Episode
from led_env.data.splits import by_house
from led_env.game.rules import Rules
from led_tasks.console import progress
from led_tasks.evaluation.metrics import summarize
from led_tasks.evaluation.playing import result_of
from led_tasks.processes import shared_map
from led_tasks.training.corpus import Corpus, house_batches
from led_tasks.training.settings import Settings

EARLIER_ROUND_WEIGHT = 0.5
GOALS_PER_DIALOG = 3  # goals are short, so a batch takes this many times more
_HARDNESS = 0.6  # negatives are drawn by the teacher's probabilities to this power


class Example(NamedTuple):
    house_id: str
    dialog: Dialog
    tokens: Tokens
    answer: int | None  # None in a house that the dialog is not about
    weight: float


class Localization:
    def __init__(
        self,
        checkpoint: Checkpoint,
        corpus: Corpus,
        inputs: Callable[[str], HouseInputs],
        settings: Settings,
        goals: Sequence[Episode] = (),
        teacher: LearnedLocator | None = None,
    ) -> None:
        self.checkpoint, self.corpus, self.inputs, self.settings = checkpoint, corpus, inputs, settings
        self.teacher = teacher
        self._dialogs, self._goals = self._examples(corpus.training), self._examples(goals)
        held_out = checkpoint.tokenizer.encode(
            [episode.dialog for episode in corpus.held_out.episodes], checkpoint.network.config
        )
        examples = [example for house in (*self._dialogs, *self._goals) for rounds in house for example in rounds]
        checkpoint.network.prepare([*held_out, *(example.tokens for example in examples)])
        if teacher:
            teacher.prepare([example.dialog for example in examples])

    def _examples(self, episodes: Sequence[Episode]) -> list[list[list[Example]]]:
        """By house, then by episode: its rounds go in one batch, since they share most of the work."""
        return [list(map(self._rounds, group)) for group in progress(by_house(episodes).values(), "preparing")]

    def _rounds(self, episode: Episode) -> list[Example]:
        house = self.corpus.split.house_of(episode)
        stages = episode.rounds() if self.settings.every_round and episode.walk else [episode]
        encoded = self.checkpoint.tokenizer.encode([stage.dialog for stage in stages], self.checkpoint.network.config)
        weights = [EARLIER_ROUND_WEIGHT] * (len(stages) - 1) + [1.0]
        return [
            Example(house.id, stage.dialog, tokens, house.node(str(stage.answer)), weight)
            for stage, tokens, weight in zip(stages, encoded, weights, strict=True)
        ]

    def batches(self, epoch: int, random: Random) -> list[list[list[Example]]]:
        houses, size = self._dialogs, self.settings.batch_size
        if epoch < self.settings.goal_epochs and self._goals:
            houses, size = self._goals, size * GOALS_PER_DIALOG
        batches = house_batches(houses, size, random, lambda rounds: len(rounds[-1].tokens.ids))
        if self.teacher and houses is self._dialogs:
            for batch in random.sample(batches, round(self.settings.elsewhere * len(batches))):
                other = random.choice(houses)[0][0].house_id
                batch[:] = [[example._replace(house_id=other, answer=None) for example in rounds] for rounds in batch]
        return batches

    def loss(self, network: Network, batch: list[list[Example]]) -> Tensor:
        examples = [example for rounds in batch for example in rounds]
        inputs = self.inputs(examples[0].house_id)
        taught = self._taught(examples, inputs)
        if taught is not None and examples[0].answer is None:
            answers = torch.multinomial(taught.exp(), 1)[:, 0]
        else:
            answers = inputs.tensor([example.answer for example in examples], torch.long)
        dialogs = network.encode_dialogs([example.tokens for example in examples])
        house = network.encode_house(inputs)
        losses = network.own_loss(dialogs, house, answers)
        if losses is None:
            losses = self._cross_entropy(network, dialogs, house, inputs, answers, taught)
        weights = inputs.tensor([example.weight for example in examples])
        return (losses * weights).sum() * len(batch) / weights.sum()

    def _taught(self, examples: Sequence[Example], inputs: HouseInputs) -> Tensor | None:
        """The teacher's log-probabilities, if there is a teacher."""
        if self.teacher is None:
            return None
        with torch.autocast(inputs.device.type, enabled=False):
            logits = self.teacher.logits([example.dialog for example in examples], inputs.house)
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
        # Less the log of its chance of being drawn, a negative stands in for those left out.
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
        house = network.encode_house(self.inputs(episodes[0].house_id))
        tokens = self.checkpoint.tokenizer.encode([episode.dialog for episode in episodes], network.config)
        return score_all(network, tokens, house).double().cpu().numpy()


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
