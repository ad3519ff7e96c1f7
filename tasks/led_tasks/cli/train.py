"""`led train`."""

from pathlib import Path
from typing import Any

from click import IntRange, argument, command, option

from led_tasks.cli import options


@command()
@argument("recipe")
@options.out
@options.data
@options.split("train")
@options.houses
@options.features
@option("--init", metavar="CHECKPOINT", help="Start from this checkpoint.")
@option("--teacher", metavar="CHECKPOINT", help="A checkpoint to distil from.")
@option("--network", help="Train your own network, my_module:MyNetwork.")
@option("--preset", help="LED-Bert's size: base, compact or tiny.")
@option("--text-model", help="The Hugging Face BERT that reads dialogs.")
@option("--caption-model", help="The encoder of captions, or hashed-words.")
@option("--glove", type=Path, help="GloVe's text file, for a baseline.")
@option("--shards", type=Path, help="The folder of Conceptual Captions.")
@option("--epochs", type=options.COUNT, help="The same as --set epochs=N.")
@option("--seed", type=IntRange(min=0), help="The same as --set seed=N.")
@option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Change a training setting.")
@option("--size", "sizes", multiple=True, metavar="NAME=VALUE", help="Change one of the network's sizes.")
@options.device
@option("--overwrite", is_flag=True, help="Start anew, after moving any earlier run to OUT.previous-N.")
@options.as_json
def train(
    recipe: str,
    data: str,
    split: str,
    out: Path,
    epochs: int | None,
    seed: int | None,
    settings: tuple[str, ...],
    sizes: tuple[str, ...],
    as_json: bool,
    **job: Any,
) -> None:
    """Train a Locator, or resume training, and write a checkpoint folder.

    RECIPE is quick, best, led-bert-compact, general or demo; one of the paper's stages: led-bert-text,
    led-bert-captions, led-bert-paths or led-bert; or one of its baselines: late-fusion, attention, history-attention,
    gcn or lingunet.
    """
    from led_env.errors import InputError, choose
    from led_env.text import printable
    from led_tasks.evaluation.tables import metrics_table, render
    from led_tasks.training import run
    from led_tasks.training.job import Job
    from led_tasks.training.recipes import RECIPES
    from led_tasks.training.settings import assignments

    changes = assignments(settings)
    for name, value in (("epochs", epochs), ("seed", seed)):
        if value is not None and str(changes.setdefault(name, value)) != str(value):
            raise InputError(f"--{name} and --set {name} differ; give one of them")
    # LED_DATA applies only to the recipes that would otherwise train in the built-in houses.
    chosen = choose("recipe", recipe, RECIPES)
    takes_data = options.given("--data") or (chosen.objective in ("dialogs", "paths") and chosen.data == "builtin")
    job |= {"data": data if takes_data else None, "split": split if options.given("--split") else None}
    step = run.train(Job(recipe, out, settings=changes, sizes=assignments(sizes), **job))
    text, held_out = printable(f"wrote {out}: {recipe} on {step.data}"), step.details.get("held_out", {})
    if "le" in held_out:
        text += "\n" + render(metrics_table("Held out", {f"epoch {held_out['epoch']}": held_out}))
    options.show({"checkpoint": str(out), "recipe": recipe, "data": step.data} | step.details, text, as_json)
