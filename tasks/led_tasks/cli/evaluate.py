"""`led eval` and `led score`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from click import FloatRange, argument, command, option

from led_tasks.cli import options

workers = option("--workers", type=options.COUNT, default=1, help="Play this many episodes at once, for slow agents.")
allow_seen_houses = option(
    "--allow-seen-houses", is_flag=True, help="Accept, and label, a Locator trained in houses of valUnseen or test."
)
format = option("--format", default="text", help="text, markdown, latex, csv or json.")
by = option("--by", multiple=True, help="Also by room, floor, house, rounds, length or moved. May be repeated.")


@command("eval")
@option(
    "--locator",
    "names",
    multiple=True,
    default=[options.DEFAULT_LOCATOR],
    help=f"{options.LOCATOR_HELP} Repeat it to compare with the first.",
)
@options.data
@option("--split", multiple=True, default=["valUnseen"], help=f"{options.SPLIT_HELP} May be repeated.")
@options.houses
@options.output("--predictions", "Write the guesses in the test server's format.")
@options.output("--results", "Write one line of JSON per episode. The same command resumes an interrupted run.")
@options.output("--report", "Write a web page for studying every episode.")
@options.output("--stopping-plot", "Plot error against rounds heard, for stopping rules.")
@option("--per-round", is_flag=True, help="Also give the figures after each round.")
@by
@option("--early", is_flag=True, help="Let the Locator guess before the dialog ends.")
@option("--stop-within", type=FloatRange(min=0), help="Guess once the expected error is at most this many metres.")
@option("--known-floor", is_flag=True, help="Give the true floor, which makes the task easier.")
@allow_seen_houses
@options.shortlist
@options.shortlist_size
@options.prompt
@options.caption_budget
@workers
@options.network
@options.features
@options.meshes
@options.device
@options.precision
@option("--compile", is_flag=True, help="Use torch.compile and CUDA graphs: slow to start, then faster.")
@options.seed
@format
@options.as_json
def evaluate(by: tuple[str, ...], format: str, as_json: bool, **values: Any) -> None:
    """Evaluate Locators by the paper's protocol.

    In the name of any output file, {locator} and {split} stand for the names of each run.
    """
    from led_tasks.cli.evaluating import EvalJob
    from led_tasks.cli.locators import LocatorOptions
    from led_tasks.evaluation.comparing import compare

    format = check_layout(by, format, as_json)
    if format == "csv":
        options.refuse_unused("--per-round", when="with --format csv")
    loading = LocatorOptions.taken_from(values)
    job = EvalJob(**values, loading=loading)
    runs = job.run()
    show(compare(runs, by), format, one_row=len(runs) == 1)
    job.write_other_files(runs)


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
    from led_env import InputError, load_split
    from led_env.text import printable
    from led_tasks.evaluation.metrics import summarize
    from led_tasks.evaluation.predictions import score_predictions
    from led_tasks.evaluation.results import read_results
    from led_tasks.evaluation.tables import metrics_table, render

    if predictions.is_file() and read_results(predictions):
        raise InputError(f"{predictions} holds results, not predictions; read it with `led compare`")
    with naming_default_data(data):
        loaded = load_split(data, split, houses)
        figures = summarize(score_predictions(predictions, loaded))
    title = printable(f"{loaded.name} of {loaded.data}") + f"; {options.CHOSEN_HOUSES}" * bool(houses)
    table = render(metrics_table("Predictions", {predictions.name: figures}))
    options.show({"data": loaded.data, "split": loaded.name} | figures, f"{title}\n{table}", as_json)


@contextmanager
def naming_default_data(data: str) -> Iterator[None]:
    """A file that does not fit the built-in houses was most likely made on other data."""
    from led_env import InputError

    try:
        yield
    except InputError as error:
        if data == "builtin" and not options.given("--data") and "built-in" in str(error):
            raise InputError(f"{error}. No --data was given, so the built-in houses were used") from None
        raise


def check_layout(by: Sequence[str], format: str, as_json: bool) -> str:
    """The format to print in. A wrong one is refused before the work."""
    from led_env.errors import choose
    from led_tasks.evaluation.reporting import FORMATS
    from led_tasks.evaluation.slices import SLICES

    for kind in by:
        choose("--by", kind, SLICES)
    choose("format", format, dict.fromkeys([*FORMATS, "json"]))
    if as_json and format != "json":
        options.refuse_unused("--format", when="with --json")
    return "json" if as_json else format


def show(comparison: Any, format: str, one_row: bool = False) -> None:
    from led_tasks.evaluation.reporting import as_json, describe

    if format != "json":
        options.show(None, describe(comparison, format), as_json=False)
        return
    content = as_json(comparison)
    if one_row:
        content = content["rows"][0] | {key: value for key, value in content.items() if key == "slices"}
    options.show(content, "", as_json=True)
