"""`led data import`."""

from pathlib import Path

import click
from click import argument, option

from led_tasks.cli import options

group = click.Group("import", help="Convert your own building, or published checkpoints and features.")


@group.command()
@argument("file", type=Path)
@options.out
@option("--up", type=click.Choice(["z", "y"]), help="The vertical axis. The default is z.")
@option("--largest-piece", is_flag=True, help="If the graph is not connected, keep only its largest piece.")
@option(
    "--captioner",
    metavar="MODEL",
    help="For the photos: a Hugging Face image-to-text model, openai://MODEL, or none. The default is BLIP large.",
)
@option("--views", type=click.Choice([8, 16, 24]), help="How many views of a panorama to caption. The default is 16.")
@options.device
@option("--overwrite", is_flag=True, help="Replace this house if the folder already has it.")
def building(
    file: Path,
    out: Path,
    up: str | None,
    largest_piece: bool,
    captioner: str | None,
    views: int | None,
    device: str | None,
    overwrite: bool,
) -> None:
    """Make a data folder from your own building. The house's id is the file's name, without its suffix.

    FILE is a CSV file with one row per place, or a graph in GraphML or node-link JSON. The columns are id, x and y
    (in metres), and optionally z, neighbours (ids separated by spaces), room, caption, photo and heading (in degrees,
    clockwise from +y). Repeat an id to add captions or photos. Without neighbours, nearby places are linked.
    """
    from led_tasks.data.building import import_building

    import_building(
        file,
        out,
        up=up,
        largest_piece=largest_piece,
        captioner=captioner,
        views=views,
        device=device,
        overwrite=overwrite,
    )


@group.command()
@argument("file", type=Path)
@options.out
@option("--config", type=Path, help="Its JSON config, if it is not the published size.")
def checkpoint(file: Path, out: Path, config: Path | None) -> None:
    """Convert ViLBERT's or VLN-BERT's weights to a checkpoint folder."""
    from led_tasks.console import note
    from led_tasks.data.importing import import_checkpoint

    note(f"wrote {out}: {import_checkpoint(file, config, out).description}")


@group.command()
@argument("file", type=Path)
@options.out
@option("--name", help="The model that made them. For views, the default is the file's name.")
@option(
    "--width", type=options.COUNT, help="How many of a view's numbers are features, where class logits follow them."
)
def features(file: Path, out: Path, name: str | None, width: int | None) -> None:
    """Convert published image features to a feature store.

    FILE is the region LMDB or TSV, the 36-view TSV, or the HDF5 views. Import each shard into the same folder.
    """
    from led_tasks.console import note
    from led_tasks.data.importing import import_features

    store, count = import_features(file, out, name, width)
    note(f"{out} holds {store.kind}; {count} viewpoints came from {file}")
