"""References to earlier turns: "what colour is it?", "and the couch?"."""

from led_env.observers.lexicon import THINGS
from led_env.observers.phrases import Phrase, phrases
from led_env.observers.requests import Ask, Request

_ABOUT_A_THING = frozenset(
    (Ask.RELATION, Ask.WHERE_IS, Ask.COLOUR, Ask.COUNT, Ask.LOOKS, Ask.ON, Ask.BESIDE, Ask.IS_AT, Ask.GO_TO)
)
_WHOLE_WITHOUT_ONE = ("all", "doorway", "corner", "middle")  # details of requests that need no thing


class Context:
    """What the dialog has been about."""

    def __init__(self) -> None:
        self._question: Request | None = None
        self._topic: Phrase | None = None
        self.last_reply: str | None = None

    def resolve(self, request: Request) -> Request | None:
        """The request with its references filled in, or None if one refers to nothing."""
        if request.ask is Ask.AGAIN:
            if not request.about:
                return Request(Ask.DESCRIBE)
            earlier = self._question or Request(Ask.IS_THERE)
            kept = earlier.ask in _ABOUT_A_THING and earlier.ask is not Ask.GO_TO and earlier.detail is None
            request = Request(earlier.ask if kept else Ask.IS_THERE, request.about)
        elif request.ask is Ask.IS_LIKE and not request.about[0].name:
            if (topic := self._find_topic()) is None:
                return None
            claim, *others = request.about
            request = request._replace(about=(claim._replace(name=topic.name, noun=topic.noun), *others))
        elif request.ask in _ABOUT_A_THING and not request.about and request.detail not in _WHOLE_WITHOUT_ONE:
            if (topic := self._find_topic()) is None:
                return Request(Ask.DESCRIBE) if request.ask is Ask.LOOKS else None
            request = request._replace(about=(topic._replace(link=None),))
        if request.about:
            self._question, self._topic = request, request.about[0]
        elif request.ask in (Ask.ROOM, Ask.DESCRIBE, Ask.FURNITURE, Ask.POSITION, Ask.NEXT_TO, Ask.DIRECTION):
            self._topic = None
        return request

    def _find_topic(self) -> Phrase | None:
        """The thing last asked about, or else the first in its own last reply."""
        if self._topic:
            return self._topic
        named = [phrase for phrase in phrases(self.last_reply or "") if not phrase.is_room]
        return next((phrase for phrase in named if phrase.name in THINGS), named[0] if named else None)
