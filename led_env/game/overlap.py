"""Matching replies with captions by the things that both name. It needs no training and no torch."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from led_env.data.splits import HOUSES_KEPT
from led_env.houses.house import House
from led_env.observers.lexicon import Mention, mentions


def _terms(text: str) -> list[Mention]:
    return list(dict.fromkeys(term for found in mentions(text) for term in (found, Mention(found.name))))


@lru_cache(maxsize=HOUSES_KEPT)
def _weights(house: House) -> dict[Mention, np.ndarray]:
    """For each term, its TF-IDF at each node."""
    counts: dict[Mention, np.ndarray] = {}
    for node, captions in enumerate(house.captions or ()):
        for term in (term for caption in captions for term in _terms(caption.text)):
            if term not in counts:
                counts[term] = np.zeros(len(house))
            counts[term][node] += 1
    return {term: np.log1p(found) * np.log(len(house) / np.count_nonzero(found)) for term, found in counts.items()}


def overlap(house: House, replies: Iterable[str]) -> np.ndarray:
    """A score a node: how many of the house's rarer things its captions share with the replies."""
    weights, said = _weights(house), dict.fromkeys(term for reply in replies for term in _terms(reply))
    return sum((weights[term] for term in said if term in weights), np.zeros(len(house)))


class OverlapLocator:
    """Hears every round, then guesses by `overlap`. `LEDObserver-v0` has it unless given another."""

    def act(self, obs: dict[str, Any], house: House) -> int:
        mask = obs["action_mask"]
        return len(mask) - 1 if mask[-1] else int(overlap(house, obs["dialog"][1::2]).argmax())
