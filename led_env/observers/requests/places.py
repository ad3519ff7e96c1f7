"""How a clause places the Observer: by a thing, in a direction, or in a part of the room."""

import re

from led_env.observers.lexicon import NAMES, misspelt_thing
from led_env.observers.phrases import Phrase, phrases

_RELATIONS = (
    ("between", r"\bbetween\b"),
    ("at the foot of", r"\b(foot|end|bottom) of (the |that |a )?(\w+ )?bed\b"),
    ("at the top of", r"\btop of (the |that |a )?(\w+ )?(stair|step)"),
    ("at the bottom of", r"\b(bottom|foot|base) of\b"),
    ("at the end of", r"\bend of\b"),
    ("in front of", r"\bin front\b"),
    ("behind", r"\bbehind\b(?! you)"),
    ("doorway", r"\b(in|at|inside) (the|a|that) (doorway|entrance|door way)\b"),
    ("corner", r"\bcorner\b(?! of (the|that) (?!room))"),
    ("middle", r"\b(middle|center|centre)\b(?! of (the|that) (?!room|hall))"),
)
PARTS_OF_ROOMS = ("doorway", "corner", "middle")
_DIRECTIONS = (
    ("left", r"\b(your|the|go|move|walk|turn|step|look) left\b(?! (side )?of (?!you))"),
    ("right", r"\b(your|the) right\b(?! (side )?of (?!you)| room| one)|\b(go|move|walk|turn|step|look) right$"),
    ("behind", r"\bbehind( you\b|$)|\bbackwards?\b|\bturn around\b"),
    ("ahead", r"\b(in front of you|ahead|forwards?|straight|you facing|you looking at)\b|(facing|looking at)$"),
)
# Nouns that say nothing about what is meant.
_EMPTY = frozenset(
    """room, area, place, spot, location, position, house, building, map, detail, feature, object, item, relation,
    relative, chance, direction, surrounding, landmark, idea, info, information, description, bit, someone, able, try,
    sure, guess, help, time, moment, vicinity, line, view""".replace(",", " ").split()
)


def relation_in(text: str) -> str | None:
    return next((name for name, pattern in _RELATIONS if re.search(pattern, text)), None)


def direction_in(text: str) -> str | None:
    return next((name for name, pattern in _DIRECTIONS if re.search(pattern, text)), None)


def named_in(text: str) -> tuple[Phrase, ...]:
    """The things and kinds of room that a clause names."""
    named = (found for found in phrases(text) if found.name not in _EMPTY)
    return tuple(map(_respelled, named))


def _respelled(phrase: Phrase) -> Phrase:
    word = None if phrase.name in NAMES else misspelt_thing(phrase.noun.split()[-1])
    return phrase._replace(name=NAMES[word], noun=word) if word else phrase
