"""`led train`."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from led_tasks.cli import options


@command()
@argument("recipe")
@options.out
@options.data
@options.split("train")
@options.houses
@options.features
@option("--init", type=Path, help="Start from this checkpoint.")
@option("--teacher", type=Path, help="A checkpoint to distil from.")
@option("--network", help="Train your own network, my_module:MyNetwork.")
@option("--preset", help="LED-Bert's size: base, compact or tiny.")
@option("--text-model", help="The Hugging Face BERT that reads dialogs.")
@option("--caption-model", help="The encoder of captions, or hashed-words.")
@option("--glove", type=Path, help="GloVe's text file, for a baseline.")
@option("--shards", type=Path, help="The folder of Conceptual Captions.")
@option("--epochs", type=int, help="The same as --set epochs=N.")
@option("--seed", type=int, help="The same as --set seed=N.")
@option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Change a training setting.")
@option("--size", "sizes", multiple=True, metavar="NAME=VALUE", help="Change one of the network's sizes.")
@options.device
@option("--overwrite", is_flag=True, help="Start afresh, renaming any earlier run.")
@options.as_json
def train(
    recipe: str,
    out: Path,
    epochs: int | None,
    seed: int | None,
    settings: tuple[str, ...],
    sizes: tuple[str, ...],
    as_json: bool,
    **job: Any,
) -> None:
    """Train a Locator, or resume training, and write a checkpoint folder.

    RECIPE is quick, best, led-bert-compact or demo; one of the paper's stages, led-bert-text, led-bert-captions,
    led-bert-paths and led-bert; or one of its baselines, late-fusion, attention, history-attention, gcn and lingunet.
    """
    from led_env.text import printable
    from led_tasks.evaluation.tables import metrics_table, render
    from led_tasks.training import run
    from led_tasks.training.job import Job
    from led_tasks.training.settings import assignments

    named = {name: value for name, value in (("epochs", epochs), ("seed", seed)) if value is not None}
    stage = run.train(Job(recipe, out, settings=assignments(settings) | named, sizes=assignments(sizes), **job))
    text, held_out = printable(f"wrote {out}: {recipe} on {stage.data}"), stage.details.get("held_out", {})
    if "le" in held_out:
        text += "\n" + render(metrics_table("Held out", {f"epoch {held_out['epoch']}": held_out}))
    options.show({"checkpoint": str(out), "recipe": recipe, "data": stage.data} | stage.details, text, as_json)
