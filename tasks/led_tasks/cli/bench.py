"""`led bench`."""

from typing import Any

from click import FloatRange, IntRange, argument, command, option

from led_tasks.cli import options


@command()
@argument("sections", nargs=-1)
@options.data
@options.split()
@option("--locator", default="demo", help=options.LOCATOR_HELP)
@option("--shortlist", metavar="LOCATOR", help="Also time --locator on this one's shortlist.")
@options.features
@options.precision
@option("--preset", default="base", help="The size of LED-Bert to time.")
@option("--nodes", type=IntRange(min=2), default=117, help="How many nodes it scores.")
@option("--compile", is_flag=True, help="Add the torch.compile rows, which take minutes.")
@option("--seconds", type=FloatRange(min=0), default=1.0, help="How long each measurement is repeated for.")
@options.device
@options.as_json
def bench(sections: tuple[str, ...], as_json: bool, **setup: Any) -> None:
    """Time each part beside its baseline.

    SECTIONS are any of env, startup, live, pictures, scale, captions, locator, network and training.
    The default is all.
    """
    from led_tasks.bench import Setup, describe, run

    figures = run(Setup(**setup), sections)
    options.show(figures, describe(figures), as_json)
