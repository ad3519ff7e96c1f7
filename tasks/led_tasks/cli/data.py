"""`led data`."""

import math
import sys
from pathlib import Path

import click
from click import FloatRange, IntRange, argument, option

from led_tasks.cli import options

group = click.Group("data", help="Get data into place, and see what is there.")
importing = click.Group("import", help="Convert published checkpoints and features.")
group.add_command(importing)


@group.command()
@argument("items", nargs=-1)
@option("--data", type=Path, default="data", envvar="LED_DATA", help="The data folder.")
@option("--accept-terms", is_flag=True, help="Accept Matterport's terms without being asked.")
@option("--mirror", metavar="URL", help="Fetch the same files from under this address.")
def download(items: tuple[str, ...], data: Path, accept_terms: bool, mirror: str | None) -> None:
    """Fetch the graphs, dialogs and captions from their official sources.

    ITEMS are any of graphs, way, captions, objects, rooms, r2r, reverie and floorplans. The default is all.
    """
    from led_env import InputError
    from led_tasks.console import note
    from led_tasks.data.catalogue import TERMS, chosen_items
    from led_tasks.data.download import fetch

    if str(data) == "builtin":
        raise InputError("the built-in houses need no download; give --data a folder")
    wanted = chosen_items(items)
    note(TERMS)
    if not (accept_terms or (sys.stdin.isatty() and click.confirm("Do you accept these terms?", err=True))):
        raise InputError("nothing was fetched; read Matterport's terms, and accept them with --accept-terms")
    fetch(wanted, data.expanduser(), mirror)
    note(f"next: led data check --data {data}")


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


@group.command()
@options.out
@option("--model", default="google/siglip-base-patch16-224", help="A Hugging Face image model, or a DETR for regions.")
@options.data
@options.houses
@options.skyboxes
@options.meshes
@option("--camera", help="Your own, my_module:MyCamera.")
@option("--width", type=IntRange(min=32), default=640, help="Of each view, in pixels.")
@option("--height", type=IntRange(min=32), default=480, help="Of each view, in pixels.")
@option("--vfov", type=FloatRange(1, 170), default=60, help="The vertical field of view, in degrees.")
@options.device
def extract(
    out: Path,
    model: str,
    data: str,
    houses: list[str] | None,
    skyboxes: Path | None,
    meshes: Path | None,
    camera: str | None,
    width: int,
    height: int,
    vfov: float,
    device: str | None,
) -> None:
    """Make a feature store from pictures of every node. It resumes where it stopped."""
    from led_agents.importing import import_object
    from led_env import InputError
    from led_env.dataset import Houses, open_source
    from led_tasks.console import note
    from led_tasks.data.extract import extract_features

    if sum(source is not None for source in (skyboxes, meshes, camera)) != 1:
        raise InputError("say where pictures come from, with one of --skyboxes, --meshes and --camera")
    lens = {"width": width, "height": height, "vfov": math.radians(vfov)}
    chosen = import_object(camera)() if camera else options.camera(skyboxes, meshes, **lens)
    store = extract_features(Houses.select(open_source(data), houses), chosen, model, out, device)
    note(f"{out} holds {store.kind}")


@importing.command()
@argument("file", type=Path)
@options.out
@option("--config", type=Path, help="Its JSON config, if it is not the published size.")
def checkpoint(file: Path, out: Path, config: Path | None) -> None:
    """Convert ViLBERT's or VLN-BERT's weights to a checkpoint folder."""
    from led_tasks.console import note
    from led_tasks.data.importing import import_checkpoint

    note(f"wrote {out}: {import_checkpoint(file, config, out).description}")


@importing.command()
@argument("file", type=Path)
@options.out
@option("--name", help="The model that made them. For views, the default is the file's name.")
def features(file: Path, out: Path, name: str | None) -> None:
    """Convert published image features to a feature store.

    FILE is the region LMDB or TSV, the 36-view TSV, or the HDF5 views. Import each shard into the same folder.
    """
    from led_tasks.console import note
    from led_tasks.data.importing import import_features

    store, count = import_features(file, out, name)
    note(f"{out} holds {store.kind}; {count} viewpoints came from {file}")
