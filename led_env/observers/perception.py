"""What the scripted Observer takes in from a scene: part of it, a little more, and not always rightly.

Nothing is decided until it is needed. Once decided, it holds for the rest of the game.
"""

import math
from bisect import bisect
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, fields
from random import Random

from led_env.errors import InputError
from led_env.observers.habits import BACKGROUND, DISTINCTIVE, LIKELY_COLOURS, LIKELY_THINGS
from led_env.observers.lexicon import KINDS, MATERIALS, SIMILAR_COLOURS, THINGS
from led_env.observers.phrases import Phrase
from led_env.observers.scene import Weighted, scene_of
from led_env.observers.things import Thing, is_misplaced
from led_env.observers.view import View

__all__ = ["BACKGROUND", "Noise", "Percept", "Place", "Seen"]

Place = tuple[float, float, float]  # metres east, north and up from where the game began
SAME_ROOM_M = 5.0  # within this distance, a room of the same kind is taken for the same room
_DOUBT, _SHARPNESS = 1.45, 6.0  # of the logistic model in `find`, fitted to when people say yes
OWN_VANTAGE = -1
_DRIFT = 1.6  # the odds of an equally appealing vantage against its own, as a multiple of `Noise.overlook`
_DRAWS = 12  # tries at finding something new to name


@dataclass(frozen=True)
class Noise:
    """The scripted Observer's chances of error, each from 0 to 1.

    Attributes:
        overlook: of missing each glimpse of a thing. Captions miss things too, so this is also the
            chance of seeing each thing that is usual in the room but in no caption.
        miss_colour: of being unable to tell a thing's colour.
        mistake_colour: of calling a colour by a similar one. Above 0, it also guesses a plausible
            colour where the captions give none.
        miss_room: of being unable to tell the kind of room.
        drift: with `overlook`, it scales the chance of speaking as if from one step away (see
            `vantages`). At 0 its dialogs make cleaner training data, and an easier live game.
    """

    overlook: float = 0.35
    miss_colour: float = 0.05
    mistake_colour: float = 0.1
    miss_room: float = 0.05
    drift: float = 1.0

    def __post_init__(self) -> None:
        bad = [item.name for item in fields(self) if not 0 <= getattr(self, item.name) <= 1]
        if bad:
            raise InputError(f"Noise: {bad[0]} is {getattr(self, bad[0])!r}; give a chance from 0 to 1")


@dataclass(slots=True, eq=False)
class Seen:
    """A thing as the Observer believes it to be. The same record follows it around the room."""

    name: str
    phrase: Phrase
    count: int | None
    colour: str | None = None
    colour_known: bool = False  # whether `colour` has been decided
    counted: bool = False  # whether it has committed itself to `count`
    part_of_room: str | None = None  # where it has agreed that the thing stands
    noun: str | None = None  # its own word for the thing, once it has used one
    mentioned: bool = False


def vantages(view: View, noise: Noise) -> list[tuple[float, int]]:
    """The places whose scene the Observer may talk from, each with its chance: `OWN_VANTAGE`, or an index of `nearby`.

    A person's words fit the next node in the room about as well as their own, while the captions of
    two such nodes differ by chance. One vantage is drawn per game and spot, so that no amount of
    asking tells neighbours apart by their captions. A place where people like to stop is the likelier.
    """
    scene, odds = scene_of(view), _DRIFT * noise.overlook * noise.drift
    weights = {OWN_VANTAGE: 1.0}
    if odds:
        weights |= {index: odds * pull for index, pull in zip(scene.alike, scene.pulls, strict=True)}
    total = sum(weights.values())
    return [(weight / total, vantage) for vantage, weight in weights.items()]


def choose_vantage(view: View, noise: Noise, random: Random) -> int:
    roll = random.random()
    for chance, vantage in vantages(view, noise):
        if (roll := roll - chance) < 0:
            return vantage
    return OWN_VANTAGE


