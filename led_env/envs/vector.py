"""`LED-v0` and `LEDOneShot-v0` in arrays, with the transitions of `SyncVectorEnv` over single ones."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from led_env.data.sources import Data, HouseFilter
from led_env.data.splits import DEFAULT_SPLIT, SplitName
from led_env.envs import locator_spaces
from led_env.envs.base import NOT_PLAYING, check_options
from led_env.envs.order import ManyOrders
from led_env.envs.replay import OneShotEnv, ReplayEnv
from led_env.envs.replay_arrays import Indices, ReplayArrays, object_array
from led_env.errors import InputError, choose
from led_env.game.rules import Reward

_SAME_IN_ALL = ("houses", "split", "listen_action", "action_space", "observation_space", "render_mode")


class ReplayVectorEnv(VectorEnv):
    """Many `LED-v0` environments, stepped at once. `gymnasium.make_vec("led_env:LED-v0", n)` makes one.

    Actions, observations, rewards and infos are those of `ReplayEnv`, batched as `SyncVectorEnv` batches
    them: "dialog" is a tuple of dialogs, and `info["_key"]` says which environments have `info["key"]`.
    It does not render or take wrappers for single environments; for those, use `vectorization_mode="sync"`.

    Args:
        num_envs: how many environments.
        autoreset_mode: Gymnasium's "NextStep", "SameStep" or "Disabled".
        data, split, houses, reward, listen_cost, max_nodes: as in `ReplayEnv`.
        max_episode_steps: truncate an episode after this many steps, as `TimeLimit` does.
        render_mode, reveal: refused unless they have their defaults.

    Options of `reset`:
        episode_id: play this episode in every environment that is reset.
        reset_mask: one boolean per environment. Only those marked true are reset.
    """

    single = ReplayEnv

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        *,
        data: Data = None,
        split: SplitName = DEFAULT_SPLIT,
        houses: HouseFilter = None,
        reward: str | Reward = "error",
        listen_cost: float = 0.0,
        max_nodes: int = locator_spaces.MATTERPORT_MAX_NODES,
        max_episode_steps: int | None = None,
        render_mode: None = None,
        reveal: bool = False,
    ) -> None:
        if render_mode is not None or reveal:
            raise InputError('the native vector environment does not render; use vectorization_mode="sync"')
        self._max_steps = None if max_episode_steps == -1 else max_episode_steps  # -1 is Gymnasium's "no limit"
        if num_envs < 1 or (self._max_steps is not None and self._max_steps < 1):
            raise InputError("num_envs and max_episode_steps must be at least 1")
        modes = {mode.value: mode for mode in AutoresetMode}
        self._mode = choose("autoreset_mode", getattr(autoreset_mode, "value", str(autoreset_mode)), modes)
        self._env = env = self.single(data, split, houses, reward=reward, listen_cost=listen_cost, max_nodes=max_nodes)
        self._arrays = ReplayArrays(env)
        self._orders = ManyOrders(num_envs, len(env.split.episodes))
        self._rows = np.full(num_envs, -1)
        self._ended = np.zeros(num_envs, dtype=bool)
        self.metadata = {"autoreset_mode": self._mode}
        self.num_envs, self.houses, self.listen_action = num_envs, env.houses, env.listen_action
        self.single_action_space, self.single_observation_space = env.action_space, env.observation_space
        self.action_space = batch_space(env.action_space, num_envs)
        self.observation_space = batch_space(env.observation_space, num_envs)

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[locator_spaces.Observation, dict[str, Any]]:
        """Start new episodes. An integer seed gives environment `i` the seed `seed + i`."""
        options = options or {}
        check_options(options, "episode_id", "reset_mask")
        chosen = np.asarray(options.get("reset_mask", np.ones(self.num_envs)), dtype=bool)
        seeds = seed if isinstance(seed, list) else [None if seed is None else seed + n for n in range(self.num_envs)]
        if chosen.shape != (self.num_envs,) or len(seeds) != self.num_envs:
            raise InputError(f"reset_mask and a list of seeds need {self.num_envs} entries, one per environment")
        if (self._rows[~chosen] < 0).any():
            raise ResetNeeded("reset every environment once before resetting some")
        envs = np.flatnonzero(chosen)
        for env in envs.tolist():
            if (env_seed := seeds[env]) is not None:
                self._orders.seed(env, env_seed)
        if "episode_id" in options:
            self._rows[envs] = self._arrays.first_row[self._env.split.number(options["episode_id"])]
        else:
            self._restart(envs)
        self._ended[envs] = False
        return self._arrays.observe(self._rows), self._info(envs, episode_id=self._arrays.episode_id[self._rows[envs]])

    def step(
        self, actions: ArrayLike
    ) -> tuple[locator_spaces.Observation, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        """Play one action in each environment."""
        actions = self._checked(actions)
        arrays, rows, resting = self._arrays, self._rows, self._ended
        listening = (actions == self.listen_action) & arrays.may_listen[rows] & ~resting
        ending = ~(listening | resting)
        rewards = np.where(listening, self._env.listen_reward, 0.0)
        truncated = np.zeros_like(ending)
        if self._max_steps is not None:
            truncated = (arrays.step_number[rows] >= self._max_steps) & ~resting
        rows += listening
        enders = np.flatnonzero(ending)
        rewards[enders], info = self._judge(enders, actions[enders])

        done = ending | truncated
        if self._mode is AutoresetMode.SAME_STEP:
            restarting, named = np.flatnonzero(done), done
            if len(restarting):
                info = self._info(restarting, final_obs=self._each_observation(rows[restarting])) | {
                    "final_info": info,
                    "_final_info": done.copy(),
                }
        else:
            restarting, named = np.flatnonzero(resting), ~listening
            self._ended = done
        self._restart(restarting)
        envs = np.flatnonzero(named)
        info |= self._info(envs, episode_id=arrays.episode_id[rows[envs]])
        return arrays.observe(rows), rewards, ending, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The action masks as booleans, (num_envs, actions). Before `reset`, no action is allowed."""
        return self._arrays.observe(self._rows)["action_mask"].astype(bool) & (self._rows >= 0)[:, None]

    def call(self, name: str) -> tuple[Any, ...]:
        """As `SyncVectorEnv.call`: each environment's `action_masks()`, `house`, or an attribute that they share."""
        if name == "action_masks":
            return tuple(self.action_masks())
        if name == "house":
            if self._rows[0] < 0:
                raise ResetNeeded(NOT_PLAYING)
            return tuple(self.houses[number] for number in self._arrays.house[self._rows].tolist())
        if name not in _SAME_IN_ALL:
            raise InputError(f'the native vector environment cannot give {name!r}; use vectorization_mode="sync"')
        return (getattr(self._env, name),) * self.num_envs

    get_attr = call

    def set_attr(self, name: str, values: object) -> None:
        """Refused, because there are no single environments to set it on."""
        raise InputError(f'the native vector environment cannot set {name!r}; use vectorization_mode="sync"')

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
        self._rows[envs] = self._arrays.first_row[self._orders.take(envs)]

    def _judge(self, envs: Indices, guesses: Indices) -> tuple[np.ndarray, dict[str, Any]]:
        """`Rules.judge`, by look-up."""
        arrays, rows = self._arrays, self._rows[envs]
        house, labelled = arrays.house[rows], arrays.labelled[rows]
        valid = guesses < arrays.size[house]
        guesses = guesses * valid
        errors = arrays.distances[arrays.first_distance[house] + guesses * arrays.size[house] + arrays.answer[rows]]
        rewards = arrays.forfeit_reward[house] * labelled
        rewards[valid & labelled] = self._env.rules.rewards(errors[valid & labelled])
        errors = np.where(valid, errors, arrays.forfeit_error[house])
        info = self._info(
            envs,
            episode_id=arrays.episode_id[rows],
            viewpoint_id=np.where(valid, arrays.viewpoint_id[arrays.first_node[house] + guesses], np.array(None)),
            invalid_action=~valid,
            labelled=labelled,
        )
        return rewards, info | self._info(envs[labelled], error_m=errors[labelled], walk=arrays.walk[rows[labelled]])

    def _each_observation(self, rows: Indices) -> np.ndarray:
        batch = self._arrays.observe(rows)
        return object_array(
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
    """Many `LEDOneShot-v0` environments, stepped at once. The keywords are those of `ReplayVectorEnv`."""

    single = OneShotEnv
