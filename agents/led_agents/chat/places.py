"""The nodes of a house, in words."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from led_env import Caption, Dialog, House
from led_env.houses.cache import per_house
from led_env.observers.lexicon import mentions
from led_env.observers.perception import BACKGROUND
from led_env.text import printable

_UNSAID_WEIGHT = 0.1  # of a word that the dialog does not use, against one that it does


def summary(captions: Iterable[Caption], most: int = 6) -> str:
    """The things that captions name most."""
    named = Counter(
        f"{colour} {name}" if colour else name
        for caption in captions
        for name, colour in mentions(caption.text)
        if name not in BACKGROUND
    )
    return ", ".join(phrase for phrase, _ in named.most_common(most))


@per_house
def brief_places(house: House) -> list[str]:
    """One line per node: its floor, and the things that its captions name most."""
    seen = house.captions or [()] * len(house)
    return [f"{node}: floor {house.floors[node]}; {summary(seen[node])}" for node in range(len(house))]


def detailed_places(house: House, nodes: Sequence[int], dialog: Dialog, budget: int | None) -> list[str]:
    """One line for each of `nodes`: its floor, its neighbours among them, and whole captions.

    If the captions have more than `budget` characters in all, the nodes take turns to add their
    most telling caption, while it fits.
    """
    said = _words(" ".join(dialog))
    waiting = {node: _most_telling_first(house, node, said) for node in nodes}
    chosen: dict[int, list[str]] = {node: [] for node in nodes}
    left = math.inf if budget is None else budget
    while waiting:
        for node, texts in list(waiting.items()):
            text = next(texts, None)
            if text is None or (len(text) > left and chosen[node]):
                del waiting[node]
            else:
                chosen[node].append(text)
                left -= len(text)
    lines = []
    for node in nodes:
        near = ", ".join(str(other) for other in sorted(house.neighbours[node]) if other in chosen)
        place = f"{node}: floor {house.floors[node]}" + (f", next to {near}" if near else "")
        lines.append("; ".join([place, *chosen[node]]))
    return lines


@per_house
def caption_characters(house: House) -> int:
    return sum(len(text) for texts in _texts(house) for text in texts)


def _most_telling_first(house: House, node: int, said: frozenset[str]) -> Iterator[str]:
    """A node's captions, each time the one that adds most: rare words, and above all those of the dialog."""
    rarity, texts = _rarity(house), {text: _words(text) for text in _texts(house)[node]}
    unused = {
        word: rarity[word] * (1 if word in said else _UNSAID_WEIGHT) for words in texts.values() for word in words
    }
    while texts:
        best = max(
            texts, key=lambda text: math.fsum(unused.get(word, 0) for word in texts[text]) / math.sqrt(len(text))
        )
        yield best
        for word in texts.pop(best):
            unused.pop(word, None)


@per_house
def _texts(house: House) -> list[tuple[str, ...]]:
    """Each node's distinct captions."""
    seen = house.captions or [()] * len(house)
    return [tuple(dict.fromkeys(printable(caption.text) for caption in captions if caption.text)) for captions in seen]


@per_house
def _rarity(house: House) -> dict[str, float]:
    """Each word's inverse frequency among the nodes."""
    nodes_with = Counter(word for texts in _texts(house) for word in _words(" ".join(texts)))
    return {word: math.log((len(house) + 1) / count) for word, count in nodes_with.items()}


def _words(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in re.findall(r"\w+", text.lower()))
