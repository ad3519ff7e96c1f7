"""How well the scripted Observer stands in for a person."""

from dataclasses import replace

from led_env import Split
from led_env.game.live import Game, Settings
from led_env.observers import ScriptedObserver
from led_env.observers.requests import understand


def understood_share(split: Split) -> dict[str, float]:
    """Of the Locator's messages, and of those with a question mark, the share that the Observer understands."""
    messages = [message for episode in split.episodes for message in episode.dialog[::2]]
    groups = {"messages": messages, "questions": [message for message in messages if "?" in message]}
    return {name: sum(map(bool, map(understand, group))) / max(len(group), 1) for name, group in groups.items()}


def reenact(split: Split, observer: ScriptedObserver, seed: int) -> Split:
    """The same Locator's messages, from the same starts, answered by the scripted Observer."""
    split.require_labels("a comparison with people")
    episodes = []
    for number, episode in enumerate(split.episodes):
        house = split.house_of(episode)
        game = Game(episode.id, house, house.node((*episode.path, str(episode.answer))[0]), Settings())
        observer.reset(seed + number)
        for message in episode.dialog[: 2 * episode.num_rounds : 2]:
            game.ask(message)
            game.hear(observer)
        episodes.append(game.episode)
    return replace(split, episodes=episodes)
