"""`LEDObserver-v0`: the Locator is fixed, and the user's agent walks and answers."""

from typing import Any

from led_env.envs.base import Step
from led_env.envs.live_base import LiveEnvBase, Move
from led_env.envs.locator_spaces import Observation
from led_env.errors import InputError
from led_env.game.overlap import OverlapLocator


class ObserverEnv(LiveEnvBase):
    """An action is a reply, or the index of an exit. The reward is the Locator's.

    `locator` is any object with `act(obs, house)`. Other arguments are `LiveEnvBase`'s.
    """

    def __init__(self, *arguments: Any, locator: Any = None, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if isinstance(locator, str):
            raise InputError(f"locator= takes an object; pass led_agents.load_locator({locator!r})")
        self.observation_space, self.action_space = self.observer_spaces
        self._locator = OverlapLocator() if locator is None else locator
        self._owed = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        info = self.start_game(seed, options)
        if hasattr(self._locator, "reset"):
            self._locator.reset()
        action = self._locator.act(self.locator_observation(), self.house)
        # An episode cannot end at reset, so a Locator that would guess at once asks first.
        self._owed, _ = self.locator_moves(action if isinstance(action, str) else self.listen_action)
        return self._shown(self.observer_observation()), info

    def step(self, action: int | str) -> Step:
        reward, info = self.observer_moves(action)
        reward, self._owed = reward + self._owed, 0.0
        if self.finished is None and not self.game.observers_turn:
            earned, info = self._locators_turn()
            reward += earned
        return self._shown(self.observer_observation()), reward, self.finished is not None, False, info

    def _locators_turn(self) -> Move:
        return self.locator_moves(self._locator.act(self.locator_observation(), self.house))
