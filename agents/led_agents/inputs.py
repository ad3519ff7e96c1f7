"""What a network may read about a house. Each part is made on first use, so it pays only for what it reads."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor

from led_agents.features import FeatureSource
from led_agents.features.captions import require_captions
from led_agents.tokens import DialogTokenizer
from led_env import House, InputError
from led_env.data.splits import HOUSES_KEPT

T = TypeVar("T")


class RegionTensors(NamedTuple):
    """`Regions` on the network's device."""

    features: Tensor  # (nodes, regions, width)
    geometry: Tensor  # (nodes, regions, 11)
    mask: Tensor  # (nodes, regions), False for padding


def houses_kept(features: FeatureSource | None) -> int:
    """How many houses' inputs to keep at hand. A large house's detector regions take 280 MB."""
    return HOUSES_KEPT if features is None or features.kind.kind == "captions" else 12


class HouseInputs:
    def __init__(
        self, house: House, tokenizer: DialogTokenizer, features: FeatureSource | None, device: torch.device
    ) -> None:
        self.house, self.device = house, device
        self._tokenizer, self._features = tokenizer, features
        self._derived: dict[Any, Any] = {}

    @cached_property
    def regions(self) -> RegionTensors:
        if self._features is None:
            raise InputError("this network reads regions; set `needs_regions = True` on its class")
        found = self._features.regions(self.house)
        return RegionTensors(
            self.tensor(found.features), self.tensor(found.geometry), self.tensor(found.mask, torch.bool)
        )

    @cached_property
    def caption_tokens(self) -> dict[str, list[int]]:
        """The token ids of each distinct text in `house.captions`."""
        texts = dict.fromkeys(caption.text for captions in require_captions(self.house) for caption in captions)
        # A house's thousands of captions are made of a few hundred words, and BERT reads each by itself.
        words = set(" ".join(texts).split(" "))
        ids = dict(zip(words, self._tokenizer.words(words), strict=True))
        return {text: [token for word in text.split(" ") for token in ids[word]] for text in texts}

    def tensor(self, values: Any, dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.tensor(values, dtype=dtype, device=self.device)

    def derived(self, make: Callable[..., T], *arguments: Any) -> T:
        """`make(self, *arguments)`, worked out once. It must not depend on a network's weights."""
        key = (make, arguments)
        if key not in self._derived:
            self._derived[key] = make(self, *arguments)
        return self._derived[key]
