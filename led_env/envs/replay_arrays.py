"""The episodes of a replay environment as arrays, so that many can be stepped at once."""

import numpy as np
from numpy.typing import NDArray

from led_env.envs import locator_spaces
from led_env.envs.replay import ReplayEnv

Indices = NDArray[np.int64]


def object_array(items: list) -> np.ndarray:
    """A one-dimensional array of Python objects, even if they are tuples."""
    return np.fromiter(items, dtype=object, count=len(items))


class ReplayArrays:
    """One row for each moment at which the Locator may act, in every episode of a single environment.

    The rows of an episode are consecutive, so listening adds 1 to the row. The arrays about houses
    are indexed by a row's `house`; their nodes and distances are laid end to end.
    """

    def __init__(self, env: ReplayEnv) -> None:
        episodes = [env.prefixes_of(number) for number in range(len(env.split.episodes))]
        prefixes = [prefix for episode in episodes for prefix in episode]
        houses = list(env.houses)
        ends = np.cumsum([len(episode) for episode in episodes])
        self.first_row = np.concatenate([[0], ends[:-1]])
        self.step_number = np.array([step for episode in episodes for step in range(1, len(episode) + 1)])
        self.may_listen = np.ones(len(prefixes), dtype=bool)
        self.may_listen[ends - 1] = False

        numbers = [env.houses.numbers[prefix.house_id] for prefix in prefixes]
        self.house = np.array(numbers)
        self.round = np.array([prefix.num_rounds for prefix in prefixes])
        self.dialog = object_array([prefix.dialog for prefix in prefixes])
        self.episode_id = object_array([prefix.id for prefix in prefixes])
        self.walk = object_array([prefix.path for prefix in prefixes])
        self.labelled = np.array([prefix.answer is not None for prefix in prefixes])
        self.answer = np.array(
            [0 if s.answer is None else houses[n].node(s.answer) for s, n in zip(prefixes, numbers, strict=True)]
        )

        self.masks = np.array(
            [locator_spaces.action_mask(house, env.listen_action, more) for house in houses for more in (False, True)]
        )
        self.mask_row = 2 * self.house + self.may_listen
        self.size = np.array([len(house) for house in houses])
        self.first_node = np.cumsum(self.size) - self.size
        self.first_distance = np.cumsum(self.size**2) - self.size**2
        self.viewpoint_id = object_array([viewpoint for house in houses for viewpoint in house.viewpoint_ids])
        self.distances = np.concatenate([house.distances.ravel() for house in houses])
        # A masked action's outcome depends on the house alone, and the rules say what it is.
        examples = {n: prefix for prefix, n in zip(prefixes, numbers, strict=True) if prefix.answer is not None}
        self.forfeit_reward, self.forfeit_error = np.zeros((2, len(houses)))
        for number, prefix in examples.items():
            self.forfeit_reward[number], info = env.rules.judge(houses[number], prefix, None)
            self.forfeit_error[number] = info["error_m"]

    def observe(self, rows: Indices) -> locator_spaces.Observation:
        return {
            "dialog": tuple(self.dialog[rows].tolist()),
            "action_mask": self.masks.take(self.mask_row[rows], axis=0),
            "house": self.house[rows],
            "round": self.round[rows],
        }
