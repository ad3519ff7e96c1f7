"""Whether a Locator was trained in the houses in which it is evaluated."""

from contextlib import suppress

import msgspec

from led_agents.locators.contract import BaseLocator
from led_env import InputError
from led_env.builtin import Builtin
from led_env.data.sources import Houses, Source

UNSEEN_SPLITS = ("valUnseen", "test")


class Exposure(msgspec.Struct, frozen=True):
    """What a Locator knew of some houses beforehand.

    Attributes:
        seen_houses: How many of them it was trained in, or None if that is not known.
        leaked: Whether any of those belongs to valUnseen or test, which must stay unseen.
        unknown_words: Whether it is `demo`, outside the built-in houses.
    """

    seen_houses: int | None = None
    leaked: bool = False
    unknown_words: bool = False

    def remarks(self, houses: int) -> list[str]:
        if self.seen_houses is None:
            said = [f"its training houses are not recorded, so any of the {houses} houses may have been seen"]
        else:
            said = [f"{self.seen_houses} of {houses} houses seen in training"]
        if self.leaked:
            said.append("TRAINED IN HOUSES THAT SHOULD BE UNSEEN, so not comparable with published figures")
        if self.unknown_words:
            said.append("demo knows only the built-in houses, and does not know the words used here; try general")
        return said


def check_houses(name: str, locator: BaseLocator, houses: Houses, allow: bool = False) -> Exposure:
    """Count the houses that `locator` was trained in. Those of valUnseen and test are refused, unless `allow`.

    It goes by the houses and not by the split's name, so an episode file or a live game there counts too.
    """
    unknown_words = name == "demo" and not isinstance(houses.source, Builtin)
    if locator.training_houses is None:
        return Exposure(None, False, unknown_words)
    seen = locator.training_houses.intersection(houses.ids)
    leaked = sorted(seen & _houses_of(houses.source, *UNSEEN_SPLITS)) if seen else []
    if leaked and not allow:
        raise InputError(
            f"{name} was trained in {len(leaked)} of these houses, such as {leaked[0]}, which valUnseen and test keep "
            "unseen; train in other houses, or add --allow-seen-houses for figures that are labelled as such"
        )
    return Exposure(len(seen), bool(leaked), unknown_words)


def _houses_of(source: Source, *splits: str) -> set[str]:
    found: set[str] = set()
    for split in splits:
        with suppress(InputError):  # the data need not have every split
            found |= {episode.house_id for episode in source.episodes(split)}
    return found
