"""Noun phrases, found without a list of nouns: they are what stands between English's small words."""

from functools import lru_cache
from typing import NamedTuple

from led_env.observers.lexicon import COLOURS, NAMES, ROOMS, is_plural, singular_of, terms


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split(), start=1)}
PREPOSITIONS = _words(
    """in on at by with without of to from near next beside between behind under underneath beneath below above over
    around across along against inside outside into onto through toward towards past opposite off out up down for
    about than like as within atop"""
)
SMALL_WORDS = PREPOSITIONS | _words(
    """, ; : . ? ! a an the this that these those some any each every another other others both either all no not
    nor and or but so if then also too very really quite just only still even maybe perhaps probably possibly exactly
    directly currently now again here there theres where wheres what whats which who how why when while because
    i im ive id ill me my we us our you u ya your youre ur it its they them their he she his her is are am was were
    be been being do does did dont doesnt didnt isnt arent can cant cannot could would will should may might must has
    have had having see sees saw seen seeing look looks looking seem seems appear appears think know tell say said
    mean describe find found go goes going went get got move moved walk walked come came stand stands standing stood
    sit sits sitting hang hangs hanging hung lead leads leading open opens facing face lying laying leaning shining
    showing shows shown holding overlooking growing coming made mounted attached placed parked covered filled
    located surrounded lined set reads says called close closer closest nearer nearest nearby far away left right
    front back top bottom side sides middle center centre end edge corner foot base kind type sort lot lots many much
    more most few several couple pair bunch row rows piece pieces something anything nothing thing things stuff ones
    else yes yeah ok okay please thanks hi hello well way part view closeup image background distance color colors
    colour colours colored coloured shape shaped sight group groups sets cluster section
    mostly completely slightly fairly actually kinda sorta themselves itself aswell
    forward forwards backward backwards ahead straight
    after before until during thats exact specific ton tons night day anywhere somewhere first second third last same
    """
)
ADJECTIVES = _words(
    """large big huge small little tiny long short tall high low wide narrow round circular oval square rectangular
    rectangle rounded curved spiral dark bright pale
    modern old antique ornate fancy plain empty double single twin nice pretty
    beautiful colorful colourful fluffy decorative main whole different similar outdoor indoor closed"""
)
_LONGEST_NOUN = 2  # words


class Phrase(NamedTuple):
    """A noun with what describes it.

    `name` is a key of THINGS or ROOMS, or else the noun in the singular. `noun` is as it was written,
    without colours and adjectives ("cowhide rug"). `link` is the last preposition before it.
    """

    name: str
    noun: str
    colours: tuple[str, ...] = ()
    adjectives: tuple[str, ...] = ()
    number: int | None = None
    link: str | None = None

    @property
    def is_room(self) -> bool:
        return self.name in ROOMS or self.name.endswith(" room")

    @property
    def plural(self) -> bool:
        return is_plural(self.noun)


@lru_cache(maxsize=1 << 17)
def phrases(text: str) -> tuple[Phrase, ...]:
    """The noun phrases of a text, in order."""
    found = []
    words = [*terms(text), "."]
    run: list[str] = []
    link = None
    for at, word in enumerate(words):
        if word not in SMALL_WORDS:
            run.append(word)
        elif word == "and" and run and _describes(run[-1]) and _describes(words[at + 1]):
            continue  # "a black and white rug" is one phrase
        else:
            if run and (phrase := _phrase(run, link)):
                found.append(phrase)
                link = link if word in ("and", ",") else None
            run = []
            link = word if word in PREPOSITIONS else link
    return tuple(found)


def _describes(word: str) -> bool:
    return word in ADJECTIVES or NAMES.get(word) in COLOURS


def _phrase(words: list[str], link: str | None) -> Phrase | None:
    nouns: list[str] = []
    colours, adjectives, number = [], [], None
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if NAMES.get(word) in COLOURS:
            colours.append(NAMES[word])
        elif word in ADJECTIVES or (word == "light" and _describes(following)):
            adjectives.append(word)
        elif word in NUMBERS or (word.isdecimal() and len(word) < 4):
            number = NUMBERS.get(word) or int(word)
        elif len(word) > 1:
            nouns.append(word)
    # A participle after a known noun is a verb, as in "a lamp glowing".
    if len(nouns) > 1 and nouns[-2] in NAMES and nouns[-1] not in NAMES and nouns[-1].endswith(("ing", "ed")):
        nouns.pop()
    if not nouns or (
        nouns[-1] not in NAMES and nouns[-1].endswith(("ned", "red", "ted", "wrought"))
    ):  # "stained glass"
        return None
    noun = nouns[-1] if " " in nouns[-1] else " ".join(nouns[-_LONGEST_NOUN:])
    name = NAMES.get(nouns[-1]) or singular_of(noun)
    return Phrase(name, noun, tuple(dict.fromkeys(colours)), tuple(adjectives), number, link)


def colours_in(text: str) -> list[str]:
    """The colours and materials that a text names, as keys of COLOURS."""
    return list(dict.fromkeys(NAMES[term] for term in terms(text) if NAMES.get(term) in COLOURS))
