import json
import pickle
import warnings
from functools import partial
from inspect import signature

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given
from hypothesis import strategies as st

from led_env import Episode, Exponential, InputError, SuccessWithin
from led_env.builtin import generate_house, simulate
from led_env.envs.replay import OneShotEnv, ReplayEnv
from led_env.envs.text_spaces import ChoiceOrText
from samples import line_house

IDS = ["LED-v0", "LEDOneShot-v0", "LEDLive-v0", "LEDObserver-v0"]
WALKED = Episode("7", "line", ("q1", "a1", "q2", "a2", "closing?"), "c", (("a", "b"), ("b", "c")))
LISTEN = 345


def started(episode=WALKED, id="LED-v0", **keywords):
    env = gym.make(f"led_env:{id}", data=line_house(), split=[episode], **keywords)
    return env, env.reset()[0]


@pytest.mark.parametrize("id", IDS)
def test_gymnasiums_checker_passes_in_silence(id):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(f"led_env:{id}").unwrapped)


@pytest.mark.parametrize("id", IDS)
def test_a_pickled_environment_plays_on_alike(id, data):
    env = gym.make(f"led_env:{id}", data=data)
    env.reset(seed=3)
    twin = pickle.loads(pickle.dumps(env))
    assert data_equivalence(env.step(1), twin.step(1)) and data_equivalence(env.reset(), twin.reset())


def test_rounds_arrive_one_by_one_and_a_closing_question_with_the_last():
    env, obs = started(listen_cost=0.25)
    assert (obs["dialog"], obs["round"], obs["house"]) == (("q1", "a1"), 1, 0)
    assert np.flatnonzero(obs["action_mask"]).tolist() == [0, 1, 2, LISTEN] and obs["action_mask"].dtype == np.int8
    obs, reward, done, _, info = env.step(env.unwrapped.listen_action)
    assert (obs["dialog"], obs["action_mask"][-1], reward, done, info) == (WALKED.dialog, 0, -0.25, False, {})
    _, reward, done, truncated, info = env.step(0)
    assert (reward, done, truncated) == (-7, True, False)
    assert info == {
        "episode_id": "7", "viewpoint_id": "a", "invalid_action": False, "labelled": True, "error_m": 7,
        "walk": ("a", "b", "c")
    }  # fmt: skip


def test_an_early_guess_is_measured_to_where_the_observer_then_stands():
    assert started()[0].step(0)[1] == -3
    assert started(Episode("7", "line", WALKED.dialog, "c"))[0].step(0)[1] == -7
    env, obs = started(id="LEDOneShot-v0")
    assert obs["dialog"] == WALKED.dialog and env.step(0)[1] == -7


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        (SuccessWithin(3), 1),
        (SuccessWithin(2.9), 0),
        ("success", 1),
        (Exponential(3), np.exp(-1)),
        (lambda e: e * e, 9),
    ],
)
def test_rewards(reward, expected):
    assert started(reward=reward)[0].step(0)[1] == pytest.approx(expected)


@pytest.mark.parametrize("action", [3, LISTEN])
def test_a_masked_action_costs_the_diameter_and_never_succeeds(action):
    _, reward, done, _, info = started(id="LEDOneShot-v0", reward=SuccessWithin(100))[0].step(action)
    assert (reward, done, info["invalid_action"], info["viewpoint_id"], info["error_m"]) == (0, True, True, None, 7)


def test_misuse_raises():
    env, _ = started()
    for action in (-1, 346, 1.0, "a", None):
        with pytest.raises(InputError, match="outside the action space"):
            env.step(action)
    env.step(0)
    with pytest.raises(ResetNeeded):
        env.step(0)
    with pytest.raises(InputError, match="no episode '8'"):
        env.reset(options={"episode_id": 8})
    with pytest.raises(InputError, match="max_nodes=3"):
        started(max_nodes=2)


def test_options_and_keywords_without_effect_are_named():
    env, _ = started()
    with pytest.raises(InputError, match=r"'episode'.*episode_id"):
        env.reset(options={"episode": "7"})
    with pytest.raises(InputError, match="reveal has no effect"):
        started(reveal=True)
    with pytest.raises(InputError, match=r"max_nodes is 3\.5"):
        started(max_nodes=3.5)
    with pytest.warns(UserWarning, match="listen_cost has no effect"):
        started(id="LEDOneShot-v0", listen_cost=1)


@pytest.mark.parametrize("episode_id", ["7", 7, 7.0, np.int64(7), np.float32(7)])
def test_an_episode_id_may_be_a_number(episode_id):
    assert started()[0].reset(options={"episode_id": episode_id})[1] == {"episode_id": "7"}


@pytest.mark.parametrize("id", IDS)
def test_every_split_has_the_same_spaces(id, data):
    envs = gym.vector.SyncVectorEnv(
        [partial(gym.make, f"led_env:{id}", data=data, split=split) for split in ("train", "valUnseen")]
    )
    assert envs.reset(seed=0)[0] in envs.observation_space


