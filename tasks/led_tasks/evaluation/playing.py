"""Playing a Locator through the environments, every episode once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from led_agents.decoding import among
from led_agents.locators.adapting import as_locator
from led_agents.locators.contract import batch
from led_env import Episode, House, InputError, Split
from led_env.envs.locator_spaces import MATTERPORT_MAX_NODES, Observation
from led_env.envs.replay import OneShotEnv, ReplayEnv
from led_tasks.evaluation.metrics import Result
from led_tasks.processes import shared_map

BATCH = 256


@dataclass
class Evaluation:
    """Results in the split's order, what the Locator counted meanwhile, and beliefs if they were kept."""

    results: list[Result] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    beliefs: dict[str, np.ndarray] = field(default_factory=dict)

    def outcomes(self) -> list[tuple[Result, np.ndarray | None]]:
        return [(result, self.beliefs.get(result.episode_id)) for result in self.results]


def evaluate(
    locator: Any, split: Split, *, early: bool = False, known_floor: bool = False, keep_beliefs: bool = False
) -> Evaluation:
    """The paper's protocol: the whole dialog is heard, and any node of the house may be guessed.

    With `early` the Locator hears a round at a time, and may guess before the end. With
    `known_floor` the action mask leaves only the answer's floor.
    """
    locator = as_locator(locator)
    if known_floor:
        split.require_labels("a known floor")
    env = (ReplayEnv if early else OneShotEnv)(split=split, max_nodes=nodes_needed(split.houses))

    def play_batch(episodes: Sequence[Episode]) -> Evaluation:
        before, done = Counter(locator.counts), Evaluation()
        house = split.house_of(episodes[0])
        seat = _Seat(env, house, known_floor)
        actions, chances = (None, None) if early else _guess_together(locator, seat, episodes)
        for row, episode in enumerate(episodes):
            info = seat.play(locator, episode, None if actions is None else actions[row])
            belief = None if chances is None else chances[row]
            done.results.append(result_of(house, env.finished, info, belief))
            if keep_beliefs and belief is not None:
                done.beliefs[episode.id] = belief.astype(np.float32)
        done.counts = Counter(locator.counts)
        done.counts.subtract(before)
        return done

    batches = [
        group[start : start + BATCH] for group in split.by_house().values() for start in range(0, len(group), BATCH)
    ]
    whole = Evaluation()
    for part in shared_map(play_batch, batches, split.name):
        whole.results += part.results
        whole.counts.update(part.counts)
        whole.beliefs |= part.beliefs
    whole.results.sort(key=lambda result: split.number(result.episode_id))
    return whole


def evaluate_rounds(
    locator: Any, split: Split, whole: Evaluation | None = None, **options: Any
) -> dict[str, list[tuple[Result, np.ndarray | None]]]:
    """For each episode, the result and belief after each round, measured to where the Observer then stood.

    `whole` is the evaluation of the whole dialogs, if that has been made already.
    """
    whole = whole or evaluate(locator, split, **options)
    stages = [episode.rounds()[:-1] for episode in split.episodes]
    numbered = [
        msgspec.structs.replace(stage, id=f"{stage.id}, round {number}")
        for rounds in stages
        for number, stage in enumerate(rounds, start=1)
    ]
    earlier = iter(evaluate(locator, replace(split, episodes=numbered), **options).outcomes() if numbered else ())
    return {
        result.episode_id: [*islice(earlier, len(rounds)), (result, belief)]
        for rounds, (result, belief) in zip(stages, whole.outcomes(), strict=True)
    }


def nodes_needed(houses: Sequence[House]) -> int:
    return max(MATTERPORT_MAX_NODES, *map(len, houses))


def result_of(house: House, played: Episode | None, info: dict[str, Any], belief: np.ndarray | None = None) -> Result:
    assert played is not None
    result = Result(played.id, house.id, info["viewpoint_id"], played.num_rounds, info.get("error_m"))
    if belief is not None and result.viewpoint_id is not None:
        result.expected_error_m = float(house.distances[house.node(result.viewpoint_id)] @ belief)
        result.confidence = float(belief.max())
        if played.answer is not None:
            result.likeliest_is_right = house.viewpoint_ids[belief.argmax()] == played.answer
    return result


@dataclass
class _Seat:
    env: ReplayEnv
    house: House
    known_floor: bool

    def start(self, episode: Episode) -> Observation:
        return self._masked(self.env.reset(options={"episode_id": episode.id})[0], episode)

    def play(self, locator: Any, episode: Episode, action: Any) -> dict[str, Any]:
        """The last `info`. The Locator is asked, unless `action` is what it has already chosen."""
        obs = self.start(episode)
        if action is None:
            locator.reset()
        while self.env.finished is None:
            try:
                obs, _, _, _, info = self.env.step(locator.act(obs, self.house) if action is None else action)
            except InputError as error:
                raise InputError(f"episode {episode.id}: {error}") from error
            obs = self._masked(obs, episode)
        return info

    def _masked(self, obs: Observation, episode: Episode) -> Observation:
        if self.known_floor and (answer := episode.after(obs["round"]).answer):
            floors = self.house.floors
            obs["action_mask"][: len(floors)] = floors == floors[self.house.node(answer)]
        return obs


def _guess_together(locator: Any, seat: _Seat, episodes: Sequence[Episode]) -> tuple[Any, np.ndarray | None]:
    """Guesses, if the Locator can make them in a batch, and its probabilities, if it gives any."""
    obs = batch([seat.start(episode) for episode in episodes])
    try:
        actions, chances = locator.play_whole_dialogs(obs, seat.env.houses)
    except InputError as error:
        raise InputError(f"episodes {episodes[0].id} to {episodes[-1].id}: {error}") from error
    if seat.known_floor and chances is not None:
        chances = among(chances, obs["action_mask"][:, : len(seat.house)])
    return actions, chances
