import re

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.data import DataLoader

from led_agents.batching import DialogDataset, HouseBatchSampler, collate
from led_agents.inputs import HouseInputs, open_features
from led_agents.tokens import DialogTokenizer
from led_env import InputError, load_split


@pytest.fixture(scope="module")
def split(data):
    return load_split(data, "train")


@pytest.fixture(scope="module")
def dataset(split):
    tokenizer = DialogTokenizer.of_words(message for episode in split for message in episode.dialog)
    return DialogDataset(split, tokenizer, every_round=True)


@given(st.integers(1, 40), st.integers(0, 1000))
def test_a_pass_has_every_episode_once_and_each_batch_one_house(dataset, batch_size, seed):
    sampler = HouseBatchSampler(dataset, batch_size, seed)
    first, second = list(sampler), list(sampler)
    assert sorted(index for batch in first for index in batch) == list(range(len(dataset)))
    assert len(first) == len(sampler) and max(map(len, first)) <= batch_size
    assert all(len({dataset[index].house_id for index in batch}) == 1 for batch in first)
    sampler.set_epoch(0)
    assert list(sampler) == first != second


def test_each_round_is_labelled_with_where_the_observer_then_stood(split, dataset):
    episode = next(episode for episode in split if len({prefix.answer for prefix in episode.rounds()}) > 1)
    batch, house = collate([dataset[split.number(episode.id)]]), split.houses[episode.house_id]
    assert batch.dialogs[-1] == episode.dialog and batch.num_episodes == 1
    assert [house.viewpoint_ids[node] for node in batch.answers] == [walk[-1] for walk in episode.walk]
    assert batch.weights.tolist() == [0.5] * (episode.num_rounds - 1) + [1]


def test_a_batch_from_two_houses_is_refused(dataset):
    with pytest.raises(InputError, match="HouseBatchSampler"):
        next(iter(DataLoader(dataset, batch_size=len(dataset), collate_fn=collate)))


def test_a_string_is_not_read_as_a_dialog_of_letters():
    with pytest.raises(InputError, match="not a string"):
        DialogTokenizer.of_words([]).encode(("Where are you?", "Here."))


def test_a_houses_tensors_are_shared_unless_their_source_differs(split, bert):
    house, hashed = split.houses[0], {"caption_model": "hashed-words"}
    one, again = (HouseInputs(house, features=open_features(**hashed)).regions for _ in range(2))
    assert one is again and one.features.shape == (len(house), len(house.captions[0]), 96)
    assert not torch.equal(
        HouseInputs(house, features=open_features(caption_model=bert)).regions.features[..., 0], one.features[..., 0]
    )
    tokens = [HouseInputs(house, DialogTokenizer.of_words([word], 1)).caption_tokens for word in ("a", "the")]
    assert tokens[0] != tokens[1]


def test_the_example_loop_learns(example, led, data):
    errors = list(map(float, re.findall(r"([\d.]+) m", example("training_loop.py", data))))
    assert errors[-1] < 0.7 * led.json("eval", "--data", data, "--split", "valSeen", "--locator", "random")["le"]
