"""The recipes of `led train`: where each starts, what it learns from, and its settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from led_agents.decoding import Decoding
from led_agents.features import FeatureKind
from led_tasks.training.settings import Settings
from led_tasks.training.starting import (
    Materials,
    Start,
    from_words,
    ledbert,
    matcher,
    node_features,
    published_features,
    shard_features,
)

# On the held-out houses this keeps nearly all exact hits, and has fewer far misses than the likeliest node.
HEDGED = Decoding(exact=1.0, near=0.5, per_metre=0.05)


@dataclass(frozen=True)
class Recipe:
    start: Start
    settings: Settings
    objective: Literal["nothing", "captions", "paths", "dialogs"] = "dialogs"
    features: Callable[[Materials], FeatureKind] = node_features
    decoding: Decoding = field(default_factory=Decoding)
    half: bool = False  # save 16-bit weights


def _stage(objective: Literal["nothing", "captions", "paths"], features: Callable, settings: Settings) -> Recipe:
    return Recipe(ledbert("base", features, heads=True), settings, objective, features)


def _baseline(network: str, batch_size: int = 6) -> Recipe:
    settings = Settings(epochs=40, patience=10, batch_size=batch_size, learning_rate=1e-4, final_rate=1.0, warmup=0.01)
    return Recipe(from_words(network), settings)


def _matching(epochs: int, goal_epochs: int) -> Settings:
    return Settings(
        epochs=epochs,
        goal_epochs=goal_epochs,
        learning_rate=3e-3,
        warmup=0.04,
        weight_decay=0.05,
        target_metres=0.5,
        every_round=True,
        precision="no",
    )


RECIPES = {
    "quick": Recipe(matcher(text_layers=2), _matching(epochs=5, goal_epochs=2), decoding=HEDGED),
    "best": Recipe(
        matcher(members=("captions", "words", "captions", "words", "captions")),
        _matching(epochs=5, goal_epochs=2),
        decoding=Decoding(exact=1.0, near=1.0, per_metre=0.05),
    ),
    "led-bert-compact": Recipe(
        ledbert("compact", node_features),
        Settings(
            epochs=19, goal_epochs=1, learning_rate=1e-3, negatives=15, target_metres=0.5, distil=0.8, elsewhere=0.6
        ),
    ),
    "demo": Recipe(
        ledbert("tiny", node_features),
        Settings(epochs=6, batch_size=16, learning_rate=2e-3, negatives=15, target_metres=0.5),
        decoding=HEDGED,
        half=True,
    ),
    # The paper's four stages. It gives no settings, so these are ViLBERT's and VLN-BERT's.
    "led-bert-text": _stage("nothing", published_features, Settings()),
    "led-bert-captions": _stage(
        "captions",
        shard_features,
        Settings(epochs=10, batch_size=64, batches_per_step=8, warmup=0.1, pretrained_rate=0.1),
    ),
    "led-bert-paths": _stage(
        "paths",
        node_features,
        Settings(epochs=50, batches_per_step=8, learning_rate=4e-5, warmup=0.08, final_rate=0.875),
    ),
    "led-bert": Recipe(
        ledbert("base", node_features),
        Settings(
            epochs=20, patience=5, batch_size=1, batches_per_step=64, learning_rate=4e-5, warmup=0.2, final_rate=0.5
        ),
    ),
    **{network: _baseline(network) for network in ("late-fusion", "attention", "history-attention", "gcn")},
    "lingunet": _baseline("lingunet", batch_size=8),
}
