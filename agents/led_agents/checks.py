"""Conformance checks for users' own agents. Each raises `InputError`, saying what is wrong."""

import copy
from typing import Any

import numpy as np

from led_agents.locators.adapting import as_locator
from led_agents.locators.contract import BaseLocator, batch
from led_env import Episode, InputError, load_split
from led_env.data.sources import Data
from led_env.data.splits import DEFAULT_SPLIT, SplitName
from led_env.envs.base import BaseEnv
from led_env.envs.live import LiveEnv
from led_env.envs.locator_spaces import MATTERPORT_MAX_NODES
from led_env.envs.replay import OneShotEnv, ReplayEnv
from led_env.game.players import as_observer

_MESSAGES = (
    "Where are you?",
    "Go to the door.",
    "",
    "\u4f60\u5728\u54ea\u91cc? \U0001f3e0",
    "What color is the floor?",
)
_REPEATS = 10  # of a disagreement, before it is taken for a fault and not for chance


def check_locator(
    locator: Any, data: Data = None, split: SplitName = DEFAULT_SPLIT, episodes: int = 10, live: bool = False
) -> None:
    """Play some episodes, and check each method that the Locator has.

    Single, batched and vector play must give the same guess, unless the Locator guesses at random.

    Args:
        locator: Any object with `act(obs, house)` or `scores(dialog, house)`.
        data: As for `load_split`. The default is the built-in houses.
        split: As for `load_split`.
        episodes: How many of the split's episodes to play.
        live: Check it in the live game, where it may send messages.
    """
    if episodes < 1:
        raise InputError(f"episodes is {episodes}; give 1 or more")
    agent = as_locator(locator)
    loaded = load_split(data, split)
    largest = max(MATTERPORT_MAX_NODES, *map(len, loaded.houses))
    # Real dialogs hold any text, and may end on a question.
    odd = Episode("odd text", loaded.episodes[0].house_id, _MESSAGES)
    chosen = [*loaded.episodes[:: max(1, len(loaded.episodes) // episodes)][:episodes], odd]
    played = load_split(loaded.houses, chosen)
    env = (LiveEnv if live else ReplayEnv)(split=played, max_nodes=largest)
    for episode in chosen:
        agent.reset()
        obs, _ = env.reset(seed=0, options={"episode_id": episode.id})
        while env.finished is None:
            where = f"{type(locator).__name__}, in round {obs['round']} of episode {episode.id!r}"
            given = copy.deepcopy(obs)
            action = _call(f"{where}: act(obs, house)", agent.act, given, env.house)
            if any(not np.array_equal(given.get(key, ()), value) for key, value in obs.items()):
                raise InputError(f"{where}: act changed its observation; work on a copy")
            _check_action(f"{where}: act", action, obs, env, live)
            _call(f"{where}: probabilities(dialog, house)", agent.probabilities_batch, [obs["dialog"]], env.house)
            if agent.plays_in_batches and not live:
                _check_batch(f"{where}: act_batch", agent, obs, env)
            obs = env.step(action)[0]
    if agent.batch_size > 1 and not live:  # or every kind of play runs the same calls
        _check_agreement(type(locator).__name__, agent, OneShotEnv(split=played, max_nodes=largest))


def _check_action(where: str, action: Any, obs: dict[str, Any], env: BaseEnv, live: bool) -> None:
    mask, nodes = obs["action_mask"], len(env.house)
    if isinstance(action, str):
        if not live:
            raise InputError(f"{where} returned text, which only LEDLive-v0 takes; check it with live=True")
        action = len(mask) - 1
    if isinstance(action, bool) or not isinstance(action, int | np.integer):
        raise InputError(f"{where} returned {action!r}, a {type(action).__name__}; return a node's index as an int")
    if action == len(mask) - 1 and not mask[-1]:
        raise InputError(f"{where} wants another round when none is left; guess when obs['action_mask'][-1] is 0")
    if action != len(mask) - 1 and not 0 <= action < nodes:
        raise InputError(f"{where} returned {action}, but house {env.house.id} has nodes 0 to {nodes - 1}")


def _check_batch(where: str, agent: Any, obs: dict[str, Any], env: BaseEnv) -> None:
    actions = np.asarray(_call(f"{where}(obs, houses)", agent.act_batch, batch([obs, obs]), env.houses))
    if actions.shape != (2,):
        raise InputError(f"{where} returned shape {actions.shape} for 2 environments; return one action for each")
    _check_action(where, actions[0], obs, env, live=False)


def _check_agreement(name: str, agent: BaseLocator, env: OneShotEnv) -> None:
    groups = env.split.by_house().values()
    starts = [[env.reset(options={"episode_id": episode.id})[0] for episode in group] for group in groups]
    everywhere = [obs for group in starts for obs in group]

    def one_at_a_time() -> list[Any]:
        actions = []
        for obs in everywhere:
            agent.reset()
            actions.append(agent.act(copy.deepcopy(obs), env.houses[obs["house"]]))
        return actions

    def by_house() -> list[Any]:
        return [action for group in starts for action in agent.play_whole_dialogs(batch(group), env.houses).actions]

    def all_at_once() -> list[Any]:
        return list(agent.act_batch(batch(everywhere), env.houses))

    single = _call(f"{name}: act(obs, house)", one_at_a_time)
    for way, play in (("evaluation", by_house), ("a vector environment", all_at_once)):
        together = _call(f"{name}, in {way},", play)
        if together == single:
            continue
        if all(one_at_a_time() == single and play() == together for _ in range(_REPEATS)):
            ids = [episode.id for group in groups for episode in group]
            episode, alone, batched = next(row for row in zip(ids, single, together, strict=True) if row[1] != row[2])
            raise InputError(
                f"{name} guesses node {alone} for episode {episode!r} when asked alone, but node {batched} in a "
                f"batch, as in {way}; make act and act_batch agree"
            )


def check_observer(
    observer: Any, data: Data = None, split: SplitName | None = DEFAULT_SPLIT, episodes: int = 5
) -> None:
    """Play some games, and check that it steps only through exits, replies, and is fixed by `reset(seed)`."""
    observer = as_observer(observer)
    name = observer.name
    env = LiveEnv(data, split, observer=observer, max_nodes=10_000)

    def play(seed: int) -> Episode:
        _call(f"{name}.reset(seed)", lambda: env.reset(seed=seed))
        for message in _MESSAGES:
            _call(f"{name}.act(dialog, view), told {message!r},", env.step, message)
        return env.game.episode

    for seed in range(episodes):
        played = play(seed)
        if all(len(viewpoints) > env.settings.max_steps for viewpoints in played.walk):
            raise InputError(f"{name} walks until its steps run out, in every round; return a string to reply")
        if observer.is_seeded and play(seed) != played:
            raise InputError(f"{name} played two different games from one seed; seed its random choices in reset(seed)")


def _call(where: str, function: Any, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{where} raised {type(error).__name__}: {error}") from error
