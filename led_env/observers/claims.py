"""Judging what the Locator claims about a thing: its colour, shape, size and number.

Captions say little of these, and a Locator who asks has usually seen them on the map. So an
Observer with noise accepts a plausible claim that nothing contradicts, and holds to it afterwards.
Each function returns True, False, or None when it cannot tell.
"""

from led_env.observers.habits import LIKELY_COLOURS
from led_env.observers.lexicon import MATERIALS, SIMILAR_COLOURS, is_plural, plural_of
from led_env.observers.perception import Percept, Seen
from led_env.observers.phrases import Phrase

# Within each line, the groups rule each other out.
_QUALITIES = (
    ({"round", "circular", "oval", "curved", "spiral", "rounded"}, {"square", "rectangular", "rectangle"}),
    ({"large", "big", "huge", "long", "wide", "tall"}, {"small", "little", "tiny", "short", "narrow"}),
    ({"dark"}, {"light", "bright", "pale"}),
)
_MANY_COLOURED = ("pillow", "bedspread", "chair", "rug", "carpet", "floor")
_ANY_COLOUR = (*_MANY_COLOURED, "couch", "armchair", "ottoman", "bench", "stool", "bed", "curtain")
_ONE_PER_ROOM = ("floor", "ceiling", "stairs", "fireplace", "toilet", "fridge", "piano", "pool", "shower")
_MOST_UNCOUNTED = {"chair": 12, "stool": 6, "pillow": 8}  # how many it may accept; 4 of anything else


def judge(here: Percept, seen: Seen, claim: Phrase) -> bool | None:
    """All that a phrase says of a thing. The colour decides first, since people are surest of it."""
    if claim.colours and (verdict := has_colour(here, seen, claim.colours)) is not True:
        return verdict
    verdicts = [
        has_quality(here, seen, word) for word in claim.adjectives if not (claim.colours and word in ("dark", "light"))
    ]
    if claim.number:
        verdicts.append(has_number(here, seen, claim.number))
    return False if False in verdicts else None if None in verdicts else True


def has_colour(here: Percept, seen: Seen, claimed: tuple[str, ...]) -> bool | None:
    lenient = here.noise.mistake_colour > 0
    if not seen.colour_known:
        shown = here.caption_colours(seen)
        fits = [colour for colour in claimed if colour in shown]
        if lenient and not fits:
            fits = [colour for colour in claimed if _is_plausible(here, seen, colour, shown)]
        if fits:
            seen.colour, seen.colour_known = fits[0], True
        elif not shown:
            return None
    colour = here.colour_of(seen)
    if colour is None:
        return None
    if colour in claimed or (lenient and any(_resembles(colour, other) for other in claimed)):
        return True
    # "Wooden" does not rule out "white", nor the reverse.
    return False if any((colour in MATERIALS) == (other in MATERIALS) for other in claimed) else None


def _resembles(colour: str, other: str) -> bool:
    return other in SIMILAR_COLOURS.get(colour, ())[:2]


def _is_plausible(here: Percept, seen: Seen, colour: str, shown: tuple[str, ...]) -> bool:
    if any(_resembles(other, colour) for other in shown):
        return True
    if any((other in MATERIALS) == (colour in MATERIALS) for other in shown):
        return seen.name in _MANY_COLOURED and colour in here.scene.colours
    return colour in here.scene.colours or colour in LIKELY_COLOURS.get(seen.name, ()) or seen.name in _ANY_COLOUR


def has_quality(here: Percept, seen: Seen, word: str) -> bool | None:
    known = set(seen.phrase.adjectives)
    for groups in _QUALITIES:
        for alike, unlike in (groups, groups[::-1]):
            if word in alike and known & (alike | unlike):
                return bool(known & alike)
    if word in known:
        return True
    if not here.noise.overlook:
        return None
    seen.phrase = seen.phrase._replace(adjectives=(word, *seen.phrase.adjectives))
    return True


def has_number(here: Percept, seen: Seen, number: int) -> bool | None:
    """A count from captions and objects is a least number, until the Observer has stated it."""
    if seen.counted or number <= (seen.count or 1):
        return number == (seen.count or 1) or (number == 1 and not seen.counted)
    if not here.noise.overlook or seen.name in _ONE_PER_ROOM or number > _MOST_UNCOUNTED.get(seen.name, 4):
        return None
    seen.count, seen.counted = number, True
    if seen.noun and not is_plural(seen.noun):
        seen.noun = plural_of(seen.noun)
    return True
