"""What a reply tells, whichever words it uses."""

import re
from functools import lru_cache
from typing import Literal

from led_env.observers.phrases import phrases

# A thing or a room, and something said of it. The second part is empty if it is only named.
Cue = tuple[str, str]
Report = Literal["moved", "failed", "nothing"]  # what a reply says about walking

_SENTENCE = re.compile(r"[^.!?]+")
_CLAUSE_END = re.compile(r",? (?=but |with |facing )|, (?=near |close to |not far )")
_DENIED = re.compile(r"\b(no|not(?! far)|don't|can't see)\b(?!,)")
_LISTING = re.compile(r"\b(there|see|has|with|leads|next room|just|count)\b")
_STANDING = re.compile(r"\b(next to|by|near|beside|close to|closest|in front of|behind|between|on|at|facing|from)\b")
_NEAR = re.compile(r"\b(close by|near me|next to me)\b")
_REMARKS = re.compile(
    r"\b(corner|middle|foot|top|bottom|up|down|not quite|^ ?close$|another room|which floor|make out|nothing else"
    r"|much else|not sure|anything|only see one|a few(?! steps))\b"
)
_NO_THINGS = frozenset(("stay", "staying", "put", "sure", "room", "area", "sorry"))
_MOVED = re.compile(r"\b(moved|walked|now)\b", re.IGNORECASE)


def cues(reply: str) -> frozenset[Cue]:
    return frozenset().union(*map(_sentence_cues, _SENTENCE.findall(reply)))


def report_of(reply: str) -> Report:
    return "failed" if "couldn't" in reply else "moved" if _MOVED.search(reply) else "nothing"


def is_about_position(cue: Cue) -> bool:
    return not cue[0] or cue[1] in ("stands at", "in it", "beyond", "near", "far")


@lru_cache(maxsize=1 << 16)
def _sentence_cues(sentence: str) -> frozenset[Cue]:
    sentence = sentence.strip().lower()
    found = {("", remark) for remark in _REMARKS.findall(sentence)}
    for clause in _CLAUSE_END.split(sentence):
        denied, is_list = _DENIED.search(clause), _LISTING.search(clause)
        for phrase in phrases(clause.replace("steps away", "")):
            if phrase.name in _NO_THINGS:
                continue
            if denied:
                found.add((phrase.name, "denied"))
            elif phrase.is_room:
                found.add((phrase.name, "in it" if phrase.link in ("in", "on") and not is_list else "beyond"))
            else:
                details = ["", *phrase.colours, *phrase.adjectives, _place(clause, phrase.link, bool(is_list))]
                details += [str(phrase.number or ""), "several" * phrase.plural]
                found.update((phrase.name, detail) for detail in details)
    return frozenset(found)


def _place(clause: str, link: str | None, is_list: bool) -> str:
    if "steps away" in clause:
        return "far"
    if _NEAR.search(clause):
        return "near"
    return "stands at" if not is_list and (link or _STANDING.search(clause)) else ""
