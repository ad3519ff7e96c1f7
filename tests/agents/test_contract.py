"""Every way of playing a Locator gives the same guess."""

import pickle
import threading
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from led_agents import ScoringLocator, StopWhenSure, as_locator, check_locator, load_locator
from led_agents.copying import copy_for_worker
from led_agents.decoding import Decoding, softmax
from led_env import Episode, InputError, load_split
from led_env.envs.replay import ReplayEnv
from led_tasks.evaluation.playing import evaluate
from samples import line_house

HOUSES = [line_house((1, 2, 3, 4, 5), "long"), line_house((2, 9), "short")]


def logits(dialog, house):
    return np.random.default_rng([*"".join(dialog).encode(), len(house)]).normal(size=len(house))


class OnlyScores:
    description = "mine"

    def __init__(self):
        self.counts = Counter()

    def reset(self):
        self.counts["resets"] += 1

    def scores(self, dialog, house):
        return logits(dialog, house)


class OwnProbabilities(ScoringLocator):
    def scores(self, dialog, house):
        return logits(dialog, house)

    def probabilities(self, dialog, house):
        return softmax(-logits(dialog, house))


class Hedging(ScoringLocator):
    decoding = Decoding(1, near=0.5, per_metre=0.1)

    def probabilities_batch(self, dialogs, house):
        return softmax(np.array([logits(dialog, house) for dialog in dialogs]))


class Acting:
    def act(self, obs, house):
        return len(obs["action_mask"]) - 1 if obs["action_mask"][-1] else int(logits(obs["dialog"], house).argmax())


class OwnAct(OwnProbabilities):
    act = Acting.act


def stepped(locator, split):
    env, guesses = ReplayEnv(split=split), {}
    for episode in split:
        obs, _ = env.reset(options={"episode_id": episode.id})
        locator.reset()
        while env.finished is None:
            obs, *_, info = env.step(locator.act(obs, env.house))
        guesses[episode.id] = info["viewpoint_id"]
    return guesses


def in_a_vector(locator, split):
    envs, guesses = gym.make_vec("led_env:LED-v0", 3, split=split), {}
    obs, _ = envs.reset(seed=0)
    while len(guesses) < len(split):
        obs, _, ended, _, info = envs.step(locator.act_batch(obs, envs.unwrapped.houses))
        guesses |= {info["episode_id"][env]: info["viewpoint_id"][env] for env in np.flatnonzero(ended)}
    return guesses


def evaluated(locator, split, **keywords):
    return {result.episode_id: result.viewpoint_id for result in evaluate(locator, split, **keywords).results}


rounds = st.lists(st.tuples(st.text("abc", max_size=3), st.text("abc", max_size=3)), min_size=1, max_size=3)
kinds = [OnlyScores, OwnProbabilities, Hedging, Acting, OwnAct, lambda: load_locator("random")]


@given(st.sampled_from(kinds), st.lists(st.tuples(st.sampled_from(["long", "short"]), rounds), min_size=1, max_size=6))
def test_single_batched_and_vector_play_agree(kind, games):
    episodes = [Episode(str(number), house, sum(pairs, ()), "a") for number, (house, pairs) in enumerate(games)]
    locator, split = as_locator(kind()), load_split(HOUSES, episodes)
    single = stepped(locator, split)
    assert single == in_a_vector(locator, split) == evaluated(locator, split)
    assert single == evaluated(locator, split, early=True) == evaluated(locator, split, workers=3)


def test_overridden_probabilities_decide_every_guess():
    class Last(ScoringLocator):
        def scores(self, dialog, house):
            return -np.arange(len(house))

        def probabilities(self, dialog, house):
            return np.eye(len(house))[5]

    split = load_split(HOUSES, [Episode("1", "long", ("Where?", "Here."), "a")])
    assert stepped(Last(), split) == evaluated(Last(), split) == in_a_vector(Last(), split) == {"1": "f"}


def test_a_locator_with_only_scores_is_reset_counted_and_described(data):
    assert evaluate(OnlyScores(), load_split(data)).counts == {"resets": 16}
    assert as_locator(OnlyScores()).description == "mine"


def test_a_stopping_rule_keeps_what_it_wraps(data):
    stopping = StopWhenSure(OnlyScores(), 2.5)
    assert stopping.description == "mine; stops at an expected error of 2.5 m"
    assert evaluate(stopping, load_split(data), early=True).counts == {"resets": 16}
    assert StopWhenSure(load_locator("center"), 1).training_houses == frozenset()


def test_check_locator_finds_a_batch_that_disagrees(data):
    class Disagreeing(Acting):
        def act_batch(self, obs, houses):
            return np.zeros(len(obs["dialog"]), int)

    class OneHouseOnly(Acting):
        def act_batch(self, obs, houses):
            return [int(logits(dialog, houses[obs["house"][0]]).argmax()) for dialog in obs["dialog"]]

    with pytest.raises(InputError, match="when asked alone, but node 0 in a batch, as in evaluation"):
        check_locator(Disagreeing(), data)
    with pytest.raises(InputError, match="as in a vector environment"):
        check_locator(OneHouseOnly(), data)


def test_check_locator_accepts_random_guesses(data):
    class Sampling:
        random = np.random.default_rng(0)

        def act(self, obs, house):
            return int(self.random.integers(8))

        def act_batch(self, obs, houses):
            return self.random.integers(8, size=len(obs["dialog"]))

    assert check_locator(Sampling(), data) is None and check_locator(Hedging(), data) is None


@pytest.mark.parametrize("name", ["random", "center", "demo", "own_locators:Acting", "own_locators:Scoring"])
def test_loaded_locators_pickle(name, data, tmp_path, monkeypatch):
    (tmp_path / "own_locators.py").write_text(
        "class Acting:\n    def act(self, obs, house): return 2\n"
        "class Scoring:\n    def scores(self, dialog, house): return house.positions[:, 0]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    locator, split = load_locator(name, seed=None), load_split(data, houses="h8")
    before = evaluated(locator, split)
    assert evaluated(pickle.loads(pickle.dumps(locator)), split) == before


def test_a_workers_copy_has_its_own_memory_and_shares_what_cannot_be_copied():
    mine = Acting()
    mine.heard, mine.client = [], threading.Lock()
    mine.also_heard = mine.heard
    twin = copy_for_worker(as_locator(mine))
    assert twin.client is mine.client and twin.heard is not mine.heard and twin.heard is twin.also_heard


@pytest.mark.parametrize(
    ("name", "keyword"),
    [("random", {"features": "store"}), ("center", {"precision": "int8"}), ("random", {"compile": True}),
     ("demo", {"meshes": "meshes"}), ("mine:Locator", {"network": "mine:Network"}), ("center", {"prompt": "Hi"})],
)  # fmt: skip
def test_a_keyword_without_effect_is_refused_by_name(name, keyword):
    with pytest.raises(InputError, match=f"{next(iter(keyword))}=.* has no effect on {name}"):
        load_locator(name, **keyword)


def test_every_locator_accepts_a_device_and_a_seed():
    assert load_locator("center", None, "cpu", 3).scores((), HOUSES[1]).argmax() == 1
