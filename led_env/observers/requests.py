"""What a Locator's message asks for."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from led_env.observers.lexicon import ROOMS, Mention, last_colour, mentions


class Ask(Enum):
    ROOM = auto()
    DESCRIBE = auto()
    NEXT_TO = auto()
    FLOOR = auto()
    COLOUR = auto()
    IS_THERE = auto()
    IS_NEAR = auto()
    GO_TO = auto()
    GO_UP = auto()
    GO_DOWN = auto()
    LEAVE = auto()


class Request(NamedTuple):
    ask: Ask
    about: Mention | None = None


_GO = r"(?<!you )(?<!that )(?<!they )(?<!stairs )\b(go|move|walk|head|step|stand|come|get|find|climb|take)\b"
_NEAR = r"\b(next to|near|nearest|close to|closer|closest|beside|by|in front of|standing (on|at|in))\b"
_POLITE = r"\b(can|could|would|will) (you|u)( maybe| please| just)? (?!see)"

# The first pattern found in a clause decides. None is a kind of question that the Observer cannot answer.
_RULES = (
    (Ask.GO_UP, rf"{_GO} (back |to the )?(upstairs|up\b(?! to))"),
    (Ask.GO_DOWN, rf"{_GO} (back |to the )?(downstairs|down\b(?! the hall))"),
    (Ask.LEAVE, r"^(leave|exit)\b|\b(leave|exit) (the|that|this)"),
    (Ask.LEAVE, rf"{_GO} (out\b|outside|(in)?to (another|the next))"),
    (Ask.GO_TO, rf"{_GO} (\w+ ){{0,2}}(to|towards?|into|in|by|near|at|on|next|beside|between|a|the)\b"),
    (Ask.FLOOR, r"\b(what|which) (floor|level|story)\b(?! colou?r)|\b(upstairs|downstairs)\b"),
    (Ask.FLOOR, r"\b(first|second|third|top|bottom|ground|upper|lower|main|1st|2nd|3rd) (floor|level|story)"),
    (Ask.COLOUR, r"\bwhats?\b.*\bcolou?r|^colou?rs?\b|\b(floor colou?r|made of)|what (kind|type) of floor"),
    (Ask.COLOUR, r"\b(is|whats) the floor(ing)?\b.*\b(or|like)\b"),
    (Ask.ROOM, r"\b(what|which) (\w+ of )?(a )?(room|area|place|location)\b(?! of the room)|\b(inside|indoors) or\b"),
    (Ask.NEXT_TO, r"\bwhere\b.*\b(stand\w*|exact\w*|relation|room|there|at in|in the)\b"),
    (Ask.NEXT_TO, rf"\bwhats?\b.*{_NEAR}(?! you)"),
    (Ask.NEXT_TO, r"\b(which|what) (side|part|end|corner)\b|\b(exact|your) (position|location|spot)\b"),
    (Ask.DESCRIBE, r"\bwhere\b.*\b(you|u|ya|at)\b|\bdescri|\btell me\b|\b(any|some)thing\b|\belse\b|\bsurround"),
    (Ask.DESCRIBE, r"\bwhats?\b.*\b(see|seeing|around|near|nearby|furniture|objects?|look|in the room|in there)\b"),
    (Ask.DESCRIBE, r"\bwhats?\b.*\bcolou?r|\b(more|other|any) (details?|info\w*|features|objects)\b"),
    (None, r"\b(how many|what|which|where|why)\b|^(?!.*\b(any|there|see)\b).* or "),
    (Ask.IS_NEAR, rf"\b(are you|you are|youre)\b.*{_NEAR}"),
    (Ask.IS_THERE, r"^(is|are|do|does|any|can you see|you see)\b|\b(is there|are there|do you see|are you)\b|\?$"),
)
_ABOUT_SOMETHING = (Ask.GO_TO, Ask.COLOUR, Ask.IS_NEAR, Ask.IS_THERE)


@lru_cache(maxsize=4096)
def understand(message: str) -> tuple[Request, ...]:
    """The requests in a message, in order. None at all means that it was not understood."""
    requests = []
    for written in re.findall(r"[^.?!\n]+\??", message.lower()):
        sentence = re.sub(_POLITE, "", " ".join(written.split())).replace("'", "").replace("\u2019", "")
        # "Go to the bed and tell me what you see" is two requests.
        for clause in re.split(r",? (?:and|then) (?=what|where|tell|describe|go|stand)", sentence):
            if request := _request(clause[-300:]):
                requests.append(request)
    return tuple(dict.fromkeys(requests))


def _request(clause: str) -> Request | None:
    for ask, pattern in _RULES:
        match = re.search(pattern, clause)
        if not match:
            continue
        if ask is None:
            return None
        if ask not in _ABOUT_SOMETHING:
            return Request(ask)
        named = mentions(clause[match.start() :]) or mentions(clause)
        if named:
            name, colour = named[0]
            in_room = ask is Ask.IS_NEAR and name in ROOMS
            colour = colour or last_colour(clause)
            if ask is Ask.IS_THERE and not colour and name not in ROOMS and re.search(r"\b(is|are) the\b", clause):
                return None  # "is the tub oval?" asks more than whether there is one
            return Request(Ask.IS_THERE if in_room else ask, Mention(name, colour))
    return None
