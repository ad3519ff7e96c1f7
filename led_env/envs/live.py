"""`LEDLive-v0`: the Locator writes its own questions, and an Observer agent answers."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Self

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
from led_env.game.players import as_observer
from led_env.game.rules import Reward
from led_env.observers import Observer, ScriptedObserver


@with_shared_keywords
class LiveEnv(LiveEnvBase):
    """`LEDLive-v0`: you are the Locator. Question an Observer, and then name its node.

    Actions:
        A string is a message. The Observer may walk, and then replies, all within the same step.
        A number below `listen_action` guesses that node.
        `listen_action` (`max_nodes`) asks the next of `questions`, so a Locator for `LED-v0` can play too.

    Observations:
        dialog: A tuple of the messages so far, the Locator's first. It is empty at reset.
        action_mask: 1 for each node of the house. The last entry is 1 while a message may be sent.
        house: An index into `houses`. The attribute `house` is the current house.
        round: How many rounds have been played.

    Rewards:
        A message gives minus `round_cost`, and minus `step_cost` for each step of the Observer.
        A guess gives `reward` of the geodesic error.

    Ending:
        A guess ends the game. So does a masked action, with the house's diameter as its error.
        The last `info` has `episode_id`, `viewpoint_id`, `invalid_action`, `labelled`, `error_m`
        and `walk`, and the attribute `finished` is then the game as an `Episode`. No game is truncated.

    Args:
        observer: Any object with `act(dialog, view)`. The default is a `ScriptedObserver`. With
            `make_vec`, give a class or a function that makes one, so that each environment has its own.
    """

    def __init__(
        self,
        data: Data = None,
        split: SplitName | None = DEFAULT_SPLIT,
        houses: HouseFilter = None,
        *,
        observer: Observer | Callable[[], Observer] | None = None,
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
        self.observation_space, self.action_space = self.locator_spaces
        self._take_observer(ScriptedObserver() if observer is None else observer)

    def _take_observer(self, observer: Observer | Callable[[], Observer]) -> None:
        self.observer = as_observer(observer)
        self._observer_name, self._observer_version = self.observer.name, self.observer.version

    def with_observer(self, observer: Observer) -> Self:
        """Another environment with the same houses and rules, for playing at the same time. Reset it with a seed."""
        other = copy.copy(self)
        other._take_observer(observer)
        other._game = None
        return other

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        info = self.start_game(seed, options)
        self.observer.reset(int(self.np_random.integers(1 << 32)))
        return self._shown(self.locator_observation()), info

    def step(self, action: int | str) -> Step:
        reward, info = self.locator_moves(action)
        if self.game.observers_turn:
            reward -= self.game.hear(self.observer)
        return self._shown(self.locator_observation()), reward, self.finished is not None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The action mask in the form that sb3-contrib asks for."""
        return self.locator_mask().astype(bool)
