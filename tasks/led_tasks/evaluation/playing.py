"""Playing a Locator through the environments, every episode once."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from led_agents.copying import copy_for_worker
from led_agents.decoding import among
from led_agents.locators.adapting import as_locator
from led_agents.locators.contract import BaseLocator, Guesses, Trace, batch
from led_env import Episode, House, InputError, Split
from led_env.envs.locator_spaces import MATTERPORT_MAX_NODES, Observation
from led_env.envs.replay import OneShotEnv, ReplayEnv
from led_env.game.rules import Rules
from led_tasks.evaluation.journal import Journal
from led_tasks.evaluation.metrics import Result
from led_tasks.processes import gather, join
from led_tasks.workers import map_workers

CANDIDATES = 5
Outcome = tuple[Result, np.ndarray | None]


@dataclass
class Evaluation:
    """What `evaluate` returns.

    Attributes:
        results: One per episode, in the split's order.
        counts: What the Locator counted while it played them.
        beliefs: Each episode's probabilities, by its id, if they were kept.
        resumed: How many of the results an interrupted run had finished.
    """

    results: list[Result] = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    beliefs: dict[str, np.ndarray] = field(default_factory=dict)
    resumed: int = 0

    def outcomes(self) -> list[Outcome]:
        return [(result, self.beliefs.get(result.episode_id)) for result in self.results]


@dataclass(frozen=True)
class Execution:
    """How the work is done. None of this changes the results.

    Attributes:
        journal: Keeps each finished episode, and returns those that an interrupted run finished.
        name: Tells this evaluation from others in the same journal.
        across_processes: Share the episodes among the processes of `torchrun`. Every one must then make the call.
    """

    journal: Journal | None = None
    name: str = ""
    across_processes: bool = False


def evaluate(
    locator: Any,
    split: Split,
    *,
    early: bool = False,
    known_floor: bool = False,
    keep_beliefs: bool = False,
    workers: int = 1,
    execution: Execution | None = None,
) -> Evaluation:
    """Play every episode once. By default this is the paper's protocol: the whole dialog, and the whole house.

    Args:
        locator: Any object with `act(obs, house)` or `scores(dialog, house)`.
        split: What `load_split` returned.
        early: The Locator hears one round at a time, and may guess before the end.
        known_floor: The action mask leaves only the true floor. A guess elsewhere is a masked action.
        keep_beliefs: Also return each episode's probabilities.
        workers: How many episodes to play at once, in threads that each have a copy of the Locator.
        execution: For resuming, and for sharing the work among processes. Without it, no other process is needed.

    An error in any episode is raised, and never scored.
    """
    locator, execution = as_locator(locator), execution or Execution()
    if not isinstance(split, Split):
        raise InputError(f"evaluate takes a Split, not a {type(split).__name__}; pass load_split(data, split)")
    if not split:
        raise InputError(f"{split.name} has no episode to evaluate")
    if known_floor:
        split.require_labels("a known floor")
    size = 1 if early else locator.batch_size
    batches = [group[at : at + size] for group in split.by_house().values() for at in range(0, len(group), size)]
    rank, processes = join() if execution.across_processes else (0, 1)
    max_nodes, reading = nodes_needed(split.houses), threading.Lock()

    def make_worker() -> Callable[[Sequence[Episode]], Evaluation]:
        env = (ReplayEnv if early else OneShotEnv)(split=split, max_nodes=max_nodes)
        player = _Player(locator if workers == 1 else copy_for_worker(locator), env, known_floor, keep_beliefs)

        def work(episodes: Sequence[Episode]) -> Evaluation:
            with reading:  # or every worker would work out a new house's distances at once
                house = split.house_of(episodes[0])
                _ = house.distances
            if execution.journal is None:
                return player.play(episodes, house)
            key = f"{execution.name}, {len(episodes)} from episode {episodes[0].id}"
            part, resumed = execution.journal.once(key, Evaluation, partial(player.play, episodes, house))
            return replace(part, resumed=resumed * len(episodes))

        return work

    parts = map_workers(make_worker, batches[rank::processes], workers, split.name)
    whole = Evaluation()
    for part in gather(parts) if execution.across_processes else parts:
        whole.results += part.results
        whole.counts.update(part.counts)
        whole.beliefs |= part.beliefs
        whole.resumed += part.resumed
    whole.results.sort(key=lambda result: split.number(result.episode_id))
    return whole


def evaluate_rounds(
    locator: Any,
    split: Split,
    whole: Evaluation | None = None,
    *,
    known_floor: bool = False,
    keep_beliefs: bool = False,
    workers: int = 1,
    execution: Execution | None = None,
    counts: Counter | None = None,
) -> dict[str, list[Outcome]]:
    """For each episode, the result and belief after each round, measured to where the Observer then stood.

    `whole` is the evaluation of the whole dialogs, if it has been made already. What the Locator
    counts in the further play is added to `counts`. The other keywords are those of `evaluate`.
    """
    execution = execution or Execution()

    def play(episodes: Sequence[Episode], name: str) -> list[Outcome]:
        done = evaluate(
            locator,
            replace(split, episodes=episodes),
            known_floor=known_floor,
            keep_beliefs=keep_beliefs,
            workers=workers,
            execution=replace(execution, name=f"{execution.name}, {name}"),
        )
        if counts is not None:
            counts.update(done.counts)
        return done.outcomes()

    last = whole.outcomes() if whole else play(split.episodes, "last rounds")
    stages = [episode.rounds()[:-1] for episode in split.episodes]
    numbered = [
        msgspec.structs.replace(stage, id=f"{stage.id}, round {number}")
        for rounds in stages
        for number, stage in enumerate(rounds, start=1)
    ]
    earlier = iter(play(numbered, "earlier rounds") if numbered else ())
    return {
        result.episode_id: [*islice(earlier, len(rounds)), (result, belief)]
        for rounds, (result, belief) in zip(stages, last, strict=True)
    }


def nodes_needed(houses: Sequence[House]) -> int:
    return max([MATTERPORT_MAX_NODES, *map(len, houses)])


def result_of(
    house: House,
    played: Episode | None,
    info: dict[str, Any],
    belief: np.ndarray | None = None,
    trace: Trace | None = None,
) -> Result:
    """The record of a finished episode, from its last `info`, and the Locator's probabilities and trace."""
    assert played is not None
    result = Result(played.id, house.id, info["viewpoint_id"], played.num_rounds, info.get("error_m"))
    trace, truth = trace or Trace(), None if played.answer is None else house.node(played.answer)
    result.dialog, result.transcript = played.dialog, trace.transcript or None
    if result.viewpoint_id is None:
        result.forfeit = trace.forfeit or "the action was masked"
    if path := played.path:
        result.moved = path[0] != path[-1]
    if truth is not None:
        result.true_viewpoint_id, result.floor = played.answer, int(house.floors[truth])
        result.room = house.rooms[truth] if house.rooms else None
        result.shortlisted = None if trace.shortlist is None else truth in trace.shortlist
    if belief is None:
        return result
    order = np.argsort(-belief, kind="stable").tolist()
    result.confidence = float(belief[order[0]])
    result.candidates = tuple((house.viewpoint_ids[node], float(belief[node])) for node in order[:CANDIDATES])
    if result.viewpoint_id is not None:
        guess = house.node(result.viewpoint_id)
        result.expected_error_m, result.guess_probability = float(house.distances[guess] @ belief), float(belief[guess])
    if truth is not None:
        result.true_rank, result.true_probability = order.index(truth) + 1, float(belief[truth])
        result.likeliest_is_right = result.true_rank == 1
    return result


