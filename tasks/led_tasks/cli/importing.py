"""`led data import`."""

from pathlib import Path

import click
from click import argument, option

from led_tasks.cli import options

group = click.Group("import", help="Convert published checkpoints and features.")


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
