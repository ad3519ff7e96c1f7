"""What the live environments share. They differ only in which role the user plays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from led_env.data.episodes import Episode
from led_env.data.splits import DEFAULT_SPLIT, Data, HouseFilter, Houses, SplitName, load_split, open_source
from led_env.envs import locator_spaces
from led_env.envs.base import NOT_PLAYING, BaseEnv
from led_env.envs.text_spaces import ChoiceOrText, DialogSpace, Opaque
from led_env.errors import InputError, choose
from led_env.game.live import Game, Settings
from led_env.game.rules import Reward, Rules
from led_env.observers.view import MAX_EXITS, View

FIXED_QUESTIONS = (
    "What kind of room are you in?",
    "What do you see around you?",
    "Where are you standing in the room?",
    "Anything else?",
    "What color is the floor?",
)
NOTHING_TO_SAY = "I have nothing to add."
_VIEW_BYTES = 1 << 24  # room for eight pictures

Move = tuple[float, dict[str, Any]]


class LiveEnvBase(BaseEnv):
    """`starts` is "episodes", where the split's Observers began, or "random", any node of its houses.

    With `split=None` starts are random, in any house of `data`. Other keywords are `Settings`'.
    """

    def __init__(
        self,
        data: Data = None,
        split: SplitName | None = DEFAULT_SPLIT,
        houses: HouseFilter = None,
        *,
        starts: str = "episodes",
        questions: Sequence[str] = FIXED_QUESTIONS,
        reward: str | Reward = "error",
        max_nodes: int = locator_spaces.MATTERPORT_MAX_NODES,
        render_mode: str | None = None,
        reveal: bool = False,
        **settings: Any,
    ) -> None:
        loaded = None if split is None else load_split(data, split, houses)
        places = loaded.houses if loaded else Houses.select(open_source(data), houses)
        from_episodes = choose("starts", starts, {"episodes": True, "random": False})
        super().__init__(places, loaded if from_episodes else None, render_mode, reveal)
        if isinstance(questions, str) or not questions:
            raise InputError("questions must be a list of at least one message")
        self.questions = tuple(questions)
        self.rules, self.settings = Rules(reward), Settings(**settings)
        self.listen_action = max_nodes
        self.locator_spaces = locator_spaces.observation_space(len(places), max_nodes), ChoiceOrText(max_nodes + 1)
        sight = spaces.Dict(
            dialog=DialogSpace(), view=Opaque(View, View(), _VIEW_BYTES), action_mask=spaces.MultiBinary(MAX_EXITS + 1)
        )
        self.observer_spaces = sight, ChoiceOrText(MAX_EXITS + 1)
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise ResetNeeded(NOT_PLAYING)
        return self._game

    def start_game(self, seed: int | None, options: dict[str, Any] | None) -> dict[str, Any]:
        """Start a game, and return the `info` of a reset."""
        self._begin(seed)
        self._game = None
        if self.split:
            episode = self.split.episodes[self._next_episode(self.split, options)]
            self.house, name = self.split.house_of(episode), episode.id
            start = episode.path[0] if episode.path else episode.answer
        elif options and "episode_id" in options:
            raise InputError('episode_id picks a split\'s episode; make the environment with starts="episodes"')
        else:
            self.house, start = self.houses[int(self.np_random.integers(len(self.houses)))], None
            name = f"game-{self.np_random.integers(1 << 48):012x}"
        node = int(self.np_random.integers(len(self.house))) if start is None else self.house.node(start)
        self._game = Game(name, self.house, node, self.settings)
        return {"episode_id": name}

    def locator_observation(self) -> locator_spaces.Observation:
        return locator_spaces.observation(self.game.dialog, self._locator_mask(), self.houses.numbers[self.house.id])

    def _locator_mask(self) -> NDArray[np.int8]:
        return locator_spaces.action_mask(self.house, self.listen_action, self.game.may_ask)

    def observer_observation(self) -> locator_spaces.Observation:
        view = self.game.view()
        mask = np.zeros(MAX_EXITS + 1, dtype=np.int8)
        mask[: len(view.exits)] = mask[-1] = 1
        return {"dialog": self.game.dialog, "view": view, "action_mask": mask}

    def locator_moves(self, action: Any) -> Move:
        """A message, a guess, or `listen_action`, which asks the next of `questions`."""
        self._check_open()
        if not isinstance(action, str):
            number = locator_spaces.action_number(action, self.listen_action)
            if number < self.listen_action:
                return self._end(number if number < len(self.house) else None)
            action = self.questions[len(self.game.dialog) // 2 % len(self.questions)]
        return (0.0 - self.game.ask(action), {}) if self.game.may_ask else self._end(None)

    def observer_moves(self, action: Any) -> Move:
        """A reply, an exit, or the last action, which ends the round with nothing said."""
        self._check_open()
        if not isinstance(action, str):
            action = locator_spaces.action_number(action, MAX_EXITS)
            if action == MAX_EXITS:
                action = NOTHING_TO_SAY
            elif self.game.may_step and action >= len(self.house.neighbours[self.game.node]):
                return self._end(None)
        return 0.0 - self.game.respond(action), {}

    def _check_open(self) -> None:
        if self.finished is not None or self._game is None:
            raise ResetNeeded(NOT_PLAYING)

    def _end(self, guess: int | None) -> Move:
        self.finished = self.game.episode
        reward, info = self.rules.judge(self.house, self.finished, guess)
        self._guess = info["viewpoint_id"]
        return reward, info

    def _shown(self, observation: locator_spaces.Observation) -> locator_spaces.Observation:
        if self.render_mode == "human":
            self.render()
        return observation

    def _so_far(self) -> Episode | None:
        return self._game.episode if self._game else None
