"""`led data`."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from led_tasks.cli import options

app = typer.Typer(help="Get data into place, and see what is there.", no_args_is_help=True, rich_markup_mode=None)
importing = typer.Typer(help="Convert published checkpoints and features.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(importing, name="import")
Folder = Annotated[Path, Option("--data", envvar="LED_DATA", help="The data folder.")]


@app.command()
def download(
    items: Annotated[
        list[str] | None,
        Argument(help="Any of graphs, way, captions, objects, rooms, r2r, reverie and floorplans. [default: all]"),
    ] = None,
    data: Folder = Path("data"),
    accept_terms: Annotated[
        bool, Option("--accept-terms", help="Accept Matterport's terms without being asked.")
    ] = False,
    mirror: Annotated[str | None, Option(metavar="URL", help="Fetch the same files from under this address.")] = None,
) -> None:
    """Fetch the graphs, dialogs and captions from their official sources."""
    from led_env import InputError
    from led_tasks.console import note
    from led_tasks.data.catalogue import TERMS, chosen_items
    from led_tasks.data.download import fetch

    if str(data) == "builtin":
        raise InputError("the built-in houses need no download; give --data a folder")
    wanted = chosen_items(items or [])
    note(TERMS)
    if not (accept_terms or (sys.stdin.isatty() and typer.confirm("Do you accept these terms?", err=True))):
        raise InputError("nothing was fetched; read Matterport's terms, and accept them with --accept-terms")
    fetch(wanted, data.expanduser(), mirror)
    note(f"next: led data check --data {data}")


@app.command()
def check(data: options.Data = "builtin", json: options.Json = False) -> None:
    """List what is there, what is wrong, which commands can run, and the next step."""
    from led_tasks.data.check import describe, survey

    found = survey(data)
    options.show(found, describe(found), json)
    if any(item["problems"] for item in found["items"].values()):
        raise typer.Exit(1)


@app.command()
def extract(
    out: options.Out,
    model: Annotated[
        str, Option(help="A Hugging Face image model, or a DETR for regions.")
    ] = "google/siglip-base-patch16-224",
    data: options.Data = "builtin",
    houses: options.Houses = None,
    skyboxes: options.Skyboxes = None,
    meshes: options.Meshes = None,
    camera: Annotated[str | None, Option(help="Your own, my_module:MyCamera.")] = None,
    width: Annotated[int, Option(min=32, help="Of each view, in pixels.")] = 640,
    height: Annotated[int, Option(min=32)] = 480,
    vfov: Annotated[float, Option(min=1, max=170, help="The vertical field of view, in degrees.")] = 60,
    device: options.Device = None,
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
    store = extract_features(Houses.select(open_source(data), options.house_ids(houses)), chosen, model, out, device)
    note(f"{out} holds {store.kind}")


@importing.command()
def checkpoint(
    file: Annotated[Path, Argument(help="A ViLBERT or VLN-BERT file.")],
    out: options.Out,
    config: Annotated[Path | None, Option(help="Its JSON config, if it is not the published size.")] = None,
) -> None:
    """Convert ViLBERT's or VLN-BERT's weights to a checkpoint folder."""
    from led_tasks.console import note
    from led_tasks.data.importing import import_checkpoint

    note(f"wrote {out}: {import_checkpoint(file, config, out).description}")


@importing.command()
def features(
    file: Annotated[Path, Argument(help="The region LMDB or TSV, the 36-view TSV, or the HDF5 views.")],
    out: options.Out,
    name: Annotated[
        str | None, Option(help="The model that made them. For views, the default is the file's name.")
    ] = None,
) -> None:
    """Convert published image features to a feature store. Import each shard into the same folder."""
    from led_tasks.console import note
    from led_tasks.data.importing import import_features

    store, count = import_features(file, out, name)
    note(f"{out} holds {store.kind}; {count} viewpoints came from {file}")
