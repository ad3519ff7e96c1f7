"""Questions and orders that suit a belief about where the Observer is."""

from collections.abc import Container, Sequence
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
    marks, nodes = landmarks(house), likeliest(belief, LIKELIEST)
    weights = belief[nodes] / belief[nodes].sum()
    rows = np.flatnonzero(marks.seen[:, nodes].any(axis=1))
    seen, close = marks.seen[:, nodes][rows], marks.close[:, nodes][rows]
    costs = weights[:, None] * house.distances[np.ix_(nodes, nodes)]  # (true node, guess)
    now = costs.sum(axis=0).min()

    def error_within(groups: np.ndarray) -> np.ndarray:
        """The error that remains inside a group of nodes, given by 0s and 1s, once the group is known."""
        return (groups @ costs).min(axis=-1)

    in_sight, unseen = seen @ weights, error_within(1 - seen)
    colours = marks.colours[:, nodes][rows]
    # Colours are split in two: that of the likeliest node from which the thing is seen, and the rest.
    same = seen * (colours == colours[np.arange(len(rows)), seen.argmax(axis=1)][:, None])
    # An Observer that sees the thing walks to the nearest node that is close to it.
    nearest = np.where(close[:, None, :] > 0, house.distances[np.ix_(nodes, nodes)], np.inf).argmin(axis=2)
    after_walk = np.einsum("rn,rng->rg", seen * weights, house.distances[np.ix_(nodes, nodes)][nearest]).min(axis=1)

    is_room, sighted = marks.is_room[rows], error_within(seen) + unseen
    ranked = {  # for each kind: the rows that it can name, how likely each applies, and the error afterwards
        "room": (is_room, in_sight, sighted),
        "seen": (~is_room, in_sight, sighted),
        "close": (~is_room & close.any(axis=1), close @ weights, error_within(close) + error_within(1 - close)),
        "colour": (~is_room & colours.any(axis=1), in_sight, error_within(same) + error_within(seen - same) + unseen),
        "order": (~is_room & close.any(axis=1), in_sight, after_walk + unseen),
    }
    chosen: list[Question | None] = []
    for kind in kinds:
        usable, applies, errors = ranked[kind]
        taken = {question.text for question in chosen if question}
        candidates = (
            Question(_written(kind, marks.names[rows[row]]), float(applies[row]), max(float(now - errors[row]), 0.0))
            for row in np.flatnonzero(usable)[np.argsort(errors[usable], kind="stable")].tolist()
        )
        chosen.append(
            next((found for found in candidates if found.text not in asked and found.text not in taken), None)
        )
    return chosen


def _written(kind: str, name: str) -> str:
    return _TEMPLATES[kind].format(name=name, a=article(name))


def article(noun: str) -> str:
    return "some" if noun.endswith("s") and not noun.endswith("ss") else "an" if noun[0] in "aeiou" else "a"
