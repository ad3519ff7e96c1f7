"""The Locator that `LEDObserver-v0` has unless it is given one: it needs no training and no torch."""

import math
from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from led_env.episode import Dialog
from led_env.house import House
from led_env.observers.lexicon import Mention, mentions


def _terms(text: str) -> set[Mention]:
    return {term for found in mentions(text) for term in (found, Mention(found.name))}


@lru_cache(maxsize=16)
def _index(house: House) -> list[Counter[Mention]]:
    return [
        Counter(term for caption in seen for term in _terms(caption.text)) for seen in house.captions or ()
    ]


class OverlapLocator:
    """Hears every round, then guesses the node whose captions share the rarest things with the replies."""

    def scores(self, dialog: Dialog, house: House) -> np.ndarray:
        scores = np.zeros(len(house))
        for term in sorted(_terms(". ".join(dialog[1::2])), key=str):
            counts = np.array([node[term] for node in _index(house)])
            if counts.any():
                scores += np.log1p(counts) * math.log(len(house) / np.count_nonzero(counts))
        return scores

    def act(self, obs: dict[str, Any], house: House) -> int:
        mask = obs["action_mask"]
        return len(mask) - 1 if mask[-1] else int(self.scores(obs["dialog"], house).argmax())
