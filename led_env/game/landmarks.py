"""The things and rooms that a Locator can ask about, and the nodes from which each is seen."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from led_env.houses.cache import per_house
from led_env.houses.house import House
from led_env.houses.scenery import Caption
from led_env.observers.habits import BACKGROUND
from led_env.observers.phrases import phrases
from led_env.observers.scene import is_notable

MAX_LANDMARKS = 256  # those seen from the most nodes are kept
MIN_CAPTIONS = 2  # a thing that only one caption of a node names is often a mistake


class Sighting(NamedTuple):
    """A thing or a room, as the captions of one node show it."""

    name: str
    colour: str | None
    is_room: bool
    captions: int  # how many name it
    close: bool  # whether a downward view shows it


def sightings(captions: Iterable[Caption]) -> list[Sighting]:
    """What the captions of one node name, the most often named first. Overhead views are left out."""
    counts: Counter[str] = Counter()
    colours: dict[str, Counter[str]] = defaultdict(Counter)
    rooms, close = set(), set()
    for caption in captions:
        if caption.elevation > 0:
            continue
        for name, phrase in {phrase.name: phrase for phrase in phrases(caption.text)}.items():
            if phrase.is_room or (name not in BACKGROUND and is_notable(name)):
                counts[name] += 1
                colours[name].update(phrase.colours[:1])
                if phrase.is_room:
                    rooms.add(name)
                if caption.elevation < 0:
                    close.add(name)
    usual = {name: found.most_common(1)[0][0] for name, found in colours.items() if found}
    return [
        Sighting(name, usual.get(name), name in rooms, count, name in close) for name, count in counts.most_common()
    ]


class Landmarks(NamedTuple):
    """The landmarks of a house. Each array has one row per name, and the matrices one column per node."""

    names: tuple[str, ...]
    is_room: NDArray[np.bool_]
    seen: NDArray[np.float32]  # 1 where it is in sight; for a room, where it is the one most often named
    close: NDArray[np.float32]  # 1 where it is within a few steps
    colours: NDArray[np.int16]  # a number for its colour, or 0 where none is known


@per_house
def landmarks(house: House) -> Landmarks:
    by_node = [_trusted(sightings(captions), len(captions)) for captions in house.captions or ()]
    kept = Counter(found.name for at_node in by_node for found in at_node).most_common(MAX_LANDMARKS)
    rows = {name: row for row, (name, _) in enumerate(kept)}
    is_room = np.zeros(len(rows), dtype=bool)
    seen, close = np.zeros((2, len(rows), len(house)), dtype=np.float32)
    colours = np.zeros((len(rows), len(house)), dtype=np.int16)
    numbers: dict[str | None, int] = {None: 0}
    for node, at_node in enumerate(by_node):
        for found in at_node:
            if (row := rows.get(found.name)) is not None:
                is_room[row], seen[row, node], close[row, node] = found.is_room, 1, found.close
                colours[row, node] = numbers.setdefault(found.colour, len(numbers))
    return Landmarks(tuple(rows), is_room, seen, close, colours)


def _trusted(found: list[Sighting], num_captions: int) -> list[Sighting]:
    """The likeliest room, and the things that enough captions name."""
    needed = MIN_CAPTIONS if num_captions > 4 * MIN_CAPTIONS else 1
    rooms = [sighting for sighting in found if sighting.is_room]
    return rooms[:1] + [sighting for sighting in found if not sighting.is_room and sighting.captions >= needed]