class Percept:
    """What the Observer notices at one spot. `earlier` are its percepts of other spots in this game.

    It talks from the `scene` of its vantage. It walks by the `actual` one.
    """

    def __init__(
        self, view: View, vantage: int, place: Place, earlier: Sequence["Percept"], noise: Noise, random: Random
    ) -> None:
        self.place, self.noise, self.random = place, noise, random
        self.actual = scene = scene_of(view)
        self.scene = scene if vantage == OWN_VANTAGE else scene_of(view.nearby[vantage].view)
        self._looked: dict[str, float] = {}
        self._denied: set[str] = set()
        for other in reversed(earlier):
            if other.scene.room == scene.room and math.dist(other.place, place) < SAME_ROOM_M:
                self.room: str | None = other.room
                self.said_room: bool = other.said_room
                self._in_room: dict[str, Seen] = other._in_room
                break
        else:
            self.room = scene.room if random.random() >= noise.miss_room else None
            self.said_room, self._in_room = False, {}

    def notice(self, name: str, effort: float | None = None) -> Seen | None:
        """The thing of exactly this name, if the Observer sees one.

        It misses the thing with a chance of `overlook ** effort`. The default effort is the number
        of glimpses. It looks again only with more effort.
        """
        if name in self._denied:
            return None
        thing = self.scene.things.get(name)
        if effort is None:
            effort = thing.glimpses if thing else 1.0
        if name not in self._in_room and effort > self._looked.get(name, 0):
            self._looked[name] = effort
            if seen := self._look_for(name, thing, effort):
                self._in_room[name] = seen
        return self._in_room.get(name)

    def _look_for(self, name: str, thing: Thing | None, effort: float) -> Seen | None:
        overlook, roll = self.noise.overlook, self.random.random()
        if thing is not None and (thing.in_view or overlook):
            if name in BACKGROUND or roll >= overlook**effort:
                return Seen(name, self.random.choice(thing.phrases), thing.number)
        elif name in BACKGROUND or (name in self.likely_things and roll < overlook * min(effort, 2.5)):
            return Seen(name, Phrase(name, name), None)
        return None

    def mentioned(self) -> set[str]:
        """The things that it has spoken of in this room."""
        return {name for name, seen in self._in_room.items() if seen.mentioned}

    @property
    def likely_things(self) -> tuple[str, ...]:
        return LIKELY_THINGS.get(self.scene.room or "", ())

    def find(self, name: str, prompt: float = math.inf) -> Seen | None:
        """What someone who asks for `name` means: that thing, or a kind of it. What is not found stays unseen here.

        `prompt` is how strongly the question suggests that there is one, as log-odds. Captions often
        name everyday things that are not there, so a weak prompt finds those only if many captions or an
        object label show them.
        """
        things = self.scene.things
        names = [name, *KINDS.get(name, ())]
        if name not in THINGS:  # "machine" finds a vending machine, and "fire alarm" an alarm
            names += [other for other in things if _same_head(name, other)]
        if name not in THINGS or name in DISTINCTIVE or (name in things and things[name].metres is not None):
            prompt = math.inf
        glimpses = [things[other].glimpses if other in things else 0.0 for other in names]
        odds = prompt + 0.55 * (math.log1p(glimpses[0]) + math.log1p(sum(glimpses))) - _DOUBT
        odds += 0.4 * (name in self.likely_things) - 0.75 * is_misplaced(name, self.scene.room)
        effort = math.exp(min(_SHARPNESS * odds, 3))
        # What it has seen already comes first, then what captions show, then what is only usual here.
        for other in sorted(names, key=lambda other: (other not in self._in_room, other not in things)):
            if seen := self.notice(other, effort):
                return seen
        self._denied.update(names)
        return None

    def evidence(self, seen: Seen) -> Thing | None:
        """What this spot's scene has on a thing. None for one that is guessed, or remembered from a few steps away."""
        return self.scene.things.get(seen.name)

    def draw(self, choices: Weighted, skip: Container[str] = ()) -> Iterator[Seen]:
        """Different things that it notices, at random by their weights."""
        tried = set()
        for _ in range(_DRAWS if choices.names else 0):
            name = choices.names[bisect(choices.totals, self.random.random() * choices.totals[-1])]
            if name not in tried and name not in skip:
                tried.add(name)
                if seen := self.notice(name):
                    yield seen

    def colour_of(self, seen: Seen) -> str | None:
        if not seen.colour_known:
            seen.colour, seen.colour_known = self._choose_colour(seen), True
        return seen.colour

    def caption_colours(self, seen: Seen) -> tuple[str, ...]:
        thing = self.evidence(seen)
        colours = (thing.colours if thing else ()) or seen.phrase.colours
        if not colours and seen.name == "bedspread" and "bed" in self.scene.things:
            return self.scene.things["bed"].colours
        return colours

    def _choose_colour(self, seen: Seen) -> str | None:
        random, colours = self.random, self.caption_colours(seen)
        if random.random() < self.noise.miss_colour:
            return None
        if colours:
            colour = random.choice(colours)
            if random.random() < self.noise.mistake_colour:
                return random.choice(SIMILAR_COLOURS.get(colour, (colour,)))
            return colour
        likely = LIKELY_COLOURS.get(seen.name)
        if not likely or not self.noise.mistake_colour:
            return None
        # Furnishings tend to match, so a colour that is in the room already is the likelier guess.
        matching = tuple(colour for colour in likely if colour in self.scene.colours and colour not in MATERIALS)
        return random.choice(likely + matching)


def _same_head(first: str, second: str) -> bool:
    return first.endswith(" " + second) or second.endswith(" " + first)
