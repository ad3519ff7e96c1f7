"""More dialogs for the training houses: people's questions, answered by the scripted Observer from other places."""

from collections.abc import Sequence
from random import Random

from led_env import Episode, Split
from led_env.game.live import Game, Settings
from led_env.observers import Noise, ScriptedObserver
from led_tasks.console import progress


def simulated_episodes(split: Split, models: Sequence[Episode], count: int, seed: int) -> list[Episode]:
    """`count` games. Each has the house and the Locator's messages of one of `models`, and a random start."""
    # Without drift, the words always come from the node that is the answer.
    random, observer, episodes = Random(seed), ScriptedObserver(Noise(drift=0)), []
    for number in progress(range(count), "simulating dialogs"):
        model = models[number % len(models)]
        house = split.house_of(model)
        observer.reset(random.getrandbits(32))
        game = Game(
            f"simulated {number}",
            house,
            random.randrange(len(house)),
            Settings(max_rounds=max(model.num_rounds, 1)),
            observer.name,
            observer.version,
        )
        for message in model.dialog[: 2 * model.num_rounds : 2]:
            game.ask(message)
            game.hear(observer)
        episodes.append(game.episode)
    return episodes