@dataclass
class _Player:
    """A Locator with an environment of its own."""

    locator: BaseLocator
    env: ReplayEnv
    known_floor: bool
    keep_beliefs: bool

    def play(self, episodes: Sequence[Episode], house: House) -> Evaluation:
        before, done = self._counts(), Evaluation()
        try:
            guesses = self._guess_together(episodes) if self.env.one_shot else None
            for row, episode in enumerate(episodes):
                result, belief = self._play_one(episode, house, guesses, row)
                done.results.append(result)
                if self.keep_beliefs and belief is not None:
                    done.beliefs[episode.id] = belief.astype(np.float32)
        except InputError as error:
            first, last = episodes[0].id, episodes[-1].id
            where = f"episode {first}" if first == last else f"episodes {first} to {last}"
            error.args = (f"{where}: {error}",)
            raise
        done.counts = self._counts()
        done.counts.subtract(before)
        if len(episodes) == 1:
            done.results[0].counts = dict(+done.counts) or None
        return done

    def _counts(self) -> Counter:
        """As Python's own numbers, since JSON cannot hold NumPy's."""
        return Counter({str(event): np.asarray(count).item() for event, count in self.locator.counts.items()})

    def _guess_together(self, episodes: Sequence[Episode]) -> Guesses:
        return self.locator.play_whole_dialogs(batch([self._start(episode) for episode in episodes]), self.env.houses)

    def _play_one(self, episode: Episode, house: House, guesses: Guesses | None, row: int) -> Outcome:
        """The Locator is asked at each step, unless `guesses` holds what it has already chosen."""
        obs, belief = self._start(episode), None
        if guesses is None:
            self.locator.reset()
        while self.env.finished is None:
            dialog, allowed = obs["dialog"], obs["action_mask"][: len(house)].copy()
            action: Any = self.locator.act(obs, house) if guesses is None else guesses.actions[row]
            obs, _, _, _, info = self.env.step(action)
            obs = self._masked(obs, episode)
        if guesses is not None and guesses.probabilities is not None:
            belief = guesses.probabilities[row]
        elif guesses is None and not self.locator.costly:
            found = self.locator.probabilities_batch([dialog], house)
            belief = None if found is None else found[0]
        trace = self.locator.trace()
        if self.known_floor:
            belief = None if belief is None else among(belief, allowed)
            if info["viewpoint_id"] is not None and not allowed[house.node(info["viewpoint_id"])]:
                trace = trace._replace(forfeit=f"the guess, {info['viewpoint_id']}, is not on the known floor")
                _, info = Rules().judge(house, self.env.finished, None)
        return result_of(house, self.env.finished, info, belief, trace), belief

    def _start(self, episode: Episode) -> Observation:
        return self._masked(self.env.reset(options={"episode_id": episode.id})[0], episode)

    def _masked(self, obs: Observation, episode: Episode) -> Observation:
        if self.known_floor and (answer := episode.after(obs["round"]).answer):
            house = self.env.house
            obs["action_mask"][: len(house)] = house.floors == house.floors[house.node(answer)]
        return obs
