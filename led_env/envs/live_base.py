"""What the live environments share. They differ only in which role the user plays."""

import inspect
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from led_env.data.episodes import Episode
from led_env.data.sources import Data, HouseFilter, load_houses
from led_env.data.splits import SplitName, load_split
from led_env.envs import locator_spaces
from led_env.envs.base import NOT_PLAYING, BaseEnv, check_options
from led_env.envs.locator_spaces import Observation
from led_env.envs.text_spaces import ChoiceOrText, DialogSpace, Opaque
from led_env.errors import InputError, choose
from led_env.game.live import Game, Settings
from led_env.game.rules import Reward, Rules
from led_env.houses.house import House
from led_env.ids import id_text
from led_env.observers.view import MAX_EXITS, View

FIXED_QUESTIONS = (
    "What kind of room are you in?",
    "What do you see around you?",
    "Where are you standing in the room?",
    "Anything else?",
    "What color is the floor?",
)
NOTHING_TO_SAY = "I have nothing to add."
RESET_OPTIONS = ("episode_id", "house_id", "viewpoint_id")
_VIEW_BYTES = 1 << 24  # room for eight pictures

Move = tuple[float, dict[str, Any]]
Starts = Literal["episodes", "random"]
Documented = TypeVar("Documented", bound=type)

_SHARED_KEYWORDS = """
    data: A data folder, `House`s, or None for the built-in houses.
    split: A split's name, an episode file or `Episode`s: games are played in its houses. With
        None, they are played in any house of `data`, and no episodes are needed.
    houses: The ids of the houses to keep. The default is all.
    starts: "episodes", where the split's Observers began, or "random", any node of any house.
        The default is "episodes" if there is a split.
    questions: What `listen_action` asks, in turn.
    target: Which node counts: "current", where the Observer is, or "start", where it began.
    max_rounds: The most messages that the Locator may send.
    max_steps: The most steps that the Observer may take in one round.
    round_cost: Subtracted from the reward for each message of the Locator.
    step_cost: Subtracted from the reward for each step of the Observer.
    camera: Adds pictures to the Observer's view. The Locator never sees them.
    reward: "error" (minus the error in metres), "success", "exponential", or a function of the error.
    max_nodes: The most nodes that a house may have. It fixes the size of the Locator's actions.
    render_mode: None, "rgb_array", "ansi" or "human".
    reveal: Draw the Observer's walk before the game has ended.

Options of `reset`:
    episode_id: Start where this episode of the split began.
    house_id: Play in this house, from a random node.
    viewpoint_id: With `house_id`, start at this viewpoint.
"""


def with_shared_keywords(cls: Documented) -> Documented:
    """Continue the `Args:` that end a live environment's docstring with those that all of them take."""
    cls.__doc__ = inspect.cleandoc(cls.__doc__ or "") + _SHARED_KEYWORDS
    return cls


