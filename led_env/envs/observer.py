"""`LEDObserver-v0`: the Locator is fixed, and the user's agent walks and answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from led_env.cameras import Camera
from led_env.data.episodes import Target
from led_env.data.sources import Data, HouseFilter
from led_env.data.splits import DEFAULT_SPLIT, SplitName
from led_env.envs.base import Step
from led_env.envs.live_base import FIXED_QUESTIONS, LiveEnvBase, Starts, with_shared_keywords
from led_env.envs.locator_spaces import MATTERPORT_MAX_NODES, Observation
from led_env.game.live import Settings
from led_env.game.overlap import OverlapLocator
from led_env.game.players import AdaptedLocator
from led_env.game.rules import Reward


@with_shared_keywords
class ObserverEnv(LiveEnvBase):
    """`LEDObserver-v0`: you are the Observer. Walk and answer, so that a fixed Locator finds you.

    Actions:
        A number below 32 steps through that exit of the view.
        A string is the reply, and ends the round. The Locator then asks again or guesses, within the same step.
        The last action, 32, ends the round with "I have nothing to add."

    Observations:
        dialog: A tuple of the messages so far. Until the game ends, the last one is the Locator's.
        view: A `View`, with the captions, objects, room and exits of this spot. It has no map.
        action_mask: 1 for each exit that may be taken. The last entry, which also stands for replies, is always 1.

    Rewards:
        They are the Locator's: minus `step_cost` for each step, minus `round_cost` for each of its
        messages, and `reward` of the geodesic error when it guesses.

    Ending:
        The Locator's guess ends the game. So does an exit that does not exist, with the house's
        diameter as its error. Once `max_steps` are used up, a further step ends only the round.
        The last `info` and the attribute `finished` are as in `LEDLive-v0`. No game is truncated.

    Args:
        locator: Any object with `act(obs, house)` or `scores(dialog, house)`, or a function that makes one.
            The default asks `questions`, and guesses by the words that the replies share with the captions.
    """

    def __init__(
        self,
        data: Data = None,
        split: SplitName | None = DEFAULT_SPLIT,
        houses: HouseFilter = None,
        *,
        locator: Any = None,
        starts: Starts | None = None,
        questions: Sequence[str] = FIXED_QUESTIONS,
        target: Target = Settings.target,
        max_rounds: int = Settings.max_rounds,
        max_steps: int = Settings.max_steps,
        round_cost: float = Settings.round_cost,
        step_cost: float = Settings.step_cost,
        camera: Camera | None = None,
        reward: str | Reward = "error",
        max_nodes: int = MATTERPORT_MAX_NODES,
        render_mode: str | None = None,
        reveal: bool = False,
    ) -> None:
        settings = Settings(target, max_rounds, max_steps, round_cost, step_cost, camera)
        super().__init__(data, split, houses, starts, questions, settings, reward, max_nodes, render_mode, reveal)
        self.observation_space, self.action_space = self.observer_spaces
        self._locator = AdaptedLocator(OverlapLocator() if locator is None else locator)
        self._first_cost = 0.0  # of the Locator's first message, which is sent during reset

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        info = self.start_game(seed, options)
        self._locator.reset()
        action = self._locator.act(self.locator_observation(), self.house)
        # An episode cannot end at reset, so a Locator that would guess at once asks first.
        self._first_cost = -self.locator_moves(action if isinstance(action, str) else self.listen_action)[0]
        return self._shown(self.observer_observation()), info

    def step(self, action: int | str) -> Step:
        reward, info = self.observer_moves(action)
        reward, self._first_cost = reward - self._first_cost, 0.0
        if self.finished is None and not self.game.observers_turn:
            earned, info = self.locator_moves(self._locator.act(self.locator_observation(), self.house))
            reward += earned
        return self._shown(self.observer_observation()), reward, self.finished is not None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The action mask in the form that sb3-contrib asks for."""
        return self.observer_mask().astype(bool)
