"""Whether a Locator was trained in the houses in which it is evaluated."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec

from led_agents.lineage import LineageStep, lists_all_houses
from led_agents.locators.contract import BaseLocator
from led_env import InputError
from led_env.data.sources import Houses, Source, open_source
from led_env.data.splits import SPLITS
from led_env.ids import id_text

UNSEEN_SPLITS = ("valUnseen", "test")
UNKNOWN_WORDS = "demo does not know the words of these houses, only those of the built-in ones (try general)"


class Exposure(msgspec.Struct, frozen=True):
    """What a Locator knew of some houses beforehand.

    Attributes:
        seen_houses: How many of them it was trained in, or None if that is not known.
        leaked: Whether it was trained in those of valUnseen or test, which must stay unseen.
        cautions: What else a reader must know about its training.
    """

    seen_houses: int | None = None
    leaked: bool = False
    cautions: tuple[str, ...] = ()

    def remarks(self, houses: int) -> list[str]:
        count = "an unknown number" if self.seen_houses is None else self.seen_houses
        said = [f"{count} of {houses} houses seen in training"]
        if self.leaked:
            said.append("TRAINED IN HOUSES THAT SHOULD BE UNSEEN, so not comparable with published figures")
        return [*said, *self.cautions]


def check_houses(name: str, locator: BaseLocator, houses: Houses, allow: bool = False) -> Exposure:
    """Count the houses that `locator` was trained in. Those of valUnseen and test are refused, unless `allow`.

    It goes by the houses and not by the split's name, so an episode file or a live game there counts too.
    """
    cautions = [UNKNOWN_WORDS] if name == "demo" and houses.source != open_source("builtin") else []
    trained, exact = set(map(id_text, locator.training_houses or ())), locator.training_houses is not None
    if not lists_all_houses(locator.lineage):
        inferred, exact = _inferred_houses(locator.lineage, houses.source)
        trained |= inferred
        cautions.append("its checkpoint does not list its training houses" + ", so they were inferred" * exact)
    seen = trained.intersection(houses.ids)
    leaked = sorted(seen & _houses_of(houses.source, *UNSEEN_SPLITS)) if seen else []
    if leaked and not allow:
        raise InputError(
            f"{name} was trained in houses that valUnseen and test keep unseen, such as {leaked[0]}; train in "
            "other houses, or add --allow-seen-houses for figures that are labelled as such"
        )
    return Exposure(len(seen) if exact else None, bool(leaked), tuple(cautions))


def _inferred_houses(lineage: Sequence[LineageStep], source: Source) -> tuple[set[str], bool]:
    """The houses in which version 1 checkpoints may have trained, and whether there can be no others.

    Such a checkpoint names only its split or file, and the houses that it held out from that.
    """
    houses: set[str] = set()
    complete = not any(step.details.get("teacher_houses_unknown") for step in lineage)
    for step in lineage:
        if step.houses is not None or lists_all_houses([step]):
            continue
        held_out = set(step.details.get("held_out_houses", ()))
        split = "train" if step.data.startswith("R2R in ") else step.data.partition(" of ")[0]
        named = _houses_of(source, split) if split in SPLITS else set()
        if named and (held_out <= named if held_out else step.data.endswith(source.name)):
            houses |= named
            continue
        complete = False
        for unseen in (_houses_of(source, name) for name in UNSEEN_SPLITS):
            if held_out & unseen:  # so its file was recorded in that split's houses
                houses |= unseen
    return houses, complete


def _houses_of(source: Source, *splits: str) -> set[str]:
    found: set[str] = set()
    for split in splits:
        with suppress(InputError):  # the data need not have every split
            found |= {episode.house_id for episode in source.episodes(split)}
    return found
