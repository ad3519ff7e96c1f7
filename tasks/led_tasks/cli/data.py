"""`led data`."""

import shlex
import sys
from pathlib import Path

import click
from click import argument, option

from led_tasks.cli import extract, importing, options

group = click.Group("data", [extract.extract, importing.group], help="Download, import and check data.")


@group.command()
@argument("items", nargs=-1)
@option("--data", type=Path, default="data", envvar="LED_DATA", help="The data folder.")
@option("--accept-terms", is_flag=True, help="Accept Matterport's terms without being asked.")
@option("--mirror", metavar="URL", help="Fetch the files from this address instead of the official sources.")
def download(items: tuple[str, ...], data: Path, accept_terms: bool, mirror: str | None) -> None:
    """Fetch the graphs, dialogs and captions from their official sources.

    ITEMS are any of graphs, way, captions, objects, rooms, r2r, reverie and floorplans. The default is all.
    """
    from led_env import InputError
    from led_env.data.sources import NAMED_SOURCES
    from led_tasks.console import note
    from led_tasks.data.catalogue import TERMS, chosen_items
    from led_tasks.data.download import fetch

    if str(data) in NAMED_SOURCES:
        raise InputError("generated houses need no download; give --data a folder")
    wanted = chosen_items(items)
    note(TERMS)
    if not (accept_terms or (sys.stdin.isatty() and click.confirm("Do you accept these terms?", err=True))):
        raise InputError("nothing was fetched; read Matterport's terms, and accept them with --accept-terms")
    fetch(wanted, data, mirror)
    note(f"next: led data check --data {shlex.quote(str(data))}")


@group.command()
@options.data
@options.as_json
def check(data: str, as_json: bool) -> None:
    """List what is there, what is wrong, which commands can run, and the next step."""
    from led_tasks.data.check import describe, survey

    found = survey(data)
    options.show(found, describe(found), as_json)
    if any(item["problems"] for item in found["items"].values()):
        sys.exit(1)


@group.command("keep-piece")
@argument("file", type=Path)
@option("--with", "viewpoint", metavar="VIEWPOINT", help="Keep the piece that holds this viewpoint.")
def keep_piece(file: Path, viewpoint: str | None) -> None:
    """Keep only the largest piece of a graph that is not connected.

    FILE is a connectivity file. The viewpoints of the other pieces stay in it, with "included": false.
    """
    from led_tasks.console import note
    from led_tasks.data import pieces

    left_out = pieces.keep_piece(file, viewpoint)
    note(f"{file}: left out {', '.join(left_out)}" if left_out else f"{file} is connected, and was not changed")
