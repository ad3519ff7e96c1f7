"""`led eval` and `led score`."""

from pathlib import Path
from typing import Any

from click import FloatRange, argument, command, option

from led_tasks.cli import options


@command("eval")
@option("--locator", multiple=True, required=True, help=f"{options.LOCATOR_HELP} Repeat it to compare with the first.")
@options.data
@option("--split", multiple=True, default=["valUnseen"], help=f"{options.SPLIT_HELP} May be repeated.")
@options.houses
@options.output("--predictions", "Write the guesses in the test server's format.")
@options.output("--results", "Write a line of JSON for each episode.")
@options.output("--report", "Write a web page, with every episode's replay.")
@options.output("--stopping-plot", "Plot error against rounds heard, for stopping rules.")
@option("--per-round", is_flag=True, help="Also give the figures after each round.")
@option("--early", is_flag=True, help="Let the Locator guess before the dialog ends.")
@option("--stop-within", type=FloatRange(min=0), help="Guess early, once the expected error is so many metres.")
@option("--known-floor", is_flag=True, help="The easier protocol: give the true floor.")
@option("--shortlist", metavar="LOCATOR", help="Score only the nodes that this Locator finds likeliest.")
@option("--shortlist-size", type=options.COUNT, default=16, help="How many of those.")
@options.features
@options.meshes
@options.device
@options.precision
@option("--compile", is_flag=True, help="Use torch.compile and CUDA graphs: slow to start, then faster.")
@options.seed
@option("--format", default="text", help="text, markdown or latex.")
@options.as_json
def evaluate(
    locator: tuple[str, ...],
    data: str,
    split: tuple[str, ...],
    houses: list[str] | None,
    early: bool,
    stop_within: float | None,
    known_floor: bool,
    shortlist: str | None,
    shortlist_size: int,
    features: Path | None,
    meshes: Path | None,
    device: str | None,
    precision: str,
    compile: bool,
    seed: int,
    format: str,
    as_json: bool,
    **asked: Any,
) -> None:
    """Evaluate Locators by the paper's protocol."""
    from led_agents import load_locator
    from led_env import InputError, load_split
    from led_env.errors import choose
    from led_tasks.evaluation.comparison import Extras, compare, describe, rewired
    from led_tasks.evaluation.tables import FORMATS
    from led_tasks.processes import join

    choose("format", format, FORMATS)
    splits = [load_split(data, name, houses) for name in dict.fromkeys(split)]
    extras = Extras(**asked)
    if len(locator) * len(splits) > 1 and (
        extras.predictions or extras.results or extras.report or extras.stopping_plot
    ):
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
    figures = compare(locators, splits, early or stop_within is not None, known_floor, extras)
    options.show(figures["rows"][0] if len(figures["rows"]) == 1 else figures, describe(figures, format), as_json)


@command()
@argument("predictions", type=Path)
@options.data
@options.split()
@options.houses
@options.as_json
def score(predictions: Path, data: str, split: str, houses: list[str] | None, as_json: bool) -> None:
    """Score a file of predictions, as the official evaluator does.

    PREDICTIONS holds {episodeId: {"viewpoint": id}}.
    """
    from led_env import load_split
    from led_env.text import printable
    from led_tasks.evaluation.metrics import summarize
    from led_tasks.evaluation.predictions import score_predictions
    from led_tasks.evaluation.tables import metrics_table, render

    loaded = load_split(data, split, houses)
    figures = summarize(score_predictions(predictions, loaded))
    title = printable(f"{loaded.name} of {loaded.data}")
    table = render(metrics_table("Predictions", {predictions.name: figures}))
    options.show({"data": loaded.data, "split": loaded.name} | figures, f"{title}\n{table}", as_json)
