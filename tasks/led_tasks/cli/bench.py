"""`led bench`."""

from typing import Any

from click import FloatRange, IntRange, argument, command, option

from led_tasks.cli import options

_WITH_A_LOCATOR = ("startup", "live", "browser", "scale", "locator")
# The sections on which each option has an effect. The other options apply to all.
_SECTIONS_OF = {
    "--locator": _WITH_A_LOCATOR,
    "--features": _WITH_A_LOCATOR[1:],
    "--device": (*_WITH_A_LOCATOR[1:], "captions", "network", "training"),
    "--shortlist": ("locator",),
    "--precision": ("locator",),
    "--compile": ("locator", "network"),
    "--preset": ("network", "training"),
    "--nodes": ("network", "training"),
}


@command()
@argument("sections", nargs=-1)
@options.data
@options.split()
@option("--locator", default=options.DEFAULT_LOCATOR, help=options.LOCATOR_HELP)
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

    SECTIONS are any of env, startup, live, pictures, workers, browser, scale, captions, locator, network and
    training. The default is all.
    """
    from led_tasks.bench import SECTIONS, Setup, describe, run

    if sections and set(sections) <= SECTIONS.keys():
        unused = [flag for flag, used_by in _SECTIONS_OF.items() if not set(sections) & set(used_by)]
        options.refuse_unused(*unused, when=f"on {' or '.join(sections)}")
    figures = run(Setup(**setup), sections)
    options.show(figures, describe(figures), as_json)