class LiveEnvBase(BaseEnv):
    """Starts games, and turns the actions of either role into moves, rewards and observations.

    Attributes:
        settings: The rules of each game.
        listen_action: The Locator's last action, which asks the next of `questions`.
        locator_spaces: The Locator's observation space and action space.
        observer_spaces: The Observer's observation space and action space.
    """

    def __init__(
        self,
        data: Data,
        split: SplitName | None,
        houses: HouseFilter,
        starts: Starts | None,
        questions: Sequence[str],
        settings: Settings,
        reward: str | Reward,
        max_nodes: int,
        render_mode: str | None,
        reveal: bool,
    ) -> None:
        from_episodes = starts is None or choose("starts", starts, {"episodes": True, "random": False})
        if split is None and starts == "episodes":
            raise InputError('starts="episodes" needs a split; give split=, or leave starts out')
        if isinstance(questions, str) or not questions or not all(isinstance(text, str) for text in questions):
            raise InputError("questions must be a list of at least one message")
        loaded = None if split is None else load_split(data, split, houses)
        places = load_houses(data, houses) if loaded is None else loaded.houses
        super().__init__(places, loaded if from_episodes else None, render_mode, reveal)
        self.questions, self.settings, self.rules = tuple(questions), settings, Rules(reward)
        self.listen_action = max_nodes
        self.locator_spaces = locator_spaces.observation_space(len(places), max_nodes), ChoiceOrText(max_nodes + 1)
        sight = spaces.Dict(
            dialog=DialogSpace(), view=Opaque(View, View(), _VIEW_BYTES), action_mask=spaces.MultiBinary(MAX_EXITS + 1)
        )
        self.observer_spaces = sight, ChoiceOrText(MAX_EXITS + 1)
        self._game: Game | None = None
        self._observer_name: str | None = None
        self._observer_version: int | str | None = None

    @property
    def game(self) -> Game:
        """The game that is being played. It holds the answer, so a policy must not read it."""
        if self._game is None:
            raise ResetNeeded(NOT_PLAYING)
        return self._game

    def start_game(self, seed: int | None, options: dict[str, Any] | None) -> dict[str, Any]:
        """Start a game, and return the `info` of a reset."""
        self._begin(seed)
        self._game = None
        name, self.house, start = self._choose_start(options or {})
        node = int(self.np_random.integers(len(self.house))) if start is None else self.house.node(start)
        self._game = Game(name, self.house, node, self.settings, self._observer_name, self._observer_version)
        return {"episode_id": name}

    def _choose_start(self, options: dict[str, Any]) -> tuple[str, House, str | None]:
        """The game's id, its house, and its first viewpoint, or None for a random one."""
        check_options(options, *RESET_OPTIONS)
        if "episode_id" in options and (self.split is None or len(options) > 1):
            raise InputError('episode_id needs a split, starts="episodes", and no other option')
        if "viewpoint_id" in options and "house_id" not in options:
            raise InputError("the option viewpoint_id needs house_id too")
        if "house_id" in options:
            house = self.houses.by_id(options["house_id"])
        elif self.split is None:
            house = self.houses[int(self.np_random.integers(len(self.houses)))]
        else:
            episode = self.split.episodes[self._next_episode(self.split, options)]
            return episode.id, self.split.house_of(episode), episode.path[0] if episode.path else episode.answer
        start = id_text(options["viewpoint_id"]) if "viewpoint_id" in options else None
        return f"game-{self.np_random.integers(1 << 48):012x}", house, start

    def locator_observation(self) -> Observation:
        return locator_spaces.observation(self.game.dialog, self.locator_mask(), self.houses.numbers[self.house.id])

    def locator_mask(self) -> NDArray[np.int8]:
        return locator_spaces.action_mask(self.house, self.listen_action, self.game.may_ask)

    def observer_observation(self) -> Observation:
        return {"dialog": self.game.dialog, "view": self.game.view(), "action_mask": self.observer_mask()}

    def observer_mask(self) -> NDArray[np.int8]:
        mask = np.zeros(MAX_EXITS + 1, dtype=np.int8)
        mask[: self.game.num_exits] = mask[-1] = 1
        return mask

    def locator_moves(self, action: Any) -> Move:
        """Play a message, a guess, or `listen_action`. Return the reward and `info`."""
        self.check_playing()
        if not isinstance(action, str):
            number = locator_spaces.action_number(action, self.listen_action)
            if number < self.listen_action:
                return self._end(number if number < len(self.house) else None)
            action = self.questions[len(self.game.dialog) // 2 % len(self.questions)]
        return (0.0 - self.game.ask(action), {}) if self.game.may_ask else self._end(None)

    def observer_moves(self, action: Any) -> Move:
        """Play a reply, an exit, or the last action, which says nothing. Return the reward and `info`."""
        self.check_playing()
        if not isinstance(action, str):
            action = locator_spaces.action_number(action, MAX_EXITS)
            if action == MAX_EXITS:
                action = NOTHING_TO_SAY
            elif self.game.may_step and action >= self.game.num_exits:
                return self._end(None)
        return 0.0 - self.game.respond(action), {}

    def check_playing(self) -> None:
        """Raise `ResetNeeded` unless a game is under way."""
        if self.finished is not None or self._game is None:
            raise ResetNeeded(NOT_PLAYING)

    def _end(self, guess: int | None) -> Move:
        """End with a guess, or with None after a masked action. Return the reward and `info`."""
        self.finished = self.game.episode
        reward, info = self.rules.judge(self.house, self.finished, guess)
        self._guess = info["viewpoint_id"]
        return reward, info

    def _shown(self, observation: Observation) -> Observation:
        if self.render_mode == "human":
            self.render()
        return observation

    def _so_far(self) -> Episode | None:
        return self._game.episode if self._game else None
