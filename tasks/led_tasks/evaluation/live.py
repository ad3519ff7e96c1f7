"""Live games: Locators that ask, and how well the scripted Observer stands in for a person."""

from collections import Counter
from dataclasses import replace
from typing import Any

from led_agents import ActiveLocator, ScoringLocator
from led_agents.locators.active import LandmarkLocator
from led_env import Episode, InputError, Split
from led_env.envs.live import LiveEnv
from led_env.envs.table import FIXED_QUESTIONS
from led_env.episode import Target
from led_env.errors import choose
from led_env.game import Game, Settings
from led_env.observers import ScriptedObserver
from led_env.observers.requests import understand
from led_tasks.console import progress
from led_tasks.evaluation.playing import Evaluation, result_of


def with_policy(locator: Any, policy: str, target: Target) -> Any:
    """A Locator that asks by `policy`. "fixed" is the Locator itself: a scorer asks the fixed questions."""
    policies = {
        "fixed": lambda: locator,
        "landmark": lambda: LandmarkLocator(locator),
        "tracking": lambda: ActiveLocator(locator, target, messages=FIXED_QUESTIONS),
        "active": lambda: ActiveLocator(locator, target),
    }
    if policy != "fixed" and not isinstance(locator, ScoringLocator):
        raise InputError(
            f"policy {policy!r} needs a Locator with scores; use --policy fixed to let it speak for itself"
        )
    return choose("policy", policy, policies)()


def play_live(locator: Any, env: LiveEnv, games: int, seed: int) -> tuple[Evaluation, list[Episode]]:
    """Game `i` is seeded with `seed + i`, so that Locators meet the same starts."""
    done, episodes = Evaluation(), []
    seeds = list(range(seed, seed + games))
    # A house at a time, since Locators keep what they work out about the last few.
    seeds.sort(key=lambda game_seed: env.reset(seed=game_seed)[0]["house"])
    for game_seed in progress(seeds, "games"):
        obs, _ = env.reset(seed=game_seed)
        if hasattr(locator, "reset"):
            locator.reset()
        while env.finished is None:
            obs, _, _, _, info = env.step(locator.act(obs, env.house))
        done.results.append(result_of(env.house, env.finished, info))
        episodes.append(env.finished)
    done.counts = Counter(getattr(locator, "counts", {}))
    return done, episodes


def understood_share(split: Split) -> dict[str, float]:
    """Of the Locator's messages, and of those with a question mark, the share that the Observer understands."""
    messages = [message for episode in split.episodes for message in episode.dialog[::2]]
    groups = {"messages": messages, "questions": [message for message in messages if "?" in message]}
    return {name: sum(map(bool, map(understand, group))) / max(len(group), 1) for name, group in groups.items()}


def reenact(split: Split, observer: ScriptedObserver, seed: int) -> Split:
    """The same Locator's messages, from the same starts, answered by the scripted Observer."""
    split.require_labels("a comparison with people")
    episodes = []
    for number, episode in enumerate(split.episodes):
        house = split.house_of(episode)
        game = Game(episode.id, house, house.node((*episode.path, str(episode.answer))[0]), Settings())
        observer.reset(seed + number)
        for message in episode.dialog[: 2 * episode.num_rounds : 2]:
            game.ask(message)
            game.hear(observer)
        episodes.append(game.episode)
    return replace(split, episodes=episodes)
