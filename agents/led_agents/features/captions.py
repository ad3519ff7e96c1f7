"""Captions as regions: each is embedded on first use, and cached by its house's content and the model."""

from __future__ import annotations

import hashlib
import json
import os
import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from led_agents.features.regions import FeatureKind, Panorama, Regions, geometry
from led_agents.int8 import has_int8, use_int8
from led_agents.pretrained import MINILM, fingerprint, load_pretrained
from led_agents.tokens import well_formed
from led_env import House, InputError
from led_env.files import atomic
from led_env.scenery import Captions

HASHED = FeatureKind("captions", "hashed-words", 96)
_CACHE_VERSION = 2
_BATCH_TOKENS = 1536  # small enough to stay in a CPU's cache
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
    encoder = _encoder(model, False)[0]
    return FeatureKind("captions", model, encoder.config.hidden_size, fingerprint(encoder))


class CaptionFeatures:
    def __init__(self, kind: FeatureKind, device: Any = "cpu") -> None:
        self.kind, self.device = kind, device
        self._known: dict[str, np.ndarray] = {}  # houses share many captions
        self._checked = False
        self._vectors: Callable[[House], dict[str, np.ndarray]] = lru_cache(maxsize=128)(self._house_vectors)

    def regions(self, house: House, nodes: Sequence[int] | None = None, classes: bool = False) -> Regions:
        vectors, captions = self._vectors(house), require_captions(house)
        panoramas = []
        for node in range(len(house)) if nodes is None else nodes:
            texts, headings, elevations = zip(*captions[node], strict=True) if captions[node] else ((), (), ())
            features = np.array([vectors[text] for text in texts], dtype=np.float32).reshape(-1, self.kind.width)
            panoramas.append(Panorama(features, geometry(headings, elevations)))
        return Regions.of(panoramas)

    def _house_vectors(self, house: House) -> dict[str, np.ndarray]:
        texts = sorted({caption.text for captions in require_captions(house) for caption in captions})
        if self.kind.model == HASHED.model:
            return {text: hashed(text, self.kind.width) for text in texts}
        key = hashlib.sha256(json.dumps([_CACHE_VERSION, self.kind.fingerprint, texts]).encode()).hexdigest()
        path = Path(os.environ.get("LED_CACHE") or user_cache_path("led-env")) / "captions" / f"{key}.safetensors"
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


@cache
def _encoder(model: str, int8: bool) -> tuple[Any, Any]:
    encoder = load_pretrained("AutoModel", model, dtype="float32").eval()
    if int8:
        use_int8(encoder)
    return encoder, load_pretrained("AutoTokenizer", model)


def embed(model: str, texts: Sequence[str], device: Any = "cpu", exact: bool = False) -> np.ndarray:
    """Mean-pooled unit vectors. Texts of one length go together, so that none is padded.

    Unless `exact`, a CPU runs MiniLM in int8. Other models may round worse, and stay in float32.
    """
    encoder, tokenizer = _encoder(model, model == MINILM and not exact and has_int8(torch.device(device)))
    encoder.to(device)
    ids = tokenizer(list(map(well_formed, texts)), truncation=True)["input_ids"] if texts else []
    lengths = np.array([len(found) for found in ids])
    vectors = np.empty((len(texts), encoder.config.hidden_size), dtype=np.float16)
    budget = _BATCH_TOKENS * (32 if encoder.device.type == "cuda" else 1)
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, min(len(rows), -(-len(rows) * length // budget))):
            with torch.no_grad(), torch.autocast(encoder.device.type, enabled=False):
                states = encoder(torch.tensor([ids[row] for row in batch], device=device)).last_hidden_state
            vectors[batch] = torch.nn.functional.normalize(states.mean(dim=1), dim=-1).cpu().numpy()
    return vectors


@lru_cache(maxsize=1 << 14)
def word_vector(word: str, width: int) -> np.ndarray:
    """A fixed random direction for a word."""
    return np.random.RandomState(zlib.crc32(word.encode())).standard_normal(width).astype(np.float32) / width**0.5


def hashed(text: str, width: int) -> np.ndarray:
    """A bag of words, for when nothing may be downloaded. Words of one or two letters are left out."""
    words = re.findall(r"\w{3,}", well_formed(text).lower())
    return sum((word_vector(word, width) for word in words), np.zeros(width, np.float32)) / max(len(words), 1) ** 0.5
