"""References to earlier turns: "what colour is it?", "and the couch?"."""

from led_env.observers.habits import BACKGROUND
from led_env.observers.lexicon import THINGS
from led_env.observers.phrases import Phrase, phrases
from led_env.observers.requests import Ask, Request
from led_env.observers.requests.kinds import ABOUT_A_THING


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
            kept = earlier.ask in ABOUT_A_THING and earlier.ask is not Ask.GO_TO and earlier.detail is None
            request = Request(earlier.ask if kept else Ask.IS_THERE, request.about)
        elif request.refers_back:
            topic = self._find_topic()
            if request.ask is Ask.LOOKS and (topic is None or topic.is_room):
                return Request(Ask.DESCRIBE)
            if topic is None:
                return None
            request = request.referring_to(topic)
        if request.about:
            self._question, self._topic = request, request.about[0]
        elif request.ask in (
            Ask.ROOM,
            Ask.WHERE,
            Ask.DESCRIBE,
            Ask.FURNITURE,
            Ask.POSITION,
            Ask.NEXT_TO,
            Ask.DIRECTION,
        ):
            self._topic = None
        return request

    def _find_topic(self) -> Phrase | None:
        """The thing last asked about, or else the first in its own last reply."""
        if self._topic:
            return self._topic
        named = [
            phrase for phrase in phrases(self.last_reply or "") if not phrase.is_room and phrase.name not in BACKGROUND
        ]
        return next((phrase for phrase in named if phrase.name in THINGS), named[0] if named else None)
