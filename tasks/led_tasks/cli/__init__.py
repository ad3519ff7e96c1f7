"""The `led` command. Commands import what they need when they run, so that `led --help` is quick."""

import atexit
import gc
import os
import sys
import sysconfig
import traceback
import warnings

import click

from led_tasks.cli import bench, compare, data, evaluate, live, locate, observer, replay, serve, train
from led_tasks.cli.paths import guard


def _print_version(context: click.Context, parameter: click.Parameter, asked: bool) -> None:
    if asked:
        from led_env import __version__

        print(f"led-env {__version__}")
        context.exit()


led = click.Group(
    "led",
    [
        *(replay.demo, locate.locate, evaluate.evaluate, evaluate.score, compare.compare, replay.replay, serve.serve),
        *(train.train, live.live, live.play, observer.observer, bench.bench, data.group),
    ],
    params=[
        click.Option(["--version"], is_flag=True, expose_value=False, callback=_print_version, help="Show the version.")
    ],
    help="Localization via Embodied Dialog: evaluate, replay and train Locators.",
    context_settings={"show_default": True, "max_content_width": 120},
)
guard(led)


def main() -> None:
    # Importing torch makes a million objects that live to the end. Searching them for garbage,
    # again and again and then at exit, would slow every short command.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        led(prog_name="led")
    except Exception as error:
        if os.environ.get("LED_TRACEBACK"):
            raise
        sys.exit(one_line(error))


def one_line(error: Exception) -> str:
    from led_env import InputError
    from led_env.text import printable

    # An HTTPError is an OSError too, with a URL for its filename and no strerror.
    if isinstance(error, OSError) and error.filename and error.strerror:
        return printable(f"error: {error.filename}: {error.strerror}")
    if isinstance(error, InputError | ModuleNotFoundError) or type(error) is OSError:
        return printable(f"error: {error}")
    frames = traceback.extract_tb(error.__traceback__)
    # The user's own code says more than the library that it called.
    libraries = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), "<")
    frame = next((frame for frame in reversed(frames[2:]) if not frame.filename.startswith(libraries)), frames[-1])
    cause = ": ".join(filter(None, [type(error).__name__, str(error)]))
    place = f"{frame.filename}, line {frame.lineno}"
    return printable(f"error: {cause} ({place}; set LED_TRACEBACK=1 for the traceback)")
