"""The `led` command. Commands import what they need when they run, so that `led --help` is quick."""

import os
import sys
import traceback
import warnings

import click

from led_tasks.cli import bench, compare, data, evaluate, live, locate, observer, replay, serve, train

led = click.Group(
    "led",
    [
        *(replay.demo, locate.locate, evaluate.evaluate, evaluate.score, compare.compare, replay.replay, serve.serve),
        *(train.train, live.live, live.play, observer.observer, bench.bench, data.group),
    ],
    help="Localization via Embodied Dialog: evaluate, replay and train Locators.",
    context_settings={"show_default": True, "max_content_width": 120},
)


def main() -> None:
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

    if isinstance(error, OSError) and error.filename:
        return printable(f"error: {error.filename}: {error.strerror}")
    if isinstance(error, InputError | OSError | ModuleNotFoundError):
        return printable(f"error: {error}")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{frame.filename}, line {frame.lineno}"
    return printable(f"error: {type(error).__name__}: {error} ({place}; set LED_TRACEBACK=1 for the traceback)")
