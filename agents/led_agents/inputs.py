"""What a network may read about a house."""

import weakref
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from led_agents.features import FeatureSource, FeatureStore
from led_agents.features.captions import CaptionFeatures, caption_kind, require_captions
from led_agents.pretrained import MINILM
from led_agents.tokens import DialogTokenizer
from led_env import House, InputError
from led_env.files import PathLike
from led_env.houses.cache import HouseCache

T = TypeVar("T")
_CPU_BYTES = 4 << 30
_GPU_SHARE = 4
_BLOCK_NODES = 500


class RegionTensors(NamedTuple):
    """The features of a house's nodes, on a device."""

    features: Tensor  # (nodes, regions, width)
    geometry: Tensor  # (nodes, regions, 11)
    mask: Tensor  # (nodes, regions), False for padding


def device_budget(device: torch.device) -> int:
    """How many bytes of houses' tensors to keep on a device. All of Matterport's detector regions take 4.6 GB."""
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory // _GPU_SHARE
    return _CPU_BYTES


@cache
def _cache_on(device: torch.device) -> HouseCache:
    return HouseCache(device_budget(device))


def open_features(store: PathLike | None = None, caption_model: str = MINILM, device: Any = "cpu") -> FeatureSource:
    """Node features: those in the folder `store`, or else the houses' captions, embedded on first use.

    `caption_model` is a sentence encoder on the Hugging Face Hub, or "hashed-words", which needs no download.
    """
    return FeatureStore(store) if store else CaptionFeatures(caption_kind(caption_model), device)


class HouseInputs:
    """A house as tensors. Each part is made on first use, and then shared by the whole process.

    Args:
        house: The house.
        tokenizer: Needed only for `caption_tokens`.
        features: From `open_features`. Needed only for `regions` and `caption_vectors`.
        device: Where the tensors are.
    """

    def __init__(
        self,
        house: House,
        tokenizer: DialogTokenizer | None = None,
        features: FeatureSource | None = None,
        device: str | torch.device = "cpu",
    ) -> None:
        self.house, self.device = house, torch.device(device)
        self._tokenizer, self._features = tokenizer, features
        # Captions' features follow from their kind. A store's files may differ from another's of the same kind.
        self._features_key: Hashable = None
        if features is not None:
            self._features_key = features.kind if isinstance(features, CaptionFeatures) else weakref.ref(features)

    @property
    def tokenizer(self) -> DialogTokenizer:
        if self._tokenizer is None:
            raise InputError("these inputs have no tokenizer; pass one to HouseInputs")
        return self._tokenizer

    @property
    def features(self) -> FeatureSource:
        if self._features is None:
            raise InputError("these inputs have no features; pass some, or set `needs_regions = True` on the network")
        return self._features

    @property
    def regions(self) -> RegionTensors:
        """Each node's regions: a vector and 11 numbers of geometry for each caption, view or detection."""
        return self._kept((RegionTensors, self._features_key), self._regions)

    @property
    def caption_tokens(self) -> dict[str, list[int]]:
        """The token ids of each distinct text in `house.captions`, in the order of first appearance."""
        return self.derived(_caption_tokens)

    @property
    def caption_vectors(self) -> Tensor:
        """The embedding of each text of `caption_tokens`, (texts, width)."""
        return self.derived(_caption_vectors)

    def tensor(self, values: Any, dtype: torch.dtype = torch.float32) -> Tensor:
        """`values` on this device."""
        return torch.tensor(values, dtype=dtype, device=self.device)

    def derived(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """`make(self, *arguments)`, computed once. It must not depend on a network's weights."""
        key = make, arguments, self._features_key, None if self._tokenizer is None else self._tokenizer.fingerprint
        return self._kept(key, lambda: make(self, *arguments))

    def _kept(self, key: Hashable, make: Callable[[], T]) -> T:
        return _cache_on(self.device).get(self.house, key, make)

    def _regions(self) -> RegionTensors:
        found = self.features.regions(self.house)
        return RegionTensors(
            self.tensor(found.features), self.tensor(found.geometry), self.tensor(found.mask, torch.bool)
        )


def _caption_tokens(inputs: HouseInputs) -> dict[str, list[int]]:
    texts = dict.fromkeys(caption.text for captions in require_captions(inputs.house) for caption in captions)
    # A house's thousands of captions are made of a few hundred words, and BERT reads each word by itself.
    words = set(" ".join(texts).split(" "))
    ids = dict(zip(words, inputs.tokenizer.words(words), strict=True))
    return {text: [token for word in text.split(" ") for token in ids[word]] for text in texts}


def _caption_vectors(inputs: HouseInputs) -> Tensor:
    house, vectors = inputs.house, dict[str, np.ndarray]()
    captions = require_captions(house)
    for start in range(0, len(house), _BLOCK_NODES):  # all the regions of a large house would take gigabytes
        nodes = range(start, min(start + _BLOCK_NODES, len(house)))
        for node, rows in zip(nodes, inputs.features.regions(house, nodes).features, strict=True):
            for caption, row in zip(captions[node], rows, strict=False):
                if caption.text not in vectors:
                    vectors[caption.text] = row.copy()
    return inputs.tensor(np.stack(list(vectors.values())))
