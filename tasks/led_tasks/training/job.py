"""What a user asked `led train` for."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from led_env.data.sources import Data, HouseFilter
from led_env.data.splits import SplitName

_PATHS = ("out", "features", "glove", "shards")


@dataclass(frozen=True)
class Job:
    """The arguments of `led train`. One that would have no effect is refused.

    Attributes:
        recipe: The name of a recipe, such as "quick".
        out: The folder to write the checkpoint to. If it holds an unfinished run, that is resumed.
        data: A data folder or `House`s. The default is generated houses.
        split: A split's name, an episode file or `Episode`s. The default is "train".
        houses: Train only in these houses.
        features: A store of image features. The default is embedded captions.
        init: A checkpoint to start from.
        teacher: A checkpoint to distil from, for a recipe whose `distil` setting is above 0.
        network: Your own `Network`, as a class or as "my_module:MyNetwork".
        preset: LED-Bert's size: "base", "compact" or "tiny".
        text_model: The Hugging Face BERT that reads dialogs.
        caption_model: The sentence encoder that embeds captions, or "hashed-words".
        glove: GloVe's text file, for a baseline.
        shards: The folder of Conceptual Captions.
        device: "cpu" or "cuda". The default is CUDA if there is a GPU.
        overwrite: Start anew, after moving an earlier run in `out` to `<out>.previous-N`.
        settings: Changes to the recipe's `Settings`.
        sizes: Changes to the network's config.
    """

    recipe: str
    out: Path
    data: Data = None
    split: SplitName | None = None
    houses: HouseFilter = None
    features: Path | None = None
    init: Path | str | None = None
    teacher: Path | str | None = None
    network: str | type | None = None
    preset: str | None = None
    text_model: str | None = None
    caption_model: str | None = None
    glove: Path | None = None
    shards: Path | None = None
    device: str | None = None
    overwrite: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    sizes: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in _PATHS:
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(path).expanduser())

    def given(self, *names: str) -> dict[str, Any]:
        """Those of the named arguments that were given."""
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}
