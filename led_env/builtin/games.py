"""Games between the simulated Observer and a Locator who asks stock questions."""

from random import Random

from led_env.data.episodes import Dialog, Episode
from led_env.game.live import Game, Settings
from led_env.houses.house import House
from led_env.observers import Noise, ScriptedObserver
from led_env.observers.lexicon import THINGS, mentions

_OPENERS = (
    "Where are you?",
    "What kind of room are you in?",
    "Hello! What can you see?",
    "Tell me about the place around you.",
)
_FOLLOW_UPS = ("What else do you see?", "Anything more to go on?", "What color is the floor?", "Is there a rug?")
_ORDERS = ("Go to the {}.", "Could you walk over to the {}?", "Please stand by the {}.")
_EVERYWHERE = ("floor", "wall", "ceiling", "furniture")
_CLOSERS = ("Where exactly are you standing?", "What are you next to?", "Nearly there. What is closest to you?")


def simulate(house: House, episode_id: str, noise: Noise | None = None) -> Episode:
    """A dialog of two to four rounds with the scripted Observer, whose errors `noise` sets. It is seeded by the ids."""
    random = Random(f"{house.id} {episode_id}")
    observer = ScriptedObserver(noise)
    observer.reset(random.getrandbits(32))
    game = Game(episode_id, house, random.randrange(len(house)), Settings(), observer.name, observer.version)
    game.ask(random.choice(_OPENERS))
    game.hear(observer)
    for _ in range(random.choice((0, 1, 1, 2))):
        game.ask(_follow_up(game.dialog, random))
        game.hear(observer)
    game.ask(random.choice(_CLOSERS))
    game.hear(observer)
    return game.episode


def _follow_up(dialog: Dialog, random: Random) -> str:
    """An order or a question that has not been given yet."""
    things = [found.name for found in mentions(dialog[1]) if found.name in THINGS and found.name not in _EVERYWHERE]
    roll = random.random()
    if len(dialog) == 2 and roll < 0.08:
        return "Leave the room and tell me what you see."
    if len(dialog) == 2 and roll < 0.55 and things:
        return random.choice(_ORDERS).format(random.choice(things))
    return random.choice([question for question in _FOLLOW_UPS if question not in dialog])
