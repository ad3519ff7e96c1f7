"""`LED-v0` and `LEDOneShot-v0`: recorded dialogs, replayed."""

import inspect
import warnings
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from led_env.data.episodes import Episode
from led_env.data.sources import Data, HouseFilter
from led_env.data.splits import DEFAULT_SPLIT, Split, SplitName, load_split
from led_env.envs import locator_spaces
from led_env.envs.base import NOT_PLAYING, BaseEnv, Step, check_options
from led_env.game.rules import Reward, Rules, check_cost

_SHARED_DOCS = """

Observations:
    dialog: the messages so far, as a tuple of strings. They alternate, the Locator's first.
    action_mask: 1 for each action that is allowed now, as int8.
    house: an index into `houses`.
    round: how many replies have been heard.

Ending:
    A guess terminates the episode, and so does a masked action. It is never truncated. The last `info` has
    `episode_id`, `viewpoint_id` (the guess, or None), `invalid_action` and `labelled`; with a label it
    also has `error_m` and `walk`. A masked action has the house's diameter as its error, and is never a
    success. Without a label, the last reward is 0.

Args:
    data: a data folder, your own `House`s, or None for the built-in houses.
    split: "train", "valSeen", "valUnseen" or "test", an episode file, `Episode`s, or a `Split`.
    houses: the ids of the houses to keep. The default is all.
    reward: "error" (minus the error), "success", "exponential", or a function of the error in metres.
    listen_cost: subtracted from the reward each time that the Locator listens.
    max_nodes: the most nodes that a house may have. It fixes the number of actions.
    render_mode: None, "rgb_array", "ansi" or "human".
    reveal: draw the walk and the answer before the episode has ended.

Options of `reset`:
    episode_id: play this episode. Otherwise the seed fixes an order, in which each episode comes
        once before any repeats.
"""


class ReplayEnv(BaseEnv):
    """`LED-v0`: you are the Locator of a recorded dialog, and choose when to stop listening and guess.

    The first round has been heard at reset.

    Actions:
        `Discrete(max_nodes + 1)`. Action `i` guesses node `i` of `house`. The last action, `listen_action`,
        plays the next round, and is masked once no round is left.

    Rewards:
        Minus `listen_cost` for listening. For a guess, `reward` of the error: the geodesic distance in
        metres from the guess to where the Observer stands at that moment.
    """

    __doc__ = inspect.cleandoc(__doc__ or "") + _SHARED_DOCS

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
        if self.one_shot and listen_cost:
            warnings.warn("listen_cost has no effect in LEDOneShot-v0, which has no round to listen to", stacklevel=2)
        self.observation_space = locator_spaces.observation_space(len(self.houses), max_nodes)
        self.action_space = spaces.Discrete(max_nodes + 1)
        self.listen_action = max_nodes
        self._prefixes: dict[int, list[Episode]] = {}
        self._masks: dict[str, list[NDArray[np.int8]]] = {}
        self._playing: list[Episode] = []
        self._listened = 0

    def prefixes_of(self, number: int) -> list[Episode]:
        """Episode `number` of the split, as it stands at each moment when the Locator may act."""
        if number not in self._prefixes:
            episode = self.split.episodes[number]
            house = self.split.house_of(episode)
            if house.id not in self._masks:
                self._masks[house.id] = [
                    locator_spaces.action_mask(house, self.listen_action, more) for more in (False, True)
                ]
            self._prefixes[number] = [episode] if self.one_shot else episode.rounds()
        return self._prefixes[number]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[locator_spaces.Observation, dict[str, Any]]:
        """Start the next episode, or `options["episode_id"]`. `info` has its `episode_id`."""
        if options:
            check_options(options, "episode_id")
        self._begin(seed)
        self._playing, self._listened = [], 0  # a refused episode must not leave the last one open
        self._playing = self.prefixes_of(self._next_episode(self.split, options))
        self.house = self.houses.by_id(self._playing[0].house_id)
        return self._observe(), {"episode_id": self._playing[0].id}

    def step(self, action: int) -> Step:
        """Guess a node, or listen to the next round."""
        if self.finished is not None or not self._playing:
            raise ResetNeeded(NOT_PLAYING)
        action = locator_spaces.action_number(action, self.listen_action)
        if action == self.listen_action and self._listened + 1 < len(self._playing):
            self._listened += 1
            return self._observe(), self.listen_reward, False, False, {}
        self.finished = self._playing[self._listened]
        guess = action if action < len(self.house.viewpoint_ids) else None
        reward, info = self.rules.judge(self.house, self.finished, guess)
        self._guess = info["viewpoint_id"]
        return self._observe(), reward, True, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The action mask as booleans, which sb3-contrib asks for. Before `reset`, no action is allowed."""
        return self._mask().astype(bool) if self._playing else np.zeros(self.listen_action + 1, dtype=bool)

    def _mask(self) -> NDArray[np.int8]:
        return self._masks[self.house.id][self._listened + 1 < len(self._playing)]

    def _observe(self) -> locator_spaces.Observation:
        if self.render_mode == "human":
            self.render()
        return locator_spaces.observation(
            self._playing[self._listened].dialog, self._mask().copy(), self.houses.numbers[self.house.id]
        )

    def _so_far(self) -> Episode | None:
        return self._playing[self._listened] if self._playing else None


class OneShotEnv(ReplayEnv):
    """`LEDOneShot-v0`: you are the Locator, have the whole dialog at reset, and guess. This is the paper's protocol.

    Actions:
        `Discrete(max_nodes + 1)`. Action `i` guesses node `i` of `house`. The last action is always masked;
        it is there so that the spaces are those of `LED-v0`.

    Rewards:
        `reward` of the error: the geodesic distance in metres from the guess to the episode's answer.
    """

    __doc__ = inspect.cleandoc(__doc__ or "") + _SHARED_DOCS

    one_shot = True