@pytest.mark.parametrize("id", IDS)
def test_stock_wrappers_work_or_name_the_way(id, data):
    wrappers, make = gym.wrappers, partial(gym.make, f"led_env:{id}", data=data)
    for wrap in (
        partial(wrappers.FrameStackObservation, stack_size=2),
        partial(wrappers.FrameStackObservation, stack_size=2, padding_type="zero"),
        partial(wrappers.DelayObservation, delay=1),
        partial(wrappers.TimeAwareObservation, flatten=False),
        lambda env: wrappers.FlattenObservation(wrappers.FilterObservation(env, ["action_mask"])),
        lambda env: wrappers.RecordEpisodeStatistics(wrappers.Autoreset(wrappers.NormalizeReward(env))),
    ):
        env = wrap(make(max_episode_steps=9))
        assert env.reset(seed=0)[0] in env.observation_space and env.step(0)[0] in env.observation_space
    for wrap in (wrappers.FlattenObservation, wrappers.TimeAwareObservation):
        with pytest.raises(InputError, match="FlatObservation"):
            wrap(make(max_episode_steps=9))


def test_more_houses_than_the_space_holds_are_refused(data, monkeypatch):
    monkeypatch.setattr("led_env.envs.locator_spaces.MAX_HOUSES", 1)
    with pytest.raises(InputError, match="up to 1 houses, not 2"):
        gym.make("led_env:LED-v0", data=data)


def test_observations_and_actions_survive_json():
    env, obs = started()

    def through_json(space, values):
        return space.from_jsonable(json.loads(json.dumps(space.to_jsonable(values))))

    (back,) = through_json(env.observation_space, [obs])
    assert back in env.observation_space and back["dialog"] == ("q1", "a1")
    assert through_json(ChoiceOrText(3), [np.int64(2), "Where?"]) == [2, "Where?"]


def test_an_environment_made_from_its_spec_shares_its_house():
    env, _ = started()
    again = gym.make(gym.wrappers.TimeLimit(env, 5).spec)
    again.reset()
    assert again.unwrapped.house is env.unwrapped.house


@pytest.mark.parametrize("cls", [ReplayEnv, OneShotEnv])
def test_help_is_enough_to_use_an_environment(cls):
    headings = ["Actions:", "Observations:", "Rewards:", "Ending:"]
    assert all(name in cls.__doc__ for name in headings + [f" {name}:" for name in signature(cls).parameters])


def test_an_unlabelled_episode_gives_no_metric(data):
    env = gym.make("led_env:LED-v0", data=data, split="TEST")
    env.reset(seed=0)
    _, reward, done, _, info = env.step(0)
    assert (reward, done, info["labelled"]) == (0, True, False) and not {"error_m", "walk"} & set(info)


@given(st.integers(0, 2**32), st.integers(1, 30))
def test_each_episode_comes_once_before_any_repeats(seed, count):
    episodes = [Episode(str(number), "line", ("q", "a")) for number in range(count)]
    env = gym.make("led_env:LED-v0", data=line_house(), split=episodes)

    def order():
        return [env.reset(seed=None if number else seed)[1]["episode_id"] for number in range(2 * count)]

    first = order()
    assert len(set(first[:count])) == len(set(first[count:])) == count and order() == first


def test_split_names_and_the_house_filter(data):
    env = gym.make("led_env:LED-v0", data=data, split="val_unseen", houses=["h8"]).unwrapped
    assert [house.id for house in env.houses] == ["h8"] and len(env.split.episodes) == 8
    with pytest.raises(InputError, match="valUnseen"):
        gym.make("led_env:LED-v0", data=data, split="validation")


def play_the_answer(env, episode):
    obs, _ = env.reset(options={"episode_id": episode.id})
    while obs["action_mask"][-1]:
        obs = env.step(LISTEN)[0]
    assert obs["dialog"] == episode.dialog
    return env.step(env.unwrapped.house.node(episode.answer) if episode.answer else 0)[4]


@given(st.integers(0, 1000))
def test_a_replay_ends_at_its_label(seed):
    house = generate_house(seed, 30)
    episode = simulate(house, str(seed))
    info = play_the_answer(gym.make("led_env:LED-v0", data=house, split=[episode]), episode)
    assert info["error_m"] == 0 and info["walk"][-1] == episode.answer


@pytest.mark.parametrize("split", ["train", "valSeen", "valUnseen", "test"])
def test_every_real_episode_replays(real_data, split):
    env = gym.make("led_env:LED-v0", data=real_data, split=split)
    errors = {play_the_answer(env, episode).get("error_m") for episode in env.unwrapped.split.episodes}
    assert errors == ({None} if split == "test" else {0})


def test_the_built_in_splits():
    houses = {
        split: set(gym.make("led_env:LED-v0", split=split).unwrapped.houses.ids)
        for split in ("train", "valSeen", "valUnseen", "test")
    }
    assert houses["valSeen"] <= houses["train"] and not houses["train"] & (houses["valUnseen"] | houses["test"])
