"""The work of `led live`: check the options, load the agents, play, and write the files."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from led_agents import load_observer
from led_env import EpisodeWriter, InputError, load_houses, load_split
from led_env.data.episodes import Target
from led_env.data.folder import Folder
from led_env.data.sources import open_source
from led_env.data.splits import DEFAULT_SPLIT
from led_env.envs.live import LiveEnv
from led_env.files import is_stream
from led_tasks.cli import options
from led_tasks.cli.cameras import CameraOptions
from led_tasks.cli.locators import LocatorOptions
from led_tasks.cli.paths import recheck
from led_tasks.console import note
from led_tasks.evaluation.identity import data_digest, locator_digest
from led_tasks.evaluation.journal import Journal
from led_tasks.evaluation.live import Games, play_live, run_of, with_policy
from led_tasks.evaluation.outputs import output_files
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
    workers: int
    loading: LocatorOptions

    def __post_init__(self) -> None:
        if self.record and len(set(self.policy)) > 1:
            raise InputError("--record takes one --policy, since a recorded game does not name its policy")
        if self.cameras.meshes and self.workers > 1:
            raise InputError("habitat-sim renders in one thread only; leave out --workers, or use --skyboxes")
        self.writer = EpisodeWriter(self.record) if self.record else None
        self.env, self.place = open_game(
            self.data, self.split, self.houses, self.rounds, self.target, self.observer, self.cameras
        )
        self.files = output_files(self.results, [(policy, self.place) for policy in dict.fromkeys(self.policy)])
        recheck(results=[*self.files, *map(Journal.path_for, list(self.files)[:1])])
        self.scorer = self.loading.load(self.locator)
        self.askers = {policy: with_policy(self.scorer, policy, self.target) for policy in self.policy}
        self.loading.check_houses(self.locator, self.scorer, self.env.houses, self.allow_seen_houses)

    def run(self) -> list[Run]:
        """Play every policy, and write the files. After an error, the finished games are kept."""
        journal = self._journal()
        played = {policy: Games() for policy in self.askers}
        try:
            runs = [self._run(policy, games, journal) for policy, games in played.items()]
            for path, names in self.files.items():
                write_results(path, [run for run in runs if (run.locator, self.place) in names])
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
        started, asker, seed = time.perf_counter(), self.askers[policy], self.loading.seed
        play_live(asker, self.env, self.games, seed, workers=self.workers, journal=journal, name=policy, into=games)
        houses = self.env.houses.subset({result.house_id for result in games.results})
        exposure = check_houses(self.locator, asker, houses, self.allow_seen_houses)
        description = ": ".join(filter(None, [self.locator, str(asker.description)]))
        run = run_of(policy, description, self.place, self.env, games, exposure)
        run.seconds = time.perf_counter() - started
        return run

    def _record(self, played: dict[str, Games]) -> int:
        episodes = [episode for games in played.values() for episode in games.episodes]
        return len(self.writer.add(episodes)) if self.writer else 0

    def _journal(self) -> Journal | None:
        first = next(iter(self.files), None)
        if first is None or is_stream(first):
            return None
        identity = self.loading.identity({self.locator: self.scorer}) | {
            "the policy": list(self.askers),
            "the Observer": [self.observer and locator_digest(self.observer), self.env.observer.description],
            "the camera": self.cameras,
            "the data": data_digest(self.env.houses),
            "the rules": [self.rounds, self.target],
            "the games": self.games,
        }
        return Journal(first, identity)
