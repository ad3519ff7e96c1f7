"""Understanding: from a Locator's message to the requests in it."""

import re
from functools import lru_cache

from led_env.observers.lexicon import THINGS
from led_env.observers.requests.clauses import Clause, clauses
from led_env.observers.requests.kinds import WALKS, Ask, Request
from led_env.observers.requests.orders import order_in
from led_env.observers.requests.places import named_in
from led_env.observers.requests.questions import question_in, yes_or_no

__all__ = ["WALKS", "Ask", "Request", "understand"]

_MOST_CLAUSES = 24
# What a message with no question or order amounts to. The first that is found decides.
_REMARKS = tuple(
    (ask, re.compile(pattern))
    for ask, pattern in (
        (
            Ask.LOST,
            r"\b(cant|dont|not|unable|trouble|hard|difficult)\b.*\b(see|find|tell|locat|sure|make out)",
        ),
        (Ask.LOST, r"\b(blacked out|not helpful|no idea|too many)\b"),
        (Ask.THANKS, r"\b(thanks?|thx|ty|cheers|bye|goodbye|good (job|luck|work))\b"),
        (
            Ask.FOUND,
            r"\b(got|found|have|see|find) (it|you|that|the room)\b|\b(gotcha|guess\w*|submit\w*)\b|\bknow where\b",
        ),
        (Ask.GREETING, r"^(hi|hello|hey|greetings|good (morning|afternoon|evening))\b"),
        (Ask.FOUND, r"^(ok|okay|k|great|perfect|good|cool|awesome|alright|nice|yes|yeah|yep|i see)$"),
        (
            Ask.REMARK,
            r"^(i|im|ive|ill|there|this|that|it|its|the|they|we|no|nope|one (sec|moment)|hold on|wait|looking)\b",
        ),
    )
)
# One answer serves for both.
_COVERED_BY = {
    Ask.DESCRIBE: {Ask.ROOM},
    Ask.WHERE: {Ask.ROOM, Ask.DESCRIBE, Ask.POSITION},
    Ask.POSITION: {Ask.NEXT_TO, Ask.RELATION},
    Ask.EXPLORE: set(WALKS - {Ask.EXPLORE}),
}
_ASKED_LAST = {Ask.POSITION, Ask.NEXT_TO, Ask.RELATION, Ask.GO_TO}
_FOUND_IT = re.compile(r"\bi (think i |can )?(see|found|have|got)\b|\bgot it\b")
_TAG_QUESTION = re.compile(r"(are|arent|do|dont|is|isnt) (you|it|there|they)")
_RETRACTION = re.compile(r"((no|wait|actually|please),? )*(dont|do not)( do (it|that))?( please)?")
_NOT_WANTED = re.compile(r"(dont|do not|no need to) (tell|describe|mention|say|list)\b(?!.* (go|move|walk|leave))")
_CHECK = re.compile(r"((is|does) (that|this|it) (sound |seem |look )?|am i |sounds? )?(right|correct|it|you|familiar)")


@lru_cache(maxsize=4096)
def understand(message: str) -> tuple[Request, ...]:
    """The requests in a message, in order. None at all means that it was not understood."""
    requests: list[Request] = []
    remarks: list[str] = []
    for clause in clauses(message)[-_MOST_CLAUSES:]:
        if _TAG_QUESTION.fullmatch(clause.text) and requests:
            continue
        if _RETRACTION.fullmatch(clause.text):  # "Go upstairs. No, don't."
            requests = [*(request for request in requests if request.ask not in WALKS), Request(Ask.STAY)]
        elif request := _request(clause, remarks[-1] if remarks else ""):
            forbidden = clause.joined and bool(requests) and requests[-1].ask is Ask.STAY and request.ask in WALKS
            requests += [] if forbidden else [request]  # "don't go and open the door" is all one order
        else:
            remarks.append(clause.text)
    if not requests:
        requests = [Request(ask) for ask, pattern in _REMARKS if any(map(pattern.search, remarks))][:1]
    asks = {request.ask for request in requests}
    # A Locator who goes on to ask for the exact spot believes that it has the right room.
    confidence = 0.75 * bool(asks & _ASKED_LAST) + 0.4 * any(map(_FOUND_IT.search, remarks))
    requests = [
        request._replace(confidence=request.confidence + confidence) if request.ask is Ask.IS_THERE else request
        for request in requests
    ]
    return tuple(dict.fromkeys(request for request in requests if not asks & _COVERED_BY.get(request.ask, set())))


def _request(clause: Clause, said_before: str) -> Request | None:
    if clause.asked and _CHECK.fullmatch(clause.text):  # "I see a red couch. Is that right?"
        things = named_in(said_before)
        return Request(Ask.IS_THERE, things, confidence=0.4) if things else Request(Ask.UNANSWERABLE)
    if re.match(r"you are\b", clause.text) and not clause.asked:
        return order_in(clause.text) or yes_or_no(clause.text)
    if _NOT_WANTED.match(clause.text):
        return None
    request = order_in(clause.text) or question_in(clause.text, clause.asked)
    if (
        request
        and request.refers_back
        and (known := [found for found in named_in(said_before) if found.name in THINGS])
    ):
        return request.referring_to(known[0])  # "I see a piano. Are you next to it?"
    return request
