"""Playing seeded live games, in which the Locator asks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from led_agents import ActiveLocator, ChatObserver, as_locator
from led_agents.copying import copy_for_worker
from led_agents.decoding import Decoding
from led_agents.locators.adapting import as_scorer
from led_agents.locators.contract import BaseLocator, Trace, batch
from led_agents.locators.landmark import LandmarkLocator
from led_env import Episode, House, InputError, Split
from led_env.data.episodes import Target
from led_env.envs.live import LiveEnv
from led_env.envs.live_base import FIXED_QUESTIONS
from led_env.errors import choose
from led_env.observers import ScriptedObserver
from led_tasks.evaluation.journal import Journal
from led_tasks.evaluation.metrics import Result
from led_tasks.evaluation.playing import nodes_needed, result_of
from led_tasks.evaluation.runs import Run
from led_tasks.evaluation.seen import Exposure
from led_tasks.workers import map_workers

POLICIES: dict[str, Callable[[Any, Target], BaseLocator]] = {
    "fixed": lambda locator, target: as_locator(locator),
    "landmark": lambda scorer, target: LandmarkLocator(scorer),
    "tracking": lambda scorer, target: ActiveLocator(scorer, target, messages=FIXED_QUESTIONS),
    "active": lambda scorer, target: ActiveLocator(scorer, target),
}


def with_policy(locator: Any, policy: str, target: Target) -> BaseLocator:
    """A Locator that asks by one of `POLICIES`. "fixed" is the Locator itself: a scorer asks the fixed questions."""
    make = choose("policy", policy, POLICIES)
    return make(locator if policy == "fixed" else as_scorer(locator, f"the policy {policy!r}"), target)


@dataclass
class Games:
    """Finished games.

    Attributes:
        results: One per game.
        episodes: The same games, as they are recorded.
        returns: The sum of each game's rewards.
        counts: What the Locator and the Observer counted, such as calls to a language model.
        resumed: How many of the games an interrupted run had finished.
    """

    results: list[Result] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    resumed: int = 0

    def extend(self, other: "Games") -> None:
        self.results += other.results
        self.episodes += other.episodes
        self.returns += other.returns
        self.counts.update(other.counts)
        self.resumed += other.resumed


def game_seeds(seed: int, games: int) -> list[int]:
    """Different seeds share no games, and more games begin with the same ones."""
    return [seed << 64 | game for game in range(games)]


def play_live(
    locator: Any,
    env: LiveEnv,
    games: int,
    seed: int,
    *,
    workers: int = 1,
    journal: Journal | None = None,
    name: str = "",
    into: Games | None = None,
) -> Games:
    """Play `games` games, and return them house by house. With the same `seed`, all Locators meet the same starts.

    Args:
        locator: Any Locator. If it can, it plays a house's games together, so that a network scores them in one call.
        env: The houses, the rules and the Observer.
        workers: How many games, or batches, to play at once in threads. The results do not depend on it.
        journal: Keeps each finished game, and returns those that an interrupted run finished.
        name: Tells these games from others in the same journal.
        into: Receives the games. After an error, it holds those that were finished.
    """
    locator = as_locator(locator)
    size = locator.batch_size if locator.plays_in_batches and not env.observer.costly else 1
    by_house = _seeds_by_house(env, game_seeds(seed, games))
    batches = [seeds[at : at + size] for seeds in by_house for at in range(0, len(seeds), size)]
    finished: dict[int, Games] = {}

    def make_worker() -> Callable[[int], None]:
        own = env if workers == 1 else env.with_observer(copy_for_worker(env.observer.agent))
        player = _Player(locator if workers == 1 else copy_for_worker(locator), [own])

        def work(number: int) -> None:
            play = partial(player.play, batches[number])
            part, resumed = journal.once(f"{name}, {number}", Games, play) if journal else (play(), False)
            finished[number] = replace(part, resumed=resumed * len(part.results))

        return work

    whole = Games() if into is None else into
    try:
        map_workers(make_worker, range(len(batches)), workers, name or "games")
    finally:
        for number in sorted(finished):
            whole.extend(finished[number])
    return whole


def _seeds_by_house(env: LiveEnv, seeds: Sequence[int]) -> list[list[int]]:
    groups: dict[str, list[int]] = {}
    for seed in seeds:
        env.start_game(seed, None)
        if env.house.id not in groups:
            require_scenery(env)
        groups.setdefault(env.house.id, []).append(seed)
    return [groups[house_id] for house_id in sorted(groups)]


def require_scenery(env: LiveEnv) -> None:
    """Refuse the current house if the scripted Observer would have nothing to describe."""
    house = env.house
    if isinstance(env.observer.agent, ScriptedObserver) and not (house.captions or house.objects or house.rooms):
        raise InputError(
            f"{env.houses.source.name}: house {house.id} has no captions, so the scripted Observer sees nothing; "
            f"add observations_list/{house.id}.json, or choose other houses"
        )


@dataclass
class _Player:
    """A Locator, with one environment for each game that it plays at the same time."""

    locator: BaseLocator
    envs: list[LiveEnv]

    def play(self, seeds: Sequence[int]) -> Games:
        first = self.envs[0]
        self.envs += [first.with_observer(copy_for_worker(first.observer.agent)) for _ in seeds[len(self.envs) :]]
        envs, before = self.envs[: len(seeds)], self._counts()
        try:
            games = self._play_together(envs, seeds)
        except InputError as error:
            error.args = (f"{first.game.id} in house {first.house.id}: {error}",) if len(envs) == 1 else error.args
            raise
        games.counts = self._counts()
        games.counts.subtract(before)
        if len(envs) == 1:
            games.results[0].counts = dict(+games.counts) or None
        return games

    def _play_together(self, envs: list[LiveEnv], seeds: Sequence[int]) -> Games:
        observations = [env.reset(seed=seed)[0] for env, seed in zip(envs, seeds, strict=True)]
        house, returns = envs[0].house, [0.0] * len(envs)
        infos: dict[int, dict[str, Any]] = {}
        beliefs: dict[int, np.ndarray] = {}
        self.locator.reset()
        while playing := [game for game, env in enumerate(envs) if env.finished is None]:
            actions, chances = self._act([observations[game] for game in playing], house)
            if chances is not None:
                beliefs.update(zip(playing, chances, strict=True))
            for game, action in zip(playing, actions, strict=True):
                observations[game], reward, _, _, infos[game] = envs[game].step(action)
                returns[game] += reward
        missing = [game for game in range(len(envs)) if game not in beliefs]
        if missing and not self.locator.costly:
            chances = self.locator.probabilities_batch([observations[game]["dialog"] for game in missing], house)
            if chances is not None:
                beliefs.update(zip(missing, chances, strict=True))
        episodes = [env.game.episode for env in envs]
        results = [
            result_of(house, episodes[game], infos[game], beliefs.get(game), self._trace(env))
            for game, env in enumerate(envs)
        ]
        return Games(results, episodes, returns)

    def _act(self, observations: list[dict[str, Any]], house: House) -> tuple[Sequence[Any], np.ndarray | None]:
        """One action for each game, and the probabilities behind them if they come at no further cost."""
        if not self.locator.plays_in_batches:
            return [self.locator.act(observations[0], house)], None
        obs, houses = batch(observations), self.envs[0].houses
        if not obs["action_mask"][:, -1].any():
            actions, chances = self.locator.play_whole_dialogs(obs, houses)
            return list(actions), chances
        actions = self.locator.act_batch(obs, houses)
        if np.shape(actions) != (len(observations),):
            raise InputError(f"act_batch returned shape {np.shape(actions)}; return one action per observation")
        return list(actions), None

    def _counts(self) -> Counter:
        counts = Counter(self.locator.counts)
        for env in self.envs:
            counts.update({f"{event} (Observer)": count for event, count in env.observer.counts.items()})
        return counts

    def _trace(self, env: LiveEnv) -> Trace:
        """The Locator's trace. Its transcript goes on with the Observer's, if that is a language model too."""
        trace, observer = self.locator.trace(), env.observer.agent
        if not isinstance(observer, ChatObserver):
            return trace
        marked = (message | {"player": "observer"} for message in observer.trace().transcript)
        return trace._replace(transcript=(*trace.transcript, *marked))


def run_of(name: str, description: str, split: str, env: LiveEnv, games: Games, exposure: Exposure) -> Run:
    """Finished games as a row of a report."""
    settings, observer = env.settings, env.observer
    seen = ", houses seen in training" if exposure.leaked else ""
    rules = f"at most {settings.max_rounds} rounds, target {settings.target}{seen}"
    mean_return = float(np.mean(games.returns))
    notes = [f"{np.mean([result.rounds for result in games.results]):.2f} rounds", f"return {mean_return:.2f}"]
    details = {"observer": observer.name, "observer_version": observer.version, "return": mean_return}
    if games.resumed:
        notes.append(f"{games.resumed} games, with their counts, are from an interrupted run")
        details["resumed"] = games.resumed
    protocol = f"live, {rules}; Observer: {observer.description}"
    return Run(
        name,
        env.houses.source.name,
        split,
        protocol,
        games.results,
        description=description,
        counts=games.counts,
        simulated=len(games.results),
        exposure=exposure,
        notes=notes,
        details=details,
    )


def headroom(split: Split, *, games: int, seed: int) -> float:
    """The share of three-round games, in the split's houses, in which the rehearsing policy names the exact node."""
    env = LiveEnv(split=split, starts="random", max_rounds=3, max_nodes=nodes_needed(split.houses))
    asker = ActiveLocator(min_gain=0)
    asker.decoding = Decoding()  # the likeliest node
    played = play_live(asker, env, games, seed)
    return sum(result.error_m == 0 for result in played.results) / games
