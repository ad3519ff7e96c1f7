"""The live game, its three environments and the scripted Observer."""

import dataclasses
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from led_env import Episode, InputError, coop
from led_env.game.live import HAD_TO_STOP
from led_env.wrappers import FlatObservation, RecordEpisodes
from samples import line_house

FROM_A = [Episode("1", "line", ("q", "a"), "c", (("a", "b", "c"),))]


class Eastward:
    """Takes one step east, then replies."""

    def __init__(self):
        self.views = []

    def act(self, dialog, view):
        self.views.append(view)
        return 0 if len(self.views) % 2 else "moved"


class Restless:
    def act(self, dialog, view):
        return 0


def live(observer, house=None, split=FROM_A, **keywords):
    env = gym.make("led_env:LEDLive-v0", data=house or line_house(), split=split, observer=observer, **keywords)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(("target", "error"), [("current", 3), ("start", 0)])
def test_a_round_costs_and_the_target_decides_the_error(target, error):
    env = live(observer := Eastward(), target=target, round_cost=1, step_cost=0.25)
    obs, reward, done, _, info = env.step("Go east")
    assert (obs["dialog"], reward, done, info) == (("Go east", "moved"), -1.25, False, {})
    assert env.step(0)[4]["error_m"] == error
    assert observer.views[0].exits == (pytest.approx((np.pi / 2, 3, 0)),)
    assert {field.name for field in dataclasses.fields(observer.views[0])} == {
        "captions",
        "objects",
        "room",
        "exits",
        "images",
    }


def test_the_limits_of_steps_and_rounds():
    env = live(Restless(), max_steps=3, max_rounds=1, round_cost=0, step_cost=1)
    obs, reward, *_ = env.step(env.unwrapped.listen_action)
    assert (obs["dialog"][1], reward, obs["action_mask"][-1]) == (HAD_TO_STOP, -3, 0)
    assert env.step("One more?")[4]["invalid_action"]


def test_an_observer_cannot_leave_the_edges():
    observer = Restless()
    observer.act = lambda dialog, view: -1
    with pytest.raises(InputError, match="an exit from 0 to 0"):
        live(observer).step("Go")


@pytest.mark.parametrize("target", ["current", "start"])
def test_a_recording_replays_to_the_same_result(led, data, tmp_path, target):
    path, played = tmp_path / "games.json", []
    env = RecordEpisodes(gym.make("led_env:LEDLive-v0", data=data, target=target), path)
    for seed in range(24):
        env.reset(seed=seed)
        for message in ("Leave the room.", "Where are you?", "Go upstairs.")[: seed % 4]:
            env.step(message)
        played.append(env.step(seed % 8))
    env.close()
    replay = gym.make("led_env:LED-v0", data=data, split=path)
    for seed, (episode, (final, *_, info)) in enumerate(zip(env.episodes, played, strict=True)):
        obs, _ = replay.reset(options={"episode_id": episode.id})
        while obs["action_mask"][-1]:
            obs = replay.step(345)[0]
        assert obs["dialog"] == final["dialog"] and replay.step(seed % 8)[4] == info | {"episode_id": episode.id}
    trained = led.json("train", "demo", "--data", data, "--split", path, "--epochs", 1, "--out", tmp_path / "run")
    assert trained["simulated"] == trained["episodes"] > 0


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo's advice against text, and against unlike agents
def test_pettingzoos_tests_pass(data):
    api_test(coop.env(data=data, split="valSeen"))
    seed_test(lambda: coop.env(data=data, split="valSeen"))


def test_both_agents_get_the_same_return():
    env = coop.env(data=line_house(), split=FROM_A, round_cost=1, step_cost=0.5)
    env.reset(seed=0)
    script, returns = iter(["Go east", 0, "moved", 2]), dict.fromkeys(env.possible_agents, 0)
    for agent in env.agent_iter():
        _, reward, done, _, _ = env.last()
        returns[agent] += reward
        env.step(None if done else next(script))
    assert list(returns.values()) == [-5.5, -5.5]


def test_an_observer_that_tells_more_earns_more():
    def mean_return(reply):
        env, total = gym.make("led_env:LEDObserver-v0", max_rounds=1), 0
        for seed in range(20):
            obs, _ = env.reset(seed=seed)
            _, reward, done, _, _ = env.step(reply(obs["view"]))
            total += reward / 20
            assert done
        return total

    assert (
        mean_return(lambda view: ". ".join(caption.text for caption in view.captions))
        > mean_return(lambda view: "No.") + 10
    )


def test_the_flat_observation_keeps_the_dialog():
    env, ranks = FlatObservation(gym.make("led_env:LEDOneShot-v0")), []
    for episode in env.unwrapped.split.episodes[::10]:
        obs, _ = env.reset(options={"episode_id": episode.id})
        assert obs in env.observation_space and env.action_masks().sum() == len(env.unwrapped.house)
        ranks.append(obs[3 * env.unwrapped.house.node(episode.answer) + 1])
    assert np.median(ranks) > 0.9


def test_the_world_imports_no_torch():
    script = (
        "import sys, gymnasium; env = gymnasium.make('led_env:LEDLive-v0', render_mode='rgb_array'); env.reset();"
        "env.step('Where are you?'); env.render(); import led_agents; assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
