"""`led train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from led_tasks.cli import options

RECIPE_HELP = (
    "quick, best, led-bert-compact or demo; the paper's stages led-bert-text, led-bert-captions, led-bert-paths "
    "and led-bert; or its baselines late-fusion, attention, history-attention, gcn and lingunet."
)


def train(
    recipe: Annotated[str, Argument(help=RECIPE_HELP)],
    out: options.Out,
    data: options.Data = "builtin",
    split: options.Split = "train",
    houses: options.Houses = None,
    features: options.Features = None,
    init: Annotated[Path | None, Option(help="Start from this checkpoint.")] = None,
    teacher: Annotated[Path | None, Option(help="A checkpoint to distil from.")] = None,
    network: Annotated[str | None, Option(help="Train your own network, my_module:MyNetwork.")] = None,
    preset: Annotated[str | None, Option(help="LED-Bert's size: base, compact or tiny.")] = None,
    text_model: Annotated[str | None, Option(help="The Hugging Face BERT that reads dialogs.")] = None,
    caption_model: Annotated[str | None, Option(help="The encoder of captions, or hashed-words.")] = None,
    glove: Annotated[Path | None, Option(help="GloVe's text file, for a baseline.")] = None,
    shards: Annotated[Path | None, Option(help="The folder of Conceptual Captions.")] = None,
    epochs: Annotated[int | None, Option(help="The same as --set epochs=N.")] = None,
    seed: Annotated[int | None, Option(help="The same as --set seed=N.")] = None,
    setting: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a training setting.")
    ] = None,
    size: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Change one of the network's sizes.")] = None,
    device: options.Device = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Start afresh, renaming any earlier run.")] = False,
    json: options.Json = False,
) -> None:
    """Train a Locator, or resume training, and write a checkpoint folder."""
    from led_env.text import printable
    from led_tasks.evaluation.tables import metrics_table, render
    from led_tasks.training import run
    from led_tasks.training.job import Job
    from led_tasks.training.settings import assignments

    named = {name: value for name, value in (("epochs", epochs), ("seed", seed)) if value is not None}
    stage = run.train(
        Job(
            recipe,
            out,
            data,
            split,
            options.house_ids(houses),
            features=features,
            init=init,
            teacher=teacher,
            network=network,
            preset=preset,
            text_model=text_model,
            caption_model=caption_model,
            glove=glove,
            shards=shards,
            device=device,
            overwrite=overwrite,
            settings=assignments(setting or ()) | named,
            sizes=assignments(size or ()),
        )
    )
    text, held_out = printable(f"wrote {out}: {recipe} on {stage.data}"), stage.details.get("held_out", {})
    if "le" in held_out:
        text += "\n" + render(metrics_table("Held out", {f"epoch {held_out['epoch']}": held_out}))
    options.show({"checkpoint": str(out), "recipe": recipe, "data": stage.data} | stage.details, text, json)
