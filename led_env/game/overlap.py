"""Matching replies with captions by the words that both have. It needs no training and no torch."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from led_env.houses.cache import per_house
from led_env.houses.house import House
from led_env.observers.lexicon import NAMES, Mention, mentions, singular_of, terms
from led_env.observers.phrases import ADJECTIVES, NUMBERS, SMALL_WORDS

# From a negation to the end of its clause: what is named there was not seen.
_DENIED = re.compile(r"\b(no|not|cannot|\w+n['\u2019]t|dont|cant)\b(?![,.!])((?!\bbut\b)[^,.;!?])*", re.IGNORECASE)
# Thai, Lao, Myanmar, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_IGNORED = SMALL_WORDS | ADJECTIVES | NUMBERS.keys() | NAMES.keys() | {"room", "area", "light"}


@lru_cache(maxsize=1 << 16)
def _terms(text: str) -> tuple[Mention, ...]:
    """Known things, with and without their colours, and every other word that carries meaning, in any script."""
    text = _DENIED.sub("", unicodedata.normalize("NFKC", text).casefold())
    found = [term for mention in mentions(text) for term in (mention, Mention(mention.name))]
    for word in terms(text):
        if _UNSPACED.search(word):
            found += [Mention(word[at : at + 2]) for at in range(max(len(word) - 1, 1))]
        elif word not in _IGNORED:
            found.append(Mention(singular_of(word)))
    return tuple(dict.fromkeys(found))


@per_house
def _weights(house: House) -> dict[Mention, tuple[np.ndarray, np.ndarray]]:
    """For each term, the nodes that have it, and its TF-IDF at each."""
    counts: dict[Mention, Counter[int]] = defaultdict(Counter)
    for node, captions in enumerate(house.captions or ()):
        for caption in captions:
            for term in _terms(caption.text):
                counts[term][node] += 1
    return {
        term: (np.array(list(nodes)), np.log1p(list(nodes.values())) * np.log(len(house) / len(nodes)))
        for term, nodes in counts.items()
    }


def overlap(house: House, replies: Iterable[str]) -> np.ndarray:
    """One score per node: how many of the house's rarer words its captions share with the replies.

    Synonyms and negation are understood in English only. Other languages match word for word.
    """
    weights, scores = _weights(house), np.zeros(len(house))
    for term in dict.fromkeys(term for reply in replies for term in _terms(reply)):
        if term in weights:
            nodes, values = weights[term]
            scores[nodes] += values
    return scores


class OverlapLocator:
    """Hears every round, then guesses by `overlap`. It is the default Locator of `LEDObserver-v0`."""

    def act(self, obs: dict[str, Any], house: House) -> int:
        mask = obs["action_mask"]
        return len(mask) - 1 if mask[-1] else int(overlap(house, obs["dialog"][1::2]).argmax())
