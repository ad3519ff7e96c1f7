"""Options that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path

import click
from click import option
from click.core import ParameterSource

from led_tasks.cli.paths import OutputFile

LOCATOR_HELP = (
    "general, demo, random, center, a checkpoint folder, hf://owner/name, openai://MODEL or my_module:MyLocator."
)
DEFAULT_LOCATOR = "general"
SPLIT_HELP = "train, valSeen, valUnseen, test, or an episode file."
CHOSEN_HOUSES = "only the episodes in the chosen houses"
COUNT = click.IntRange(min=1)


def _house_ids(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return [name.strip() for names in given for name in names.split(",") if name.strip()] if given else None


def _writable(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    from led_env.files import require_writable

    if str(path) == "-":
        raise click.BadParameter("for standard output, give /dev/stdout")
    if path:
        require_writable(path)
    return path


def split(default: str = "valUnseen") -> Callable:
    return option("--split", default=default, metavar="SPLIT", help=SPLIT_HELP)


def output(name: str, help: str) -> Callable:
    """A file to write. Before the command runs, it is checked to be writable and to be no input or other output."""
    return option(name, type=OutputFile(), metavar="FILE", callback=_writable, help=help)


def given(flag: str) -> bool:
    """Whether the running command's option `flag`, such as "--seed", is on the command line."""
    context = click.get_current_context()
    (name,) = [parameter.name for parameter in context.command.params if flag in parameter.opts]
    return context.get_parameter_source(str(name)) is ParameterSource.COMMANDLINE


def refuse_unused(*flags: str, when: str) -> None:
    """Refuse those of `flags` that were given. `when` ends the sentence: "--x has no effect without --y"."""
    from led_env.errors import refuse_without_effect

    refuse_without_effect([flag for flag in flags if given(flag)], when)


data = option(
    "--data",
    default="builtin",
    envvar="LED_DATA",
    metavar="FOLDER",
    help="The data folder, 'builtin' for the built-in houses, or 'generated' for those that `general` learned from.",
)
houses = option(
    "--houses", multiple=True, metavar="IDS", callback=_house_ids, help="Only these houses, separated by commas."
)
network = option("--network", metavar="MODULE:CLASS", help="Your own network, if the checkpoint was trained with one.")
features = option("--features", type=Path, help="A store of image features.")
device = option("--device", help="cpu or cuda. The default is cuda if there is one.")
precision = option(
    "--precision", default="auto", help="The Locator's arithmetic: auto, fp32, fp16, bf16, or int8 (CPU only)."
)
shortlist = option(
    "--shortlist", metavar="LOCATOR", help="Choose only among the nodes that this Locator finds likeliest."
)
shortlist_size = option("--shortlist-size", type=COUNT, default=16, help="The number of nodes on the shortlist.")
prompt = option(
    "--prompt", type=Path, metavar="FILE", help="A language model's prompt, with {places}, {dialog} and {rule}."
)
caption_budget = option(
    "--caption-budget", type=click.IntRange(min=0), help="The most characters of captions in a language model's prompt."
)
seed = option("--seed", type=click.IntRange(min=0), default=0, help="Fixes every random choice.")
as_json = option("--json", "as_json", is_flag=True, help="Print one JSON object.")
meshes = option("--meshes", type=Path, help="The folder that holds <house>/<house>.glb.")
out = option("--out", type=Path, required=True, help="The folder to write.")


def show(figures: object, text: str, as_json: bool) -> None:
    from led_tasks.console import is_main_process

    if is_main_process():
        print(json.dumps(figures, allow_nan=False) if as_json else text)
