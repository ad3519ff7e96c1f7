"""The built-in data: which houses each split has, and the games recorded in them.

Playing the games takes far longer than reading them, so they ship as files. `make builtin-episodes` plays them again.
"""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import msgspec

from led_env.builtin.games import simulate
from led_env.builtin.layout import generate_house
from led_env.data.episodes import Episode, read_episodes, write_episodes
from led_env.houses.house import House

RECORDED = Path(__file__).with_name("episodes")

_TRAIN = range(60)
# The houses of each split, and its episodes for every 100 nodes.
_SPLITS = {
    "train": (_TRAIN, 57),
    "valSeen": (_TRAIN[:16], 12),
    "valUnseen": (range(60, 66), 45),
    "test": (range(66, 74), 45),
}
_HOUSES = {f"builtin-{number:02}": number for number in range(74)}


@dataclass(frozen=True)
class Builtin:
    """The default data: 74 simple generated houses, with games of the scripted Observer in the four splits."""

    name: str = "built-in houses (generated)"

    def house_ids(self) -> list[str]:
        return list(_HOUSES)

    def house(self, house_id: str) -> House:
        # Matterport's sizes: 117 nodes on average, and at most 345.
        size = round(Random(house_id).lognormvariate(4.65, 0.5))
        return generate_house(_HOUSES[house_id], min(max(size, 20), 345), house_id)

    def episodes(self, split: str) -> list[Episode]:
        return read_episodes(RECORDED / f"{split}.json.gz")


def play_split(split: str) -> list[Episode]:
    """The games of a built-in split, played anew."""
    numbers, density = _SPLITS[split]
    houses = [Builtin().house(house_id) for house_id, number in _HOUSES.items() if number in numbers]
    places = [house for house in houses for _ in range(len(house) * density // 100)]
    episodes = [
        simulate(house, str(number)) for number, house in enumerate(places, 10_000 * list(_SPLITS).index(split))
    ]
    return list(map(unlabelled, episodes)) if split == "test" else episodes


def unlabelled(episode: Episode) -> Episode:
    """An episode as a test split has it."""
    return msgspec.structs.replace(episode, answer=None, walk=())


def record_splits() -> None:
    """Replace the files that ship."""
    for split in _SPLITS:
        write_episodes(RECORDED / f"{split}.json.gz", play_split(split))
