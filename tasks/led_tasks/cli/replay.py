"""`led replay` and `led demo`."""

from pathlib import Path

from click import command, option

from led_tasks.cli import options
from led_tasks.cli.cameras import CameraOptions, camera_options


@command()
@option("--episode", required=True, metavar="ID", help="The episode's id.")
@options.data
@options.split()
@option("--locator", help=f"Show its guess after each round: {options.LOCATOR_HELP}")
@options.output("--out", "Write a .html, .gif or .png file.")
@camera_options
@options.network
@options.features
@options.device
@options.seed
def replay(
    episode: str,
    data: str,
    split: str,
    locator: str | None,
    out: Path | None,
    cameras: CameraOptions,
    network: str | None,
    features: Path | None,
    device: str | None,
    seed: int,
) -> None:
    """Replay an episode round by round, in the terminal or to a file."""
    from led_env import InputError, load_split
    from led_tasks.cli.locators import LocatorOptions
    from led_tasks.console import note
    from led_tasks.replay.scenes import narrate, play_rounds
    from led_tasks.replay.writing import writer_for

    if not out:
        options.refuse_unused(*cameras.given, when="without --out, since the terminal shows no pictures")
    if not locator:
        options.refuse_unused("--network", "--features", "--device", "--seed", when="without --locator")
    write = writer_for(out) if out else None
    loaded = load_split(data, split)
    chosen = loaded.episodes[loaded.number(episode)]
    if cameras.given and chosen.answer is None:
        raise InputError(f"{cameras.given[0]} has no effect, since episode {chosen.id} has no label; leave it out")
    agent = LocatorOptions(device, seed, network, features).load(locator) if locator else None
    scenes, results = play_rounds(loaded, chosen, agent)
    title = f"Episode {chosen.id}, {loaded.name} of {loaded.data}"
    if write:
        write(title, scenes, cameras.open(width=400, height=300), agent, results)
        note(f"wrote {out}: {title}")
    else:
        print(narrate(title, scenes, results))


@command()
@options.seed
@options.as_json
def demo(seed: int, as_json: bool) -> None:
    """Watch a tiny LED-Bert find the Observer in generated houses. Needs no data and no network."""
    from random import Random

    from led_agents import load_locator
    from led_env import load_split
    from led_tasks.evaluation import reporting
    from led_tasks.evaluation.comparing import compare
    from led_tasks.evaluation.runs import run_locator
    from led_tasks.replay.scenes import narrate, play_rounds

    split = load_split()
    locators = {name: load_locator(name, seed=seed) for name in ("demo", "center", "random")}
    shown = [
        narrate(f"Episode {episode.id}", *play_rounds(split, episode, locators["demo"]), with_map=not number)
        for number, episode in enumerate(Random(seed).sample(list(split.episodes), 2))
    ]
    comparison = compare([run_locator(name, locator, split) for name, locator in locators.items()], paired=False)
    caution = "These houses and dialogs are generated, and easier than WAY's. For the real ones: led data download"
    text = "\n\n".join([*shown, reporting.describe(comparison), caution])
    options.show(reporting.as_json(comparison), text, as_json)
