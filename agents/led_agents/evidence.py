"""Why a Locator finds a node likely: which words of the dialog count for it, and which captions they match."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from led_agents.locators.adapting import as_locator
from led_agents.locators.contract import BaseLocator, as_dialog
from led_env import Dialog, House, InputError
from led_env.houses.cache import per_house

LEAST_WEIGHT = 0.05  # less than this changes a probability by under 5%
LEAST_SHARE = 0.1  # of the weight of a node's best word
_WORD = re.compile(r"\w+(?:['\u2019]\w+)*")
_DIALOGS_PER_BATCH = 64
_LEAST_PROBABILITY = 1e-30  # keeps the logarithm finite where a node is ruled out


class Span(NamedTuple):
    """Where a word stands: `dialog[message][start:end]`."""

    message: int
    start: int
    end: int


class Evidence(msgspec.Struct, frozen=True):
    """One word of a dialog that makes a node more likely.

    Attributes:
        word: The word, in lower case.
        weight: How much it adds to the natural logarithm of the node's probability.
        spans: Each place where the word stands in the dialog.
        caption: The caption that best matches the word, at the node or at a neighbour. It is None
            if no caption matches, as for "upstairs".
        seen_from: The id of the viewpoint that has that caption.
    """

    word: str
    weight: float
    spans: tuple[Span, ...]
    caption: str | None = None
    seen_from: str | None = None


def find_evidence(
    locator: Any, dialog: Sequence[str], house: House, nodes: Sequence[int], top: int = 5, *, first_message: int = 0
) -> list[tuple[Evidence, ...]]:
    """For each of `nodes`, the words that count most for it, strongest first.

    A Locator that can attribute its scores to words needs about one pass over the dialog. Any
    other is run once per distinct word, with that word left out. A Locator that gives no
    probabilities has no evidence.

    Args:
        locator: Any Locator.
        dialog: The messages, with the Locator's first.
        house: The house that the dialog is about.
        nodes: Node indices. They need not be likely ones.
        top: The most words to return per node.
        first_message: The words of earlier messages are not weighed.
    """
    locator, dialog, nodes = as_locator(locator), as_dialog(dialog), [int(node) for node in nodes]
    if not all(0 <= node < len(house) for node in nodes):
        raise InputError(f"the nodes of house {house.id} are 0 to {len(house) - 1}, not {nodes}")
    words = _find_words(dialog, first_message)
    if not (words and nodes):
        return [() for _ in nodes]
    weights = _weigh_by_leaving_out(locator, dialog, house, nodes, list(words.values()))
    found = []
    for node, row in zip(nodes, weights, strict=True):
        least = max(LEAST_WEIGHT, LEAST_SHARE * row.max())
        ranked = sorted(zip(words, row.tolist(), strict=True), key=lambda pair: -pair[1])
        strong = {word: weight for word, weight in ranked[:top] if weight >= least}
        found.append(
            tuple(
                Evidence(word, weight, words[word], *_match_caption(word, list(strong), house, node))
                for word, weight in strong.items()
            )
        )
    return found


def can_attribute(locator: Any, house: House) -> bool:
    """Whether `find_evidence` costs about one pass over a dialog, rather than one pass per word."""
    return False


def without(dialog: Dialog, spans: Sequence[Span]) -> Dialog:
    """The dialog with the words at `spans` left out."""
    messages = list(dialog)
    for message, start, end in sorted(spans, reverse=True):
        messages[message] = messages[message][:start] + messages[message][end:].removeprefix(" ")
    return tuple(messages)


def _find_words(dialog: Dialog, first_message: int) -> dict[str, tuple[Span, ...]]:
    """A repeated word is weighed once, since leaving out one of its copies would change little."""
    words: dict[str, tuple[Span, ...]] = {}
    for message in range(first_message, len(dialog)):
        for found in _WORD.finditer(dialog[message]):
            word = found.group().lower()
            words[word] = (*words.get(word, ()), Span(message, *found.span()))
    return words


def _weigh_by_leaving_out(
    locator: BaseLocator, dialog: Dialog, house: House, nodes: list[int], words: list[tuple[Span, ...]]
) -> NDArray[np.float64]:
    """(nodes, words): how far each node's log-probability falls without each word."""
    removals, rows = [(), *words], []
    for start in range(0, len(removals), _DIALOGS_PER_BATCH):
        dialogs = [without(dialog, spans) for spans in removals[start : start + _DIALOGS_PER_BATCH]]
        probabilities = locator.probabilities_batch(dialogs, house)
        if probabilities is None:
            return np.zeros((len(nodes), len(words)))
        rows.append(np.log(probabilities[:, nodes].clip(min=_LEAST_PROBABILITY)))
    logs = np.concatenate(rows)
    return (logs[0] - logs[1:]).T


def _match_caption(word: str, words: list[str], house: House, node: int) -> tuple[str, str] | tuple[None, None]:
    """The caption that has `word` and most of the other `words`, and its viewpoint. The node's own come first."""
    for viewers in ((node,), house.neighbours[node]):
        matches = [
            (sum(other in has for other in words), text, house.viewpoint_ids[viewer])
            for viewer in viewers
            for text, has in _caption_words(house, viewer).items()
            if word in has
        ]
        if matches:
            return max(matches, key=lambda match: match[0])[1:]
    return None, None


@per_house
def _caption_words(house: House, node: int) -> dict[str, frozenset[str]]:
    captions = house.captions[node] if house.captions else ()
    return {caption.text: frozenset(_WORD.findall(caption.text.lower())) for caption in captions}
