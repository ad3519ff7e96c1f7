"""The world of Localization via Embodied Dialog: houses, episodes, rules and environments."""

import gymnasium

from led_env.data.appending import EpisodeWriter
from led_env.data.episodes import Dialog, Episode, read_episodes, write_episodes
from led_env.data.saving import save_house
from led_env.data.sources import NAMED_SOURCES, Houses, load_houses
from led_env.data.splits import Split, load_split
from led_env.errors import InputError
from led_env.game.rules import Exponential, SuccessWithin
from led_env.houses.house import House
from led_env.houses.scenery import Caption, NearbyObject

__version__ = "0.2.0"

__all__ = [
    "Caption",
    "Dialog",
    "Episode",
    "EpisodeWriter",
    "Exponential",
    "House",
    "Houses",
    "InputError",
    "NearbyObject",
    "Split",
    "SuccessWithin",
    "load_houses",
    "load_split",
    "read_episodes",
    "save_house",
    "write_episodes",
]

NAMED_SOURCES.update(builtin="led_env.builtin:Builtin", generated="led_env.builtin:Generated")

for _id, _single, _vector in (
    ("LED-v0", "replay:ReplayEnv", "vector:ReplayVectorEnv"),
    ("LEDOneShot-v0", "replay:OneShotEnv", "vector:OneShotVectorEnv"),
    ("LEDLive-v0", "live:LiveEnv", None),
    ("LEDObserver-v0", "observer:ObserverEnv", None),
):
    # The environments check the order of calls themselves, which is cheaper than a wrapper.
    gymnasium.register(
        _id,
        entry_point=f"led_env.envs.{_single}",
        vector_entry_point=_vector and f"led_env.envs.{_vector}",
        order_enforce=False,
        disable_env_checker=True,
    )
