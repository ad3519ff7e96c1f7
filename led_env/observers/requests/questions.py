"""Questions: open ones by their wording, and yes-or-no ones by what they are about."""

import re

from led_env.observers.lexicon import NAMES, ROOMS, THINGS, mentions, terms
from led_env.observers.phrases import ADJECTIVES, SMALL_WORDS, Phrase, colours_in
from led_env.observers.requests.forms import FORMS, NEAR
from led_env.observers.requests.kinds import Ask, Request
from led_env.observers.requests.places import PARTS_OF_ROOMS, direction_in, named_in, relation_in

_INDIRECT = re.compile(
    r"(?:(?:can|could|would|will) you (?:please |maybe )?|do you |i need to |i want to )?"
    r"(?:tell(?: me)?|know|say|let me know|remember|see(?= (?:if|what|wh))|check) (?:exactly )?(?=if|whether|wh|how)"
)

_NEEDS_THINGS = (
    Ask.CLOSER,
    Ask.COUNT,
    Ask.COLOUR,
    Ask.RELATION,
    Ask.ON,
    Ask.BESIDE,
    Ask.WHERE_IS,
    Ask.LOOKS,
    Ask.AGAIN,
)
_EXISTS = re.compile(
    r"((is|are) (there|their|they)|(do|can|did) you (also |still |not |happen to )?(see|have|spot|notice)|(you )?see"
    r"|(does|do) (it|(the|that|this|your) (\w+ )?(room|area)) (also )?have"
    r"|any|there (is|are)|with|is (it|that|this) (an?|the))\b"
)
_SELF = re.compile(r"(are you|you are|you(?= (near|by|in|at|on|next|standing)))\b")
_YES_OR_NO = re.compile(r"(is|are|do(?! that| it)|does|did|can|could|would|was|were|has|have|any|isnt|arent)\b")
_CANNOT_SEE = re.compile(r"i (dont|cant|do not|can not)\b")
_STATEMENT = re.compile(r"(i|im|ive|ill|there|this|that|it|its|the|they|we)\b(?!.*\b(need|want)\b)")
_TAG = re.compile(r",? (right|correct|yes|yeah|or no|or not)$")
_IDLE_WORDS = re.compile(
    r" (from |by |near |of )?where you (are|stand)( standing| at)?| or (some|any)thing( like \w+)?"
)
_PRONOUN = re.compile(r"\b(it|them|they|that|those|one)\b")


def question_in(text: str, asked: bool) -> Request | None:
    if indirect := _INDIRECT.match(text):
        text, asked = _as_direct(text[indirect.end() :]), True
    elif _CANNOT_SEE.match(text) or (not asked and _STATEMENT.match(text)):
        return None
    text = _IDLE_WORDS.sub("", text) if _YES_OR_NO.match(text) else text
    for form in FORMS:
        match = form.pattern.search(text)
        # "Is there a table with some things on it?" asks about the table.
        if match and not (form.ask is Ask.DESCRIBE and _YES_OR_NO.match(text) and mentions(text[: match.start()])):
            return _open(form.ask, match)
    if re.match(r"(what|which|where|why|how|who|when)\b", text):
        return Request(Ask.UNANSWERABLE)
    if (asked and any(word in SMALL_WORDS or word in NAMES for word in terms(text))) or _YES_OR_NO.match(text):
        return yes_or_no(_TAG.sub("", text))
    return None


def _as_direct(text: str) -> str:
    text = re.sub(r"^(if|whether) there (is|are)", r"\2 there", text)
    text = re.sub(r"^(if|whether) you (can )?see", "do you see", text)
    return re.sub(r"^(if|whether) ", "", text)


def _open(ask: Ask, match: re.Match[str]) -> Request:
    text = match.string
    if ask is Ask.DIRECTION:
        return Request(ask, detail=direction_in(text))
    if ask is Ask.SIZE and text.startswith(("is", "a ", "big", "large", "small")) and " or " not in text:
        return Request(ask, detail="small" if re.search("small|tiny", text) else "large")
    if ask not in _NEEDS_THINGS:
        return Request(ask)
    part = match.groupdict().get("things", text)
    things = named_in(part)
    if ask is Ask.COLOUR:  # the whole clause is searched, so an unknown word is a noun only after "the"
        things = tuple(thing for thing in things if thing.name in NAMES or re.search(rf"the (\w+ )?{thing.noun}", text))
    if ask is Ask.CLOSER:
        return Request(ask, things) if things else Request(Ask.NEXT_TO)
    if ask is Ask.AGAIN or (things and not things[0].is_room and not re.search(r"stands? out", text)):
        return Request(ask, things)
    if not things and (_PRONOUN.search(part) or ask is Ask.COUNT or text == "what color") and "room" not in part:
        return Request(ask)
    # It is about the room as a whole.
    if ask is Ask.COLOUR:
        return Request(ask, detail="all")
    if ask in (Ask.RELATION, Ask.WHERE_IS):
        return Request(ask, things) if things else Request(Ask.POSITION)
    return Request(Ask.UNANSWERABLE if ask is Ask.COUNT else Ask.DESCRIBE)


