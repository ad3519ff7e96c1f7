"""Why a Locator finds a node likely: which words of the dialog count for it, and which captions they match."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from led_agents.locators.adapting import as_locator
from led_agents.locators.contract import Attribution, BaseLocator, Probabilities, as_dialog
from led_env import Dialog, House, InputError
from led_env.houses.cache import per_house

LEAST_WEIGHT = 0.05  # less than this changes the odds by under 5%
LEAST_SHARE = 0.1  # of the weight of a node's best word
LEAST_LIKENESS = 0.03  # between a word and a caption's word
FEW_WORDS = 10  # leaving out each of so many takes no longer than attribution, which only estimates the effect
_WORD = re.compile(r"\w+(?:['\u2019]\w+)*")
_FUNCTION_TEXT = """a an the i i'm im am is are it it's its you there there's and of to that this be can
do me my we what see in on at by with has have ok okay hi hello so some"""
_FUNCTION_WORDS = frozenset(_FUNCTION_TEXT.split())
_DIALOGS_PER_BATCH = 64
_LEAST_CHANCE = 1e-30  # keeps the logarithm finite where a node is ruled out
_LEAST_DOUBT = 1e-6  # below this, float32 attributions are rounding errors


class Span(NamedTuple):
    """Where a word stands: `dialog[message][start:end]`."""

    message: int
    start: int
    end: int


class Evidence(msgspec.Struct, frozen=True):
    """One word of a dialog that makes a node more likely.

    Attributes:
        word: The word, in lower case.
        weight: How much it adds to the node's log-odds. A weight of 0.7 doubles the odds.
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
    locator: Any,
    dialog: Sequence[str],
    house: House,
    nodes: Sequence[int],
    top: int = 5,
    *,
    first_message: int = 0,
    probabilities: Probabilities | None = None,
) -> list[tuple[Evidence, ...]]:
    """For each of `nodes`, the words that count most for it, strongest first.

    The Locator is run once per distinct word, with that word left out. For more than ten words, a
    Locator that can attribute its scores to words does that instead. Words such as "the" are not weighed.
    A Locator that gives no probabilities, or whose calls are costly, has no evidence.

    Args:
        locator: Any Locator.
        dialog: The messages, with the Locator's first.
        house: The house that the dialog is about.
        nodes: Node indices. They need not be likely ones.
        top: The most words to return per node.
        first_message: The words of earlier messages are not weighed.
        probabilities: The Locator's own for this dialog, one per node. If you have them, they save a pass.
    """
    locator, dialog, nodes = as_locator(locator), as_dialog(dialog), [int(node) for node in nodes]
    if not all(0 <= node < len(house) for node in nodes):
        raise InputError(f"the nodes of house {house.id} are 0 to {len(house) - 1}, not {nodes}")
    if top < 1:
        raise InputError(f"top is the number of words to return per node; give 1 or more, not {top}")
    words = _find_words(dialog, first_message)
    if locator.costly or not (words and nodes):
        return [() for _ in nodes]
    spans = list(words.values())
    attributions = locator.attribute(dialog, house, nodes) if len(words) > FEW_WORDS else None
    if attributions is None:
        weights = _weigh_by_leaving_out(locator, dialog, house, nodes, spans)
    else:
        known = locator.probabilities_batch([dialog], house) if probabilities is None else [probabilities]
        weights = _weigh_by_attribution(attributions, np.asarray(known), nodes, spans)
    found = []
    for node, row in zip(nodes, weights, strict=True):
        least = max(LEAST_WEIGHT, LEAST_SHARE * row.max())
        ranked = sorted(zip(words, row.tolist(), strict=True), key=lambda pair: -pair[1])
        strong = {word: weight for word, weight in ranked[:top] if weight >= least}
        matches = _match_captions(locator, list(strong), house, node)
        found.append(tuple(Evidence(word, strong[word], words[word], *matches.get(word, ())) for word in strong))
    return found


def can_attribute(locator: Any, house: House) -> bool:
    """Whether `find_evidence` costs a few passes over a dialog, rather than one pass per word."""
    return as_locator(locator).attribute(("where", "here"), house, [0]) is not None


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
            if word.replace("\u2019", "'") not in _FUNCTION_WORDS:
                words[word] = (*words.get(word, ()), Span(message, *found.span()))
    return words


