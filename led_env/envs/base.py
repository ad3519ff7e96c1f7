"""What the environments share: the order of episodes, and drawing."""

from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from led_env.data.episodes import Episode
from led_env.data.sources import Houses
from led_env.data.splits import Split
from led_env.envs.order import one_pass
from led_env.errors import InputError, choose
from led_env.houses.house import House

Step = tuple[dict[str, Any], float, bool, bool, dict[str, Any]]
NOT_PLAYING = "no episode is being played; call reset() first"


def check_options(options: object, *known: str) -> None:
    """Refuse the options of a `reset` unless they are all `known`."""
    if not isinstance(options, Mapping):
        raise InputError(f"the options of reset must be a dict with any of these keys: {', '.join(known)}")
    for name in options:
        choose("reset option", name, dict.fromkeys(known))


class BaseEnv(gymnasium.Env[dict[str, Any], Any]):
    """What every environment has. Reach these through `env.unwrapped`.

    Attributes:
        houses: the houses that are played in.
        house: the house of the current episode.
        split: the episodes, if the environment has any.
        finished: the episode as it was played, once it has ended. Until then it is None.
        belief: set it to one probability per node, and `render` draws it. `reset` clears it.
    """

    metadata = {"render_modes": ["rgb_array", "ansi", "human"], "render_fps": 1}  # noqa: RUF012
    house: House

    def __init__(self, houses: Houses, split: Split | None, render_mode: str | None, reveal: bool) -> None:
        if render_mode is not None:
            choose("render_mode", render_mode, dict.fromkeys(self.metadata["render_modes"]))
        elif reveal:
            raise InputError("reveal has no effect without render_mode; give one, or leave reveal out")
        self.render_mode = render_mode
        self.houses = houses
        self.split = split
        self.finished: Episode | None = None
        self.belief: np.ndarray | None = None
        self._reveal = reveal
        self._guess: str | None = None
        self._pass: Iterator[int] = iter(())

    def _begin(self, seed: int | None) -> None:
        if seed is not None:
            super().reset(seed=seed)
            self._pass = iter(())
        self.finished = self.belief = self._guess = None

    def _next_episode(self, split: Split, options: dict[str, Any] | None) -> int:
        if options and "episode_id" in options:
            return split.number(options["episode_id"])
        number = next(self._pass, None)
        if number is None:
            self._pass = iter(one_pass(self.np_random, len(split.episodes)))
            return next(self._pass)
        return number

    def _so_far(self) -> Episode | None:
        raise NotImplementedError

    def render(self) -> Any:
        """Draw the map and the dialog. The walk and the answer appear at the end, or throughout with `reveal`."""
        from led_env.pictures import Scene, draw, draw_text

        episode = self._so_far()
        if episode is None:
            raise ResetNeeded(NOT_PLAYING)
        guess = None if self._guess is None else self.house.node(self._guess)
        scene = Scene.of(self.house, episode, self.belief, guess, reveal=self._reveal or bool(self.finished))
        if self.render_mode == "rgb_array":
            return np.array(draw(scene))
        if self.render_mode == "ansi":
            return draw_text(scene)
        if self.render_mode == "human":
            print(draw_text(scene))
        return None
