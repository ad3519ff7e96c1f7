"""The built-in data: which houses each split has, and the dialogs played in them."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random

from led_env.builtin.layout import generate_house
from led_env.data.episodes import Dialog, Episode
from led_env.game.live import Game, Settings
from led_env.houses.house import House
from led_env.observers import ScriptedObserver
from led_env.observers.lexicon import THINGS, mentions

_TRAIN = range(60)
# The houses of each split, and its episodes for every 100 nodes.
_SPLITS = {
    "train": (_TRAIN, 57),
    "valSeen": (_TRAIN[:16], 12),
    "valUnseen": (range(60, 66), 45),
    "test": (range(66, 74), 45),
}
_HOUSES = {f"builtin-{number:02}": number for number in range(74)}

_OPENERS = (
    "Where are you?",
    "What kind of room are you in?",
    "Hello! What can you see?",
    "Tell me about the place around you.",
)
_FOLLOW_UPS = ("What else do you see?", "Anything more to go on?", "What color is the floor?", "Is there a rug?")
_ORDERS = ("Go to the {}.", "Could you walk over to the {}?", "Please stand by the {}.")
_CLOSERS = ("Where exactly are you standing?", "What are you next to?", "Nearly there. What is closest to you?")


@dataclass(frozen=True)
class Builtin:
    name: str = "built-in houses (generated)"

    def house_ids(self) -> list[str]:
        return list(_HOUSES)

    def house(self, house_id: str) -> House:
        return _house(house_id)

    def episodes(self, split: str) -> list[Episode]:
        return list(_episodes(split))


@lru_cache(maxsize=len(_HOUSES))
def _house(house_id: str) -> House:
    # Matterport's sizes: 117 nodes on average, and at most 345.
    size = round(Random(house_id).lognormvariate(4.65, 0.5))
    return generate_house(_HOUSES[house_id], min(max(size, 20), 345), house_id)


@lru_cache(maxsize=len(_SPLITS))
def _episodes(split: str) -> tuple[Episode, ...]:
    numbers, density = _SPLITS[split]
    first_id = 10_000 * list(_SPLITS).index(split)
    episodes: list[Episode] = []
    for house in (_house(house_id) for house_id, number in _HOUSES.items() if number in numbers):
        for _ in range(len(house) * density // 100):
            episode = simulate(house, str(first_id + len(episodes)))
            episodes.append(
                Episode(episode.id, house.id, episode.dialog, simulated=True) if split == "test" else episode
            )
    return tuple(episodes)


def simulate(house: House, episode_id: str) -> Episode:
    """A dialog of two to four rounds with the scripted Observer, which the id and the house fix."""
    random = Random(f"{house.id} {episode_id}")
    observer = ScriptedObserver()
    observer.reset(random.getrandbits(32))
    game = Game(episode_id, house, random.randrange(len(house)), Settings())
    game.ask(random.choice(_OPENERS))
    game.hear(observer)
    for _ in range(random.choice((0, 1, 1, 2))):
        game.ask(_follow_up(game.dialog, random))
        game.hear(observer)
    game.ask(random.choice(_CLOSERS))
    game.hear(observer)
    return game.episode


def _follow_up(dialog: Dialog, random: Random) -> str:
    things = [found.name for found in mentions(dialog[1]) if found.name in THINGS]
    roll = random.random()
    if roll < 0.08 and len(dialog) == 2:
        return "Leave the room and tell me what you see."
    if roll < 0.55 and things:
        return random.choice(_ORDERS).format(random.choice(things))
    return random.choice(_FOLLOW_UPS)
