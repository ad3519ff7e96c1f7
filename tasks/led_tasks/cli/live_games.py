"""The work of `led live`: check the options, load the agents, play, and write the files."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from led_agents import load_locator, load_observer
from led_agents.loading import kind_of, needs_network
from led_agents.locators.contract import BaseLocator
from led_agents.locators.wrapping import wrap_locator
from led_env import EpisodeWriter, InputError, load_houses, load_split
from led_env.data.episodes import Target
from led_env.data.folder import Folder
from led_env.data.sources import open_source
from led_env.data.splits import DEFAULT_SPLIT
from led_env.envs.live import LiveEnv
from led_env.files import is_stream
from led_tasks.cli import options
from led_tasks.cli.cameras import CameraOptions
from led_tasks.cli.evaluating import read_prompt
from led_tasks.console import note
from led_tasks.evaluation.identity import data_digest, folder_digest, locator_digest
from led_tasks.evaluation.journal import Journal
from led_tasks.evaluation.live import Games, play_live, run_of, with_policy
from led_tasks.evaluation.playing import nodes_needed
from led_tasks.evaluation.results import write_results
from led_tasks.evaluation.runs import Run
from led_tasks.evaluation.seen import check_houses

ALL_HOUSES = "all"


def open_game(
    data: str,
    split: str | None,
    houses: list[str] | None,
    rounds: int,
    target: Target,
    observer: str | None,
    cameras: CameraOptions,
) -> tuple[LiveEnv, str]:
    """The environment that the options describe, and a name for its houses."""
    if observer is None:
        options.refuse_unused(*cameras.given, when="with the scripted Observer, which does not look at pictures")
    if split is None:
        source = open_source(data)
        has_default = not isinstance(source, Folder) or source.split_file(DEFAULT_SPLIT).exists()
        split = DEFAULT_SPLIT if has_default and not houses else ALL_HOUSES
    if split == ALL_HOUSES:
        places, name = load_houses(data, houses), "the chosen houses" if houses else "all houses"
    else:
        loaded = load_split(data, split, houses)
        places, name = loaded.houses, f"the houses of {loaded.name}"
    env = LiveEnv(
        places,
        None,
        observer=load_observer(observer) if observer else None,
        target=target,
        max_rounds=rounds,
        camera=cameras.open(width=400, height=300),
        max_nodes=nodes_needed(places),
    )
    return env, name


@dataclass
class LiveJob:
    """The options of `led live`, under their names. Making one refuses all that it can before any game is played."""

    locator: str
    policy: Sequence[str]
    games: int
    data: str
    split: str | None
    houses: list[str] | None
    rounds: int
    target: Target
    observer: str | None
    cameras: CameraOptions
    record: Path | None
    results: Path | None
    allow_seen_houses: bool
    shortlist: str | None
    shortlist_size: int
    prompt: Path | None
    workers: int
    network: str | None
    features: Path | None
    device: str | None
    seed: int

    def __post_init__(self) -> None:
        if self.record and len(set(self.policy)) > 1:
            raise InputError("--record takes one --policy, since a recorded game does not name its policy")
        if self.cameras.meshes and self.workers > 1:
            raise InputError("habitat-sim renders in one thread only; leave out --workers, or use --skyboxes")
        self.writer = EpisodeWriter(self.record) if self.record else None
        self.env, self.place = open_game(
            self.data, self.split, self.houses, self.rounds, self.target, self.observer, self.cameras
        )
        self.scorer = self._load_locator()
        self.askers = {policy: with_policy(self.scorer, policy, self.target) for policy in self.policy}
        check_houses(self.locator, self.scorer, self.env.houses, self.allow_seen_houses)

    def run(self) -> list[Run]:
        """Play every policy, and write the files. After an error, the finished games are kept."""
        journal = self._journal()
        played = {policy: Games() for policy in self.askers}
        try:
            runs = [self._run(policy, games, journal) for policy, games in played.items()]
            if self.results:
                write_results(self.results, runs)
        except BaseException:
            if journal and journal.path.exists():
                note(f"the finished games are kept in {journal.path}; repeat the command to resume")
            elif count := self._record(played):
                note(f"the {count} finished games were added to {self.record}")
            raise
        self._record(played)
        if journal:
            journal.remove()
        return runs

    def _run(self, policy: str, games: Games, journal: Journal | None) -> Run:
        started, asker = time.perf_counter(), self.askers[policy]
        play_live(
            asker, self.env, self.games, self.seed, workers=self.workers, journal=journal, name=policy, into=games
        )
        houses = self.env.houses.subset({result.house_id for result in games.results})
        exposure = check_houses(self.locator, asker, houses, self.allow_seen_houses)
        description = ": ".join(filter(None, [self.locator, str(asker.description)]))
        run = run_of(policy, description, self.place, self.env, games, exposure)
        run.seconds = time.perf_counter() - started
        return run

    def _record(self, played: dict[str, Games]) -> int:
        episodes = [episode for games in played.values() for episode in games.episodes]
        return len(self.writer.add(episodes)) if self.writer else 0

    def _load_locator(self) -> BaseLocator:
        names = [self.locator, *filter(None, [self.shortlist])]
        if not self.shortlist:
            options.refuse_unused("--shortlist-size", when="without --shortlist")
        if kind_of(self.locator) != "checkpoint":
            options.refuse_unused("--features", when="unless --locator is a checkpoint")
        if "checkpoint" not in map(kind_of, names) and self.device != "cpu":
            options.refuse_unused("--device", when="unless --locator is a checkpoint")
        if self.network and not any(map(needs_network, names)):
            options.refuse_unused("--network", when="unless a checkpoint was trained with a network of your own")

        def load(name: str, **keywords: Any) -> BaseLocator:
            network = self.network if self.network and needs_network(name) else None
            return load_locator(name, device=self.device, seed=self.seed, network=network, **keywords)

        locator = load(self.locator, features=self.features, prompt=self.prompt and read_prompt(self.prompt))
        return wrap_locator(locator, self.shortlist and load(self.shortlist), self.shortlist_size)

    def _journal(self) -> Journal | None:
        if self.results is None or is_stream(self.results):
            return None
        identity = {
            "the Locator": [locator_digest(self.locator, self.scorer), list(self.askers)],
            "the shortlist": self.shortlist and [locator_digest(self.shortlist), self.shortlist_size],
            "the Observer": [self.observer and locator_digest(self.observer), self.env.observer.description],
            "the camera": self.cameras,
            "the data": data_digest(self.env.houses),
            "the rules": [self.rounds, self.target],
            "the features": self.features and folder_digest(self.features),
            "the games": [self.games, self.seed],
        }
        return Journal(self.results, identity)
