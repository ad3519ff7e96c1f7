"""The Observer's own words for things, rooms and positions."""

from collections.abc import Sequence

from led_env.observers.habits import PLAIN
from led_env.observers.lexicon import (
    COLOURS,
    OUTDOORS,
    ROOMS,
    THINGS,
    UNCOUNTED,
    is_plural,
    plural_of,
    terms,
)
from led_env.observers.perception import Percept, Seen
from led_env.observers.phrases import NUMBERS, Phrase
from led_env.observers.positions import Position

_COLOUR_WORDS = {
    "white": ("white",) * 12 + ("whitish",),
    "black": ("black",),
    "gray": ("gray", "gray", "grey", "grey", "light gray", "dark grey"),
    "brown": ("brown", "brown", "brown", "dark brown", "light brown"),
    "beige": ("beige", "tan", "tan", "cream"),
    "red": ("red",) * 4 + ("dark red", "reddish"),
    "blue": ("blue",) * 4 + ("light blue", "dark blue"),
    "wooden": ("wooden", "wood", "wood", "dark wood"),
    "tiled": ("tile", "tiled"),
}
# What people call a thing where a captioner would not.
_OTHER_NOUNS = {
    "couch": ("sofa",),
    "armchair": ("chair", "chair", "arm chair"),
    "lounge chair": ("chair", "lounger", "chaise"),
    "chair": ("chair", "chair", "chair", "seat"),
    "stool": ("chair", "bar stool"),
    "coffee table": ("table",),
    "dining table": ("table",),
    "end table": ("table", "side table"),
    "nightstand": ("night stand", "end table", "bedside table", "side table"),
    "bedspread": ("blanket", "comforter", "bedding", "bed cover", "spread", "sheets"),
    "rug": ("area rug", "carpet", "rug", "mat"),
    "carpet": ("rug", "carpet"),
    "bathtub": ("tub", "tub", "bath tub"),
    "stairs": ("stairs", "steps", "staircase", "stairway"),
    "television": ("tv",),
    "window": ("window",),
    "toilet": ("toilet",),
    "sink": ("sink",),
    "doorway": ("door", "archway", "entrance"),
}
_IN_ROOM = {
    ("table", "living room"): ("coffee table",),
    ("table", "dining room"): ("dining table", "table"),
    ("table", "bedroom"): ("side table", "table"),
    ("counter", "kitchen"): ("island", "countertop", "counter"),
    ("cabinet", "bedroom"): ("dresser", "cabinet"),
}
_ROOM_WORDS = {
    "living room": ("living room", "living room", "living room", "living area", "sitting area", "lounge"),
    "dining room": ("dining room", "dining room", "dining area"),
    "hallway": ("hallway", "hallway", "hallway", "hall", "corridor"),
    "entryway": ("entryway", "foyer", "lobby"),
    "meeting room": ("meeting room", "conference room"),
    "patio": ("patio", "patio", "porch", "deck"),
    "gym": ("gym", "workout room"),
}
_DIRECTION_WORDS = {
    "ahead": ("in front of me", "straight ahead"),
    "behind": ("behind me",),
    "left": ("to my left", "on my left"),
    "right": ("to my right", "on my right"),
}
_NUMBER_WORDS = {value: word for word, value in NUMBERS.items()}
SAYS_COLOUR = 0.7  # the chance of giving a thing's colour unasked


