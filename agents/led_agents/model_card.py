"""The model card that goes beside a checkpoint's weights, in the form that the Hugging Face Hub shows."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath

from led_agents.features import FeatureKind
from led_agents.lineage import LineageStep
from led_env import __version__
from led_env.text import printable

_GENERATED = "It was trained only on houses and dialogs that led-env generates, so no dataset's terms apply to it."
_TERMS = (
    "The terms of its training data apply to it. WAY, R2R, REVERIE and the captions of their houses derive from "
    "Matterport3D, whose [terms](http://kaldir.vc.in.tum.de/matterport/MP_TOS.pdf) allow non-commercial academic use "
    "only, and also cover models trained on them."
)


def model_card(network: str, own_network: bool, features: FeatureKind | None, lineage: Sequence[LineageStep]) -> str:
    """Markdown that names the data, terms, figures and package version, and no path of this machine."""
    named = " --network MODULE:CLASS" if own_network else ""
    stored = " --features STORE" if features and features.kind != "captions" else ""
    reads = (
        f"It reads {features.kind} encoded by {_text(features.model)}." if features else "It needs no feature model."
    )
    steps = [f"{number}. {_describe(step)}" for number, step in enumerate(lineage, start=1)]
    paragraphs = [
        "---\nlibrary_name: led-env\ntags:\n- localization-via-embodied-dialog\n---",
        f"# A Locator: {_text(network)}",
        f"Given a dialog and a building's graph, it gives one probability per node. {reads} "
        f"It was written by led-env {__version__}.",
        f"```sh\nled eval --data DATA --locator THIS_FOLDER{named}{stored}\n```",
        "## Data and figures",
        "\n".join(steps) or "It is untrained.",
        "## Terms",
        (_GENERATED if all(step.generated for step in lineage) else _TERMS)
        + " Any pretrained model inside it keeps its own licence.",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _describe(step: LineageStep) -> str:
    details, figures = step.details, step.details.get("held_out", {})
    sentences = [f"Recipe {_text(step.recipe)}, on {' of '.join(map(_text, step.data.split(' of ', 1)))}."]
    if "episodes" in details:
        sentences.append(
            f"It had {details['episodes']} episodes, of which {details.get('simulated', 0)} were simulated."
        )
    if step.houses:
        sentences.append(f"It used {len(step.houses)} houses, which config.json lists.")
    if "text_model" in details:
        sentences.append(f"Its text layers came from {_text(details['text_model'])}.")
    if "le" in figures:
        sentences.append(
            f"On {figures['episodes']} held-out episodes, which also chose the epoch, the mean error was "
            f"{figures['le']:.2f} m, with {figures['acc@0m']:.1%} at the exact node and {figures['acc@5m']:.1%} "
            "within 5 m."
        )
    return " ".join(sentences)


def without_folders(name: str) -> str:
    """`name`, or its last part if it is an absolute path, on any platform."""
    path = PureWindowsPath(name)
    return path.name if path.anchor or name.startswith("~") else name


def _text(name: str) -> str:
    return re.sub(r"([\\`*_<>\[\]|&])", r"\\\1", printable(without_folders(name)))
