"""`led data extract`."""

import math
from pathlib import Path

import click
from click import FloatRange, IntRange, option

from led_tasks.cli import options


@click.command()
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
    from led_env.data.splits import Houses, open_source
    from led_tasks.console import note
    from led_tasks.data.extract import extract_features

    if sum(source is not None for source in (skyboxes, meshes, camera)) != 1:
        raise InputError("say where pictures come from, with one of --skyboxes, --meshes and --camera")
    lens = {"width": width, "height": height, "vfov": math.radians(vfov)}
    chosen = import_object(camera)() if camera else options.camera(skyboxes, meshes, **lens)
    store = extract_features(Houses.select(open_source(data), houses), chosen, model, out, device)
    note(f"{out} holds {store.kind}")