def pick(here: Percept, *choices: str) -> str:
    return choices[int(here.random.random() * len(choices))]


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def listed(items: Sequence[str], joiner: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else items[0]


def indefinite(words: str) -> str:
    if is_plural(words) or words.rpartition(" ")[2] in UNCOUNTED:
        return words
    return f"an {words}" if words[0] in "aeio" or words.startswith(("um", "ur", "up")) else f"a {words}"


def number_word(number: int) -> str:
    return _NUMBER_WORDS.get(number, str(number))


def noun(here: Percept, seen: Seen) -> str:
    """Its word for a thing, which it then keeps: the usual one, a synonym, or the captions' own."""
    if seen.noun is None:
        roll, words = here.random.random(), THINGS.get(seen.name)
        if words is None or roll < 0.35:
            seen.noun = seen.phrase.noun
        elif roll < 0.7:
            seen.noun = seen.name
        else:
            seen.noun = pick(
                here, *(_IN_ROOM.get((seen.name, here.room or "")) or _OTHER_NOUNS.get(seen.name, words[:2]))
            )
        if (seen.count or seen.phrase.plural) and seen.name not in ("stairs", "floor"):
            seen.noun = seen.noun if is_plural(seen.noun) else plural_of(seen.noun)
    return seen.noun


def colour_word(here: Percept, colour: str) -> str:
    return pick(here, *_COLOUR_WORDS.get(colour, COLOURS[colour][:1]))


def described(here: Percept, seen: Seen, colour_chance: float) -> str:
    """A thing without an article, as in "round glass table"."""
    words, random = noun(here, seen), here.random.random
    if colour_chance < 1 and seen.name in PLAIN:
        colour_chance *= 0.4
    if random() < colour_chance and (colour := here.colour_of(seen)):
        words = f"{colour_word(here, colour)} {words}"
    if seen.phrase.adjectives and (colour_chance == 1 or random() < 0.6):
        words = f"{seen.phrase.adjectives[0]} {words}"
    return words


def a_thing(here: Percept, seen: Seen, colour_chance: float = SAYS_COLOUR) -> str:
    seen.mentioned = True
    words = described(here, seen, colour_chance)
    if seen.count and is_plural(words) and seen.name != "stairs":
        return f"{number_word(seen.count) if seen.count < 5 or seen.counted else 'several'} {words}"
    return indefinite(words)


def the_thing(here: Percept, seen: Seen, colour_chance: float = 0.0) -> str:
    seen.mentioned = True
    return f"the {described(here, seen, colour_chance) if colour_chance else noun(here, seen)}"


def verb(here: Percept, seen: Seen) -> str:
    return "are" if is_plural(noun(here, seen)) else "is"


def there_is(things: str) -> str:
    first = things.replace(",", " and ").partition(" and ")[0]
    return f"there {'are' if is_plural(first) and not first.startswith(('a ', 'an ')) else 'is'} {things}"


def it_is(here: Percept, seen: Seen) -> str:
    """The thing with all that it can tell of its looks, as in "it is a red rug"."""
    return f"{'they are' if verb(here, seen) == 'are' else 'it is'} {a_thing(here, seen, 1)}"


def colour_statement(here: Percept, seen: Seen) -> str | None:
    """ "the rug is red", or None if it cannot tell."""
    colour = here.colour_of(seen)
    if colour is None:
        return None
    return f"{the_thing(here, seen)} {verb(here, seen)} {colour_word(here, colour)}"


def not_seen(here: Percept, wanted: Sequence[Phrase]) -> str:
    nouns = [terms(phrase.noun)[-1] if phrase.name in THINGS else phrase.noun for phrase in wanted]
    names = listed(list(dict.fromkeys(map(indefinite, nouns))), "or")
    some = "any " if names.startswith(nouns[0]) else ""
    return pick(here, "I don't see {}", "I don't see {} here", "I can't see {} from here", "I do not see {}").format(
        some + names
    )


def room_word(here: Percept, room: str) -> str:
    return pick(here, *_ROOM_WORDS.get(room, ROOMS.get(room, (room,))[:1]))


def in_room(here: Percept, room: str, definite: bool = False) -> str:
    """ "in a kitchen", or "outside on a patio"."""
    if room == "stairwell":
        return pick(here, "on a staircase", "in a stairwell")
    word = room_word(here, room)
    named = f"the {word}" if definite or here.random.random() < 0.25 else indefinite(word)
    if room in OUTDOORS:
        return f"{'' if definite else pick(here, 'outside ', '')}{'in' if room == 'yard' else 'on'} {named}"
    return f"in {named}"


def direction_words(here: Percept, direction: str) -> str:
    return pick(here, *_DIRECTION_WORDS[direction])


def placed(here: Percept, position: Position, colour_chance: float = 0.3) -> str:
    """ "at the foot of the bed", "in the doorway to the bathroom", and the like."""
    relation = position.relation
    things = [the_thing(here, seen, colour_chance) for seen in position.things]
    if relation == "doorway":
        words = pick(here, "in the doorway", "in the doorway", "at the door", "just inside the door", "at the entrance")
        if position.room and here.random.random() < 0.55 and not words.startswith("just"):
            return f"{words} to the {room_word(here, position.room)}"
        return words
    if relation == "between":
        return f"{pick(here, 'between', 'between', 'in between')} {things[0]} and {things[1]}"
    if relation in ("corner", "middle", "end"):
        room = "hallway" if here.room == "hallway" else "room"
        words = (
            "in the corner"
            if relation == "corner"
            else f"{'at' if relation == 'end' else 'in'} the {relation} of the {room}"
        )
        return f"{words}, {pick(here, 'near', 'by', 'close to')} {things[0]}" if things else words
    if relation == "at the foot of":
        relation = pick(here, relation, relation, relation, "at the end of")
    elif relation in ("next to", "in front of", "behind", "by"):
        relation = pick(here, "", "", "right ") + relation
    return f"{relation} {things[0]}"
