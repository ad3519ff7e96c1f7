"""What a server is started with."""

from collections.abc import Sequence
from dataclasses import dataclass

from led_agents.locators.contract import BaseLocator
from led_env import EpisodeWriter, House, InputError
from led_env.cameras import Camera
from led_env.data.sources import Houses
from led_env.observers import Observer
from led_tasks.server import VIEWS


@dataclass(frozen=True)
class ServerConfig:
    """The houses, agents and rules that all tabs share.

    Attributes:
        houses: Where the games are played.
        locator: Locates, and guesses beside a person who plays the Locator.
        locator_name: Its name in the pages.
        policy: How it asks a person who plays the Observer, as in `led live`.
        observer: Answers a person who plays the Locator. The default is the scripted Observer.
        camera: Gives pictures to a person who plays the Observer.
        rounds: The most messages that a Locator may send.
        views: Those of `VIEWS` that are served.
        record: Where each finished game is added.
        seed: Fixes the series of games.
    """

    houses: Houses
    locator: BaseLocator
    locator_name: str
    policy: str = "fixed"
    observer: Observer | None = None
    camera: Camera | None = None
    rounds: int = 5
    views: Sequence[str] = VIEWS
    record: EpisodeWriter | None = None
    seed: int | None = None

    def house(self, number: int) -> House:
        """The house at a position in `houses`, which is how the pages name one."""
        if number >= len(self.houses):
            raise InputError(f"there is no house {number}; they are numbered from 0 to {len(self.houses) - 1}")
        return self.houses[number]
