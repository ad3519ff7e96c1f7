"""The recipes of `led train`: each is a network, an objective and settings."""

from dataclasses import dataclass, field
from typing import Any, Literal

from led_agents.decoding import Decoding
from led_tasks.training.settings import Settings

ObjectiveName = Literal["nothing", "captions", "paths", "dialogs"]

# On the held-out houses this keeps nearly all exact hits, and has fewer far misses than the likeliest node.
HEDGED = Decoding(exact=1.0, near=0.5, per_metre=0.05)


@dataclass(frozen=True)
class Recipe:
    """What `led train` does unless the user changes it.

    Attributes:
        network: A name in `led_agents.networks.NETWORKS`.
        settings: How to train.
        options: Values for the network's `Options`.
        sizes: Values for the network's `Config`.
        objective: What to train on.
        decoding: How the checkpoint turns probabilities into a guess.
        data: The data to use if the user names none.
        teacher: The recipe to train first, if `settings.distil` is above 0 and the user gives no teacher.
        half: Store 16-bit weights.
        names_text_model: Store the name of the frozen text model instead of its layers.
    """

    network: str
    settings: Settings
    options: dict[str, Any] = field(default_factory=dict)
    sizes: dict[str, Any] = field(default_factory=dict)
    objective: ObjectiveName = "dialogs"
    decoding: Decoding = field(default_factory=Decoding)
    data: str = "builtin"
    teacher: str = "quick"
    half: bool = False
    names_text_model: bool = False


def _pretraining(objective: ObjectiveName, settings: Settings) -> Recipe:
    return Recipe("led-bert", settings, {"pretraining_heads": True}, objective=objective)


def _baseline(network: str, batch_size: int = 6) -> Recipe:
    settings = Settings(epochs=40, patience=10, batch_size=batch_size, learning_rate=1e-4, final_rate=1.0, warmup=0.01)
    return Recipe(network, settings)


def _matching(epochs: int, goal_epochs: int, **others: Any) -> Settings:
    return Settings(
        epochs=epochs,
        goal_epochs=goal_epochs,
        learning_rate=3e-3,
        warmup=0.04,
        weight_decay=0.05,
        target_metres=0.5,
        every_round=True,
        precision="no",
        **others,
    )


RECIPES = {
    "quick": Recipe("matcher", _matching(epochs=5, goal_epochs=2), sizes={"text_layers": 2}, decoding=HEDGED),
    "best": Recipe(
        "matcher",
        _matching(epochs=4, goal_epochs=0, goal_share=0.5, simulated_share=1.0, refit_epochs=1),
        sizes={
            "members": ("words",) * 4,
            "width": 60,
            "labels": True,
            "negation": True,
            "guess_headings": True,
        },
        decoding=HEDGED,
    ),
    "led-bert-compact": Recipe(
        "led-bert",
        Settings(
            epochs=4,
            passes=4,
            refit_epochs=1,
            learning_rate=2e-3,
            negatives=15,
            target_metres=0.5,
            distil=0.8,
            elsewhere=0.5,
        ),
        options={"preset": "compact"},
        decoding=HEDGED,
        teacher="best",
    ),
    # The two Locators that ship.
    "general": Recipe(
        "matcher",
        _matching(epochs=1, goal_epochs=0, temperature=0.9),
        sizes={
            "text_layers": 2,
            "members": ("words", "words"),
            "match_width": 160,
            "negation": True,
            "guess_headings": True,
        },
        decoding=HEDGED,
        data="generated",
        half=True,
        names_text_model=True,
    ),
    "demo": Recipe(
        "led-bert",
        Settings(epochs=6, batch_size=16, learning_rate=2e-3, negatives=15, target_metres=0.5),
        options={"preset": "tiny"},
        decoding=HEDGED,
        half=True,
    ),
    # The paper's four stages. It gives no settings, so these are ViLBERT's and VLN-BERT's.
    "led-bert-text": _pretraining("nothing", Settings()),
    "led-bert-captions": _pretraining(
        "captions", Settings(epochs=10, batch_size=64, batches_per_step=8, warmup=0.1, pretrained_rate=0.1)
    ),
    "led-bert-paths": _pretraining(
        "paths", Settings(epochs=50, batches_per_step=8, learning_rate=4e-5, warmup=0.08, final_rate=0.875)
    ),
    "led-bert": Recipe(
        "led-bert",
        Settings(
            epochs=20, patience=5, batch_size=1, batches_per_step=64, learning_rate=4e-5, warmup=0.2, final_rate=0.5
        ),
    ),
    **{network: _baseline(network) for network in ("late-fusion", "attention", "history-attention", "gcn")},
    "lingunet": _baseline("lingunet", batch_size=8),
}
