"""Live games: Locators that ask."""

from collections import Counter
from typing import Any

from led_agents import ActiveLocator, ScoringLocator, as_locator
from led_agents.locators.active import LandmarkLocator
from led_env import Episode, InputError, Split
from led_env.data.episodes import Target
from led_env.envs.live import LiveEnv
from led_env.envs.live_base import FIXED_QUESTIONS
from led_env.errors import choose
from led_tasks.console import progress
from led_tasks.evaluation.playing import Evaluation, nodes_needed, result_of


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
    done, episodes, locator = Evaluation(), [], as_locator(locator)
    seeds = list(range(seed, seed + games))
    # A house at a time, since Locators keep what they work out about the last few.
    seeds.sort(key=lambda game_seed: env.reset(seed=game_seed)[0]["house"])
    for game_seed in progress(seeds, "games"):
        obs, _ = env.reset(seed=game_seed)
        locator.reset()
        while env.finished is None:
            obs, _, _, _, info = env.step(locator.act(obs, env.house))
        done.results.append(result_of(env.house, env.finished, info))
        episodes.append(env.finished)
    done.counts = Counter(locator.counts)
    return done, episodes


def headroom(split: Split, *, games: int, seed: int) -> float:
    """The share of three-round games, in the split's houses, in which the rehearsing policy names the exact node."""
    env = LiveEnv(split=split, starts="random", max_rounds=3, max_nodes=nodes_needed(split.houses))
    done, _ = play_live(ActiveLocator(min_gain=0), env, games, seed)
    return sum(result.error_m == 0 for result in done.results) / games
