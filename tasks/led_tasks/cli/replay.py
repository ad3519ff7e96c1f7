"""`led replay` and `led demo`."""

from pathlib import Path

from click import command, option

from led_tasks.cli import options


@command()
@option("--episode", required=True, metavar="ID", help="The episode's id.")
@options.data
@options.split()
@option("--locator", help=f"Show its guess after each round: {options.LOCATOR_HELP}")
@options.output("--out", "Write a .html, .gif or .png file.")
@options.skyboxes
@options.meshes
@options.features
@options.device
@options.seed
def replay(
    episode: str,
    data: str,
    split: str,
    locator: str | None,
    out: Path | None,
    skyboxes: Path | None,
    meshes: Path | None,
    features: Path | None,
    device: str | None,
    seed: int,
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


@command()
@options.seed
@options.as_json
def demo(seed: int, as_json: bool) -> None:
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
    options.show(figures, "\n\n".join([*shown, describe(figures), caution]), as_json)
