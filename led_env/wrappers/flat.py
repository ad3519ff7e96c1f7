"""The Locator's observation as one vector of numbers."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import NDArray

from led_env.envs.live import LiveEnv
from led_env.envs.replay import ReplayEnv
from led_env.game.overlap import overlap
from led_env.wrappers.choosing import unwrap
from led_env.wrappers.words import BAG_SIZE, bag_of_words

NODE_FEATURES = 3


class FlatObservation(gymnasium.ObservationWrapper, RecordConstructorArgs):
    """Makes `LED-v0`, `LEDOneShot-v0` or `LEDLive-v0` numeric. The policy chooses a node, or listens.

    A node's number means nothing in the next house, so the dialog is described node by node.
    Rewards and endings are those of the environment.

    Actions:
        `Discrete(max_nodes + 1)`. Action `i` guesses node `i`. The last action listens, or in a
        live game asks the next fixed question. `action_masks()` marks the actions that are allowed.

    Observations:
        One float32 vector with values from 0 to 1, in three parts:

        1. For each action, `NODE_FEATURES` numbers: whether it is allowed, how well the node's
           captions match all the replies, and how well they match the last reply. For the last
           action, both matches are 0.
        2. 128 numbers that count the words of the replies by their hash.
        3. The round, divided by 10.
    """

    def __init__(self, env: gymnasium.Env) -> None:
        RecordConstructorArgs.__init__(self)
        self._base = unwrap(self, env, ReplayEnv, LiveEnv)
        super().__init__(env)
        self._num_actions = self._base.listen_action + 1
        self.action_space = spaces.Discrete(self._num_actions)
        self.observation_space = spaces.Box(0, 1, (NODE_FEATURES * self._num_actions + BAG_SIZE + 1,), np.float32)

    def observation(self, observation: dict[str, Any]) -> NDArray[np.float32]:
        house, replies = self._base.house, observation["dialog"][1::2]
        by_action = np.zeros((self._num_actions, NODE_FEATURES), dtype=np.float32)
        by_action[:, 0] = observation["action_mask"]
        for column, heard in enumerate((replies, replies[-1:]), start=1):
            scores = overlap(house, heard).clip(min=0)
            by_action[: len(house), column] = scores / (scores.max() or 1)
        bag = np.tanh(sum(map(bag_of_words, replies), np.zeros(BAG_SIZE)))
        return np.concatenate([by_action.ravel(), bag, [min(observation["round"] / 10, 1)]], dtype=np.float32)

    def action_masks(self) -> NDArray[np.bool_]:
        """The actions that are allowed now, in the form that sb3-contrib asks for."""
        return self._base.action_masks()
