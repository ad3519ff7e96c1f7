"""Small and large inputs: houses of 8 to 3,500 nodes, 60,000 episodes, and the cases where a cache could overflow."""

from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from led_agents import load_locator
from led_env import Split, load_split, write_episodes
from led_env.builtin import generate_house, simulate
from led_env.pictures import Scene, draw
from led_tasks.bench.asking import live_at_scale
from led_tasks.bench.large_houses import large_houses
from led_tasks.bench.long_gif import long_gif
from led_tasks.bench.sharing import many_environments, many_houses
from led_tasks.bench.timing import Row, Setup, once
from led_tasks.bench.world import single, vector
from led_tasks.evaluation.playing import evaluate
from led_tasks.evaluation.predictions import score_predictions, write_predictions

HOUSE_SIZES = (8, 345, 3500)
MANY_EPISODES = 60_000


def scale(setup: Setup, split: Split) -> Iterator[Row]:
    locator = load_locator(setup.locator, setup.features, setup.device)
    warm = generate_house("warm-up", 8)
    draw(Scene(warm, guess=0, truth=1))
    for size in HOUSE_SIZES:
        for name, work in _house_works(size, locator if setup.features is None else load_locator("center")).items():
            yield Row(f"{size:,} nodes: {name}", 1000 * once(work), "ms")
    with TemporaryDirectory() as folder:
        for name, work in _episode_works(setup, split, Path(folder)).items():
            yield Row(f"{MANY_EPISODES:,} episodes: {name}", once(work), "s")
    for rows in (many_environments, many_houses, live_at_scale, long_gif, large_houses):
        yield from rows(setup, split)


def _house_works(size: int, locator: object) -> dict[str, Callable[[], object]]:
    house = generate_house(size, size)
    played = load_split(house, [simulate(house, str(number)) for number in range(10)])
    return {
        "distances": lambda: house.distances,
        "5,000 steps": single("LED-v0", played)[0],
        "first map": lambda: draw(Scene.of(house, played.episodes[0], guess=0)),
        "10 dialogs, in a new house": lambda: evaluate(locator, played),
        "10 dialogs again": lambda: evaluate(locator, played),
    }


def _episode_works(setup: Setup, split: Split, folder: Path) -> dict[str, Callable[[], object]]:
    split.require_labels("timing `led score`")
    copies = enumerate(islice(cycle(split.episodes), MANY_EPISODES))
    episodes = [msgspec.structs.replace(episode, id=str(number)) for number, episode in copies]
    many, file, guesses = load_split(setup.data, episodes), folder / "episodes.json", folder / "guesses.json"
    return {
        "write": lambda: write_episodes(file, episodes),
        "load": lambda: load_split(setup.data, file),
        "make_vec": lambda: vector(many),
        "evaluate center": lambda: write_predictions(guesses, evaluate(load_locator("center"), many).results),
        "score": lambda: score_predictions(guesses, many),
    }
