"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Data = Annotated[
    str,
    Option(
        "--data", envvar="LED_DATA", metavar="FOLDER", help="The data folder, or 'builtin' for the generated houses."
    ),
]
SPLIT_HELP = "train, valSeen, valUnseen, test, or an episode file."
Split = Annotated[str, Option("--split", metavar="SPLIT", help=SPLIT_HELP)]
Houses = Annotated[list[str] | None, Option("--houses", metavar="IDS", help="Only these houses, separated by commas.")]
LOCATOR_HELP = "random, center, demo, a checkpoint folder, or my_module:MyLocator."
Locator = Annotated[str, Option("--locator", metavar="LOCATOR", help=LOCATOR_HELP)]
Features = Annotated[Path | None, Option("--features", help="A store of image features.")]
Device = Annotated[str | None, Option("--device", help="cpu or cuda. The default is cuda if there is one.")]
Seed = Annotated[int, Option("--seed", min=0, help="Fixes every random choice.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Skyboxes = Annotated[Path | None, Option("--skyboxes", help="Holds <house>/matterport_skybox_images/.")]
Meshes = Annotated[Path | None, Option("--meshes", help="Holds <house>/<house>.glb.")]
Out = Annotated[Path, Option("--out", help="The folder to write.")]


def house_ids(given: list[str] | None) -> list[str] | None:
    return [name.strip() for names in given for name in names.split(",")] if given else None


def camera(skyboxes: Path | None, meshes: Path | None, **lens: Any) -> Any:
    from led_env.cameras import HabitatCamera, SkyboxCamera

    return SkyboxCamera(skyboxes, **lens) if skyboxes else HabitatCamera(meshes, **lens) if meshes else None


def show(figures: object, text: str, as_json: bool) -> None:
    from led_tasks.console import is_main_process

    if is_main_process():
        print(json.dumps(figures, allow_nan=False) if as_json else text)
