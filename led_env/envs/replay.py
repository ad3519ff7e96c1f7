"""`LED-v0` and `LEDOneShot-v0`: recorded dialogs, replayed."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from led_env.data.episodes import Episode
from led_env.data.splits import DEFAULT_SPLIT, Data, HouseFilter, Split, SplitName, load_split
from led_env.envs import locator_spaces
from led_env.envs.base import NOT_PLAYING, BaseEnv, Step
from led_env.game.rules import Reward, Rules, check_cost


class ReplayEnv(BaseEnv):
    """The Locator has heard round 1 at reset, and each `listen_action` plays the next.

    Action `i` guesses node `i`, and ends the episode with `reward` of the geodesic error to where
    the Observer stands then. A masked action ends it with no guess. See docs/environments.md.
    """

    split: Split
    one_shot = False

    def __init__(
        self,
        data: Data = None,
        split: SplitName = DEFAULT_SPLIT,
        houses: HouseFilter = None,
        *,
        reward: str | Reward = "error",
        listen_cost: float = 0.0,
        max_nodes: int = locator_spaces.MATTERPORT_MAX_NODES,
        render_mode: str | None = None,
        reveal: bool = False,
    ) -> None:
        loaded = load_split(data, split, houses)
        super().__init__(loaded.houses, loaded, render_mode, reveal)
        self.rules = Rules(reward)
        self.listen_reward = 0.0 - check_cost("listen_cost", listen_cost)
        self.listen_action = max_nodes
        self.action_space = spaces.Discrete(max_nodes + 1)
        self.observation_space = locator_spaces.observation_space(len(self.houses), max_nodes)
        self._stages: dict[int, list[Episode]] = {}
        self._masks: dict[str, list[NDArray[np.int8]]] = {}
        self._playing: list[Episode] = []
        self._heard = 0

    def stages_of(self, number: int) -> list[Episode]:
        """An episode at each moment at which the Locator may act."""
        if number not in self._stages:
            episode = self.split.episodes[number]
            house = self.split.house_of(episode)
            if house.id not in self._masks:
                self._masks[house.id] = [
                    locator_spaces.action_mask(house, self.listen_action, more) for more in (False, True)
                ]
            self._stages[number] = [episode] if self.one_shot else episode.rounds()
        return self._stages[number]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[locator_spaces.Observation, dict[str, Any]]:
        self._begin(seed)
        self._playing, self._heard = [], 0  # a refused episode must not leave the last one open
        self._playing = self.stages_of(self._next_episode(self.split, options))
        self.house = self.houses.by_id(self._playing[0].house_id)
        return self._observe(), {"episode_id": self._playing[0].id}

    def step(self, action: int) -> Step:
        if self.finished is not None or not self._playing:
            raise ResetNeeded(NOT_PLAYING)
        action = locator_spaces.action_number(action, self.listen_action)
        if action == self.listen_action and self._heard + 1 < len(self._playing):
            self._heard += 1
            return self._observe(), self.listen_reward, False, False, {}
        self.finished = self._playing[self._heard]
        guess = action if action < len(self.house.viewpoint_ids) else None
        reward, info = self.rules.judge(self.house, self.finished, guess)
        self._guess = info["viewpoint_id"]
        return self._observe(), reward, True, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask as sb3-contrib asks for it."""
        return self._mask().astype(bool)

    def _mask(self) -> NDArray[np.int8]:
        return self._masks[self.house.id][self._heard + 1 < len(self._playing)]

    def _observe(self) -> locator_spaces.Observation:
        if self.render_mode == "human":
            self.render()
        return locator_spaces.observation(
            self._playing[self._heard].dialog, self._mask().copy(), self.houses.numbers[self.house.id]
        )

    def _so_far(self) -> Episode | None:
        return self._playing[self._heard] if self._playing else None


class OneShotEnv(ReplayEnv):
    """The Locator has the whole dialog at reset, and guesses: the paper's protocol."""

    one_shot = True
