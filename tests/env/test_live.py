"""The live game and its three environments."""

import dataclasses
import inspect
import subprocess
import sys
import weakref

import gymnasium as gym
import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils.wrappers import AssertOutOfBoundsWrapper, OrderEnforcingWrapper, TerminateIllegalWrapper

from led_env import Episode, Exponential, InputError, SuccessWithin, coop
from led_env.builtin import generate_house
from led_env.envs.live import LiveEnv
from led_env.envs.observer import ObserverEnv
from led_env.game.live import HAD_TO_STOP
from led_env.observers import ScriptedObserver
from led_env.wrappers import RecordEpisodes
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
    assert not {field.name for field in dataclasses.fields(observer.views[0])} & {"house", "node", "position"}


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
        env, total = (
            gym.make("led_env:LEDObserver-v0", split=None, houses=["builtin-60", "builtin-61"], max_rounds=1),
            0,
        )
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


class Scores:
    def scores(self, dialog, house):
        return house.positions[:, 0]


def test_the_observers_partner_may_have_only_scores():
    env = ObserverEnv(line_house(), FROM_A, locator=Scores(), max_rounds=2, round_cost=1)
    env.reset(seed=0)
    assert [env.step("Here.")[1:3] for _ in range(2)] == [(-2, False), (-7, True)]


def test_an_exit_that_does_not_exist_forfeits():
    env = ObserverEnv(line_house(), FROM_A)
    env.reset(seed=0)
    assert env.action_masks().nonzero()[0].tolist() == [0, 32] and env.step(1)[4]["invalid_action"]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"starts": "episodes", "split": None}, "needs a split"),
        ({"starts": "first"}, "unknown starts"),
        ({"target": "end"}, "unknown target"),
        ({"questions": "Where are you?"}, "list of at least one"),
        ({"questions": [1]}, "list of at least one"),
        ({"max_rounds": 2.5}, "max_rounds is 2.5"),
        ({"max_rounds": 0}, "max_rounds is 0"),
        ({"max_steps": -1}, "max_steps is -1"),
        ({"round_cost": -1}, "round_cost is -1"),
        ({"step_cost": -1}, "step_cost is -1"),
        ({"observer": "scripted"}, "takes an object"),
        ({"observer": Scores()}, "not an Observer"),
    ],
)
def test_bad_keywords_are_refused(keywords, cause):
    with pytest.raises(InputError, match=cause):
        LiveEnv(**{"data": line_house(), "split": FROM_A} | keywords)


@pytest.mark.parametrize("make", [LiveEnv, ObserverEnv, coop.env])
def test_every_keyword_is_documented_and_no_other_is_taken(make):
    assert all(f"\n    {name}: " in make.__doc__ for name in inspect.signature(make).parameters)
    with pytest.raises(TypeError, match="listen_cost"):
        make(listen_cost=1)


@pytest.mark.parametrize(("reward", "metres"), [(SuccessWithin, -1), (SuccessWithin, np.nan), (Exponential, 0)])
def test_a_reward_needs_a_possible_length(reward, metres):
    with pytest.raises(InputError, match="length"):
        reward(metres)


def test_reset_can_choose_the_place():
    env = LiveEnv([line_house(), line_house(id="7")], None)
    env.reset(options={"house_id": 7, "viewpoint_id": "b"})
    assert (env.house.id, env.game.node) == ("7", 1)
    for options, cause in (
        ({"house": "7"}, "option 'house'"),
        ({"episode_id": "1"}, "needs a split"),
        ({"viewpoint_id": "b"}, "needs house_id"),
    ):
        with pytest.raises(InputError, match=cause):
            env.reset(options=options)
    with pytest.warns(UserWarning, match="house"):
        coop.env(line_house(), None).reset(options={"house": "7"})


def test_each_environment_needs_an_agent_of_its_own():
    class Remembers(Scores):
        def reset(self):
            pass

    for name, keyword, agent in (
        ("LEDLive-v0", "observer", ScriptedObserver),
        ("LEDObserver-v0", "locator", Remembers),
    ):
        shared, own = (
            gym.make_vec(f"led_env:{name}", 2, data=line_house(), split=None, **{keyword: given})
            for given in (agent(), agent)
        )
        own.reset(seed=0)
        assert len(own.step(("Hello.", "Hello."))[0]["dialog"][1]) >= 2
        shared.reset(seed=0)
        with pytest.raises(InputError, match=f"{keyword}=lambda"):
            shared.step(("Hello.", "Hello."))


def test_a_game_names_its_observer():
    versioned = Restless()
    versioned.name, versioned.version = "walker", 3
    for observer, expected in ((Restless(), ("Restless", None)), (versioned, ("walker", 3))):
        env = live(observer)
        env.step(0)
        assert (env.unwrapped.finished.observer, env.unwrapped.finished.observer_version) == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_wrappers_take_messages():
    env = coop.env(line_house(), FROM_A, max_rounds=1)
    env = OrderEnforcingWrapper(AssertOutOfBoundsWrapper(TerminateIllegalWrapper(env, -1)))
    env.reset(seed=0)
    env.step("Where are you?")
    env.step("Here.")
    assert env.last()[0]["dialog"] == ("Where are you?", "Here.") and not env.last()[2]
    env.step("One too many?")
    assert all(env.terminations.values())
    for _ in env.agent_iter():
        env.step(None)
    assert env.agents == []


def test_pictures_are_not_kept():
    class Camera:
        def render(self, house, node, heading, elevation):
            return np.zeros((4, 4, 3), np.uint8)

    class Watcher(ScriptedObserver):
        def act(self, dialog, view):
            pictures.append(weakref.ref(view.images))
            return super().act(dialog, view)

    pictures, env = [], LiveEnv(generate_house(1, 20), None, observer=Watcher(), camera=Camera())
    for seed in range(10):
        env.reset(seed=seed)
        env.step("Leave the room and tell me what you see.")
    env.reset()
    assert len(pictures) > 10 and not any(picture() is not None for picture in pictures)


def test_the_world_imports_no_torch():
    script = (
        "import sys, gymnasium; env = gymnasium.make('led_env:LEDLive-v0', render_mode='rgb_array'); env.reset();"
        "env.step('Where are you?'); env.render(); import led_agents; assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
