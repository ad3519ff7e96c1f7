"""`led bench`."""

from typing import Annotated

from typer import Argument, Option

from led_tasks.cli import options


def bench(
    sections: Annotated[
        list[str] | None,
        Argument(
            help="Any of env, startup, live, pictures, scale, captions, locator, network and training. [default: all]"
        ),
    ] = None,
    data: options.Data = "builtin",
    split: options.Split = "valUnseen",
    locator: options.Locator = "demo",
    shortlist: Annotated[str | None, Option(help="Also time --locator on this one's shortlist.")] = None,
    features: options.Features = None,
    preset: Annotated[str, Option(help="The size of LED-Bert to time.")] = "base",
    nodes: Annotated[int, Option(min=2, help="How many nodes it scores.")] = 117,
    compile: Annotated[bool, Option("--compile", help="Add the torch.compile rows, which take minutes.")] = False,
    seconds: Annotated[float, Option(min=0, help="How long each measurement is repeated for.")] = 1.0,
    device: options.Device = None,
    json: options.Json = False,
) -> None:
    """Time each part beside its baseline."""
    from led_tasks.bench import Setup, describe, run

    setup = Setup(data, split, locator, shortlist, features, preset, nodes, compile, seconds, device)
    figures = run(setup, sections or [])
    options.show(figures, describe(figures), json)
