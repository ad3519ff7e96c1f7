"""`led replay` and `led demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from led_tasks.cli import options


def replay(
    episode: Annotated[str, Option(metavar="ID", help="The episode's id.")],
    data: options.Data = "builtin",
    split: options.Split = "valUnseen",
    locator: Annotated[str | None, Option(help=f"Show its guess after each round: {options.LOCATOR_HELP}")] = None,
    out: Annotated[Path | None, Option(help="Write a .html, .gif or .png file.")] = None,
    skyboxes: options.Skyboxes = None,
    meshes: options.Meshes = None,
    features: options.Features = None,
    device: options.Device = None,
    seed: options.Seed = 0,
) -> None:
    """Replay an episode round by round, in the terminal or to a file."""
    from led_agents import load_locator
    from led_env import load_split
    from led_tasks.console import note
    from led_tasks.replay.scenes import narrate, scenes_of
    from led_tasks.replay.writing import writer_for

    write = writer_for(out) if out else None
    loaded = load_split(data, split)
    chosen = loaded.episodes[loaded.number(episode)]
    scenes = scenes_of(loaded, chosen, load_locator(locator, features, device, seed) if locator else None)
    title = f"episode {chosen.id}, {loaded.name} of {loaded.data}"
    if write:
        write(title, scenes, options.camera(skyboxes, meshes, width=400, height=300))
        note(f"wrote {out}: {title}")
    else:
        print(narrate(title, scenes))


def demo(seed: options.Seed = 0, json: options.Json = False) -> None:
    """Watch a tiny LED-Bert find the Observer in generated houses. Needs no data and no network."""
    from random import Random

    from led_agents import load_locator
    from led_env import load_split
    from led_tasks.evaluation.comparison import Extras, compare, describe
    from led_tasks.replay.scenes import narrate, scenes_of

    split = load_split()
    locators = {name: load_locator(name, seed=seed) for name in ("demo", "center", "random")}
    shown = [
        narrate(f"episode {episode.id}", scenes_of(split, episode, locators["demo"]), with_map=not number)
        for number, episode in enumerate(Random(seed).sample(list(split.episodes), 2))
    ]
    figures = compare(locators, [split], early=False, known_floor=False, extras=Extras())
    figures["differences"].clear()
    caution = "These houses and dialogs are generated, and easier than WAY's. For the real ones: led data download"
    options.show(figures, "\n\n".join([*shown, describe(figures), caution]), json)
