"""`led live` and `led play`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from click import Choice, IntRange, command, option

from led_tasks.cli import evaluate, options
from led_tasks.cli.cameras import camera_options


def _game_options(rounds: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The options that both commands pass to `open_game`."""
    decorators: list[Callable] = [
        options.data,
        option(
            "--split",
            metavar="SPLIT",
            help="Play in the houses of train, valSeen, valUnseen, test or an episode file, or in 'all' houses. "
            "The default is valUnseen if the data has it and there is no --houses, and otherwise all.",
        ),
        options.houses,
        option("--rounds", type=options.COUNT, default=rounds, help="The most messages that the Locator may send."),
        option(
            "--target",
            type=Choice(["current", "start"]),
            default="current",
            help="Which node counts: where the Observer is, or where it began.",
        ),
        option("--observer", help="openai://MODEL or my_module:MyObserver, instead of the scripted Observer."),
        camera_options,
    ]

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


_record = options.output("--record", "Add the games to this WAY file. Games that it already has are kept.")


@command()
@option("--locator", default=options.DEFAULT_LOCATOR, help=options.LOCATOR_HELP)
@option(
    "--policy",
    multiple=True,
    type=Choice(["fixed", "landmark", "tracking", "active"]),
    default=["fixed"],
    help="How the Locator asks. Repeat it to compare with the first.",
)
@option("--games", type=options.COUNT, default=100, help="The number of games.")
@_game_options(rounds=3)
@_record
@options.output("--results", "Write one line of JSON per game. The same command resumes an interrupted run.")
@evaluate.allow_seen_houses
@options.shortlist
@options.shortlist_size
@options.prompt
@options.caption_budget
@evaluate.workers
@options.network
@options.features
@options.device
@options.seed
@evaluate.format
@options.as_json
def live(format: str, as_json: bool, **values: Any) -> None:
    """Play live games from random starts. The data needs only graphs and captions."""
    from led_tasks.cli.live_games import LiveJob
    from led_tasks.cli.locators import LocatorOptions
    from led_tasks.evaluation.comparing import compare

    format = evaluate.check_layout((), format, as_json)
    loading = LocatorOptions.taken_from(values)
    evaluate.show(compare(LiveJob(**values, loading=loading).run()), format)


@command()
@_game_options(rounds=5)
@_record
@option("--seed", type=IntRange(min=0), help="The same seed gives the same house and start.")
def play(record: Path | None, seed: int | None, **game: Any) -> None:
    """Be the Locator: read the map, question the Observer, and guess."""
    import msgspec

    from led_env import EpisodeWriter
    from led_tasks.cli.live_games import open_game
    from led_tasks.play import play_in_terminal

    writer = EpisodeWriter(record) if record else None
    env, _ = open_game(**game)
    play_in_terminal(env, seed)
    if writer and env.finished:
        writer.add([msgspec.structs.replace(env.finished, human="locator")])
