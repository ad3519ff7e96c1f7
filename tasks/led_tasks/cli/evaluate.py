"""`led eval` and `led score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from led_tasks.cli import options


def evaluate(
    locator: Annotated[list[str], Option(help=f"{options.LOCATOR_HELP} Repeat it to compare with the first.")],
    data: options.Data = "builtin",
    split: Annotated[
        list[str] | None, Option(help=f"{options.SPLIT_HELP} May be repeated. [default: valUnseen]")
    ] = None,
    houses: options.Houses = None,
    predictions: Annotated[Path | None, Option(help="Write the guesses in the test server's format.")] = None,
    results: Annotated[Path | None, Option(help="Write a line of JSON for each episode.")] = None,
    report: Annotated[Path | None, Option(help="Write a web page, with every episode's replay.")] = None,
    per_round: Annotated[bool, Option("--per-round", help="Also give the figures after each round.")] = False,
    stopping_plot: Annotated[Path | None, Option(help="Plot error against rounds heard, for stopping rules.")] = None,
    early: Annotated[bool, Option("--early", help="Let the Locator guess before the dialog ends.")] = False,
    stop_within: Annotated[float | None, Option(help="Guess early, once the expected error is so many metres.")] = None,
    known_floor: Annotated[bool, Option("--known-floor", help="The easier protocol: give the true floor.")] = False,
    shortlist: Annotated[str | None, Option(help="Score only the nodes that this Locator finds likeliest.")] = None,
    shortlist_size: Annotated[int, Option(min=1, help="How many of those.")] = 16,
    features: options.Features = None,
    meshes: options.Meshes = None,
    device: options.Device = None,
    precision: Annotated[str, Option(help="auto, fp32, fp16 or bf16, for LED-Bert.")] = "auto",
    compile: Annotated[bool, Option("--compile", help="Use torch.compile: slow to start, then faster.")] = False,
    seed: options.Seed = 0,
    format: Annotated[str, Option(help="text, markdown or latex.")] = "text",
    json: options.Json = False,
) -> None:
    """Evaluate Locators by the paper's protocol."""
    from led_agents import load_locator
    from led_env import InputError, load_split
    from led_env.errors import choose
    from led_tasks.evaluation.comparison import Extras, compare, describe, rewired
    from led_tasks.evaluation.tables import FORMATS
    from led_tasks.processes import join

    choose("format", format, FORMATS)
    splits = [load_split(data, name, options.house_ids(houses)) for name in dict.fromkeys(split or ["valUnseen"])]
    if len(locator) * len(splits) > 1 and (predictions or results or report or stopping_plot):
        raise InputError("--predictions, --results, --report and --stopping-plot take one Locator and one split")
    join(device)
    first = load_locator(shortlist, None, device, seed) if shortlist else None
    locators = {
        name: rewired(
            load_locator(name, features, device, seed, precision=precision, compile=compile, meshes=meshes),
            first,
            shortlist_size,
            stop_within,
        )
        for name in locator
    }
    extras = Extras(predictions, results, report, stopping_plot, per_round)
    figures = compare(locators, splits, early or stop_within is not None, known_floor, extras)
    options.show(figures["rows"][0] if len(figures["rows"]) == 1 else figures, describe(figures, format), json)


def score(
    predictions: Annotated[Path, Argument(help='A file of {episodeId: {"viewpoint": id}}.')],
    data: options.Data = "builtin",
    split: options.Split = "valUnseen",
    houses: options.Houses = None,
    json: options.Json = False,
) -> None:
    """Score a file of predictions, as the official evaluator does."""
    from led_env import load_split
    from led_env.text import printable
    from led_tasks.evaluation.metrics import summarize
    from led_tasks.evaluation.predictions import score_predictions
    from led_tasks.evaluation.tables import metrics_table, render

    loaded = load_split(data, split, options.house_ids(houses))
    figures = summarize(score_predictions(predictions, loaded))
    title = printable(f"{loaded.name} of {loaded.data}")
    table = render(metrics_table("Predictions", {predictions.name: figures}))
    options.show({"data": loaded.data, "split": loaded.name} | figures, f"{title}\n{table}", json)
