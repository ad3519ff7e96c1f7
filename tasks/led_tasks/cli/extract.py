"""`led data extract`."""

import math
from pathlib import Path

import click
from click import FloatRange, IntRange, option

from led_tasks.cli import options
from led_tasks.cli.cameras import CameraOptions, camera_options


@click.command()
@options.out
@option("--model", default="google/siglip-base-patch16-224", help="A Hugging Face image model, or a DETR for regions.")
@option(
    "--captioner",
    metavar="MODEL",
    help="Write captions into the data folder --out, instead of features: a Hugging Face image-to-text model such as "
    "Salesforce/blip-image-captioning-large, or openai://MODEL.",
)
@option("--views", type=click.Choice([8, 16, 24]), default=24, help="How many views of each node to caption.")
@options.data
@options.houses
@camera_options
@option("--width", type=IntRange(min=32), default=640, help="The width of each view, in pixels.")
@option("--height", type=IntRange(min=32), default=480, help="The height of each view, in pixels.")
@option("--vfov", type=FloatRange(1, 170), default=60, help="The vertical field of view, in degrees.")
@options.device
def extract(
    out: Path,
    model: str,
    captioner: str | None,
    views: int,
    data: str,
    houses: list[str] | None,
    cameras: CameraOptions,
    width: int,
    height: int,
    vfov: float,
    device: str | None,
) -> None:
    """Make a feature store, or captions, from pictures of every node. It resumes where it stopped."""
    from led_env import InputError, load_houses
    from led_tasks.console import note

    if cameras.camera:
        options.refuse_unused("--width", "--height", "--vfov", when="with your own --camera")
    if captioner:
        options.refuse_unused("--model", when="with --captioner")
    else:
        options.refuse_unused("--views", when="without --captioner")
    camera = cameras.open(width=width, height=height, vfov=math.radians(vfov))
    if camera is None:
        raise InputError("say where pictures come from, with one of --skyboxes, --panoramas, --meshes and --camera")
    if captioner:
        from led_tasks.data.captioning import extract_captions

        written = extract_captions(load_houses(data, houses), camera, captioner, out, device, views)
        note(f"houses captioned in {out}: {len(written)}")
    else:
        from led_tasks.data.extract import extract_features

        note(f"{out} holds {extract_features(load_houses(data, houses), camera, model, out, device).kind}")
