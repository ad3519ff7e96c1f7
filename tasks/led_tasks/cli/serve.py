"""`led serve`."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from click import Choice, IntRange, command, option

from led_tasks.cli import options
from led_tasks.cli.cameras import CameraOptions, camera_options
from led_tasks.server import VIEWS

if TYPE_CHECKING:
    from led_env.data.sources import Houses

# The Observer's eight pictures are each 45 degrees wide, so that they join into a panorama.
_WIDTH, _HEIGHT = 320, 600
_LENS = {"width": _WIDTH, "height": _HEIGHT, "vfov": 2 * math.atan(math.tan(math.pi / 8) * _HEIGHT / _WIDTH)}


@command()
@options.data
@option("--split", metavar="SPLIT", help=f"Only the houses of this split: {options.SPLIT_HELP}")
@options.houses
@option("--locator", default=options.DEFAULT_LOCATOR, help=options.LOCATOR_HELP)
@option("--view", "views", multiple=True, type=Choice(VIEWS), help="Serve only this view. May be repeated.")
@option("--policy", default="fixed", help="How the Locator asks you: fixed, landmark, tracking or active.")
@option(
    "--observer", help="Who answers you, in place of the scripted Observer: openai://MODEL or my_module:MyObserver."
)
@option("--rounds", type=IntRange(1, 20), default=5, help="The most messages that a Locator may send.")
@options.output("--record", "Add each finished game to this WAY file.")
@option("--seed", type=IntRange(min=0), help="Play the same series of games again.")
@option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback requires the token.")
@option("--port", type=IntRange(0, 65535), default=8000, help="The port to listen on; 0 for any free one.")
@option("--token", envvar="LED_TOKEN", help="The secret that visitors need. One is made up if --host requires it.")
@camera_options
@options.network
@options.features
@options.device
def serve(
    data: str,
    split: str | None,
    houses: list[str] | None,
    locator: str,
    views: tuple[str, ...],
    policy: str,
    observer: str | None,
    rounds: int,
    record: Path | None,
    seed: int | None,
    host: str,
    port: int,
    token: str | None,
    cameras: CameraOptions,
    network: str | None,
    features: Path | None,
    device: str | None,
) -> None:
    """Locate someone as you type, or play either role of the live game, in a browser."""
    from led_env import EpisodeWriter, InputError
    from led_env.errors import import_extra

    views = tuple(dict.fromkeys(views)) or VIEWS
    _refuse_unused(views, cameras)
    if token is not None and not re.fullmatch(r"[\w-]{8,}", token, re.ASCII):
        raise InputError("--token needs 8 or more characters, each a letter, a digit, - or _")
    for module in ("starlette", "uvicorn"):
        import_extra(module, "serve")

    from led_agents import load_observer
    from led_tasks.cli.locators import LocatorOptions
    from led_tasks.console import note
    from led_tasks.evaluation.live import with_policy
    from led_tasks.server import listening
    from led_tasks.server.app import make_app
    from led_tasks.server.config import ServerConfig
    from led_tasks.server.guard import token_for

    with listening.listen(host, port) as listener:
        places = _load_houses(data, split, houses)
        writer = EpisodeWriter(record) if record else None
        loaded = LocatorOptions(device, network=network, features=features).load(locator)
        with_policy(loaded, policy, "current")  # refuses a policy that cannot work, before the first game
        config = ServerConfig(
            houses=places,
            locator=loaded,
            locator_name=Path(locator).name or locator,
            policy=policy,
            observer=load_observer(observer) if observer else None,
            camera=cameras.open(**_LENS),
            rounds=rounds,
            views=views,
            record=writer,
            seed=seed,
        )
        token = token_for(host, token)
        note(f"Serving {places.source.name} with {locator}. Press Ctrl+C to stop.")
        print(listening.address(host, listener.getsockname()[1], token), flush=True)
        listening.serve(make_app(config, token), listener)


def _refuse_unused(views: tuple[str, ...], cameras: CameraOptions) -> None:
    if "observer" not in views:
        options.refuse_unused("--policy", *cameras.given, when="without --view observer")
    if "locator" not in views:
        options.refuse_unused("--observer", when="without --view locator")
    if views == ("locate",):
        options.refuse_unused("--rounds", "--record", "--seed", when="when no game is served")


def _load_houses(data: str, split: str | None, houses: list[str] | None) -> "Houses":
    from led_env import load_houses, load_split

    return load_split(data, split, houses).houses if split else load_houses(data, houses)
