"""Questions and orders that suit a belief about where the Observer is."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from led_env.game.landmarks import landmarks
from led_env.houses.house import House

LIKELIEST = 32  # nodes; the rest of a belief is ignored when messages are weighed


class Question(NamedTuple):
    """A message, with what the house's captions predict of it.

    Attributes:
        applies: The probability that the thing or room that it names is there.
        gain_m: How much the expected error would fall, if the Observer saw exactly what the captions say.
    """

    text: str
    applies: float = 1.0
    gain_m: float = 0.0


KINDS = ("room", "seen", "seen", "close", "colour", "order", "order")
_TEMPLATES = {
    "room": "Are you in {a} {name}?",
    "seen": "Do you see {a} {name}?",
    "close": "Are you next to the {name}?",
    "colour": "What color is the {name}?",
    "order": "Go to the {name} and tell me where you are standing.",
}


def likeliest(belief: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-belief, kind="stable")[:count]


def questions_for(
    house: House, belief: np.ndarray, asked: Container[str] = (), kinds: Sequence[str] = KINDS
) -> list[Question | None]:
    """For each of `kinds`, the message of that kind that gains most and is not in `asked`, or None if there is none.

    A kind that is listed twice gives its best and its second best message.
    """
    outlook = _Outlook(house, belief)
    ranked = {kind: outlook.ranked(kind) for kind in kinds}
    return [next((question for question in ranked[kind] if question.text not in asked), None) for kind in kinds]


class _Outlook:
    """What each landmark could tell about the likeliest nodes. The matrices are (landmarks, nodes), of 0s and 1s."""

    def __init__(self, house: House, belief: np.ndarray) -> None:
        self._marks, nodes = landmarks(house), likeliest(belief, LIKELIEST)
        self._rows = np.flatnonzero(self._marks.seen[:, nodes].any(axis=1))
        chosen = np.ix_(self._rows, nodes)
        self._seen, self._close = self._marks.seen[chosen], self._marks.close[chosen]
        self._colours, self._is_room = self._marks.colours[chosen], self._marks.is_room[self._rows]
        self._weights = belief[nodes] / belief[nodes].sum()
        self._distances = house.distances[np.ix_(nodes, nodes)]
        self._costs = self._weights[:, None] * self._distances  # (true node, guess)

    def ranked(self, kind: str) -> Iterator[Question]:
        """The messages of one kind, the most useful first."""
        usable = self._is_room if kind == "room" else ~self._is_room
        there = self._close if kind == "close" else self._seen
        if kind == "colour":
            usable, errors = usable & self._colours.any(axis=1), self._error_given_colour()
        elif kind == "order":
            usable, errors = usable & self._close.any(axis=1), self._error_after_walking()
        else:
            usable, errors = usable & there.any(axis=1), self._error_within(there)
        gains = self._costs.sum(axis=0).min() - errors - self._error_within(1 - there)
        for row in np.flatnonzero(usable)[np.argsort(-gains[usable], kind="stable")].tolist():
            name = self._marks.names[self._rows[row]]
            text = _TEMPLATES[kind].format(name=name, a=article(name))
            yield Question(text, float(there[row] @ self._weights), max(float(gains[row]), 0.0))

    def _error_within(self, groups: np.ndarray) -> np.ndarray:
        """Each group's part of the expected error, if the guess is made knowing the group."""
        return (groups @ self._costs).min(axis=1)

    def _error_given_colour(self) -> np.ndarray:
        """Colours make two groups: that of the likeliest node from which the thing is seen, and the rest."""
        usual = np.take_along_axis(self._colours, self._seen.argmax(axis=1, keepdims=True), axis=1)
        same = self._seen * (self._colours == usual)
        return self._error_within(same) + self._error_within(self._seen - same)

    def _error_after_walking(self) -> np.ndarray:
        """An Observer that sees the thing walks to the nearest node that is close to it."""
        ends = np.where(self._close[:, None, :] > 0, self._distances, np.inf).argmin(axis=2)
        return np.einsum("ln,lng->lg", self._seen * self._weights, self._distances[ends]).min(axis=1)


def article(noun: str) -> str:
    return "some" if noun.endswith("s") and not noun.endswith("ss") else "an" if noun[0] in "aeiou" else "a"
