"""Orders: to walk somewhere, or not to."""

import re

from led_env.observers.requests.kinds import Ask, Request
from led_env.observers.requests.places import direction_in, named_in, relation_in

_VERB = (
    r"(?:go|going|move|moving|walk|walking|head|heading|step|stepping|stand|come|coming|get|getting|find|finding|climb"
    r"|climbing|take|leave|leaving|exit|exiting|enter|entering|return|approach|explore|wander|position|make it|run)"
)
_POLITE = (
    r"(?:(?:can|could|would|will) you(?: mind)?|(?:are you able|is it possible(?: for you)?|i (?:need|want) you"
    r"|i?d like you|i would like you|you (?:need|have|might need|may need|might have|may have)) to"
    r"|(?:is there )?any way (?:to|you can|you could)|have to"
    r"|you (?:can|could|should|may|must)|if you (?:can|could),?|why dont you|lets|try(?: to| and)?"
    r"|please|maybe|just|possibly|perhaps|now|keep)"
)
_ORDER = re.compile(rf"(?:{_POLITE} )*(?={_VERB}\b)")
_MOVES = _VERB.replace("|find|finding", "").replace("|position", "")
_NEGATOR = r"(?<!why )\b(?:dont|didnt|not|never|no|neednt|shouldnt|mustnt|cant|without|avoid|stop|quit|refrain from)"
_BETWEEN = r"(?:you|to|ever|even|want|need|have|try|dare|please|for|more|bother|allowed|be|think|about|of|should|like)"
_NEGATED = re.compile(
    rf"{_NEGATOR}(?: {_BETWEEN}){{0,4}} {_MOVES}\b|^(?:dont|do not|never)\b.*\b{_MOVES}\b"
    rf"|\b{_MOVES} (?:nowhere|not|no)\b"
)
_ABOUT_THE_LOCATOR = re.compile(
    r"\b(i|we|im|it|they|that) ((?!you)\w+ ){0,2}(cant|dont|didnt|not|doesnt)( \w+ to)? (get|go|move)\b"
)
_STAY = re.compile(
    rf"(?:{_POLITE} )*(?:stay|remain|stop|freeze|wait (?:t?here|where)"
    r"|(?:stand|hold|keep|sit) (?:still|t?here|right t?here))\b"
)
# The first that is found decides.
_WALKS = tuple(
    (ask, re.compile(pattern))
    for ask, pattern in (
        (Ask.GO_UP, r"\bupstairs\b|^\w+ (back |the \w+ )?up\b(?! to (?!the (\w+ )?(floor|level)))|^climb\b(?! down)"),
        (Ask.GO_UP, r"\b(upper|top|second|2nd|third|3rd) (floor|level|story)"),
        (
            Ask.GO_DOWN,
            r"\bdownstairs\b|^\w+ (back |the \w+ )?down\b(?! (the|that) (hall|corridor))|\blower (floor|level)",
        ),
        (
            Ask.GO_BACK,
            r"^(\w+ back|return)\b(?! (in|out))(?! to (the|that) (?!start|first|last|prev|orig|room|spot|place))",
        ),
        (Ask.GO_BACK, r"\bwhere you (were|started|began|came from)\b"),
        (
            Ask.GO_INSIDE,
            r"\b(inside|indoors)\b(?! (of )?(the|a|that) (?!house|building))|\bin(to)? the (house|building)",
        ),
        (Ask.GO_OUTSIDE, r"\b(outside|outdoors)\b(?! (of )?(the|this|that) (?!house|building))"),
        (Ask.LEAVE, r"^(leav|exit)|^\w+ (back )?(out|outside)\b|\b(another|next|different|other|new|nearest) room\b"),
    )
)
_REFERS = re.compile(r"\b(it|them|that|there|one|those|closer)\b")


def order_in(text: str) -> Request | None:
    if _STAY.match(text) or (_NEGATED.search(text) and not _ABOUT_THE_LOCATOR.search(text) and _forbids(text)):
        return Request(Ask.STAY, detail=_kept_to(text))
    if re.search(rf"{_MOVES}\b.* is (forbidden|prohibited|not (allowed|needed|necessary))", text):
        return Request(Ask.STAY)
    polite = _ORDER.match(text)
    if not polite:
        return None
    text = text[polite.end() :]
    if re.match(
        r"get it|take (a look|your time|a guess)|find (out|you)|going to\b|position( in|$)|go (on|ahead)$", text
    ):
        return None
    named = named_in(re.sub(r"^\w+|\b(a|one|few|\w+ of|two|\d+) steps?\b|\bnot\b.*", "", text))
    ask = next((ask for ask, pattern in _WALKS if pattern.search(text)), None)
    if ask is Ask.GO_BACK:
        return Request(ask, detail="start" if re.search(r"\b(start|beg[ai]n|first|original)", text) else None)
    if ask is Ask.LEAVE and (goals := tuple(found for found in named if found.link in ("to", "into", "onto"))):
        return Request(Ask.GO_TO, goals)
    if ask:
        return Request(ask)
    if re.search(r"\baway from\b", text):
        return Request(Ask.LEAVE if not named or named[0].is_room else Ask.STEP)
    if re.search(r"\b(some|any)(thing|where|place)\b|\b(distinct|unique|landmark|recogni|identif|furniture)", text):
        return Request(Ask.EXPLORE)
    relation = relation_in(text)
    if relation in ("corner", "middle") and " of the room" in text:
        return Request(Ask.GO_TO, detail=relation)
    if named or relation:
        return Request(Ask.GO_TO, named, relation, " or " in text)
    if direction := direction_in(text):
        return Request(Ask.STEP, detail=direction)
    return Request(Ask.GO_TO if _REFERS.search(text) else Ask.EXPLORE)


def _kept_to(text: str) -> str | None:
    """What a negated order still holds it to when the same message has another order."""
    if re.search(r"stairs\b|\b(up|down|floor|level)\b", text):
        return "level"
    return None if re.search(r"\b(to|into|near) (the|a|that)\b", text) else "room"


def _forbids(text: str) -> bool:
    """A question such as "do the stairs not go up" forbids nothing, but "could you not move" does."""
    return not re.match(r"(is|are|do(?! not)|does|did|what|where|which|how)\b", text)
