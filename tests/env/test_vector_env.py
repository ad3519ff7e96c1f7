import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from led_agents import load_locator
from led_env import Episode, InputError, SuccessWithin, load_split
from samples import line_house


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple | np.ndarray) else value


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("id", "keywords"),
    [
        ("LED-v0", {"listen_cost": 0.5}),
        ("LED-v0", {"reward": abs, "max_episode_steps": 2}),
        ("LEDOneShot-v0", {"reward": SuccessWithin(99), "max_episode_steps": 1}),
    ],
)
def test_the_native_form_has_the_transitions_of_single_ones(data, mode, id, keywords):
    keywords = keywords | {"data": data, "split": [*load_split(data), *load_split(data, "test")]}
    native = gym.make_vec(f"led_env:{id}", 5, autoreset_mode=mode, **keywords)
    singles = gym.make_vec(f"led_env:{id}", 5, "sync", {"autoreset_mode": mode}, **keywords)
    assert native.observation_space == singles.observation_space and native.action_space == singles.action_space
    assert plain(native.reset(seed=4)) == plain(singles.reset(seed=4))
    for actions in np.random.default_rng(0).choice([0, 5, 30, 345, 345], size=(90, 5)):
        outcome = native.step(actions)
        assert plain(outcome) == plain(singles.step(actions))
        assert all(plain(native.call(name)) == plain(singles.call(name)) for name in ("action_masks", "house"))
        done = outcome[2] | outcome[3]
        if mode is AutoresetMode.DISABLED and done.any():
            ours, theirs = (envs.reset(options={"reset_mask": done.copy()}) for envs in (native, singles))
            assert plain(ours) == plain(theirs)


def test_what_the_native_form_lacks_points_to_sync_mode():
    envs = gym.make_vec("led_env:LED-v0", 2)
    assert envs.get_attr("listen_action") == (345, 345) and not envs.action_masks().any()
    for attempt in (
        lambda: envs.call("render"),
        lambda: envs.set_attr("belief", None),
        lambda: gym.make_vec("led_env:LED-v0", 2, render_mode="ansi"),
    ):
        with pytest.raises(InputError, match='vectorization_mode="sync"'):
            attempt()
    with pytest.raises(InputError, match="FlatObservation"):
        gym.wrappers.vector.FlattenObservation(envs)
    with pytest.raises(InputError, match="unknown reset option 'mask'"):
        envs.reset(options={"mask": [True, False]})
    with pytest.raises(InputError, match="NextStep"):
        gym.make_vec("led_env:LED-v0", 2, autoreset_mode="next")


def test_misuse_raises():
    envs = gym.make_vec("led_env:LED-v0", 2, autoreset_mode=AutoresetMode.DISABLED)
    envs.reset(seed=0)
    for actions in ([0, 346], [0], [0.5, 1]):
        with pytest.raises(InputError):
            envs.step(actions)
    envs.step([0, 0])
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])


@pytest.mark.parametrize(("mode", "context"), [("sync", None), ("async", "fork"), ("async", "spawn")])
def test_any_unicode_arrives_intact(mode, context):
    dialog = ("\u4f60\u5728\u54ea\u91cc? \U0001f3e0", "", "nul \x00 half \ud83d", "\U0001f600" * 99_000)
    keywords = {"data": line_house(), "split": [Episode("1", "line", dialog, "a")]}
    envs = gym.make_vec("led_env:LED-v0", 2, mode, {"context": context} if context else {}, **keywords)
    first, _ = envs.reset(seed=0)
    second = envs.step([345, 0])[0]
    envs.close()
    assert first["dialog"] == (dialog[:2], dialog[:2]) and second["dialog"] == (dialog, dialog[:2])


def test_a_learned_locator_acts_in_batches_as_it_does_alone():
    envs, locator = gym.make_vec("led_env:LED-v0", 12), load_locator("demo")
    obs, _ = envs.reset(seed=0)
    for _ in range(4):
        actions = locator.act_batch(obs, envs.unwrapped.houses)
        rows = [{key: column[env] for key, column in obs.items()} for env in range(12)]
        assert actions.tolist() == [locator.act(row, envs.unwrapped.houses[row["house"]]) for row in rows]
        obs = envs.step(actions)[0]
