"""The forms of open questions. Each has an example, which the tests put to the Observer."""

import re
from typing import NamedTuple

from led_env.observers.requests.kinds import Ask

NEAR = r"(next( to)?|near(est)?|close(st|r|t)?( too?)?|beside|by|in front of|between)"
_PARTS = {
    "NEAR": NEAR,
    "WH": "(what|which)",
    "KIND": "(kind|type|sort|style)",
    "NTH": "(first|second|third|top|bottom|ground|upper|lower|main|middle|1st|2nd|3rd)",
    "THINGS": "(?P<things>.*)",
    "THE_THINGS": "(?P<things>(the|that|those) (?!room|area).*|it$|they$|them$)",
    "CLUES": "(details?|info|information|features?|objects?|items?|things|stuff|landmarks?|clues?|hints?"
    "|descriptions?|specifics)",
    "FEW": r"(\w+ ){0,3}",
}


class Form(NamedTuple):
    ask: Ask
    example: str
    pattern: re.Pattern[str]


def _form(ask: Ask, example: str, *patterns: str) -> list[Form]:
    """In a pattern, a name in capitals stands for one of `_PARTS`, and `...` for any words."""
    expanded = [re.sub("[A-Z_]{2,}", lambda name: _PARTS[name[0]], pattern) for pattern in patterns]
    return [Form(ask, example, re.compile(rf"\b(?:{text})\b".replace(" ... ", r"\b.*\b"))) for text in expanded]


