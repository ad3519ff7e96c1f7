"""The built-in Observer: rules and templates, with no network."""

from random import Random

from led_env.data.episodes import Dialog
from led_env.observers.lexicon import COLOURS, PLURAL, ROOMS, THINGS, UNCOUNTED, Mention
from led_env.observers.perception import BACKGROUND, NEAR_M, Noise, Percept, Seen, perceive
from led_env.observers.requests import Ask, Request, understand
from led_env.observers.view import View
from led_env.observers.walking import FLIGHT_M, Errand, Place, beyond, spot

NOT_UNDERSTOOD = "Sorry, I don't understand."
ORDERS = (Ask.GO_TO, Ask.GO_UP, Ask.GO_DOWN, Ask.LEAVE)
MOST_REQUESTS = 3


class ScriptedObserver:
    """Answers questions about rooms, things, colours and floors, and follows simple orders.

    It notices only part of each view, errs as `noise` says, and uses its own words, so that
    finding it is not a matter of matching its replies against the captions.
    """

    def __init__(self, noise: Noise | None = None) -> None:
        self.noise = noise or Noise()
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._random = Random(seed)
        self._place: Place = (0.0, 0.0, 0.0)
        self._percepts: dict[tuple[int, ...], Percept] = {}
        self._said: set[str] = set()
        self._turn = -1
        self._requests: list[Request] = []
        self._reply: list[str] = []
        self._errand: Errand | None = None

    def act(self, dialog: Dialog, view: View) -> int | str:
        if len(dialog) != self._turn:
            self._turn, self._reply, self._errand = len(dialog), [], None
            self._requests = list(understand(dialog[-1])[:MOST_REQUESTS])
        here = spot(self._place)
        if here not in self._percepts:
            self._percepts[here] = perceive(view, self.noise, self._random)
        percept = self._percepts[here]
        while self._requests:
            if self._requests[0].ask not in ORDERS:
                self._reply.append(self._answer(self._requests.pop(0), view, percept))
            elif (step := self._obey(view, percept)) is not None:
                self._place = beyond(self._place, view.exits[step])
                return step
        self._turn = -1
        return " ".join(self._reply) or NOT_UNDERSTOOD

    def _obey(self, view: View, percept: Percept) -> int | None:
        errand = self._errand = self._errand or Errand(self._requests[0], self._place, view, self._random)
        done = errand.done(self._place, view, percept)
        if not done and (step := errand.next_exit(self._place, view, percept)) is not None:
            return step
        self._requests.pop(0)
        self._errand = None
        if errand.steps:
            self._said.clear()
        if done and errand.order.ask is Ask.GO_TO and errand.goal in THINGS:
            reached = self._name(percept.find(errand.goal)[0], article="the")
            self._reply.append(self._pick("Okay, I'm by {} now.", "I am standing at {}.").format(reached))
        else:
            self._reply.append(self._pick("Okay.", "Done.") if done else "I couldn't find the way.")
            self._reply.append(self._room(percept))
        return None

    def _answer(self, request: Request, view: View, percept: Percept) -> str:
        if request.about:
            return self._about(request.ask, request.about, percept)
        if request.ask is Ask.FLOOR:
            return self._floor(view)
        room = f"{self._room(percept)} " if request.ask is Ask.ROOM or "room" not in self._said else ""
        if request.ask is Ask.NEXT_TO:
            return room + self._next_to(percept)
        return room + self._describe(percept, 3 if request.ask is Ask.ROOM else 4)

    def _room(self, percept: Percept) -> str:
        self._said.add("room")
        if percept.room is None:
            return "I'm not sure what kind of room this is."
        name = self._name(Mention(percept.room))
        return self._pick("I'm in {}.", "I am in {}.", "It looks like {}.").format(name)

    def _describe(self, percept: Percept, count: int) -> str:
        new = [seen for seen in percept.things if seen.salience and seen.name not in self._said][:count]
        if not new:
            return "Nothing else stands out."
        self._said.update(seen.name for seen in new)
        *others, last = [self._name(seen) for seen in new]
        listed = f"{', '.join(others)} and {last}" if others else last
        return self._pick("I see {}.", "There is {}.", "I can see {} from here.").format(listed)

    def _next_to(self, percept: Percept) -> str:
        near = [seen for seen in percept.things if seen.distance <= NEAR_M and seen.name not in BACKGROUND]
        names = [
            self._name(seen, article="the") for seen in sorted(near, key=lambda s: -s.salience / (s.distance + 0.1))[:2]
        ]
        if not names:
            return "I'm not right next to anything."
        if len(names) == 2 and self._random.random() < 0.5:
            return self._pick("I'm between {} and {}.", "Next to {}, close to {}.").format(*names)
        return self._pick("I'm standing next to {}.", "Right in front of {}.", "I am by {}.").format(names[0])

    def _floor(self, view: View) -> str:
        if abs(self._place[2]) > FLIGHT_M:
            return "I came upstairs." if self._place[2] > 0 else "I came downstairs."
        ways = sorted({"up" if way.rise > 0 else "down" for way in view.exits if abs(way.rise) > 0.4})
        if ways:
            return f"I am by stairs going {' and '.join(ways)}."
        return "I can't tell which level this is."

    def _about(self, ask: Ask, about: Mention, percept: Percept) -> str:
        if about.name in ROOMS:
            return ("Yes. " if percept.room == about.name else "Not that I can tell. ") + self._room(percept)
        found = percept.find(about.name)
        if not found:
            return self._pick("No, I don't see that.", "No, not from here.")
        seen = next((thing for thing in found if thing.colour == about.colour), found[0])
        name = self._name(seen)
        if ask is Ask.IS_NEAR:
            return f"Yes, I'm next to {name}." if seen.distance <= NEAR_M else "No, it is farther off."
        if (ask is Ask.COLOUR or about.colour) and seen.colour is None:
            return f"I see {name}, but can't tell the color."
        if ask is Ask.COLOUR:
            return f"It is {name}."
        return f"Yes, there is {name}." if about.colour in (None, seen.colour) else f"No, it is {name}."

    def _name(self, thing: Seen | Mention, article: str = "a") -> str:
        noun = self._word(THINGS.get(thing.name) or ROOMS[thing.name])
        phrase = f"{self._word(COLOURS[thing.colour])} {noun}" if thing.colour else noun
        if article == "a" and noun in PLURAL | UNCOUNTED:
            return phrase
        return f"an {phrase}" if article == "a" and phrase[0] in "aeiou" else f"{article} {phrase}"

    def _word(self, synonyms: tuple[str, ...]) -> str:
        """Mostly the usual word. Later synonyms are for understanding others, misspellings among them."""
        return self._random.choice(synonyms[:1] + synonyms[:2])

    def _pick(self, *templates: str) -> str:
        return self._random.choice(templates)
