"""The live game as a choice from a menu of questions and orders."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import NDArray

from led_env.data.episodes import Dialog
from led_env.envs.live import LiveEnv
from led_env.envs.locator_spaces import action_number
from led_env.errors import InputError
from led_env.game.overlap import overlap
from led_env.game.players import AdaptedLocator
from led_env.game.questions import KINDS, Question, likeliest, questions_for
from led_env.houses.house import House
from led_env.wrappers.choosing import unwrap

GUESS = 0
OTHER_MESSAGES = (
    "What are you next to?",
    "What can you see in the next room?",
    "Leave the room and tell me what you see.",
)
BELIEF_FEATURES = 7
ENTRY_FEATURES = 3
_GUESSES = 64  # the likeliest nodes, among which the guess is chosen
_OVERLAP_TEMPERATURE = 1.8  # it gives the least error after three fixed questions, in training houses
_NEAR_M = 3.0


class _OverlapScorer:
    def scores(self, dialog: Dialog, house: House) -> np.ndarray:
        return overlap(house, dialog[1::2]) / _OVERLAP_TEMPERATURE


class QuestionMenu(gymnasium.Wrapper, RecordConstructorArgs):
    """Makes `LEDLive-v0` numeric. The policy chooses what to say and when to stop, and `scorer` finds the node.

    After each reply the scorer gives a belief, and the menu is rewritten to suit it. Nothing here
    sees where the Observer is. Rewards and endings are those of the environment.

    Actions:
        `Discrete(16)` with the default five `questions`. In order:

        - 0 guesses the node, of the 64 likeliest, whose expected reward is highest under the belief.
        - The environment's `questions`, one action each.
        - `OTHER_MESSAGES`: what it is next to, what is in the next room, and an order to leave the room.
        - Seven messages about the rooms and things that would cut the expected error most:
          "Are you in a X?", "Do you see a X?" (two), "Are you next to the X?", "What color is
          the X?" and "Go to the X ..." (two).

        `action_masks()` marks the actions that are allowed. A masked action asks the next of
        `questions`, or, if no round is left, ends the game with no guess.

    Observations:
        One float32 vector with values from 0 to 1. The first `BELIEF_FEATURES` numbers are the share
        of rounds used; the expected error now and before the last reply; the highest probability;
        the probability within 3 m of the best guess; the entropy; and the size of the house.
        Then each message has `ENTRY_FEATURES` numbers: whether it was sent before; the probability
        that what it names is there; and the share of the expected error that its answer could remove.

    Args:
        env: `LEDLive-v0`.
        scorer: Any object with `probabilities(dialog, house)` or `scores(dialog, house)`, such as a
            loaded Locator. The default scores by the words that replies share with captions.

    Attributes:
        menu: The text of each action now. It is None for the guess, and for an entry that is empty.
        belief: One probability per node. `render` draws it.
    """

    def __init__(self, env: gymnasium.Env, scorer: Any = None) -> None:
        RecordConstructorArgs.__init__(self, scorer=scorer, _disable_deepcopy=True)
        self._base: LiveEnv = unwrap(self, env, LiveEnv)
        super().__init__(env)
        self._scorer = AdaptedLocator(_OverlapScorer() if scorer is None else scorer, "scorer")
        if not self._scorer.has_belief:
            raise InputError("scorer= needs probabilities(dialog, house) or scores(dialog, house)")
        self._general = [Question(text) for text in (*self._base.questions, *OTHER_MESSAGES)]
        num_messages = len(self._general) + len(KINDS)
        self.action_space = spaces.Discrete(1 + num_messages)
        self.observation_space = spaces.Box(0, 1, (BELIEF_FEATURES + ENTRY_FEATURES * num_messages,), np.float32)
        self.menu: list[str | None] = [None] * (1 + num_messages)
        self.belief = np.empty(0)
        self._error_m = 0.0
        self._observation = np.zeros(self.observation_space.shape, dtype=np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        obs, info = self.env.reset(seed=seed, options=options)
        self._scorer.reset()
        self._update(obs)
        return self._observation.copy(), info

    def step(self, action: int) -> tuple[NDArray[np.float32], SupportsFloat, bool, bool, dict[str, Any]]:
        number = action_number(action, len(self.menu) - 1)
        self._base.check_playing()
        move = self._guess() if number == GUESS else self.menu[number] or self._base.listen_action
        obs, reward, terminated, truncated, info = self.env.step(move)
        if not terminated:
            self._update(obs)
        return self._observation.copy(), reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The actions that are allowed now, in the form that sb3-contrib asks for."""
        return np.array([True, *(text is not None for text in self.menu[1:])])

    def _guess(self) -> int:
        nodes = likeliest(self.belief, _GUESSES)
        errors = self._base.house.distances[nodes]
        rewards = self._base.rules.rewards(errors.ravel()).reshape(errors.shape)
        return int(nodes[(rewards @ self.belief).argmax()])

    def _update(self, obs: dict[str, Any]) -> None:
        """Form the belief, the menu and the observation for the dialog so far."""
        house, dialog = self._base.house, obs["dialog"]
        belief = self._scorer.probabilities(dialog, house) if dialog else np.full(len(house), 1 / len(house))
        self.belief = self._base.belief = belief
        distances = house.distances[likeliest(belief, _GUESSES)]
        best = distances[(distances @ belief).argmin()]
        error_m = float(best @ belief)
        about_belief = (
            obs["round"] / self._base.settings.max_rounds,
            _squashed(error_m),
            _squashed(self._error_m if dialog else error_m),
            belief.max(),
            belief[best <= _NEAR_M].sum(),
            -belief @ np.log(belief + 1e-12) / np.log(len(house)),
            np.log(len(house)) / 10,
        )
        self._error_m = error_m

        asked = dialog[::2]
        entries: list[Question | None] = [None] * (len(self.menu) - 1)
        if obs["action_mask"][-1]:
            entries = [*self._general, *questions_for(house, belief, asked)]
        self.menu = [None, *(entry and entry.text for entry in entries)]
        about_entries = [
            (entry.text in asked, entry.applies, entry.gain_m / (error_m + 0.1)) if entry else (0, 0, 0)
            for entry in entries
        ]
        self._observation = np.concatenate([about_belief, np.ravel(about_entries)], dtype=np.float32).clip(0, 1)


def _squashed(metres: float) -> float:
    return metres / (metres + _NEAR_M)
