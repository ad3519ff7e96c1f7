"""The kinds of request that a message can hold."""

from enum import Enum, auto
from typing import NamedTuple

from led_env.observers.phrases import Phrase


class Ask(Enum):
    # Open questions
    ROOM = auto()
    DESCRIBE = auto()
    FURNITURE = auto()
    WHERE = auto()  # where are you?
    POSITION = auto()
    NEXT_TO = auto()
    RELATION = auto()  # where are you in relation to the bed?
    WHERE_IS = auto()
    LEVEL = auto()
    STAIRS = auto()
    INDOORS = auto()
    SIZE = auto()
    NEXT_ROOM = auto()
    COLOUR = auto()
    COUNT = auto()
    LOOKS = auto()  # what kind of couch is it?
    ON = auto()
    BESIDE = auto()  # what is next to the bed?
    DIRECTION = auto()  # what is behind you?
    CLOSER = auto()  # are you closer to the bed or the door?
    # Yes-or-no questions
    IS_THERE = auto()
    IS_AT = auto()
    IS_LIKE = auto()  # is the couch green?
    # Orders
    GO_TO = auto()
    GO_UP = auto()
    GO_DOWN = auto()
    GO_BACK = auto()
    GO_INSIDE = auto()
    GO_OUTSIDE = auto()
    LEAVE = auto()
    STEP = auto()  # take a step to your left
    EXPLORE = auto()
    STAY = auto()
    # The rest
    MOVED = auto()  # did you move?
    AGAIN = auto()  # and the couch?
    REPEAT = auto()
    GREETING = auto()
    THANKS = auto()
    FOUND = auto()
    LOST = auto()
    REMARK = auto()
    UNANSWERABLE = auto()


WALKS = frozenset(
    (Ask.GO_TO, Ask.GO_UP, Ask.GO_DOWN, Ask.GO_BACK, Ask.GO_INSIDE, Ask.GO_OUTSIDE, Ask.LEAVE, Ask.STEP, Ask.EXPLORE)
)
ABOUT_A_THING = frozenset(
    (Ask.RELATION, Ask.WHERE_IS, Ask.COLOUR, Ask.COUNT, Ask.LOOKS, Ask.ON, Ask.BESIDE, Ask.IS_AT, Ask.GO_TO)
)
_WHOLE_WITHOUT_A_THING = ("all", "doorway", "corner", "middle")


class Request(NamedTuple):
    """One question, order or remark.

    `about` is empty where the message says "it" or "them". `detail` is a relation ("behind"), a
    direction ("left"), a part of the room ("corner"), or what a negated order keeps it to ("room", "level").
    `either` marks alternatives joined by "or".
    `confidence` is how sure the Locator sounds that the answer is yes, as log-odds.
    """

    ask: Ask
    about: tuple[Phrase, ...] = ()
    detail: str | None = None
    either: bool = False
    confidence: float = 0.0

    @property
    def refers_back(self) -> bool:
        """Whether it is about a thing that it does not name."""
        if self.ask is Ask.IS_LIKE:
            return not self.about[0].name
        return self.ask in ABOUT_A_THING and not self.about and self.detail not in _WHOLE_WITHOUT_A_THING

    def referring_to(self, thing: Phrase) -> "Request":
        if self.ask is Ask.IS_LIKE:
            claim, *others = self.about
            return self._replace(about=(claim._replace(name=thing.name, noun=thing.noun), *others))
        return self._replace(about=(thing._replace(link=None),))
