"""What an epoch of the localization objective holds, and what a teacher adds to its loss."""

from collections import Counter
from random import Random

import msgspec
import pytest
import torch

from led_agents import load_locator
from led_agents.checkpoint import Checkpoint
from led_agents.checkpoint_names import SHIPPED
from led_env import load_split
from led_tasks.training.corpus import Corpus
from led_tasks.training.objectives.localization import Localization
from led_tasks.training.settings import Settings

GOAL = ("", "Stop by the bed.")


@pytest.fixture(scope="module")
def teacher():
    return load_locator("demo", device="cpu")


@pytest.fixture(scope="module")
def objective(data, teacher):
    corpus, student = Corpus(load_split(data, "train"), held_out=8), Checkpoint.load(SHIPPED["demo"])
    goals = [msgspec.structs.replace(episode, dialog=GOAL, walk=()) for episode in corpus.training]

    def make(**settings):
        helper = teacher if settings.get("distil") else None
        return Localization(student, corpus, teacher.features, Settings(**settings), goals, helper)

    return make


def test_goals_fill_the_first_epochs_and_are_mixed_into_all_others_but_the_last(objective):
    mixed = objective(epochs=3, goal_epochs=1, goal_share=0.25, batch_size=2)
    first, middle, last = (Counter(b[0].dialog == GOAL for b in mixed.batches(epoch, Random(0))) for epoch in range(3))
    assert first[True] and not first[False] and not last[True]
    assert middle[False] == last[False] and middle[True] == round(0.25 * last[False]) > 0


def test_simulated_dialogs_are_seeded_and_stay_in_the_training_houses(objective):
    def epochs(seed):
        mixed = objective(epochs=2, simulated_share=0.5, seed=seed)
        return mixed.corpus, [[one for batch in mixed.batches(epoch, Random(0)) for one in batch] for epoch in (0, 1)]

    corpus, (first, last) = epochs(0)
    real = {episode.dialog for episode in corpus.training}
    simulated = [example for example in first if example.dialog not in real]
    assert {example.dialog for example in last} == real and 0.3 < len(simulated) / len(last) < 0.7
    assert {example.dialog[::2] for example in simulated} <= {dialog[::2] for dialog in real}
    assert not {example.house_id for example in simulated} & set(corpus.held_houses)
    assert epochs(0)[1][0] == first != epochs(1)[1][0]


def test_each_pass_holds_every_dialog(objective):
    def dialogs(passes):
        return [example.dialog for batch in objective(passes=passes).batches(0, Random(0)) for example in batch]

    assert Counter(dialogs(3)) == Counter(3 * dialogs(1))


@torch.no_grad()
def test_distilling_alone_is_the_cross_entropy_with_the_teacher(objective, teacher):
    distilled = objective(distil=1.0, elsewhere=0.5)
    batches = distilled.batches(0, Random(0))
    at_home, elsewhere = (next(b for b in batches if (b[0].answer is None) == moved) for moved in (False, True))
    for batch in (at_home, elsewhere):
        logits = teacher.logits([row.dialog for row in batch], distilled.corpus.split.houses.by_id(batch[0].house_id))
        expected = -((logits / teacher.temperature).softmax(dim=1) * logits.log_softmax(dim=1)).sum()
        torch.testing.assert_close(distilled.loss(distilled.checkpoint.network, distilled.load(batch)), expected)
