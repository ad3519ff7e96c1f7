"""What a user asked `led train` for."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from led_env.data.splits import Data, HouseFilter, SplitName


@dataclass(frozen=True)
class Job:
    """`settings` changes the recipe's `Settings`, and `sizes` its network's config."""

    recipe: str
    out: Path
    data: Data = None
    split: SplitName = "train"
    houses: HouseFilter = None
    features: Path | None = None
    init: Path | None = None
    teacher: Path | None = None
    network: str | None = None
    preset: str | None = None
    text_model: str | None = None
    caption_model: str | None = None
    glove: Path | None = None
    shards: Path | None = None
    device: str | None = None
    overwrite: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    sizes: dict[str, Any] = field(default_factory=dict)
