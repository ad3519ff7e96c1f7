"""Captions as regions. Each is embedded on first use, and cached by house, model and precision."""

from __future__ import annotations

import hashlib
import json
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from led_agents.features.regions import FeatureKind, Panorama, Regions, geometry
from led_agents.features.sentences import embed, embeds_in_int8, load_encoder
from led_agents.pretrained import MINILM, fingerprint
from led_agents.tokens import well_formed
from led_env import House, InputError
from led_env.files import atomic, cache_folder
from led_env.houses.cache import SHARED
from led_env.houses.scenery import Captions

HASHED = FeatureKind("captions", "hashed-words", 96)
_CACHE_VERSION = 2
_KNOWN_TEXTS = 150_000


def require_captions(house: House) -> Captions:
    if house.captions is None:
        raise InputError(
            f"house {house.id} has no captions; add observations_list/{house.id}.json to the data "
            "(`led data download`), or give each node of your graph `captions`"
        )
    return house.captions


def caption_kind(model: str = MINILM) -> FeatureKind:
    """The kind of features that `model`, a sentence encoder or "hashed-words", makes."""
    if model == HASHED.model:
        return HASHED
    encoder = load_encoder(model, int8=False)[0]
    return FeatureKind("captions", model, encoder.config.hidden_size, fingerprint(encoder))


class CaptionFeatures:
    """A `FeatureSource` whose regions are a house's captions, embedded by the model that `kind` names."""

    def __init__(self, kind: FeatureKind, device: Any = "cpu") -> None:
        self.kind, self.device = kind, device
        self._known: dict[str, np.ndarray] = {}  # houses share many captions
        self._checked = False
        self._int8 = embeds_in_int8(kind.model, device)

    def regions(self, house: House, nodes: Sequence[int] | None = None, classes: bool = False) -> Regions:
        vectors = SHARED.get(house, (CaptionFeatures, self.kind, self._int8), lambda: self._house_vectors(house))
        captions, panoramas = require_captions(house), []
        for node in range(len(house)) if nodes is None else nodes:
            texts, headings, elevations = zip(*captions[node], strict=True) if captions[node] else ((), (), ())
            features = np.array([vectors[text] for text in texts], dtype=np.float32).reshape(-1, self.kind.width)
            panoramas.append(Panorama(features, geometry(headings, elevations)))
        return Regions.of(panoramas)

    def _house_vectors(self, house: House) -> dict[str, np.ndarray]:
        texts = sorted({caption.text for captions in require_captions(house) for caption in captions})
        if self.kind.model == HASHED.model:
            return {text: hashed(text, self.kind.width) for text in texts}
        made_by = self.kind.fingerprint + ("" if self._int8 else " in float32")
        key = hashlib.sha256(json.dumps([_CACHE_VERSION, made_by, texts]).encode()).hexdigest()
        path = cache_folder() / "captions" / f"{key}.safetensors"
        try:
            vectors = load_file(path)["vectors"]
        except (OSError, SafetensorError):
            self._embed([text for text in texts if text not in self._known])
            vectors = np.array([self._known[text] for text in texts])
            with suppress(OSError), atomic(path) as scratch:  # a cache that cannot be written only costs time
                scratch.write_bytes(save({"vectors": vectors}))
        if len(self._known) > _KNOWN_TEXTS:
            self._known.clear()
        found = dict(zip(texts, vectors, strict=True))
        self._known |= found
        return found

    def _embed(self, texts: list[str]) -> None:
        if not self._checked and not caption_kind(self.kind.model).fits(self.kind):
            raise InputError(f"{self.kind.model} has other weights than when this checkpoint was trained; train again")
        self._checked = True
        self._known |= dict(zip(texts, embed(self.kind.model, texts, self.device), strict=True))


@lru_cache(maxsize=1 << 14)
def word_vector(word: str, width: int) -> np.ndarray:
    """A fixed random direction for a word."""
    return np.random.RandomState(zlib.crc32(word.encode())).standard_normal(width).astype(np.float32) / width**0.5


def hashed(text: str, width: int) -> np.ndarray:
    """A bag of words, for when nothing may be downloaded. Words of one or two letters are left out."""
    words = re.findall(r"\w{3,}", well_formed(text).lower())
    return sum((word_vector(word, width) for word in words), np.zeros(width, np.float32)) / max(len(words), 1) ** 0.5
