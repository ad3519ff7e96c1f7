"""Each term of the localization loss, and each part of an update, against values worked out by hand."""

from random import Random

import numpy as np
import pytest
import torch
from scipy.special import log_softmax, softmax

from led_agents.checkpoint import Checkpoint
from led_agents.locators.learned import LearnedLocator
from led_agents.networks import Network, NetworkConfig
from led_agents.networks.base import group_parameters
from led_agents.tokens import DialogTokenizer
from led_env import Episode, InputError, load_split
from led_tasks.training.corpus import Corpus
from led_tasks.training.objectives.localization import Localization
from led_tasks.training.settings import Settings
from led_tasks.training.trainer import Trainer
from samples import line_house

LOGITS, TAUGHT = np.array([0.5, -1.0, 2.0]), np.array([1.0, 0.0, -2.0])
# In a line of nodes a, b and c, 3 m and 4 m apart, the Observer stays at a and then walks to b.
EPISODE = Episode("1", "line", ("Where?", "Here.", "And now?", "There."), "b", (("a",), ("a", "b")))


class Fixed(Network):
    """One logit per node, whatever is said."""

    needs_regions = False

    def __init__(self, logits):
        super().__init__(NetworkConfig(vocab_size=9))
        self.logits = torch.nn.Parameter(torch.tensor(logits, dtype=torch.float32))

    def encode_dialogs(self, dialogs):
        return len(dialogs)

    def encode_house(self, house):
        return None

    def combine(self, dialogs, house):
        return self.logits.expand(dialogs, -1)


def objective_of(network, house=None, teacher=None, **settings):
    tokenizer, corpus = DialogTokenizer.of_words([]), Corpus(load_split(house or line_house(), [EPISODE]), 0)
    if teacher is not None:
        teacher = LearnedLocator(Checkpoint(Fixed(2 * teacher), tokenizer, temperature=2), None, network.device)
    return Localization(Checkpoint(network, tokenizer), corpus, None, Settings(**settings), teacher=teacher)


def loss_of(objective):
    (batch,) = objective.batches(0, Random(0))
    return objective.loss(objective.checkpoint.network, objective.load(batch)).item()


@pytest.mark.parametrize(
    ("settings", "target"),
    [
        ({}, [0, 1, 0]),
        ({"target_metres": 2.0}, softmax([-1.5, 0, -2])),
        ({"every_round": True}, [1 / 3, 2 / 3, 0]),
        ({"distil": 0.25, "teacher": TAUGHT}, 0.75 * np.array([0, 1, 0]) + 0.25 * softmax(TAUGHT)),
    ],
)
def test_the_loss_is_the_cross_entropy_to_the_target(settings, target):
    assert loss_of(objective_of(Fixed(LOGITS), **settings)) == pytest.approx(-log_softmax(LOGITS) @ target, abs=1e-5)


def test_sampled_negatives_stand_in_for_the_whole_house():
    house = line_house([1.0] * 9)
    assert loss_of(objective_of(Fixed(np.zeros(10)), house, negatives=3)) == pytest.approx(np.log(10))


class Slope:
    """A loss whose gradient is 10 for each weight, so that AdamW moves each by exactly the rate."""

    workers = 0

    def __init__(self, scale=10.0):
        self.scale = scale

    def batches(self, epoch, random):
        return [[0]] * 4

    def load(self, batch):
        return batch

    def loss(self, network, batch):
        return self.scale * sum(weight.sum() for weight in network.parameters())

    def validate(self, network):
        return {}


class ThreeLayers(Network):
    def __init__(self):
        super().__init__(None)
        self.text, self.slow, self.plain = (torch.nn.Linear(2, 2) for _ in range(3))
        for weight in self.parameters():
            torch.nn.init.ones_(weight)

    def parameter_groups(self):
        return group_parameters(self, {self.slow: 0.1}, [self.text])


def trained(tmp_path, objective=None, **changes):
    settings = {"epochs": 1, "learning_rate": 0.01, "warmup": 0.0, "final_rate": 1.0, "weight_decay": 0.0, "clip": 0.0}
    trainer = Trainer(ThreeLayers(), objective or Slope(), Settings(**settings | changes), tmp_path / "resume.pt", {})
    trainer.run()
    return trainer


def moved(weight):
    return pytest.approx(1 - weight.mean().item(), abs=1e-5)


def test_each_group_has_its_share_of_the_rate(tmp_path):
    network = trained(tmp_path, pretrained_rate=0.5).network
    assert [moved(layer.weight) for layer in network.children()] == [0.02, 0.004, 0.04]


def test_the_rate_rises_and_falls(tmp_path):
    # At the middles of four steps the shares are 0.25, 0.75, 0.875 and 0.625.
    assert moved(trained(tmp_path, warmup=0.5, final_rate=0.5).network.plain.weight) == 0.025


def test_only_matrices_at_the_full_rate_decay(tmp_path):
    network = trained(tmp_path, Slope(0.0), weight_decay=1.0).network
    assert moved(network.plain.weight) == 1 - 0.99**4
    assert [moved(network.plain.bias), moved(network.slow.weight)] == [0, 0]


def test_gradients_are_clipped(tmp_path):
    assert trained(tmp_path, clip=2.0).gradients.norm().item() == pytest.approx(2)


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path):
    with pytest.raises(InputError, match="not finite"):
        trained(tmp_path, Slope(np.inf))
