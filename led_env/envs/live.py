"""`LEDLive-v0`: the Locator writes its own questions, and an Observer agent answers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from led_env.envs.base import Step
from led_env.envs.live_base import LiveEnvBase
from led_env.envs.locator_spaces import Observation
from led_env.observers import Observer, ScriptedObserver


class LiveEnv(LiveEnvBase):
    """An action is a message, a node to guess, or `listen_action`, which asks a fixed question.

    Nothing has been said at reset. Other arguments are `LiveEnvBase`'s. See docs/environments.md.
    """

    def __init__(self, *arguments: Any, observer: Observer | None = None, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.observation_space, self.action_space = self.locator_spaces
        self._observer = ScriptedObserver() if observer is None else observer

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        info = self.start_game(seed, options)
        observer_seed = int(self.np_random.integers(1 << 32))
        if hasattr(self._observer, "reset"):
            self._observer.reset(observer_seed)
        return self._shown(self.locator_observation()), info

    def step(self, action: int | str) -> Step:
        reward, info = self.locator_moves(action)
        if self.game.observers_turn:
            reward -= self.game.hear(self._observer)
        return self._shown(self.locator_observation()), reward, self.finished is not None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask as sb3-contrib asks for it."""
        return self._locator_mask().astype(bool)
