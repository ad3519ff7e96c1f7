"""The Observer's role as a choice from a menu of exits and phrases."""

import math
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import NDArray

from led_env.envs.locator_spaces import action_number
from led_env.envs.observer import ObserverEnv
from led_env.errors import InputError
from led_env.game.landmarks import Sighting, sightings
from led_env.game.questions import article
from led_env.houses.cache import per_house
from led_env.houses.house import House
from led_env.houses.scenery import turn
from led_env.observers.view import MAX_EXITS, look
from led_env.wrappers.choosing import unwrap
from led_env.wrappers.words import BAG_SIZE, bag_of_words, word_hash

SEND = MAX_EXITS
MAX_THINGS = 12
EXIT_FEATURES = 6
_NAME_BITS = 8
PHRASE_FEATURES = 6 + _NAME_BITS
_ANSWERS = ("Yes.", "No.")
_NUM_PHRASES = 1 + MAX_THINGS  # the room, and then the things


class ReplyMenu(gymnasium.Wrapper, RecordConstructorArgs):
    """Makes `LEDObserver-v0` numeric. The policy walks, and builds its reply from sentences about the view.

    It is shown nothing but the `View` and the dialog. Rewards and endings are those of the
    environment, and adding a sentence gives a reward of 0.

    Actions:
        `Discrete(48)`. In order:

        - 0 to 31 step through that exit.
        - 32 sends the reply.
        - 33 adds a sentence that names the room.
        - 34 to 45 each add a sentence that names a thing, with its colour. The most often captioned is first.
        - 46 adds "Yes." and 47 adds "No."

        The reply is sent as soon as it has `max_sentences`. Exits are masked once it is begun, so a
        reply describes one place. `action_masks()` marks the actions that are allowed. A masked
        action sends the reply as it is.

    Observations:
        One float32 vector with values from -1 to 1, in four parts:

        1. For each exit, `EXIT_FEATURES` numbers: whether it is allowed, the sine and cosine of its
           heading, its length, its rise, and how many things are seen in its direction.
        2. For the room and each thing, `PHRASE_FEATURES` numbers: whether it is allowed, how many
           captions name it, whether it is close, whether it has a colour, whether an earlier reply
           named it, whether the Locator's message names it, and 8 bits of a hash of its name.
        3. 128 numbers that count the words of the Locator's message by their hash.
        4. The shares used of the game's rounds, of this round's steps, and of this reply's sentences.

    Args:
        env: `LEDObserver-v0`.
        max_sentences: The most sentences in one reply. Without a limit, the best policy says everything.

    Attributes:
        menu: The sentence that each action adds now, or None.
    """

    def __init__(self, env: gymnasium.Env, max_sentences: int = 3) -> None:
        RecordConstructorArgs.__init__(self, max_sentences=max_sentences)
        self._base: ObserverEnv = unwrap(self, env, ObserverEnv)
        super().__init__(env)
        if not (isinstance(max_sentences, int) and max_sentences > 0):
            raise InputError(f"max_sentences is {max_sentences!r}; give a whole number, 1 or more")
        self.max_sentences = max_sentences
        self.menu: list[str | None] = [None] * (SEND + 1 + _NUM_PHRASES + len(_ANSWERS))
        self.action_space = spaces.Discrete(len(self.menu))
        size = MAX_EXITS * EXIT_FEATURES + _NUM_PHRASES * PHRASE_FEATURES + BAG_SIZE + 3
        self.observation_space = spaces.Box(-1, 1, (size,), np.float32)
        self._obs: dict[str, Any] = {}
        self._reply: list[str] = []
        self._steps = 0
        self._mask = np.zeros(len(self.menu), dtype=bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        self._obs, info = self.env.reset(seed=seed, options=options)
        self._reply, self._steps = [], 0
        return self._observe(), info

    def step(self, action: int) -> tuple[NDArray[np.float32], SupportsFloat, bool, bool, dict[str, Any]]:
        number = action_number(action, len(self.menu) - 1)
        self._base.check_playing()
        if not self._mask[number]:
            number = SEND
        if sentence := self.menu[number]:
            self._reply.append(sentence)
            if len(self._reply) < self.max_sentences:
                return self._observe(), 0.0, False, False, {}
        self._obs, reward, terminated, truncated, info = self.env.step(" ".join(self._reply) or number)
        self._reply, self._steps = [], self._steps + 1 if number < SEND else 0
        return self._observe(), reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The actions that are allowed now, in the form that sb3-contrib asks for."""
        return self._mask.copy()

    def _observe(self) -> NDArray[np.float32]:
        """Rewrite the menu and the mask, and return the observation."""
        dialog, settings = self._obs["dialog"], self._base.settings
        named, exits = _in_view(self._base.house, self._base.game.node)
        sentences = [*(sighting and _sentence(sighting) for sighting in named), *_ANSWERS]
        self.menu[SEND + 1 :] = [None if sentence in self._reply else sentence for sentence in sentences]
        self._mask = np.array([sentence is not None for sentence in self.menu])
        self._mask[:SEND] = self._obs["action_mask"][:SEND] * (not self._reply)
        self._mask[SEND] = True

        message = dialog[(len(dialog) - 1) // 2 * 2].lower()
        said = " ".join(dialog[1::2]).lower()
        phrases = np.zeros((_NUM_PHRASES, PHRASE_FEATURES), dtype=np.float32)
        for row, sighting in enumerate(named):
            if sighting and self._mask[SEND + 1 + row]:
                name, code = sighting.name, word_hash(sighting.name)
                about = (1, math.tanh(sighting.captions / 4), sighting.close, bool(sighting.colour))
                phrases[row] = (*about, name in said, name in message, *(code >> bit & 1 for bit in range(_NAME_BITS)))
        used = (
            len(dialog) // 2 / settings.max_rounds,
            self._steps / max(settings.max_steps, 1),
            len(self._reply) / self.max_sentences,
        )
        parts = [(exits * self._mask[:SEND, None]).ravel(), phrases.ravel(), np.tanh(bag_of_words(message)), used]
        return np.concatenate(parts, dtype=np.float32)


@per_house
def _in_view(house: House, node: int) -> tuple[list[Sighting | None], NDArray[np.float32]]:
    """The room and the things that a view offers to name, and the features of its exits."""
    view = look(house, node)[0]
    found = sightings(view.captions)
    room = next((sighting for sighting in found if sighting.is_room), None)
    things = [sighting for sighting in found if not sighting.is_room][:MAX_THINGS]
    exits = np.zeros((MAX_EXITS, EXIT_FEATURES), dtype=np.float32)
    for row, way in enumerate(view.exits):
        ahead = sightings(caption for caption in view.captions if turn(caption.heading, way.heading) < math.pi / 4)
        sizes = np.tanh([way.distance / 3, way.rise, len(ahead) / 6])
        exits[row] = (1, math.sin(way.heading), math.cos(way.heading), *sizes)
    return [room, *things, *[None] * (MAX_THINGS - len(things))], exits


def _sentence(sighting: Sighting) -> str:
    if sighting.is_room:
        return f"I am in {article(sighting.name)} {sighting.name}."
    phrase = f"{sighting.colour} {sighting.name}" if sighting.colour else sighting.name
    return f"I am next to the {phrase}." if sighting.close else f"I see {article(phrase)} {phrase}."