def _weigh_by_attribution(
    attributions: list[Attribution], probabilities: Probabilities, nodes: list[int], words: list[tuple[Span, ...]]
) -> NDArray[np.float64]:
    """(nodes, words): the sum over each word's tokens, as log-odds. `probabilities` is (1, nodes of the house)."""
    weights = np.zeros((len(nodes), len(words)))
    for column, spans in enumerate(words):
        for message, start, end in spans:
            tokens, values = attributions[message]
            weights[:, column] += values[:, (tokens[:, 0] < end) & (tokens[:, 1] > start)].sum(axis=1)
    # Attributions are to log p, which cannot rise once a node is certain. d logit(p) = d log(p) / (1 - p).
    return weights / _chance_elsewhere(probabilities, nodes).T.clip(min=_LEAST_DOUBT)


def _weigh_by_leaving_out(
    locator: BaseLocator, dialog: Dialog, house: House, nodes: list[int], words: list[tuple[Span, ...]]
) -> NDArray[np.float64]:
    """(nodes, words): how far each node's log-odds fall without each word."""
    removals, rows = [(), *words], []
    for start in range(0, len(removals), _DIALOGS_PER_BATCH):
        dialogs = [without(dialog, spans) for spans in removals[start : start + _DIALOGS_PER_BATCH]]
        probabilities = locator.probabilities_batch(dialogs, house)
        if probabilities is None:
            return np.zeros((len(nodes), len(words)))
        here, elsewhere = np.clip([probabilities[:, nodes], _chance_elsewhere(probabilities, nodes)], _LEAST_CHANCE, 1)
        rows.append(np.log(here / elsewhere))
    log_odds = np.concatenate(rows)
    return (log_odds[0] - log_odds[1:]).T


def _chance_elsewhere(probabilities: Probabilities, nodes: list[int]) -> Probabilities:
    """(dialogs, nodes): 1 - p, summed from the other nodes so that it stays exact when p is nearly 1."""
    return probabilities @ (np.arange(probabilities.shape[1])[:, None] != nodes)


def _match_captions(locator: BaseLocator, words: list[str], house: House, node: int) -> dict[str, tuple[str, str]]:
    """For each word that matches a caption of the node, or else of a neighbour: that caption and its viewpoint."""
    captions = [(viewer, *item) for viewer in (node, *house.neighbours[node]) for item in _caption_words(house, viewer)]
    vocabulary = {word: None for _, _, has in captions for word in has}
    if not (words and vocabulary):
        return {}
    likeness = _likeness(locator, words, list(vocabulary))
    columns = {word: column for column, word in enumerate(vocabulary)}
    flat = [columns[word] for _, _, has in captions for word in has]
    starts = np.cumsum([0, *(len(has) for _, _, has in captions[:-1])])
    matches = np.maximum.reduceat(likeness[:, flat], starts, axis=1)  # (words, captions)
    own = np.array([viewer == node for viewer, _, _ in captions])
    # Among captions that have a word, prefer one that has the other words too: "red" in "a red fridge".
    preference = (matches >= LEAST_LIKENESS) * (1 + 4 * own + 2 * matches + matches.mean(axis=0))
    best = {word: captions[row.argmax()] for word, row in zip(words, preference, strict=True) if row.any()}
    return {word: (text, house.viewpoint_ids[viewer]) for word, (viewer, text, _) in best.items()}


def _likeness(locator: BaseLocator, words: list[str], caption_words: list[str]) -> NDArray[np.floating]:
    """(words, caption words): 1 for the same word or its plural, and otherwise the Locator's own measure."""
    stems, caption_stems = (np.array([word.removesuffix("s") for word in some]) for some in (words, caption_words))
    learned = locator.word_likeness(words, caption_words)
    return np.maximum(stems[:, None] == caption_stems, 0.0 if learned is None else learned)


@per_house
def _caption_words(house: House, node: int) -> list[tuple[str, list[str]]]:
    """Each distinct caption of a node that has any words but function words, with those words."""
    texts = dict.fromkeys(caption.text for caption in house.captions[node]) if house.captions else {}
    found = [(text, [word for word in _WORD.findall(text.lower()) if word not in _FUNCTION_WORDS]) for text in texts]
    return [(text, words) for text, words in found if words]