# The first that is found decides, so the particular come before the general.
FORMS = (
    *_form(Ask.REPEAT, "Say that again.", "repeat|say (that|it) again|what did you (just )?say|come again"),
    *_form(Ask.MOVED, "Did you move?", "^(did|have) you (move|walk)\\w*( at all)?$|^are you (still )?there$"),
    *_form(Ask.CLOSER, "Which is closer, the bed or the door?", "^which (one )?is (clos|near)e(r|st)THINGS"),
    *_form(Ask.AGAIN, "What about a desk?", "^(what|how) about THINGS"),
    *_form(Ask.COUNT, "How many chairs are there?", "how many (?!floors|levels|stories|steps|feet|ro[ow])THINGS"),
    *_form(
        Ask.COLOUR,
        "What colour is the rug?",
        "(what|which|any|describe|tell|give) ... colors?|the colors? of",
        r"^(the )?(\w+ )?colors?",
        "what ... (made (of|from)|material)",
        r"^is the (?P<things>floor\w*) (?!light|dark)(\w+ )+or \w+$",
        r"what KIND of (?P<things>floor\w*)(?! are you on)",
    ),
    *_form(
        Ask.LEVEL,
        "Which floor are you on?",
        "WH (floor|level|story)|tell the floor$",
        "(you|it|this|that) FEW(upstairs|downstairs|basement)|^(up|down)stairs",
        r"NTH( or \w+)? (floor|level|story)",
    ),
    *_form(Ask.STAIRS, "Do the stairs go up or down?", r"^(do|does|are|is) the (stair\w*|steps) FEW(up|down)(stairs)?"),
    *_form(
        Ask.INDOORS,
        "Are you inside or outside?",
        "(in|out)(side|doors?) or FEW(in|out)(side|doors?)?",
        r"are you (\w+ )?((in|out)(side|doors)( the house)?|in a room)$",
    ),
    *_form(
        Ask.SIZE,
        "How big is the room?",
        "how (big|large|small) is (the|this|that) room|what size is (the|this) room",
        "^is (the|this|that) room FEW(big|large|small|tiny|huge)( or \\w+)?$|^(is it )?(a )?(big|large|small) room$",
    ),
    *_form(
        Ask.NEXT_ROOM,
        "What is the next room?",
        "(what|which|any|describe) ... (next|other|adjacent|nearby|adjoining|nearest) rooms?",
        r"(rooms|(what|which|a) room) FEW(near|next to|around|nearby|connect|adjacent)\w*( you| it| to \w+)?$",
        "(where|what) FEW(door|doorway|hall|hallway|it|room) leads?( to| into)?$",
        "what ... (outside|through) (of )?(the|this|that) (room|door|doorway)",
        "(what|which) rooms|see (into FEWrooms?|(other|more) rooms|another room)",
    ),
    *_form(
        Ask.RELATION,
        "Where are you in relation to the bed?",
        "(relation|relative|respect|compared|reference|regards?) (to|of) (?!you)THINGS",
        "how (far|close|near)THINGS",
        "^where are you FEW(to|from|by) THE_THINGS",
        "WH (side|end|part|corner) of (?!the room)(?P<things>(the|that|it).*)",
    ),
    *_form(
        Ask.POSITION,
        "Where in the room are you?",
        r"where ... (sta+n\w*|exact\w*|specific\w*|precise\w*|in (the|that|this|there)|position\w*)",
        "(exactly|specifically|standing) where|more (specific|precise|exact)",
        "WH (side|part|end|corner|position|spot)",
        "pinpoint your|your location (in|within)|(exact|specific|precise) FEW(location|spot)",
        "(your|exact|current|specific) (position|spot)",
    ),
    *_form(
        Ask.NEXT_TO,
        "What are you standing next to?",
        "WH(?! room) ... you ... (NEAR|standing (on|at))( in the room| now| right now| exactly)?$",
        "(what|which|anything) ... ((next to|beside|by) you|closest|nearest)",
    ),
    *_form(
        Ask.DIRECTION,
        "What is behind you?",
        "(what|anything) ... (behind you|in front of you|ahead|your (left|right)|(left|right) of you)",
        "what ... (facing|looking at)",
        "^(look|turn) FEW(left|right|behind|ahead)|^turn around",
    ),
    *_form(Ask.UNANSWERABLE, "What pattern is on the rug?", "what (is the |KIND of )?(shape|size|pattern|design)"),
    *_form(Ask.ON, "What is on the wall?", "(what ... on|(any|some)thing( else)? on)( top of)? THE_THINGS"),
    *_form(Ask.BESIDE, "What is next to the bed?", "(what|anything) ... (NEAR|around|behind|under|above) THE_THINGS"),
    *_form(
        Ask.ROOM,
        "What kind of room are you in?",
        r"WH (\w+ (of )?)?(an? )?(ro+m+|area|place|location|space)",
        "what is (the|this) room$",
    ),
    *_form(Ask.FURNITURE, "What furniture is there?", r"(what|other|describe) ... furni\w+|^(any )?furniture"),
    *_form(Ask.WHERE_IS, "Where is the couch?", "^where (is|are) THE_THINGS"),
    *_form(
        Ask.LOOKS,
        "What does the bed look like?",
        "what KIND of THINGS",
        "what (do|does|is|are) THINGS like$",
        "what THE_THINGS looks? like$",
        r"(desc\w+|tell me (more )?about) THE_THINGS",
    ),
    *_form(
        Ask.UNANSWERABLE,
        "How old is the house?",
        "how (big|large|long|wide|tall|high|old|many)",
        "what (time|direction)|what is the (big|larg|small|tall)\\w*est",
    ),
    *_form(Ask.WHERE, "Where are you?", "^where ... (you|we|at|thou)|^where$|(tell me|describe|say) FEW(where)"),
    *_form(
        Ask.DESCRIBE,
        "What do you see?",
        r"desc(?!ription)\w+|tell me|surroundings?|look around|look(s|ing)? like$|(what|anything|something) FEW(else)",
        "what ... (see|seeing|around|near|nearby|CLUES|in (the|that|this) room|there|your location)",
        "^what is in (?!front)\\w+",
        "(more|other|any|(give|tell)( me)?) FEW(CLUES)",
        r"^((is there|do you see|can you see|see) )?(any|some)thing"
        r"($| FEW(more|unique|distinct\w*|not\w+ble|interest\w*))",
        "anything (around|near|nearby|in (the|that|this) room|at all|that|you|big|large|special|specific)",
        "stands? out|^more$|^go on$|(need|want|some) more",
    ),
)
