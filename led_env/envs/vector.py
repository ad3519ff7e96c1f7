"""`LED-v0` and `LEDOneShot-v0` in arrays, with the transitions of `SyncVectorEnv` over single ones."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from led_env.envs import locator_spaces
from led_env.envs.base import NOT_PLAYING
from led_env.envs.order import ManyOrders
from led_env.envs.replay import OneShotEnv, ReplayEnv
from led_env.errors import InputError

Indices = NDArray[np.int64]


def _objects(items: list) -> np.ndarray:
    return np.fromiter(items, dtype=object, count=len(items))


class _Table:
    """Every stage of every episode of a single environment, a row each."""

    def __init__(self, env: ReplayEnv) -> None:
        episodes = [env.stages_of(number) for number in range(len(env.split.episodes))]
        stages = [stage for episode in episodes for stage in episode]
        houses = list(env.houses)
        ends = np.cumsum([len(episode) for episode in episodes])
        self.first_row = np.concatenate([[0], ends[:-1]])
        self.may_listen = np.ones(len(stages), dtype=bool)
        self.may_listen[ends - 1] = False

        numbers = [env.houses.numbers[stage.house_id] for stage in stages]
        self.house = np.array(numbers)
        self.round = np.array([stage.num_rounds for stage in stages])
        self.dialog = _objects([stage.dialog for stage in stages])
        self.episode_id = _objects([stage.id for stage in stages])
        self.walk = _objects([stage.path for stage in stages])
        self.labelled = np.array([stage.answer is not None for stage in stages])
        self.answer = np.array(
            [0 if s.answer is None else houses[n].node(s.answer) for s, n in zip(stages, numbers, strict=True)]
        )

        self.masks = np.array(
            [locator_spaces.action_mask(house, env.listen_action, more) for house in houses for more in (False, True)]
        )
        self.mask_row = 2 * self.house + self.may_listen
        self.size = np.array([len(house) for house in houses])
        self.first_node = np.cumsum(self.size) - self.size
        self.first_distance = np.cumsum(self.size**2) - self.size**2
        self.viewpoint_id = _objects([viewpoint for house in houses for viewpoint in house.viewpoint_ids])
        self.distances = np.concatenate([house.distances.ravel() for house in houses])
        # A masked action's outcome depends on the house alone, and the rules say what it is.
        examples = {n: stage for stage, n in zip(stages, numbers, strict=True) if stage.answer is not None}
        self.forfeit_reward, self.forfeit_error = np.zeros((2, len(houses)))
        for number, stage in examples.items():
            self.forfeit_reward[number], info = env.rules.judge(houses[number], stage, None)
            self.forfeit_error[number] = info["error_m"]

    def observe(self, rows: Indices) -> locator_spaces.Observation:
        return {
            "dialog": tuple(self.dialog[rows].tolist()),
            "action_mask": self.masks.take(self.mask_row[rows], axis=0),
            "house": self.house[rows],
            "round": self.round[rows],
        }


class ReplayVectorEnv(VectorEnv):
    """Takes `ReplayEnv`'s keywords, and `autoreset_mode`. It does not render."""

    single = ReplayEnv

    def __init__(
        self, num_envs: int = 1, autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP, **keywords: Any
    ) -> None:
        if keywords.get("render_mode") is not None:
            raise InputError('the native vector environment does not render; use vectorization_mode="sync"')
        self._env = env = self.single(**keywords)
        self._table = _Table(env)
        self._orders = ManyOrders(num_envs, len(env.split.episodes))
        self._rows = np.full(num_envs, -1)
        self._ended = np.zeros(num_envs, dtype=bool)
        self._mode = AutoresetMode(autoreset_mode)
        self.metadata = {"autoreset_mode": self._mode}
        self.num_envs, self.houses, self.listen_action = num_envs, env.houses, env.listen_action
        self.single_action_space, self.single_observation_space = env.action_space, env.observation_space
        self.action_space = batch_space(env.action_space, num_envs)
        self.observation_space = batch_space(env.observation_space, num_envs)

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[locator_spaces.Observation, dict[str, Any]]:
        options = options or {}
        chosen = np.asarray(options.get("reset_mask", np.ones(self.num_envs)), dtype=bool)
        seeds = seed if isinstance(seed, list) else [None if seed is None else seed + n for n in range(self.num_envs)]
        if chosen.shape != (self.num_envs,) or len(seeds) != self.num_envs:
            raise InputError(f"reset_mask and a list of seeds need {self.num_envs} entries, one an environment")
        if (self._rows[~chosen] < 0).any():
            raise ResetNeeded("reset every environment once before resetting some")
        envs = np.flatnonzero(chosen)
        for env in envs.tolist():
            if (env_seed := seeds[env]) is not None:
                self._orders.seed(env, env_seed)
        if "episode_id" in options:
            self._rows[envs] = self._table.first_row[self._env.split.number(options["episode_id"])]
        else:
            self._restart(envs)
        self._ended[envs] = False
        return self._table.observe(self._rows), self._info(envs, episode_id=self._table.episode_id[self._rows[envs]])

    def step(
        self, actions: ArrayLike
    ) -> tuple[locator_spaces.Observation, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        actions = self._checked(actions)
        table, rows, resting = self._table, self._rows, self._ended
        listening = (actions == self.listen_action) & table.may_listen[rows] & ~resting
        ending = ~(listening | resting)
        rewards = np.where(listening, self._env.listen_reward, 0.0)
        rows += listening
        enders = np.flatnonzero(ending)
        rewards[enders], info = self._judge(enders, actions[enders])

        if self._mode is AutoresetMode.SAME_STEP:
            restarting, named = enders, ending
            if len(enders):
                info = self._info(enders, final_obs=self._each_observation(rows[enders])) | {
                    "final_info": info,
                    "_final_info": ending.copy(),
                }
        else:
            restarting, named = np.flatnonzero(resting), ~listening
            self._ended = ending.copy()
        self._restart(restarting)
        envs = np.flatnonzero(named)
        info |= self._info(envs, episode_id=table.episode_id[rows[envs]])
        return table.observe(rows), rewards, ending, np.zeros_like(ending), info

    def _checked(self, given: ArrayLike) -> Indices:
        if self._rows[0] < 0 or (self._mode is AutoresetMode.DISABLED and self._ended.any()):
            raise ResetNeeded(NOT_PLAYING)
        actions = np.asarray(given)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(f"actions must be {self.num_envs} whole numbers, not {actions.dtype}{actions.shape}")
        outside = ((actions < 0) | (actions > self.listen_action)) & ~self._ended
        if outside.any():
            locator_spaces.action_number(int(actions[outside][0]), self.listen_action)
        return actions.astype(np.int64, copy=False)

    def _restart(self, envs: Indices) -> None:
        self._rows[envs] = self._table.first_row[self._orders.take(envs)]

    def _judge(self, envs: Indices, guesses: Indices) -> tuple[np.ndarray, dict[str, Any]]:
        """`Rules.judge`, by look-up."""
        table, rows = self._table, self._rows[envs]
        house, labelled = table.house[rows], table.labelled[rows]
        valid = guesses < table.size[house]
        guesses = guesses * valid
        errors = table.distances[table.first_distance[house] + guesses * table.size[house] + table.answer[rows]]
        rewards = table.forfeit_reward[house] * labelled
        rewards[valid & labelled] = self._env.rules.rewards(errors[valid & labelled])
        errors = np.where(valid, errors, table.forfeit_error[house])
        info = self._info(
            envs,
            episode_id=table.episode_id[rows],
            viewpoint_id=np.where(valid, table.viewpoint_id[table.first_node[house] + guesses], np.array(None)),
            invalid_action=~valid,
            labelled=labelled,
        )
        return rewards, info | self._info(envs[labelled], error_m=errors[labelled], walk=table.walk[rows[labelled]])

    def _each_observation(self, rows: Indices) -> np.ndarray:
        batch = self._table.observe(rows)
        return _objects(
            list(map(locator_spaces.observation, batch["dialog"], batch["action_mask"], batch["house"].tolist()))
        )

    def _info(self, envs: Indices, **columns: np.ndarray) -> dict[str, Any]:
        """Values for some environments, in Gymnasium's layout: `_key` says which have `key`."""
        if not len(envs):
            return {}
        present = np.zeros(self.num_envs, dtype=bool)
        present[envs] = True
        info = {}
        for key, values in columns.items():
            info[key] = (np.empty if values.dtype == object else np.zeros)(self.num_envs, dtype=values.dtype)
            info[key][envs] = values
            info[f"_{key}"] = present.copy()
        return info


class OneShotVectorEnv(ReplayVectorEnv):
    single = OneShotEnv