def yes_or_no(text: str) -> Request:
    things, either = named_in(text), " or " in text
    if about_self := _SELF.match(text):
        return _about_self(text[about_self.end() :], things)
    if re.match(rf"(?:right |standing )?(?:{NEAR}|at|in|on|behind)\b", text):
        return _about_self(text, things)
    exists = _EXISTS.match(text)
    if exists and len(things) > 1 and things[0].is_room and " have " in text:
        things = things[1:]
    if (
        re.match(r"is (it|that|this)\b", text)
        and things
        and things[0].name in THINGS
        and things[0].link in (None, "like")
    ):
        return Request(Ask.IS_THERE, things, None, either)
    if re.match(r"is the floor\w* carpet", text):
        return Request(Ask.IS_THERE, (Phrase("carpet", "carpet"),))
    if not exists and re.match(r"(is|are|does|do) (it|they|that|this)\b|its\b", text):
        return _is_like(text, (), things)
    if (
        exists
        and (vague := re.search(r"\b(?:some|any)thing (\w+)|\b(\w+) (things?|stuff)\b", text))
        and (colours := colours_in(vague[0]))
    ):
        return Request(Ask.IS_THERE, (Phrase("something", "something", tuple(colours)),))
    if things and (has := re.match(r"(does|do) (the|those|that|your) .*? (have|has) ", text)) and not exists:
        parts = named_in(text[has.end() :])
        if parts and parts[0].name in THINGS and not parts[0].link:  # "does the bed have a red blanket"
            return Request(Ask.IS_THERE, parts, None, either)
        return _is_like(text, things[:1], ()) if not things[0].is_room else Request(Ask.UNANSWERABLE)
    if not things or things[0].link not in (None, "of", "with", "like"):
        return Request(Ask.UNANSWERABLE)
    if not exists and re.match(r"(is|are) (the|those|these|your|both|all)\b|the .* (is|are) |(is|are) floor", text):
        return _is_like(text, things[:1], things[1:])
    if not exists and not (things[0].name in THINGS or things[0].is_room):
        return Request(Ask.UNANSWERABLE)
    if either and not exists and len(things) == 1:  # "table square or round?"
        return _is_like(text, things, ())
    if not exists and re.match(r"(do|can|could|would|did|have) you\b", text):
        return Request(Ask.UNANSWERABLE)
    if things[0].is_room and re.match(r"is (it|that|this)\b", text):
        return Request(Ask.IS_AT, things, "in", either)
    loose = [colour for colour in colours_in(text) if not any(colour in thing.colours for thing in things)]
    if loose:  # "is there a pattern on the rug"
        things = (things[0]._replace(colours=(*things[0].colours, *loose)), *things[1:])
    return Request(Ask.IS_THERE, things, direction_in(text), either, -0.5 * ("any" in text.split()))


def _about_self(text: str, things: tuple[Phrase, ...]) -> Request:
    relation, either = relation_in(text), " or " in text
    if relation in PARTS_OF_ROOMS and things and things[0].name in THINGS and things[0].link in ("near", "by", "to"):
        relation = None  # "near the plant in the corner"
    if either and len(things) > 1 and not all(thing.is_room for thing in things):
        return Request(Ask.CLOSER, things)
    if things and things[0].name in ROOMS and things[0].link in ("in", "on", "inside") and not relation:
        return Request(Ask.IS_AT, things, "in", either)
    if either or re.search(r"\b(left|side|facing)\b|\b(the|your) right\b", text):
        return Request(Ask.RELATION, things[:1]) if things else Request(Ask.POSITION)
    placed = re.search(rf"\b({NEAR}|at|on|in|behind|under|above|below|against|outside|towards?|around)\b", text)
    if placed and (things or relation in PARTS_OF_ROOMS or _PRONOUN.search(text)):
        return Request(Ask.IS_AT, things, relation)
    return Request(Ask.UNANSWERABLE)


def _is_like(text: str, subject: tuple[Phrase, ...], others: tuple[Phrase, ...]) -> Request:
    """ "Is the couch green?" `about` has the thing with the claimed colours, then the things that it is placed by."""
    words, others = terms(text), tuple(other for other in others if other.name != "light")
    if subject and subject[0].name not in THINGS and subject[0].noun.split()[0] in NAMES:
        # "Is the couch comfy" reads as one noun.
        subject = (subject[0]._replace(name=NAMES[subject[0].noun.split()[0]], noun=subject[0].noun.split()[0]),)
        if not colours_in(text):
            return Request(Ask.UNANSWERABLE)
    if subject and re.search(rf"\b{NEAR} you\b|\b(nearby|close)$", text):
        return Request(Ask.IS_AT, subject)
    if subject and (direction := direction_in(text)) and not others:
        return Request(Ask.WHERE_IS, subject, direction)
    claimed = tuple(colour for colour in colours_in(text) if not any(colour in other.colours for other in others))
    claimed = claimed or tuple(colours_in(words[-1]))  # "are the pillows on the chair red"
    adjectives = tuple(word for word in words if word in ADJECTIVES and not any(word in o.adjectives for o in others))
    adjectives += ("light",) * ("light colored" in text or text.endswith(" light"))
    part = relation_in(text) if relation_in(text) in ("corner", "middle") else None
    placed = tuple(other for other in others if other.link or other.name in THINGS)
    if (len(others) > len(placed) and not claimed) or not (claimed or adjectives or placed or part):
        return Request(Ask.UNANSWERABLE)
    thing = (subject[0] if subject else Phrase("", ""))._replace(colours=claimed, adjectives=adjectives)
    return Request(Ask.IS_LIKE, (thing, *placed), part, " or " in text)
